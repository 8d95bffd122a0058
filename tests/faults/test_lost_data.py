"""Nothing is replaced but what soilspec wrote, and that whole or not at all."""

import os
import threading
from pathlib import Path

import pytest

from soilspec_cli import InputError, fit_model, run_experiment, save_model
from soilspec_cli.report import markup
from tests.project import cli


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def here(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    save_model(fit_model(project.config()), "m")
    return project


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("run test.yaml --out out", "out/predictions.csv"),
        ("run test.yaml --out out", "out/run.json"),
        ("run test.yaml --out out", "out/coefficients.csv"),
        ("sweep test.yaml --out out", "out/metrics.csv"),
        ("sweep test.yaml --out out", "out/test/table.csv"),
        ("predict m validation.csv --unit reflectance --out p.csv", "p.csv"),
        ("inspect validation.csv --unit reflectance --out p.csv", "p.csv"),
        ("fit test.yaml --out other", "other"),
    ],
)
def test_a_users_file_is_replaced_only_by_force(here, line, file):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text("sample_id,condition,mine\n")
    done = cli(*line.split())
    assert done.exit_code
    assert file in done.stderr
    assert Path(file).read_text() == "sample_id,condition,mine\n"
    assert cli(*line.split(), "--force").exit_code == 0
    assert cli(*line.split()).exit_code == 0  # now it is ours


@pytest.mark.parametrize(
    "line",
    [
        "run test.yaml --set datasets.library.path=table.csv --out .",
        "sweep test.yaml --set datasets.library.path=metrics.csv --out .",
        "predict m validation.csv --unit reflectance --out validation.csv",
        "predict m *.csv --unit reflectance --out pairs.csv",
        "predict m validation.csv --unit reflectance --out m",
        "inspect library.csv --unit reflectance --out library.csv",
        "fit test.yaml --out library.csv",
        "fit test.yaml --out test.yaml",
    ],
)
def test_an_input_is_never_replaced(here, line):
    for name in ("table", "metrics"):
        if f"={name}.csv" in line:
            here.save(name, here.tables["library"])
    before = contents(here.folder)
    assert cli(*line.split()).exit_code == 2
    assert "also an input" in cli(*line.split(), "--force").stderr
    assert contents(here.folder) == before


def test_python_and_fetch_keep_users_files_too(here):
    with pytest.raises(InputError, match="not an earlier result"):
        save_model(fit_model("test.yaml"), "pairs.csv")
    Path("library.csv.gz").write_text("mine")
    assert "library.csv.gz exists" in cli("fetch", "geeves", "--from", ".", "--out", ".").stderr


@pytest.mark.parametrize("name", ["p.xlsx", "p.parquet", "p.tsv.gz"])
def test_csv_is_not_written_under_another_formats_name(here, name):
    assert cli("predict", "m", "pairs.csv", "--unit", "reflectance", "--out", name).exit_code == 2
    assert not Path(name).exists()


def test_predictions_may_lie_in_the_folder_of_scans(here):
    Path("scans").mkdir()
    here.save("scans/new", here.tables["validation"])
    for _ in range(2):
        done = cli("predict", "m", "scans", "--unit", "reflectance", "--out", "scans/p.csv")
        assert (done.exit_code, done.stdout[:8]) == (0, "40 scans")


def test_a_second_run_into_one_folder_is_refused(project, monkeypatch):
    config, latex, errors = project.config(), markup.latex, []

    def second():
        try:
            run_experiment(config, project.out)
        except InputError as error:
            errors.append(str(error))

    def interrupted(table):
        monkeypatch.setattr(markup, "latex", latex)
        (thread := threading.Thread(target=second)).start()
        thread.join()
        return latex(table)

    monkeypatch.setattr(markup, "latex", interrupted)
    run_experiment(config, project.out)
    assert "Another command is writing" in errors[0]
    assert len(list(project.out.iterdir())) == 7


def test_a_locked_file_leaves_every_file_as_it_was(project, monkeypatch):
    cli("run", project.config(), "--out", project.out)
    before, replace = contents(project.out), os.replace

    def as_on_windows(source, target):
        if Path(target) == project.out / "predictions.csv":
            raise PermissionError(13, "in use by another process")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    done = cli("run", project.config(test_on="dry"), "--out", project.out)
    assert done.exit_code == 2
    assert "predictions.csv cannot be replaced" in done.stderr
    assert contents(project.out) == before


def test_what_a_killed_command_left_is_cleared(here):
    Path(".partial-99999-p.csv").write_text("half")
    cli("predict", "m", "pairs.csv", "--unit", "reflectance", "--out", "p.csv")
    Path("out/.soilspec-partial-x").mkdir(parents=True)
    cli("sweep", "test.yaml", "--out", "out", "--jobs", 1)
    assert not list(here.folder.rglob(".*partial*"))
