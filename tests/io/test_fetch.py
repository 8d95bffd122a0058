import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest

from soilspec_cli import run_experiment
from soilspec_cli.common.errors import InputError
from soilspec_cli.datasets.geeves import GEEVES
from soilspec_cli.datasets.registry import PUBLIC
from tests.project import cli


@contextmanager
def serving(folder):
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_download_and_folder_give_the_published_tables(shared, tmp_path):
    with serving(shared / "data/geeves/upstream") as url:
        replace(GEEVES, base_url=url).fetch(tmp_path / "web")
    GEEVES.fetch(tmp_path / "local", source=shared / "data/geeves/upstream")
    for name in ("library.csv.gz", "pairs.csv.gz"):
        ours, expected = (pd.read_csv(d / name) for d in (tmp_path / "web", shared / "data/geeves"))
        assert list(ours.columns) == list(expected.columns)
        assert (ours.to_numpy() == expected.to_numpy()).all()
        assert (tmp_path / "local" / name).read_bytes() == (tmp_path / "web" / name).read_bytes()
    assert "model-inferred" in (tmp_path / "web/CREDIT.md").read_text()


def test_missing_and_altered_files_are_refused_and_nothing_is_written(tmp_path):
    with serving(tmp_path) as url:
        with pytest.raises(InputError, match=r"could not be downloaded.*--from"):
            replace(GEEVES, base_url=url).fetch(tmp_path / "out")
        with pytest.raises(InputError, match="does not exist"):
            GEEVES.fetch(tmp_path / "out", source=tmp_path)
        (tmp_path / "datsoilspc.rda").write_text("altered")
        for source in (None, tmp_path):
            with pytest.raises(InputError, match="checksum"):
                replace(GEEVES, base_url=url).fetch(tmp_path / "out", source)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["limesoda", "nirsoil"])
def test_the_other_sets_download_and_suit_their_configs(shared, tmp_path, name):
    with serving(shared / f"data/{name}/upstream") as url:
        replace(PUBLIC[name], base_url=url).fetch(tmp_path / "data" / name)
    cli("init", tmp_path)
    overrides = (
        ["model={type: pls, components: 3}", "report=false"]
        if name == "limesoda"
        else ["runs=[{name: a, model: pls}]"]
    )
    metrics = run_experiment(tmp_path / f"configs/{name}.yaml", overrides=overrides).metrics
    if name == "nirsoil":  # the challenge's counts of test soils
        assert metrics["n"].tolist() == [160, 184, 113]
    else:
        assert metrics.query("target == 'ph'")["n"].tolist() == [125, 460, 44, 231, 62, 115, 138]
    assert "icence" in (tmp_path / "data" / name / "CREDIT.md").read_text("utf-8")
