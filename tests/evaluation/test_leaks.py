"""Validation soils decide nothing."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from soilspec_cli import InputError
from soilspec_cli.config.load import load_config
from soilspec_cli.datasets.store import Store
from tests.project import CHAINS, SEARCH

ANSWERS = ["predicted", "lower", "upper"]


def shuffle_validation_values(project):
    table = project.tables["validation"]
    project.save(
        "validation", table.assign(soc=np.tile(table["soc"][:20].sample(frac=1, random_state=0), 2))
    )


@pytest.mark.parametrize("chain", CHAINS)
def test_shuffling_validation_lab_values_changes_no_prediction(project, chain):
    before = project.run(**CHAINS[chain])
    shuffle_validation_values(project)
    after = project.run(**CHAINS[chain])
    assert after.metrics["rmse"][0] > 2 * before.metrics["rmse"][0]
    assert before.predictions[ANSWERS].notna().all(axis=None)
    pd.testing.assert_frame_equal(
        before.predictions[ANSWERS], after.predictions[ANSWERS], check_exact=True
    )


@pytest.mark.parametrize("chain", CHAINS)
def test_the_order_of_rows_in_the_files_changes_nothing(project, chain):
    before = project.run(**CHAINS[chain]).predictions
    for name in ("library", "pairs"):
        project.save(name, project.tables[name].sample(frac=1, random_state=1))
    assert_allclose(project.run(**CHAINS[chain]).predictions[ANSWERS], before[ANSWERS], atol=1e-6)


@pytest.mark.parametrize("chain", ["pls", "lasso"])
def test_tuning_on_validation_finds_the_best_and_shows_the_honest_error(project, chain):
    shuffle_validation_values(project)  # so that the two ways of choosing disagree
    settings = CHAINS[chain]
    tuned = project.run(**settings, tune_on="validation").metrics.iloc[0]
    grid = {"correction.dimensions": [1, 2, 3]} | (
        {"model.components": [3, 6]} if chain == "lasso" else {}
    )
    assert tuned["rmse"] == pytest.approx(project.run(**settings, grid=grid).metrics["rmse"].min())
    assert tuned["rmse_honest"] == project.run(**settings).metrics["rmse"][0] > tuned["rmse"]


@pytest.mark.parametrize("chain", ["pls", "lasso", "auto"])
def test_calibration_soils_need_no_lab_values(project, chain):
    ignoring = project.run(**CHAINS[chain], calibration_lab_values=False)
    project.save("pairs", project.tables["pairs"].drop(columns="soc"))
    result = project.run(**CHAINS[chain])
    assert_allclose(result.predictions[ANSWERS], ignoring.predictions[ANSWERS])
    assert result.metrics["rmse"][0] < project.run().metrics["rmse"][0] / 2


@pytest.mark.parametrize("by", ["sample_id", "profile"])
def test_a_split_puts_no_soil_on_two_sides(project, by):
    project.save("all", pd.concat([project.tables["library"], project.tables["pairs"]]))
    split = {"validation": 12, "calibration": 8, "by": by, "repeats": 4}
    config = project.config(datasets=project.datasets("all", "pairs", "pairs"), split=split)
    (run,) = load_config(config).runs
    drawn = set()
    for repeat in range(4):
        (fold,) = (made() for made in run.splitter.folds(Store().datasets(run), repeat))
        sides, validation = fold.by_role().values(), fold.validation
        groups = [set(scans.labels(by)) for scans in sides]
        assert sum(map(len, groups)) == len(set.union(*groups))
        assert sum(len(set(scans.ids)) for scans in sides) == 110
        assert (
            len(validation)
            == 2 * len(set(validation.ids))
            == pytest.approx(24, abs=4 * (by == "profile"))
        )
        drawn.add(frozenset(validation.ids))
    assert len(drawn) == 4


def test_shared_ids_are_refused_with_both_ways_out(project):
    table = project.tables["validation"]
    table = table.assign(sample_id=table["sample_id"].str.replace("V", "L"))
    project.save("validation", table.assign(soc=np.tile(project.tables["library"]["soc"][:20], 2)))
    with pytest.raises(InputError, match=r"20 validation soils .*L000.* Drop .*independent_ids"):
        project.run()
    project.save("validation", table)
    with pytest.raises(InputError, match=r"differs between files for L000.*independent_ids"):
        project.run()
    assert len(project.run(datasets=project.datasets(independent_ids=True)).metrics) == 1
    project.save("copy", project.tables["library"])
    for file, message in (("copy", "is a copy or replicate of"), ("library", "are also in")):
        with pytest.raises(InputError, match=message):
            project.run(
                datasets=project.datasets(validation=file, independent_ids=True), test_on="dry"
            )


def test_calibration_soils_in_the_library_are_held_out_of_it_for_intervals(project):
    # The target is noise, and each moist scan all but equals a library scan. A local model that had
    # seen these soils would repeat their values, and its intervals would be far too narrow.
    dry = project.tables["library"].assign(soc=np.random.default_rng(0).normal(9, 1, 80))
    wet = dry.assign(condition="wet", **{"400": dry["400"] * 1.00001})
    project.save("library", dry)
    project.save("pairs", pd.concat([dry, wet]))
    project.save("validation", project.tables["validation"][:20].assign(condition="wet"))
    predictions = project.run(model={"type": "mbl", "neighbours": 20, "local": "gp"}).predictions
    assert (predictions["upper"] - predictions["lower"]).min() > 3


def test_the_same_seed_gives_the_same_numbers(project):
    settings = {
        "split": {"validation": 10},
        "correction": SEARCH,
        "model": CHAINS["lasso"]["model"],
    }
    first, again, other = (project.run(**settings, seed=seed).predictions for seed in (3, 3, 4))
    pd.testing.assert_frame_equal(first, again, check_exact=True)
    assert not first.equals(other)
