import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from distributed import LocalCluster

from tests.project import CHAINS, EPO, cli

GRID = {"correction.dimensions": [1, 2, 3], "model.components": [2, 4, 6, 8]}


def ranking(folder):
    return pd.read_csv(folder / "ranking.csv")


def test_one_worker_two_workers_and_a_cluster_agree(project):
    configs = [project.config("grid", correction=EPO, grid=GRID)]
    configs += [project.config(name, **CHAINS[name]) for name in ("mbl", "lasso", "auto")]
    for jobs in (1, 2):
        assert (
            cli("sweep", *configs, "--out", project.out / str(jobs), "--jobs", jobs).exit_code == 0
        )
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, processes=True, **settings) as cluster,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.chdir(
            project.folder
        )  # the workers started elsewhere, so these paths mean nothing there
        names = [config.name for config in configs]
        done = cli("sweep", *names, "--out", "out/dask", "--scheduler", cluster.scheduler_address)
        assert done.exit_code == 0, done.stderr
        assert cluster.scheduler.n_tasks > 0
    alone = ranking(project.out / "1")
    assert len(alone) == 15
    assert alone["rmse_honest"].is_monotonic_increasing
    assert alone.set_index("run")["rmse"]["mbl"] == pytest.approx(
        project.run(**CHAINS["mbl"]).metrics["rmse"][0]
    )
    for other in ("2", "dask"):
        pd.testing.assert_frame_equal(ranking(project.out / other), alone, rtol=1e-8)


def test_a_killed_sweep_resumes_to_the_same_table(project):
    config = project.config(correction=EPO, grid=GRID | {"seed": [1, 2, 3, 4]})
    cli("sweep", config, "--out", project.folder / "whole", "--jobs", 1)
    line = [
        sys.executable,
        "-m",
        "soilspec_cli",
        "sweep",
        config,
        "--out",
        project.out,
        "--jobs",
        "1",
    ]
    with subprocess.Popen(line, start_new_session=True) as process:
        while len(list(project.out.glob("test/*/run.json"))) < 10 and process.poll() is None:
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
    finished = sorted(project.out.glob("test/*/run.json"))
    assert 10 <= len(finished) < 48
    (finished[0].parent / "metrics.csv").write_text("run,tar")  # as a full disk might leave it
    written = [path.stat().st_mtime_ns for path in finished]
    done = cli("sweep", config, "--out", project.out, "--jobs", 1)
    assert f"({len(finished) - 1} finished earlier)" in done.stderr
    assert [path.stat().st_mtime_ns for path in finished[1:]] == written[1:]
    pd.testing.assert_frame_equal(ranking(project.out), ranking(project.folder / "whole"))


def test_changed_data_config_or_version_is_noticed(project, monkeypatch):
    def reused(**settings):
        return (
            "(1 finished" in cli("sweep", project.config(**settings), "--out", project.out).stderr
        )

    assert [reused(), reused(), reused(seed=1), reused(seed=1)] == [False, True, False, True]
    project.save("library", project.tables["library"][1:])
    assert [reused(seed=1), reused(seed=1)] == [False, True]
    monkeypatch.setattr("soilspec_cli.report.folder.versions", lambda: {"soilspec": "99"})
    assert not reused(seed=1)


def test_a_failed_run_is_named_and_the_rest_go_on(project):
    grid = project.config(correction=EPO, grid={"correction.dimensions": [99, 2]})
    lost = project.config("lost", datasets=project.datasets("nowhere"))
    done = cli("sweep", lost, grid, "--out", project.out, "--jobs", 1)
    assert done.exit_code == 1
    assert "correction.dimensions is 99" in done.stderr
    assert "lost failed" in done.stderr
    assert ranking(project.out)["run"].tolist() == ["test (correction.dimensions=2)"]


def test_reading_and_projections_are_shared(project, monkeypatch):
    from soilspec_cli.correction import epo
    from soilspec_cli.datasets import store

    calls = []
    for module, name in ((store, "read_spectra"), (epo, "principal_axes")):
        real = getattr(module, name)
        monkeypatch.setattr(
            module, name, lambda *a, f=real, n=name, **k: calls.append(n) or f(*a, **k)
        )
    cli("sweep", project.config(correction=EPO, grid=GRID), "--out", project.out, "--jobs", 1)
    assert calls.count("read_spectra") == 3
    assert calls.count("principal_axes") == 6  # all the pairs, and five folds of them


def test_a_lost_worker_is_a_message(project, monkeypatch):
    monkeypatch.setattr("soilspec_cli.evaluation.workers._work", lambda *given: os._exit(1))
    done = cli("sweep", project.config(grid={"seed": [1, 2]}), "--out", project.out, "--jobs", 2)
    assert done.exit_code == 1
    assert done.stderr.count("a worker was lost") == 2
