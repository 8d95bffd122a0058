import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from soilspec_cli import InputError
from soilspec_cli.config.load import load_config
from soilspec_cli.config.schema import json_schema

CONFIGS = Path(__file__).parents[2] / "configs"
BASE = """\
datasets:
  library: {path: a.csv, unit: reflectance}
  calibration: {field: {path: b.csv, unit: reflectance}}
targets: [soc]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides, encoding="utf-8"):
        (tmp_path / "c.yaml").write_bytes((BASE + text).encode(encoding))
        return load_config(tmp_path / "c.yaml", overrides)

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "model: pls\ncorection: none",
            "line 6: corection: no such key. Did you mean 'correction'",
        ),
        (
            "model:\n  type: pls\n  componets: 3",
            "line 7: model.componets: .* Did you mean 'components'",
        ),
        ("model: pls\nmodel: mbl", "line 6: 'model' is given twice .*line 5"),
        ("model: {type: pls, neighbours: 30}", "line 5: model.neighbours: no such setting"),
        (
            "model: {type: mbl, local: gp, components: 5}",
            "line 5: model: components and scale apply to",
        ),
        ("model: plss", "line 5: .* Did you mean 'pls'"),
        ("model: {type: pls, components: many}", "line 5: model.components: give a whole number"),
        ("model: {type: pls, components: {from: 9, to: 2}}", "line 5: .* from low to high"),
        (
            "model: {type: pls, components: {from: 1, to: 99999999999999999999}}",
            "1 to 2,000 values",
        ),
        ("model: {type: pls, transform: {clay: log}}", "model.transform.clay: not a target"),
        ("model: {type: pls, transform: cube}", "line 5: model.transform: 'cube' should be"),
        ("model: {type: bayesian_lasso, covariates: [SOC]}", "'SOC' is a target"),
        ("model: pls\npreprocessing:\n  - snv\n  - savgol: {windw: 3}", "line 8: .* mean 'window'"),
        ("model: pls\npreprocessing: [smooth]", "line 6: preprocessing: 'smooth' is not a step"),
        ("model: pls\ncorrection: {type: epo, source: feld}", "line 6: .* Did you mean 'field'"),
        ("model: pls\ncorrection: {type: none, source: field}", "takes no settings"),
        (
            "model: {type: auto, source: field}\ncorrection: {type: ds, source: field}",
            "line 6: .*auto",
        ),
        ("model: mbl\nspiking: {source: field, weight: 2}", "mbl takes no weights"),
        ("model: pls\nruns: [{name: a}, {name: a}]", "a name of its own"),
        ("model: pls\nfindings: [{claim: x, better: a, than: b}]", "there is no run 'a'"),
        ("model: pls\nname: ../up", "line 6: name: names a folder"),
        ("model: pls\nextends: c.yaml", "line 6: extends goes round in a circle"),
        ("model: [pls", "line 5: not valid YAML"),
        ("", "model: is missing"),
        ("model: " + "[" * 5000, "nested more than 20 deep"),
        ("model: &a [*a]", "none inside itself"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12)),
            "aliases",
        ),
        (
            "model: pls\ngrid: {seed: {from: 1, to: 999}, model.cv: {from: 2, to: 99}}",
            "limit is 10,000",
        ),
        ("#" * 1_000_001, "bytes at most"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_place(load, text, message):
    with pytest.raises(InputError, match=f"c.yaml.*{message}"):
        load(text)


def test_every_mistake_is_listed_at_once(load):
    with pytest.raises(InputError) as caught:
        load("model: {type: pls, cv: 1}\nseed: x\ntabel: plain")
    assert sorted(re.findall(r"line (\d)", str(caught.value))) == ["5", "6", "7"]


def test_scalars_mean_what_they_say(load):
    (run,) = load("name: 007\ntest_on: NO\nmodel: {type: mbl, noise: 1e-3}").runs
    assert (run.name, run.test_on, run.model.settings) == ("007", "no", {"noise": 0.001})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_configs_as_windows_saves_them(load, encoding):
    assert load("model: pls\r\nabout: Böden\r\n", encoding=encoding).output.about == "Böden"


def test_extends_runs_and_set_combine(load, tmp_path):
    load("name: base\nmodel: {type: pls, components: 4, cv: 5}")
    child = tmp_path / "sub" / "child.yaml"
    child.parent.mkdir()
    child.write_text("extends: ../c.yaml\nruns: [{name: a}, {name: b, model: {type: pls, cv: 3}}]")
    experiment = load_config(child, ["model.components=7", "runs.1.seed=2"])
    assert experiment.name == "child"
    assert [run.model.settings for run in experiment.runs] == [
        {"components": (7,), "cv": 5},
        {"cv": 3},
    ]
    assert [run.seed for run in experiment.runs] == [0, 2]
    assert experiment.runs[0].datasets.library[0].path == [str(tmp_path / "a.csv")]


def test_a_set_that_would_do_nothing_is_refused(load):
    with pytest.raises(InputError, match=r"--set model.cv=3: this has no effect"):
        load("runs: [{name: a, model: pls}]", "model.cv=3")
    with pytest.raises(InputError, match=r"--set model.cvv=3: model.cvv: .* 'cv'"):
        load("model: pls", "model.cvv=3")


def test_a_grid_is_every_combination(load):
    runs = load("model: pls\ngrid: {model.components: {from: 1, to: 2}, seed: [5, 6]}").runs
    found = [(run.model.settings["components"][0], run.seed) for run in runs]
    assert found == [(1, 5), (1, 6), (2, 5), (2, 6)]


def test_the_shipped_schema_is_current_and_accepts_the_bundled_configs():
    shipped = json.loads((CONFIGS / "schema.json").read_text("utf-8"))
    assert shipped == json_schema(), "run `make schema`"
    for path in CONFIGS.glob("*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text("utf-8")), shipped)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"model": {"type": "pls", "neighbours": 3}}, shipped)


@pytest.mark.parametrize("name", ["honghu_table2", "veris_table3", "geeves_auto"])
def test_the_resolved_config_is_itself_a_config(name, tmp_path):
    experiment = load_config(CONFIGS / f"{name}.yaml")
    (tmp_path / "again.yaml").write_text(json.dumps(experiment.resolved()))
    again = load_config(tmp_path / "again.yaml")
    assert (again.runs, again.output) == (experiment.runs, experiment.output)
