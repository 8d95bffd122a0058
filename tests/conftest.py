import gc
import os
from pathlib import Path

import pandas as pd
import pytest

from tests.project import Project

gc.set_threshold(100_000)  # with every test module loaded, frequent collections are slow


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and R output that may not be redistributed with the project."""
    folder = os.environ.get("SOILSPEC_TEST_DATA")
    if not folder:
        pytest.skip("needs real soil data: set SOILSPEC_TEST_DATA to the folder that holds it")
    return Path(folder).resolve()


class Reference:
    """R's output on one set of spectra."""

    def __init__(self, folder):
        self.folder = folder
        table = self.read("input_library")
        train = table["set"] == "train"
        self.train, self.test = table[train], table[~train]
        self.X, self.X_new = (part.iloc[:, 6:].to_numpy() for part in (self.train, self.test))
        self.y = self.train["total_carbon"].to_numpy()

    def read(self, name):
        return pd.read_csv(self.folder / f"{name}.csv")


@pytest.fixture(scope="session", params=["synthetic", "geeves"])
def r(request):
    if request.param == "synthetic":
        return Reference(Path(__file__).parent / "reference")
    return Reference(request.getfixturevalue("shared") / "reference" / "geeves")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
