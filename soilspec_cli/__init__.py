"""Predict properties of moist soil from a library of dry spectra."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `soilspec --help` does not wait for scikit-learn.
_HOMES = {
    "InputError": "common.errors",
    "read_spectra": "io.read",
    "Scans": "data.scans",
    "Absorbance": "preprocess.absorbance",
    "ContinuumRemoval": "preprocess.continuum",
    "Exclude": "preprocess.select",
    "Resample": "preprocess.resample",
    "SavitzkyGolay": "preprocess.savgol",
    "SNV": "preprocess.snv",
    "Splice": "preprocess.splice",
    "Trim": "preprocess.select",
    "DirectStandardisation": "correction.ds",
    "EPO": "correction.epo",
    "GLSW": "correction.glsw",
    "Auto": "models.auto.estimator",
    "BayesianLasso": "models.lasso.estimator",
    "MBL": "models.mbl.estimator",
    "PLS": "models.pls",
    "fit_model": "experiment.chain",
    "load_model": "experiment.saved",
    "save_model": "experiment.saved",
    "run_experiment": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
