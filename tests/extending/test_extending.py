"""A new model or step is one file and one entry in a registry."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVR

import soilspec_cli
from tests.project import EPO, SEARCH, Project

SETTINGS = {"model": {"type": "svr", "transform": "sqrt"}, "preprocessing": [{"root": 3}]}


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A project beside a copy of the package, which `python -m` then prefers to ours."""
    project = Project(tmp_path_factory.mktemp("extended"), sizes=(120, 60, 100))
    package = shutil.copytree(Path(soilspec_cli.__file__).parent, project.folder / "soilspec_cli")
    for folder, module, entries in (
        ("models", "svr", "'svr': new.SupportVectors, 'forgetful': new.Forgetful"),
        ("preprocess", "root", "'root': new.Root"),
    ):
        shutil.copy(Path(__file__).with_name(f"{module}.py"), package / folder)
        registry = package / folder / "registry.py"
        text = registry.read_text().replace("= {", f"= {{{entries},")
        registry.write_text(f"import soilspec_cli.{folder}.{module} as new\n{text}")
    return project


def command(project, *arguments, status=0):
    line = [sys.executable, "-m", "soilspec_cli", *map(str, arguments)]
    done = subprocess.run(line, cwd=project.folder, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def test_they_go_through_every_command(extended):
    config = extended.config(**SETTINGS, correction=SEARCH, report=True, table="honghu")
    assert "SVR" in command(extended, "run", config, "--out", "run").stdout
    (metrics,) = pd.read_csv(extended.folder / "run/metrics.csv").itertuples()
    assert metrics.support_vectors > 10
    assert metrics.nse > 0.7
    assert 0.8 < metrics.coverage < 1
    page = (extended.folder / "run/report.html").read_text("utf-8")
    assert "SupportVectors was fitted" in page
    assert "root (degree 3)" in page

    command(extended, "fit", config, "--out", "m")
    command(extended, "predict", "m", "validation.csv", "--unit", "reflectance", "--out", "p.csv")
    found = pd.read_csv(extended.folder / "p.csv")[["soc", "soc_lower", "soc_upper"]]
    ran = pd.read_csv(extended.folder / "run/predictions.csv")[["predicted", "lower", "upper"]]
    assert_allclose(found[100:], ran)
    assert (
        found[:100].notna().all(axis=1).mean() > 0.9
    )  # dry scans, by the default cross-validation


def test_a_sweep_gives_what_scikit_learn_does(extended):
    config = extended.config("grid", **SETTINGS, test_on="dry", grid={"model.cost": [1, 100]})
    command(extended, "sweep", config, "--out", "sweep", "--jobs", 1)
    train, test = extended.tables["library"], extended.tables["validation"][:100]
    X, new = (table.iloc[:, 8:].to_numpy() ** (1 / 3) for table in (train, test))
    svr = SVR(C=1, gamma=0.02 / X.var(axis=0).sum(), epsilon=0.01).fit(X, np.sqrt(train["soc"]))
    expected = np.sqrt(np.mean((svr.predict(new) ** 2 - test["soc"]) ** 2))
    found = pd.read_csv(extended.folder / "sweep/metrics.csv")["rmse"]
    assert found[0] == pytest.approx(expected, rel=0.01)
    assert found[1] < found[0]


def test_a_new_steps_output_does_not_pass_as_reflectance(extended):
    config = extended.config("auto", **SETTINGS | {"model": EPO | {"type": "auto"}})
    command(extended, "fit", config, "--out", "auto.model")
    document = json.loads(zipfile.ZipFile(extended.folder / "auto.model").read("model.json"))
    fitted = document["chain"]["given"]["predictors"][0]["given"]["model"]["fitted"]
    assert fitted["bands_"]["given"]["unit"] == "other"


def test_an_incomplete_saved_state_fails_at_fit(extended):
    config = extended.config("forgetful", model="forgetful")
    done = command(extended, "fit", config, "--out", "never", status=2)
    assert "Forgetful cannot be saved" in done.stderr
    assert "intercept_" in done.stderr
    assert not (extended.folder / "never").exists()
