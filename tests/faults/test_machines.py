"""Clusters, killed commands, installs and downloads."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
import tomllib
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import ThreadpoolController

from soilspec_cli import InputError
from soilspec_cli.common import threads
from soilspec_cli.datasets.geeves import GEEVES
from tests.project import cli

ROOT = Path(__file__).parents[2]


def cluster(workers, processes=True):
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    return LocalCluster(
        n_workers=workers, processes=processes, scheduler_kwargs={"allowed_failures": 0}, **settings
    )


def sweep(project, running):
    config = project.config(grid={"seed": [1, 2, 3]})
    return cli("sweep", config, "--out", project.out, "--scheduler", running.scheduler_address)


def test_a_run_that_kills_its_worker_is_named_and_the_others_go_on(project):
    def poison():
        from soilspec_cli import PLS

        fit = PLS.fit
        PLS.fit = lambda self, *a, **k: os._exit(1) if self.seed == 2 else fit(self, *a, **k)

    with cluster(1) as running, Client(running) as client:
        client.register_worker_callbacks(poison)
        done = sweep(project, running)
    assert done.exit_code == 1
    assert re.search(r"test/2-\S+ failed: it killed its workers", done.stderr)
    assert len(pd.read_csv(project.out / "ranking.csv")) == 2


def test_workers_with_another_version_or_none_are_refused(project):
    def age():
        from soilspec_cli.common.provenance import versions

        versions()["soilspec"] = "0.0.1"

    def uninstall():
        sys.modules["soilspec_cli.common.provenance"] = None

    with cluster(1) as running, Client(running) as client:
        for change, message in ((age, "has soilspec 0.0.1, not"), (uninstall, "has no soilspec")):
            client.run(change)
            done = sweep(project, running)
            assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_no_workers_is_said_and_one_thread_does_the_work(project, monkeypatch):
    with cluster(0) as running:
        with monkeypatch.context() as patch:
            patch.setattr("soilspec_cli.evaluation.workers.WAIT_SECONDS", 1)
            assert "has no workers" in sweep(project, running).stderr
        running.scale(1)
        running.wait_for_workers(1)
        monkeypatch.setattr("soilspec_cli.models.pls_kernel.fit", None)  # not in the worker
        assert sweep(project, running).exit_code == 0


def test_workers_end_when_their_sweep_is_killed(project):
    config = project.config(grid={"seed": {"from": 1, "to": 300}})
    line = [
        sys.executable,
        "-m",
        "soilspec_cli",
        "sweep",
        config,
        "--out",
        project.out,
        "--jobs",
        "2",
    ]
    with subprocess.Popen(line, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        try:
            while not list(project.out.glob("test/*/run.json")) and process.poll() is None:
                time.sleep(0.02)
            workers = psutil.Process(process.pid).children()
            process.kill()
            process.wait()
            alive = psutil.wait_procs(workers, timeout=10)[1]
            assert len(workers) >= 2
            assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_make_wheel_refuses_a_shallow_clone(tmp_path):
    # A git that only says "shallow", and no Python: nothing can be cloned even if the check fails.
    (tmp_path / "git").write_text("#!/bin/sh\necho true\n")
    (tmp_path / "git").chmod(0o755)
    line = ["make", "-f", ROOT / "Makefile", "wheel", "PYTHON=false"]
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(line, cwd=tmp_path, env=path, capture_output=True, text=True, check=False)
    assert (done.returncode, "git fetch --unshallow" in done.stderr) == (2, True)
    assert "fetch-depth: 0" in (ROOT / ".github/workflows/ci.yml").read_text()


def test_ci_runs_on_the_lower_bounds():
    assert "lowest" in (ROOT / ".github/workflows/ci.yml").read_text()
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert all(
        re.fullmatch(r"[\w-]+>=[\d.]+", each) for each in requirements
    )  # as that job reads them


def test_all_cores_are_used_where_blas_cannot_be_seen(monkeypatch):
    monkeypatch.setattr(threads, "_blas", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    together = threading.Barrier(3, timeout=5)

    def work(_):
        together.wait()
        return set(threads.thread_map(lambda _: threading.get_ident(), range(4)))

    assert [len(used) for used in threads.thread_map(work, range(3))] == [1, 1, 1]


@pytest.mark.parametrize("status", [404, 503])
def test_a_failed_download_is_tried_again_and_gives_its_status(tmp_path, monkeypatch, status):
    requests = []

    class Failing(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(status)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    with HTTPServer(("127.0.0.1", 0), Failing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with pytest.raises(InputError, match=f"HTTP {status}"):
                replace(GEEVES, base_url=f"http://127.0.0.1:{server.server_port}").fetch(tmp_path)
        finally:
            server.shutdown()
    assert len(requests) == 3
