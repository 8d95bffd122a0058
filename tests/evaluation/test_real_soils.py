"""The checks raise no false alarm on public soils."""

import pandas as pd
import pytest

from soilspec_cli import read_spectra
from tests.real_soils import TARGETS, dataset


@pytest.mark.parametrize("name", TARGETS)
def test_each_set_runs_with_few_notes(project, shared, name):
    large = {"icraf": {"validation": 600, "by": "Plotcode"}, "nirsoil": {"validation": 200}}
    split = large.get(name, {"validation": 12})
    result = project.run(
        datasets={"library": dataset(name, shared, project.folder)},
        split=split,
        targets=TARGETS[name],
        model={"type": "pls", "cv": 5},
        test_on="dry",
    )
    assert len(result.notes) <= 3, result.notes
    assert result.metrics["nse"].max() > 0.5


def test_the_nirsoil_challenges_own_split_is_accepted(project, shared):
    table = pd.read_csv(dataset("nirsoil", shared, project.folder)["path"])
    for name, train in (("library", 1), ("validation", 0)):
        project.save(name, table[table["train"] == train])
    datasets = {
        name: {"path": f"{name}.csv", "unit": "absorbance"} for name in ("library", "validation")
    }
    for target in TARGETS["nirsoil"]:
        assert (
            project.run(datasets=datasets, targets=[target], test_on="dry").metrics["nse"][0] > 0.5
        )


@pytest.mark.parametrize("name", ["nirsoil", "NRW.115", "H.138"])
def test_the_unit_is_known_without_visible_bands(project, shared, name):
    entry = dataset(name, shared, project.folder)
    with pytest.raises(ValueError, match=f"look like {entry['unit']}\\."):
        read_spectra(entry["path"])
