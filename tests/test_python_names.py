"""The package as people use it from Python."""

import doctest
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

import soilspec_cli as soil
from tests.made_up import GRID, soils
from tests.project import EPO

ROOT = Path(__file__).parents[1]
NAMES = [name for name in soil.__all__ if name not in ("__version__", "InputError")]


@pytest.fixture
def config(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.save("field", project.tables["validation"])
    return yaml.safe_load(project.config(correction=EPO).read_text())


@pytest.mark.parametrize("name", NAMES)
def test_each_name_has_an_example_that_works(name, config):
    names = {each: getattr(soil, each) for each in NAMES} | {"np": np, "pd": pd, "config": config}
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(getattr(soil, name), name, globs=names):
        runner.run(example)
    assert (runner.tries > 0, runner.failures) == (True, 0)


def test_the_names_are_typed(tmp_path):
    script = tmp_path / "use.py"
    script.write_text(
        "import soilspec_cli as s\n" + "".join(f"reveal_type(s.{n})\n" for n in NAMES)
    )
    line = [sys.executable, "-m", "mypy", script]
    lines = subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert lines.count('Revealed type is "def (') == len(NAMES)


def test_a_dict_is_a_config(project, config):
    config["model"] = {"type": "pls", "components": range(2, 6)}
    config["datasets"]["library"]["path"] = Path("library.csv")
    expected = project.run(correction=EPO, model={"type": "pls", "components": [2, 3, 4, 5]})
    assert_allclose(soil.run_experiment(config).metrics["rmse"], expected.metrics["rmse"])
    with pytest.raises(soil.InputError, match=r"config: modle: no such key. Did you mean 'model'"):
        soil.fit_model(config | {"modle": "pls"})


@pytest.mark.parametrize(
    "overrides", ["model.components=3", ["model.components=3"], {"model.components": 3}]
)
def test_overrides_are_never_ignored(config, overrides):
    assert soil.run_experiment(config, overrides=overrides).metrics["components"][0] == 3
    assert soil.fit_model(config, overrides).predictors[0].chosen()["components"] == 3
    with pytest.raises(soil.InputError, match="no effect, because the grid varies"):
        soil.run_experiment(config | {"grid": {"model.components": [5, 6]}}, overrides=overrides)


@pytest.mark.parametrize("index", [None, "named", "unnamed"])
def test_a_dataframe_is_read_as_its_file_is(config, index):
    table = pd.read_csv("field.csv")
    given = table if index is None else table.set_index("sample_id")
    given = given.rename_axis(None) if index == "unnamed" else given
    scans, expected = (soil.read_spectra(each, "reflectance") for each in (given, "field.csv"))
    assert scans.ids.tolist() == expected.ids.tolist()
    assert_allclose(scans.values, expected.values)
    assert_allclose(scans.numbers("soc"), expected.numbers("soc"))
    model = soil.fit_model(config)
    pd.testing.assert_frame_equal(model.predict(given), model.predict(expected))


def test_reading_leaves_the_dataframe_alone():
    table = pd.DataFrame(100 * soils(5)[0], columns=GRID)
    before = table.copy()
    assert_allclose(soil.read_spectra(table, "percent").values, soils(5)[0])
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    "header", ["X{:.0f}", "wl_{:.1f}", "scan_visnir.{:.0f}_ref", "µm", "cm-1", "descending"]
)
def test_steps_take_the_headers_that_the_command_takes(header):
    X = soils(4)[0]
    special = {"µm": GRID / 1000, "cm-1": [f"{1e7 / nm}cm-1" for nm in GRID], "descending": GRID}
    table = pd.DataFrame(X, columns=special.get(header, [header.format(nm) for nm in GRID]))
    order = slice(None, None, -1 if header == "descending" else 1)
    steps = make_pipeline(soil.Absorbance(), soil.Trim((800, 2000)), soil.Exclude((800, 990)))
    done = steps.set_output(transform="pandas").fit_transform(table.iloc[:, order])
    assert_allclose(done.iloc[:, order], -np.log10(X[:, (GRID >= 1000) & (GRID <= 2000)]))


@pytest.mark.parametrize("chain", ["pls", "mbl", "lasso", "auto"])
def test_loading_and_predicting_import_no_training_code(chain):
    code = (
        "import sys, soilspec_cli as s;"
        f"s.load_model('{chain}.model').predict('scans.csv', unit='reflectance');"
        "print(*sys.modules)"
    )
    folder = ROOT / "tests/predictor/format1"
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, check=True)
    folders = {
        name.split(".")[1] for name in done.stdout.decode().split() if "soilspec_cli." in name
    }
    assert "predictor" in folders
    assert not folders & {"training", "evaluation", "config", "datasets", "report"}
