import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import fractional_matrix_power
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from soilspec_cli import EPO, GLSW, PLS, DirectStandardisation, InputError, read_spectra
from soilspec_cli.data.identity import Delivery, identify
from soilspec_cli.data.pairs import Pairs
from soilspec_cli.preprocess.preprocessing import Preprocessing
from tests.made_up import soils


def test_wilks_lambda_on_the_real_pairs(shared):
    scans = read_spectra(shared / "data/geeves/pairs.csv.gz", unit="absorbance")
    recipe = [
        ("absorbance", {}),
        ("savgol", {"window": 11}),
        ("trim", {"range_nm": (400, 2400)}),
        ("resample", {"step_nm": 10}),
    ]
    (soils,) = identify([Delivery(Preprocessing(recipe, scans.wavelengths).apply(scans))], [])
    pairs = Pairs.of(soils)
    epo = EPO(dry=pairs.dry, moist=pairs.moist.values).fit(pairs.dry)
    expected = [0.400, 0.839, 0.882, 0.932, 0.963, 0.974, 0.976, 0.980, 0.968]
    assert_allclose(epo.wilks_[:9], expected, atol=5e-4)
    assert epo.dimensions_ == 7


@pytest.mark.parametrize("seed", range(5))
def test_the_projection_is_the_papers(seed):
    dry, moist, _ = soils(30, seed)
    P = EPO(seed + 1, dry=dry, moist=moist).fit(dry).projection_
    V = np.linalg.eigh((moist - dry).T @ (moist - dry))[1][:, -(seed + 1) :]
    assert_allclose(P, np.eye(len(P)) - V @ V.T, atol=1e-9)
    assert_allclose(P, P.T, atol=1e-14)
    assert_allclose(P @ P, P, atol=1e-14)
    order = np.random.default_rng(seed).permutation(30)
    shuffled = EPO(seed + 1, dry=dry[order], moist=moist[order]).fit(dry)
    assert_allclose(shuffled.projection_, P, atol=1e-10)


def test_too_many_dimensions_give_both_numbers():
    dry, moist, _ = soils(3)
    with pytest.raises(InputError, match=r"dimensions is 5, but .* only 3"):
        EPO(5, dry=dry, moist=moist).fit(dry)


def test_glsw_and_ds_match_their_definitions():
    dry, moist, _ = soils(25)
    new = soils(5, 1)[1]
    C = (moist - dry).T @ (moist - dry) / 25
    G = fractional_matrix_power(np.eye(len(C)) + C / (0.01 * np.trace(C)), -0.5).real
    assert_allclose(GLSW(0.01, dry=dry, moist=moist).fit(dry).transform(new), new @ G, atol=1e-10)
    ridge = Ridge(0.01 * 25 * moist.var(axis=0).sum()).fit(moist, dry)
    ds = DirectStandardisation(0.01, dry=dry, moist=moist)
    assert_allclose(ds.fit_transform(dry), dry)
    assert_allclose(ds.transform(new), ridge.predict(new), atol=1e-10)


@pytest.mark.parametrize("correction", [EPO, GLSW, DirectStandardisation])
def test_a_correction_in_a_pipeline_rescues_a_dry_model(correction):
    dry, moist, y = soils(200)
    dry, moist = np.log(dry), np.log(moist)
    corrected = make_pipeline(correction(dry=dry[100:150], moist=moist[100:150]), PLS(6))
    errors = [
        np.sqrt(np.mean((model.fit(dry[:100], y[:100]).predict(moist[150:]) - y[150:]) ** 2))
        for model in (corrected, PLS(6))
    ]
    assert errors[0] < errors[1] / 3


def test_wilks_takes_the_largest_value_and_not_the_first_peak():
    # Moisture moves bands 0 to 2, less and less. Band 1 also tells soils apart, so Λ dips there.
    random = np.random.default_rng(0)
    dry = random.normal(size=(200, 6)) * [0.1, 30, 0.1, 1, 1, 1]
    moist = dry + random.normal(size=(200, 6)) * [20, 5, 3, 0.01, 0.01, 0.01]
    epo = EPO(dry=dry, moist=moist).fit(dry)
    assert epo.wilks_[0] < epo.wilks_[1] > epo.wilks_[2]
    assert epo.dimensions_ == 1 + np.argmax(epo.wilks_[1:]) >= 3
