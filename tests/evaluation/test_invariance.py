"""With fixed settings, how the files are arranged changes no prediction."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.project import EPO, cli

FIXED = {
    "pls": {"model": {"type": "pls", "components": 5}, "correction": EPO | {"dimensions": 2}},
    "spiked": {"model": {"type": "pls", "components": 5}, "spiking": {"source": "pairs"}},
    "mbl": {"model": {"type": "mbl", "neighbours": 40}, "correction": EPO | {"type": "glsw"}},
    "lasso": {
        "model": {"type": "bayesian_lasso", "components": 5, "draws": 200},
        "correction": EPO,
    },
}


def renamed(table, random):
    ids = table["sample_id"].unique()
    names = [f"{number:x}" for number in random.integers(2**60, size=len(ids))]
    return table.assign(sample_id=table["sample_id"].map(dict(zip(ids, names, strict=True))))


def reordered(table, random):
    return table.iloc[random.permutation(len(table))]


def moved(table, random):
    """Each soil's value on one of its rows."""
    keeps = ~reordered(table, random)["sample_id"].duplicated()
    return table.assign(soc=table["soc"].where(keeps))


def predicted(rows):
    return rows.sort_values("observed")["predicted"].to_numpy()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", FIXED)
def test_ids_rows_and_the_command_change_nothing(project, name, seed):
    settings, random = FIXED[name] | {"seed": seed}, np.random.default_rng(seed)
    expected = predicted(project.run(**settings).predictions)
    for change in (renamed, reordered, moved):
        for file, table in project.tables.items():
            project.save(file, change(table, random))
        assert_allclose(predicted(project.run(**settings).predictions), expected, atol=1e-6)
    cli("sweep", project.config(**settings), "--out", project.out, "--jobs", 1)
    assert_allclose(
        predicted(pd.read_csv(project.out / "test/predictions.csv")), expected, atol=1e-6
    )
