"""No option is dead: each one changes the predictions or their intervals."""

import pytest

from soilspec_cli import fit_model
from tests.project import EPO

MBL = {"type": "mbl", "neighbours": 50, "local": "gp"}
LASSO = {"type": "bayesian_lasso", "components": 4, "draws": 200}
CASES = [
    ("model", {"type": "pls"}, {"components": 2, "cv": 3, "rule": "one_se", "transform": "sqrt"}),
    ("model", MBL, {"neighbours": 60, "distance_predictors": True, "local": "pls", "noise": 1}),
    ("model", MBL, {"max_pcs": 1, "scale_pca": False, "transform": "log"}),
    ("model", MBL | {"local": "wapls"}, {"components": [2, 3], "scale": True}),
    ("model", LASSO, {"components": "bands", "draws": 250, "burn_in": 50, "covariates": "kind"}),
    ("correction", EPO, {"dimensions": 1}),
    ("correction", EPO | {"type": "ds"}, {"alpha": 0.1}),
    ("correction", EPO | {"type": "glsw"}, {"alpha": 0.1}),
    ("spiking", {"source": "pairs"}, {"weight": 9}),
    ("split", {"validation": 8}, {"calibration": 12, "by": "profile", "repeats": 2}),
]


@pytest.mark.parametrize(
    ("key", "base", "changes"), CASES, ids=[f"{c[0]} {' '.join(c[2])}" for c in CASES]
)
def test_each_option_has_an_effect(project, key, base, changes):
    runs = [{"name": name, key: base | {name: value}} for name, value in changes.items()]
    rows = project.run(runs=[{"name": "base", key: base}, *runs]).predictions
    answers = rows.groupby("run")[["predicted", "upper"]].sum().round(8)
    assert not answers.duplicated().any(), answers


def test_numbers_can_be_declared_categories(project):
    for name, table in project.tables.items():
        project.save(name, table.assign(kind=table["soc"].clip(2, 4).round().astype(int)))
    model = LASSO | {"covariates": "kind"}
    fits = [fit_model(project.config(model=model | own)) for own in ({}, {"categorical": "kind"})]
    names = [fitted.predictors[0].model.covariates_.names for fitted in fits]
    assert names == [["kind"], ["kind=3", "kind=4"]]
