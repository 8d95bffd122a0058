import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import r2_score

from soilspec_cli import InputError, run_experiment
from soilspec_cli.common.scores import score
from tests.project import CHAINS, EPO, Project


def absorbance(table, condition):
    rows = table[table["condition"] == condition]
    return -np.log10(rows.iloc[:, 8:].to_numpy()), rows["soc"].to_numpy()


def test_a_run_equals_the_papers_steps_done_plainly(project):
    result = project.run(correction=EPO | {"dimensions": 2}, model={"type": "pls", "components": 5})
    X, y = absorbance(project.tables["library"], "dry")
    D = (
        absorbance(project.tables["pairs"], "wet")[0]
        - absorbance(project.tables["pairs"], "dry")[0]
    )
    V = np.linalg.svd(D)[2][:2].T
    P = np.eye(len(V)) - V @ V.T
    expected = (
        PLSRegression(5, scale=False)
        .fit(X @ P, y)
        .predict(absorbance(project.tables["validation"], "wet")[0] @ P)
    )
    assert_allclose(result.predictions["predicted"], expected, atol=1e-9)


def test_spiking_equals_adding_copies(project):
    result = project.run(
        spiking={"source": "pairs", "weight": 3}, model={"type": "pls", "components": 5}
    )
    parts = [absorbance(project.tables["library"], "dry")] + 3 * [
        absorbance(project.tables["pairs"], "wet")
    ]
    plain = PLSRegression(5, scale=False).fit(*map(np.concatenate, zip(*parts, strict=True)))
    expected = plain.predict(absorbance(project.tables["validation"], "wet")[0])
    assert_allclose(result.predictions["predicted"], expected, atol=1e-9)


@pytest.mark.parametrize("correction", ["epo", "ds"])
def test_exported_coefficients_reproduce_the_predictions(project, correction):
    result = run_experiment(project.config(correction=EPO | {"type": correction}), project.out)
    intercept, *slopes = pd.read_csv(project.out / "coefficients.csv")["coefficient"]
    X = absorbance(project.tables["validation"], "wet")[0]
    assert_allclose(intercept + X @ slopes, result.predictions["predicted"], atol=1e-9)


def test_scores_match_other_libraries_and_a_worked_case():
    observed, predicted = np.array([1.0, 2, 3, 6]), np.array([2.0, 2, 5, 5])
    found, line = (
        score(observed, predicted, predicted - 1, predicted + 1),
        stats.linregress(observed, predicted),
    )
    # Errors 1, 0, 2, -1; quartiles 1.75 and 3.75; variances 3.5 and 2.25, covariance 2.25.
    expected = {
        "rmse": 1.5**0.5,
        "bias": 0.5,
        "rpiq": 2 / 1.5**0.5,
        "rpd": (14 / 3) ** 0.5 / 1.5**0.5,
        "ccc": 4.5 / 6,
        "coverage": 0.75,
    }
    expected |= {"r2": line.rvalue**2, "slope": line.slope, "nse": r2_score(observed, predicted)}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("lab_values", [True, False])
@pytest.mark.parametrize("chain", ["pls", "mbl", "lasso", "auto"])
def test_intervals_cover_moist_scans(tmp_path, chain, lab_values):
    project = Project(tmp_path, sizes=(200, 200, 400))
    metrics = project.run(**CHAINS[chain], calibration_lab_values=lab_values).metrics
    assert 0.84 < metrics["coverage"][0] < 0.96


def test_intervals_are_left_empty_where_nothing_can_calibrate_them(project):
    runs = [{"name": "dry", "test_on": "dry"}, {"name": "wet"}]
    result = project.run(datasets=project.datasets(pairs=None), runs=runs)
    dry, wet = (rows for _, rows in result.predictions.groupby("run"))
    assert dry["lower"].notna().tolist() == (~dry["outside_library"]).tolist()
    assert (dry["lower"].count(), wet["lower"].count()) == (20, 0)
    assert any(
        "wet, soc: Intervals for moist scans are left empty" in note for note in result.notes
    )


def test_intervals_stay_inside_the_targets_range(project):
    for name, table in project.tables.items():  # a third of the soils at each end of the range
        project.save(name, table.assign(sand=np.clip(50 + 100 * (table["soc"] - 3.2), 0, 100)))
    predictions = project.run(targets=["sand"], correction=EPO).predictions
    assert (predictions["lower"].min(), predictions["upper"].max()) == (0, 100)


def test_auto_closes_texture_and_says_what_it_chose(project):
    result = project.run(**CHAINS["auto"], targets=["clay", "soc", "silt", "sand"], report=True)
    texture = result.predictions.query("target != 'soc'").groupby("sample_id")["predicted"].sum()
    assert_allclose(texture, 100)
    assert " ".join(result.exhibits.methods).count("(transform: ") == 4
    fixed = project.run(model=CHAINS["auto"]["model"] | {"transform": "log"}, report=True)
    assert "transform: log 100%" in " ".join(fixed.exhibits.methods)


@pytest.mark.parametrize("chain", ["pls", "auto"])
def test_each_target_uses_its_own_rows(project, chain):
    library, validation = project.tables["library"], project.tables["validation"]
    project.save("library", library.assign(clay=library["clay"].where(library.index >= 15)))
    # Typed on a soil's dry row only, and for 15 soils only.
    project.save(
        "validation", validation.assign(clay=validation["clay"].where(validation.index < 15))
    )
    metrics = project.run(**CHAINS[chain], targets=["soc", "clay"]).metrics
    assert metrics[["n_train", "n"]].to_numpy().tolist() == [[80, 20], [65, 15]]
    assert metrics["r2"].min() > 0.8


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"soc": 1.5}, {}, "library.csv: target 'soc' is 1.5 for every soil"),
        ({"soc": ["<0.1"] + [1] * 79}, {}, "library.csv: column 'soc', sample 'L000': '<0.1'"),
        ({}, {"targets": ["sok"]}, "no column 'sok'. Did you mean 'soc'"),
        ({}, {"test_on": "field"}, "test_on is 'field', but .* only dry, wet"),
        ({}, {"split": {"validation": 21}}, "split.validation is 21, but .* only 20"),
        ({"kind": "a"}, {"model": {"type": "bayesian_lasso", "covariates": "kind"}}, "level 'b'"),
    ],
)
def test_bad_data_is_named(project, change, settings, message):
    project.save("library", project.tables["library"].assign(**change))
    with pytest.raises(InputError, match=f"test.yaml: .*{message}"):
        project.run(**settings)


def test_a_mistake_in_the_last_run_shows_before_any_fit(project, monkeypatch):
    monkeypatch.setattr("soilspec_cli.models.pls_kernel.fit", None)
    with pytest.raises(InputError, match="last: test_on"):
        project.run(runs=[{"name": "first"}, {"name": "last", "test_on": "field"}])


def test_orphans_are_named_and_left_out(project):
    pairs = project.tables["pairs"]
    project.save("pairs", pairs.drop([3, 33]))
    expected = project.run(correction=EPO).predictions
    project.save("pairs", pairs.drop(3))
    result = project.run(correction=EPO)
    assert any("no dry partner, so left out: C003" in note for note in result.notes)
    pd.testing.assert_frame_equal(result.predictions, expected)


def test_datasets_may_be_on_different_grids(project):
    expected = project.run(preprocessing=[{"trim": [500, 2300]}]).predictions
    table = project.tables["validation"].drop(columns=["400", "2400"])
    project.save("validation", table.assign(**{"525": (table["500"] + table["550"]) / 2}))
    assert_allclose(
        project.run(preprocessing=[{"trim": [500, 2300]}]).predictions["predicted"],
        expected["predicted"],
    )
    with pytest.raises(InputError, match=r"cover 450-2350 nm, but the model needs 400-2400 nm"):
        project.run()


def test_the_icraf_library_with_profiles_gaps_and_missing_values(project, shared):
    library = {"path": str(shared / "data/icraf/library.csv.gz"), "unit": "reflectance"}
    result = project.run(
        datasets={"library": library | {"columns": {"sample_id": "Batch_Labid"}}},
        split={"validation": 800, "by": "Plotcode"},
        targets=["ORGC", "ORGN"],
        preprocessing=["absorbance", {"savgol": {"window": 5, "derivative": 1}}],
        model={"type": "pls", "cv": 10, "transform": "sqrt"},
        test_on="dry",
        report=True,
    )
    trained, tested = (set(scans.labels("Plotcode")) for scans in result.exhibits.soils.values())
    assert len(tested) > 100
    assert not trained & tested
    carbon, nitrogen = result.metrics.itertuples()
    assert nitrogen.n < carbon.n <= 805
    assert carbon.nse > 0.5
    assert 0.85 < carbon.coverage < 0.95


def test_repeats_do_not_repeat_a_note_with_other_numbers(project):
    library = project.tables["library"]
    project.save("library", library.assign(condition=["dry", "wet"] * 40))
    datasets = {"library": project.datasets()["library"]}
    result = project.run(datasets=datasets, split={"validation": 9, "repeats": 5}, test_on="dry")
    said = [note for note in result.notes if "are left out, since train_on" in note]
    assert len(said) == 1
    assert result.metrics["n_train"].nunique() > 1
