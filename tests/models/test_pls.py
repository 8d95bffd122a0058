import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import model_selection
from sklearn.cross_decomposition import PLSRegression

from soilspec_cli import PLS, InputError
from soilspec_cli.models import pls_kernel
from soilspec_cli.models.transforms import Transform
from soilspec_cli.sampling.folds import Folds
from tests.made_up import soils

EXACT = {"rtol": 0, "atol": 1e-9}


@pytest.mark.parametrize("target", ["total_carbon", "clay"])
@pytest.mark.parametrize("scheme", ["loo", "10fold"])
def test_cross_validation_matches_r(r, target, scheme):
    groups = r.read("input_folds")["fold"] if scheme == "10fold" else None
    curve = r.read("pls_cv").query("target == @target")
    choice = r.read("pls_choice").query("target == @target and scheme == @scheme").iloc[0]
    for rule, column in (("min", "ncomp_min"), ("one_se", "ncomp_onesigma")):
        model = PLS(range(1, 41), rule=rule).fit(r.X, r.train[target], groups=groups)
        assert_allclose(model.cv_rmse_, curve[f"rmsecv_{scheme}"], **EXACT)
        assert_allclose(model.cv_se_, curve[f"se_{scheme}"], **EXACT)
        assert model.components_ == choice[column]


@pytest.mark.parametrize("target", ["total_carbon", "clay"])
def test_predictions_match_r(r, target):
    expected = r.read("pls_predictions").query("target == @target")
    for count in (5, 10, 20):
        predicted = PLS(count).fit(r.X, r.train[target]).predict(r.X_new)
        assert_allclose(predicted, expected[f"ncomp_{count}"], **EXACT)


def test_coefficients_and_vip_match_r(r):
    model, expected = PLS(10).fit(r.X, r.y), r.read("pls_coef_vip_10")
    assert_allclose(model.coef_, expected["coefficient"], **EXACT)
    assert_allclose(model.vip_, expected["vip"], **EXACT)
    assert_allclose(r.X_new @ model.coef_ + model.intercept_, model.predict(r.X_new))


@pytest.mark.parametrize("seed", range(6))
def test_fast_cross_validation_equals_refitting(seed):
    random = np.random.default_rng(seed)
    X, _, y = soils(25 if seed % 2 else 70, seed)  # fewer, then more, rows than bands
    weight, fold = random.integers(1, 4, len(y)), random.integers(0, 7, len(y))
    _, fast = pls_kernel.cross_validate(X, y, 8, Folds(fold), weight.astype(float))
    for held in np.unique(fold):
        rows = np.repeat(np.arange(len(y)), weight * (fold != held))
        for count in (1, 4, 8):
            slow = PLSRegression(count, scale=False).fit(X[rows], y[rows])
            assert_allclose(fast[fold == held, count], slow.predict(X[fold == held]), **EXACT)


def test_components_stop_at_the_rank(caplog):
    random = np.random.default_rng(0)
    factors = random.normal(size=(30, 3))
    X, y = factors @ random.normal(size=(3, 20)), factors[:, 0] + random.normal(size=30)
    model = PLS(10).fit(X, y)
    design = np.column_stack([np.ones(30), factors])
    assert model.components_ == 3
    assert "support only 3" in caplog.text
    assert_allclose(model.predict(X), design @ np.linalg.lstsq(design, y)[0], **EXACT)
    assert PLS(range(1, 11)).fit(X, y).candidates_ == (1, 2, 3)
    assert "cut from 10 to 3" in caplog.text


def test_more_folds_than_soils():
    X, _, y = soils(8)
    with pytest.raises(InputError, match=r"model.cv is 10, but only 8 soils"):
        PLS(cv=10).fit(X, y)


def test_says_when_the_mean_is_as_good(caplog):
    random = np.random.default_rng(0)
    PLS(range(1, 6)).fit(random.normal(size=(60, 8)), random.normal(size=60))
    assert "the mean predicts as well" in caplog.text


def test_scans_of_one_soil_share_a_fold():
    X, _, y = soils(30)
    once = PLS(range(1, 15)).fit(X, y)
    thrice = PLS(range(1, 15)).fit(np.tile(X, (3, 1)), np.tile(y, 3), groups=np.arange(90) % 30)
    assert_allclose(thrice.cv_rmse_[1:], once.cv_rmse_[1:], **EXACT)


def test_values_on_a_bound_move_half_the_smallest_distance_inside():
    y = np.array([0, 0.4, 50, 99, 100])
    logit, log = Transform.fitted("logit", y), Transform.fitted("log", y)
    assert_allclose(logit.inverse(logit.forward(y)), [0.2, 0.4, 50, 99, 99.8])
    assert_allclose(log.forward(y), np.log([0.2, 0.4, 50, 99, 100]))
    with pytest.raises(InputError, match="0 to 100, but one is 101"):
        Transform.fitted("logit", y + 1)


LABELS = np.array(list("abc"))[np.arange(45) % 3]


@pytest.mark.parametrize(
    "cv",
    [
        LABELS,
        model_selection.KFold(4, shuffle=True, random_state=0),
        model_selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        model_selection.ShuffleSplit(3, train_size=20, test_size=10, random_state=0),
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_cv_takes_fold_labels_and_splitters(cv):
    X, _, y = soils(45)
    folds = cv.split(X) if cv is not LABELS else model_selection.LeaveOneGroupOut().split(X, y, cv)
    errors = [
        np.column_stack(
            [PLSRegression(k, scale=False).fit(X[a], y[a]).predict(X[b]) - y[b] for k in (1, 2, 3)]
        )
        for a, b in folds
    ]
    expected = np.sqrt(np.mean(np.vstack(errors) ** 2, axis=0))
    assert_allclose(PLS([1, 2, 3], cv=cv).fit(X, y).cv_rmse_[1:], expected)


def test_a_splitter_may_not_cut_a_group():
    X, _, y = soils(45)
    PLS(cv=model_selection.GroupKFold(3)).fit(X, y, groups=np.arange(45) // 3)
    with pytest.raises(InputError, match="both sides"):
        PLS(cv=LABELS).fit(X, y, groups=np.arange(45) // 3)
    with pytest.raises(InputError, match="44 labels"):
        PLS(cv=LABELS[1:]).fit(X, y)
