"""The command's own process forks for targets and figures. That changes no result."""

import os
import subprocess
import sys

from tests.project import CHAINS, cli


def command(*arguments, **environment):
    line = [sys.executable, "-m", "soilspec_cli", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)


def test_one_core_and_all_write_the_same_files(project):
    runs = [{"name": name, **CHAINS[name]} for name in ("pls", "lasso", "auto")]
    config = project.config(runs=runs, targets=["soc", "clay"], report=True)
    command("run", config, "--out", project.out / "all")
    command("run", config, "--out", project.out / "one", OPENBLAS_NUM_THREADS="1")
    files = [path.relative_to(project.out / "one") for path in (project.out / "one").rglob("*.*")]
    assert len(files) > 20
    for file in (file for file in files if file.suffix in (".csv", ".html", ".png")):
        assert (project.out / "all" / file).read_bytes() == (
            project.out / "one" / file
        ).read_bytes(), file


def test_a_workers_error_is_the_commands(project):
    model = {"type": "mbl", "neighbours": 500}
    config = project.config(model=model, targets=["soc", "clay"])
    done = command("run", config, "--out", project.out)
    assert (done.returncode, done.stderr) == (2, cli("run", config, "--out", project.out).stderr)
