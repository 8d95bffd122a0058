import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from soilspec_cli.evaluation.check import reference_path
from tests.project import CHAINS, cli


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_run_prints_the_table_and_writes_the_folder(project):
    done = cli("run", project.config(), "--out", project.out, "--set", "model.components=4")
    metrics = pd.read_csv(project.out / "metrics.csv")
    assert done.exit_code == 0
    assert f"{metrics['rmse'][0]:.2f}" in done.stdout
    assert metrics["components"][0] == 4
    assert ",".join(metrics).startswith(
        "run,target,repeat,model,correction,source,train_on,test_on,tuned_on,n,components,"
        "neighbours,epo_dimensions,rmse,rmse_honest,r2,nse,rpiq,ccc,bias,slope,coverage"
    )
    manifest = json.loads((project.out / "run.json").read_text())
    assert len(manifest["inputs"]) == 3
    assert set(manifest["files"]) == {
        "coefficients.csv",
        "metrics.csv",
        "predictions.csv",
        "table.csv",
        "table.md",
        "table.tex",
    }


def test_bad_input_is_exit_2_and_a_message(project):
    done = cli("run", project.config(model="plss"), "--out", project.out)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "test.yaml, line" in done.stderr
    assert not project.out.exists()
    assert cli("run", project.config(), "--out", project.folder / "library.csv").exit_code == 2


def test_earlier_results_and_other_files_survive(project, monkeypatch):
    cli("run", project.config(report=True), "--out", project.out)
    (project.out / "figures" / "mine.png").write_text("mine")
    before = contents(project.out)
    with monkeypatch.context() as patch:
        patch.setattr("soilspec_cli.report.markup.latex", lambda table: sys.exit(9))
        assert cli("run", project.config(seed=1), "--out", project.out).exit_code == 9
    assert contents(project.out) == before
    cli("run", project.config(), "--out", project.out)
    assert not (project.out / "report.html").exists()  # it would describe the earlier run
    assert [path.name for path in (project.out / "figures").iterdir()] == ["mine.png"]


@pytest.mark.parametrize("chain", ["pls", "lasso"])
def test_check_notices_one_percent_in_any_value(project, chain):
    config = project.config(**CHAINS[chain], targets=["soc", "clay"])
    assert cli("check", config).exit_code == 1
    assert cli("check", config, "--update").exit_code == 0
    assert cli("check", config).exit_code == 0
    pinned = pd.read_csv(reference_path(config))
    moved = pinned.select_dtypes("number").drop(columns="repeat").dropna(axis=1) * 1.01
    pinned.assign(**moved).to_csv(reference_path(config), index=False)
    done = cli("check", config)
    assert done.exit_code == 1
    assert all(f"test, soc, repeat 0: {column} was" in done.stdout for column in moved)
    pinned[:1].to_csv(reference_path(config), index=False)
    done = cli("check", config)
    assert done.exit_code == 1
    assert "clay, repeat 0: not in the reference" in done.stdout


def test_init_replaces_nothing(tmp_path):
    cli("init", tmp_path)
    config = tmp_path / "configs/honghu_p1_pls.yaml"
    config.write_text(edited := config.read_text() + "report: false\n")
    assert "Wrote 0 files" in cli("init", tmp_path).stdout
    assert config.read_text() == edited
    assert "simulated" in cli("run", config, "--out", tmp_path / "out").stdout
    for path in (tmp_path / "out").iterdir():
        assert "simulated" in path.read_text("utf-8"), path


def test_help_imports_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "soilspec_cli", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "predict" in done.stdout
    assert "numpy" not in done.stderr


def test_a_terminal_that_knows_only_ascii(project):
    line = [
        sys.executable,
        "-m",
        "soilspec_cli",
        "run",
        project.config(name="Böden"),
        "--out",
        project.out,
    ]
    done = subprocess.run(
        line, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=False
    )
    assert done.returncode == 0, done.stderr
    assert b"RMSE" in done.stdout
