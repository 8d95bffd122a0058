"""The parts of `auto`, each against a plain slow version."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import Ridge

from soilspec_cli import PLS, Auto
from soilspec_cli.common.kernels import LENGTH, matern, matern_gradients
from soilspec_cli.models.auto import averaging, library_fit, regions
from soilspec_cli.models.auto.blend import blend_weights
from soilspec_cli.models.auto.moist_correction import correcting
from soilspec_cli.models.auto.regression import NOISES, Decomposed, solved
from soilspec_cli.preprocess import views
from soilspec_cli.preprocess.space import Space
from soilspec_cli.preprocess.views import Bands
from tests.made_up import GRID, soils

RANDOM = np.random.default_rng(0)
POINTS, Z = RANDOM.normal(size=(24, 4)) / 2, RANDOM.normal(size=(24, 2))
GROUPS = np.repeat(np.arange(10), [1, 1, 2, 2, 2, 3, 3, 3, 3, 4])
COVARIANCE = matern(POINTS, POINTS)


def refitted(noise):
    predicted = np.empty_like(Z)
    for out in (group == GROUPS for group in set(GROUPS)):
        own = COVARIANCE[~out][:, ~out] + noise * np.eye(np.sum(~out))
        predicted[out] = COVARIANCE[out][:, ~out] @ np.linalg.solve(own, Z[~out])
    return predicted


def test_the_kernel_is_scikit_learns_and_its_gradients_are_right():
    assert_allclose(COVARIANCE, Matern(LENGTH, nu=1.5)(POINTS) * LENGTH**2 / 3, atol=1e-9)
    slow = [approx_fprime(x, lambda x: matern(x[None], POINTS)[0] @ Z[:, 0], 1e-6) for x in POINTS]
    assert_allclose(matern_gradients(POINTS, Z)[0], slow, atol=1e-4)


def test_held_out_groups_equal_refitting():
    expected = refitted(NOISES[10])
    assert_allclose(Decomposed(COVARIANCE, GROUPS).held_out(Z, 10), expected, atol=1e-8)
    assert_allclose(
        solved(COVARIANCE.copy(), NOISES[10], Z, GROUPS, 13)[1], expected[-13:], atol=1e-8
    )


def test_the_likelihood_is_the_normal_one_at_its_best_scale():
    slow = []
    for noise in NOISES[6:]:
        covariance = COVARIANCE + noise * np.eye(24)
        scale = Z[:, 0] @ np.linalg.solve(covariance, Z[:, 0]) / 24
        slow.append(multivariate_normal(cov=scale * covariance).logpdf(Z[:, 0]))
    ours = Decomposed(COVARIANCE, np.arange(24)).log_likelihood(Z)[6:, 0]
    assert_allclose(np.diff(ours), np.diff(slow), atol=1e-7)


def test_a_sites_held_out_errors_equal_averaging_again_without_each_group():
    kernels, baselines = np.array([COVARIANCE, POINTS @ POINTS.T]), np.array([0 * Z[:, 1], Z[:, 1]])
    z = POINTS[:, 0] + Z[:, 0] / 3 + Z[:, 1] / 2
    ours = averaging.averaged(averaging.Settings(kernels, GROUPS), z, baselines).held_out
    for out in (group == GROUPS for group in (0, 3, 9)):
        settings = averaging.Settings(kernels[:, ~out][:, :, ~out], GROUPS[~out])
        fit = averaging.averaged(settings, z[~out], baselines[:, ~out])
        slow = np.einsum("kij,kj->i", kernels[:, out][:, :, ~out], fit.coefficients)
        assert_allclose(
            ours[out], slow + fit.intercept + fit.baselines @ baselines[:, out], atol=2e-3
        )


def test_blend_weights_in_a_worked_case():
    """Independent errors of variance 1 and 4 get weights in the ratio 4 to 1."""
    assert_allclose(blend_weights(np.array([[1.0, 0], [0, 2]])), [0.8, 0.2])


def test_no_bin_or_derivative_reaches_across_a_gap():
    grid = np.r_[400:1351, 1451:2401].astype(float)
    bands, X = Bands.of(len(grid), grid, "other"), np.where(grid < 1400, 0.2, 0.7)[None]
    assert set(bands.plain(X).round(12).ravel()) == {0.2, 0.7}
    assert_allclose(views.SLOPE(bands.plain(X), bands), 0, atol=1e-12)
    blind = Bands.of(len(grid), None, "other")
    assert views.SLOPE(blind.plain(X), blind).max() > 0.1


def test_a_space_damps_the_leading_components():
    X, bands = soils(200)[0], Bands.of(len(GRID), GRID, "other")
    points = Space.fitted(views.SPECTRUM, X, bands)(X, bands)
    power = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), compute_uv=False) ** 2
    expected = power / np.sqrt(1 + power / power[15])
    assert_allclose(np.linalg.svd(points, compute_uv=False) ** 2, 200 * expected / expected.sum())


def test_the_shift_by_wetness_is_a_ridge_regression():
    dry, moist, _ = soils(40)
    member = correcting(views.SPECTRUM, 1e-3, 0.01, dry, dry[:30], moist[:30], np.arange(30))
    penalty = 0.01 * np.sum((moist[:30] - moist[:30].mean(axis=0)) ** 2)
    shifts = Ridge(penalty).fit(moist[:30], (moist - dry)[:30]).predict(moist[30:])
    expected = member.corrected(moist[30:] - shifts, np.zeros(10, dtype=bool))
    assert_allclose(member.corrected(moist[30:], np.ones(10, dtype=bool)), expected, atol=1e-8)


def test_replicates_do_not_make_it_fit_the_labs_errors():
    X, _, y = soils(140)
    noisy, soil = y + np.random.default_rng(1).normal(0, 0.4, 140), np.repeat(np.arange(40), 3)
    scans = X[soil] * np.random.default_rng(2).normal(1, 1e-4, (120, len(GRID)))
    errors = [
        np.std(Auto().fit(*given).predict(X[40:]) - y[40:])
        for given in ((X[:40], noisy[:40]), (scans, noisy[soil], soil))
    ]
    assert errors[1] < 1.15 * errors[0]


@pytest.mark.parametrize("most_whole", [1_000, 150])
def test_a_large_library_is_fitted_in_regions_and_judged_fairly(monkeypatch, most_whole):
    for module, limits in {
        library_fit: {"MOST_TRIED_WHOLE": 150, "SAMPLE": 80, "MOST_JUDGED": 400},
        regions: {"MOST_WHOLE": most_whole, "MOST_OWN": 100, "MOST_TRAINING": 200},
    }.items():
        for name, value in limits.items():
            monkeypatch.setattr(module, name, value)
    X, _, y = soils(900)
    y = y + 1000 * (X[:, 10] - X[:, 10].mean()) * (X[:, 30] - X[:, 30].mean())
    model = Auto(unit="reflectance").fit(X[:600], y[:600], groups=np.arange(600) // 3)
    assert len(model.blend_.models[0].centres) == (1 if most_whole > 600 else 8)
    predicted = model.predict(X[600:])
    error = np.std(predicted - y[600:])
    assert error < 0.5 * np.std(PLS().fit(X[:600], y[:600]).predict(X[600:]) - y[600:])
    assert 0.75 < np.nanstd(model.held_out(X, y[:600], None)[1][:, 0] - y[:600]) / error < 1.33
    assert_allclose(model.predict(X[700:701]), predicted[100:101], atol=1e-9)
