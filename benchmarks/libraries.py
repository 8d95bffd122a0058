"""`auto` on dry libraries, beside its rivals: accuracy and time. It needs SOILSPEC_TEST_DATA."""

import logging
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import savgol_filter

from soilspec_cli import MBL, PLS, SNV, Auto, Scans, read_spectra
from soilspec_cli.common.arrays import codes
from soilspec_cli.preprocess.views import Bands
from tests.real_soils import FARMS, TARGETS, dataset

# The best of four learners in Schmidinger et al. (2025), for carbon, pH and clay, in our units.
PUBLISHED = {
    "SL.125": [0.518 * 0.58, 0.189, 2.781],
    "SSP.460": [0.551, 0.306, 4.797],
    "MG.44": [0.1346, 0.218, 2.3015],
    "SP.231": [0.958 * 0.58, 0.225, 2.878],
    "RP.62": [0.219, 0.207, 3.089],
    "NRW.115": [0.157, 0.313, 2.718],
    "H.138": [0.353, 0.541, 4.490],
}
RESEMBLE = {"carbon": 0.451, "CEC": 3.42}  # the best in the vignettes of resemble 3.0.0
ICRAF_TARGETS = ["carbon", "ORGN", "ph", "CACO3", "CECSOIL"]
ICRAF_FOLDS = 4


class Library:
    """A public set, with its folds. ICRAF's keep profiles whole."""

    def __init__(self, name: str, scratch: Path) -> None:
        self.entry = dataset(name, Path(os.environ["SOILSPEC_TEST_DATA"]), scratch)
        self.scans: Scans = read_spectra(**self.entry)
        self.targets = ICRAF_TARGETS if name == "icraf" else TARGETS[name]
        self.Y = np.column_stack([self.scans.numbers(target) for target in self.targets])
        self.groups = codes(self.scans.labels("Plotcode" if name == "icraf" else "sample_id"))
        if name == "icraf":
            dealt = np.random.default_rng(0).permutation(self.groups.max() + 1) % ICRAF_FOLDS
            self.tested = [dealt[self.groups] == fold for fold in range(ICRAF_FOLDS)]
        elif name == "nirsoil":
            self.tested = [self.scans.numbers("train") == 0]
        else:
            self.tested = [self.scans.numbers("fold") == fold for fold in range(1, 11)]
        bands = Bands.of(len(self.scans.wavelengths), self.scans.wavelengths, "reflectance")
        self.absorbance = bands.plain(self.scans.values)
        runs = np.split(SNV().fit_transform(self.absorbance), np.cumsum(bands.runs)[:-1], axis=1)
        # Cubist reads its numbers as text, with few decimals.
        self.slopes = 100 * np.hstack([savgol_filter(run, 5, 2, deriv=1) for run in runs])

    def auto(self, tested: list[np.ndarray]) -> np.ndarray:
        X, predicted = self.scans.values, np.full(self.Y.shape, np.nan)
        for rows in tested:
            model = Auto(unit="reflectance", wavelengths=self.scans.wavelengths)
            predicted[rows] = model.fit(X[~rows], self.Y[~rows], self.groups[~rows]).predict(
                X[rows]
            )
        return predicted

    def rival(self, name: str, tested: list[np.ndarray]) -> np.ndarray:
        """A fit for each fold and target, on all the cores."""
        X, predicted = (
            self.absorbance if name == "PLS" else self.slopes,
            np.full(self.Y.shape, np.nan),
        )
        tasks = [(rows, target) for rows in tested for target in range(len(self.targets))]
        known = [~rows & ~np.isnan(self.Y[:, target]) for rows, target in tasks]
        found = Parallel(-1)(
            delayed(_predicted)(name, X[own], self.Y[own, target], self.groups[own], X[rows])
            for own, (rows, target) in zip(known, tasks, strict=True)
        )
        for (rows, target), values in zip(tasks, found, strict=True):
            predicted[rows, target] = values
        return predicted

    def rmse(self, predicted: np.ndarray) -> np.ndarray:
        return np.sqrt(np.nanmean((predicted - self.Y) ** 2, axis=0))


def _predicted(name: str, X: np.ndarray, y: np.ndarray, groups: np.ndarray, new: np.ndarray):
    logging.disable(logging.WARNING)
    if name == "Cubist":
        from cubist import Cubist

        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return Cubist(n_committees=10, random_state=0).fit(X, y).predict(new)
    model = PLS(range(1, 26), cv=10) if name == "PLS" else MBL()
    return model.fit(X, y, groups=groups).predict(new)


def _rows(scratch: Path) -> Iterator[pd.DataFrame]:
    for name in [*FARMS, "nirsoil", "icraf"]:
        own = Library(name, scratch)
        rivals = ["PLS", "Cubist", *["MBL"] * (name == "icraf")]
        errors = {"auto": own.rmse(own.auto(own.tested))}
        errors |= {rival: own.rmse(own.rival(rival, own.tested)) for rival in rivals}
        errors["published"] = PUBLISHED.get(name, [RESEMBLE.get(t, np.nan) for t in own.targets])
        if name == "icraf":
            del errors["published"]
        yield pd.DataFrame(errors).assign(set=name, target=own.targets)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        table = pd.concat(_rows(Path(folder))).set_index(["set", "target"])
    print("RMSE over the pooled folds", table.round(3).to_string(), sep="\n")
    table["better of Cubist and MBL"] = table[["Cubist", "MBL"]].min(axis=1, skipna=False)
    logs = np.log(table.rdiv(table.pop("auto"), axis=0))
    print("\nauto's RMSE over each rival's, as a geometric mean")
    by_set = logs.groupby("set", sort=False).mean()
    by_set.loc["the farms"] = by_set.loc[FARMS].mean()
    print(np.exp(by_set).round(3).to_string())
