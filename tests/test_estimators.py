"""The contract that every step, correction and model keeps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import soilspec_cli as soil
from soilspec_cli.correction.registry import CORRECTIONS
from soilspec_cli.preprocess.registry import STEPS
from tests.made_up import soils

MODELS = [
    soil.PLS(),
    soil.PLS(cv=2, rule="one_se"),
    soil.MBL(local="gp"),
    soil.MBL(distance_predictors=True),
    soil.MBL(),
    soil.BayesianLasso(draws=200),
    soil.BayesianLasso("bands", draws=200),
    soil.Auto(),
]
STEP_SETTINGS = {
    "savgol": {"window": 3, "order": 1},
    "trim": {"range_nm": (0, 5)},
    "exclude": {"ranges_nm": (5, 6)},
    "resample": {"step_nm": 1},
}


def failures(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 30
    return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_models_pass_scikit_learns_checks(model):
    assert not failures(model)


@pytest.mark.parametrize("name", [*STEPS, *CORRECTIONS])
def test_transformers_pass_scikit_learns_checks(name, monkeypatch):
    """The checks feed in data of any width, so wavelengths and pairs are made to match it."""
    kind = (STEPS | CORRECTIONS)[name]
    if name in STEPS:
        monkeypatch.setattr(kind, "needs_wavelengths", False)
    else:
        monkeypatch.setattr(
            kind, "_pairs", lambda _, bands: np.random.default_rng(0).random((2, 20, bands))
        )
    # Spectra that cannot be processed are refused on purpose, and the checks' data is no spectrum.
    refusal = {
        "savgol": "does not fit",
        "absorbance": "0 or less",
        "snv": "is flat",
        "msc": "is flat",
        "detrend": "leaves nothing",
        "exclude": "has a range outside",
    }.get(name)
    failed = {
        check
        for check, error in failures(kind(**STEP_SETTINGS.get(name, {}))).items()
        if not (refusal and refusal in f"{error} {error.__cause__}")
    }
    # Direct standardisation leaves the dry library alone and changes new scans.
    by_design = {"check_transformer_general", "check_transformer_data_not_an_array"}
    assert failed == (by_design if name == "ds" else set())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("model", [*MODELS, soil.MBL((20, 30, 40), True)], ids=repr)
def test_row_order_and_batch_change_nothing(model, seed):
    X, _, y = soils(90, seed)
    order = np.random.default_rng(seed).permutation(80)
    fitted = clone(model).fit(X[:80], y[:80])
    together = fitted.predict(X[80:])
    assert_allclose([fitted.predict(X[[i]])[0] for i in range(80, 90)], together, rtol=0, atol=1e-9)
    shuffled = clone(model).fit(X[order], y[order]).predict(X[80:])
    assert_allclose(shuffled, together, rtol=0, atol=1e-6)


def test_a_bad_setting_is_named():
    X, _, y = soils(20)
    with pytest.raises(soil.InputError, match="PLS: rule='best'"):
        soil.PLS(rule="best").fit(X, y)
