"""A config file, its `extends`, `--set`, `runs` and `grid`, to a checked experiment."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from soilspec_cli.common.errors import InputError, suggest
from soilspec_cli.common.settings import counts
from soilspec_cli.config.rules import problems
from soilspec_cli.config.schema import Experiment, Output, Run
from soilspec_cli.config.tree import (
    Section,
    anchor_paths,
    assign,
    from_python,
    locate,
    parse_yaml,
    read_yaml,
)
from soilspec_cli.models.registry import MODELS

MOST_RUNS = 10_000
MOST_EXTENDS = 20
KEYS = [*Run.model_fields, *Output.model_fields, "extends", "runs", "grid"]
UNNAMED = "config"  # what messages call a config that is not a file
Config: TypeAlias = str | Path | Mapping[str, Any]
Overrides: TypeAlias = str | Sequence[str] | Mapping[str, Any]
Checked = TypeVar("Checked", bound=BaseModel)


def load_config(config: Config, overrides: Overrides = ()) -> Experiment:
    """`config` is a YAML file, or a mapping of the same keys. `overrides` are `KEY=VALUE` texts,
    with a dotted key and a YAML value, or a mapping of dotted keys to values."""
    if isinstance(config, Mapping):
        path, written = Path(UNNAMED), from_python(config, UNNAMED)
    else:
        path, written = Path(config), read_yaml(Path(config))
    tree, changed = _extended(written, path.parent, MOST_EXTENDS), {}
    for key, value, place in _changes(overrides):
        keys = key.split(".")
        tree = assign(tree, keys, anchor_paths(value, Path(), keys), place)
        changed[key] = place
    return _Resolver(path, tree).experiment(changed)


def _changes(overrides: Overrides) -> Iterator[tuple[str, Any, str]]:
    """Each override's key, its value, and how to name it."""
    if isinstance(overrides, Mapping):
        for key, value in overrides.items():
            yield key, from_python(value, f"overrides {key}"), f"overrides {key}"
        return
    for override in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, text = override.partition("=")
        place = f"--set {override}"
        if not equals or key == "extends":
            raise InputError(f"{place}: write KEY=VALUE, such as model.components=10.")
        yield key.strip(), parse_yaml(text, place), place


def _extended(written: Section, folder: Path, depth: int) -> Section:
    tree: Section = anchor_paths(written, folder)
    if "extends" not in tree:
        return tree
    parent, place = tree.pop("extends"), tree.places["extends"]
    if not isinstance(parent, str) or not (folder / parent).is_file():
        raise InputError(f"{place}: extends: give the path of a config, relative to this one.")
    if not depth:
        raise InputError(
            f"{place}: extends goes round in a circle, or {MOST_EXTENDS} deep. Cut it."
        )
    base = _extended(read_yaml(folder / parent), (folder / parent).parent, depth - 1)
    base.pop("name", None)  # or two configs would write to one folder
    base.pop("simulator_input", None)  # which is true of that run alone
    return base.overlaid(tree)


class _Resolver:
    """Gathers every problem, so that one message can list them all."""

    def __init__(self, path: Path, tree: Section) -> None:
        self.path, self.tree = path, tree
        self.found: dict[str, None] = {}

    def complain(self, tree: Section, keys: Sequence[str | int], text: str) -> None:
        name = ".".join(key for key in keys if isinstance(key, str))
        self.found[f"{locate(tree, keys, str(self.path))}: {name}: {text}"] = None

    def stop_on_problems(self) -> None:
        if self.found:
            raise InputError("\n".join(list(self.found)[:20]))

    def check(self, model: type[Checked], tree: Section) -> Checked | None:
        try:
            return model.model_validate({k: v for k, v in tree.items() if k in model.model_fields})
        except ValidationError as error:
            for item in error.errors():
                self.complain(tree, item["loc"], item["msg"])
            return None

    def experiment(self, changed: dict[str, str]) -> Experiment:
        tree = self.tree
        for key in tree.keys() - (set(KEYS) - {"extends"}):
            self.complain(tree, [key], f"no such key. {suggest(key, KEYS)}")
        name = tree.get("name", self.path.stem)
        if not isinstance(name, str) or re.search(r"^\.|^$|[/\\]", name):
            self.complain(
                tree, ["name"], "names a folder: give a word with no slash or leading dot."
            )
        overrides, grid = self.overrides(), self.grid()
        for (key, place), varied in itertools.product(changed.items(), grid):
            if f"{key}.".startswith(f"{varied}."):
                self.found[f"{place}: this has no effect, because the grid varies {varied}."] = None
        for dotted, place in (changed | {key: tree["grid"].places[key] for key in grid}).items():
            key = dotted.split(".")[0]
            if key != "name" and overrides and all(key in override for override in overrides):
                self.found[
                    f"{place}: this has no effect, because every run has its own {key}. "
                    f"Change it in a run, as runs.0.{key}"
                ] = None
        size = math.prod(map(len, grid.values())) * max(len(overrides), 1)
        if size > MOST_RUNS:
            self.complain(
                tree, ["grid"], f"{size:,} runs; the limit is {MOST_RUNS:,}. Thin it out."
            )
            self.stop_on_problems()
        output = self.check(Output, tree)
        points = dict(
            self.point(str(name), dict(zip(grid, values, strict=True)))
            for values in itertools.product(*grid.values())
        )
        self.stop_on_problems()
        assert output is not None
        self.check_findings(output, points)
        return Experiment(name, self.path, output, points)

    def overrides(self, tree: Section | None = None) -> list[Section]:
        tree = self.tree if tree is None else tree
        runs = tree.get("runs") or []
        if not isinstance(runs, list) or not all(isinstance(run, Section) for run in runs):
            self.complain(tree, ["runs"], "write a list, each item like '- {name: a, model: pls}'.")
            return []
        names = set()
        for run in runs:
            for key in run.keys() - Run.model_fields.keys():
                self.complain(run, [key], f"not a key of a run. {suggest(key, Run.model_fields)}")
            if not isinstance(run.get("name"), str) or run["name"] in names:
                self.complain(run, list(run)[:1], "give each run a name of its own.")
            names.add(str(run.get("name")))
        return runs

    def grid(self) -> dict[str, list[Any]]:
        grid, found = self.tree.get("grid") or Section(), {}
        if not isinstance(grid, Section):
            self.complain(self.tree, ["grid"], "write lines like 'model.components: [5, 10]'.")
            return {}
        for key, values in grid.items():
            if key.split(".")[0] not in (known := [*Run.model_fields, "runs"]):
                self.complain(grid, [key], f"not a key of a run. {suggest(key, known)}")
                continue
            try:
                listed = values if isinstance(values, list) and values else counts(values)
            except ValueError:
                self.complain(grid, [key], "give a list of values, or {from, to, step}.")
            else:
                found[key] = [str(v) if isinstance(v, int) else v for v in listed]
        return found

    def point(self, name: str, values: dict[str, Any]) -> tuple[str, list[Run]]:
        tree = self.tree
        for key, value in values.items():
            tree = assign(tree, key.split("."), value, self.tree["grid"].places[key])
        label = ", ".join(f"{key}={_flow(value)}" for key, value in values.items())
        runs = []
        for override in self.overrides(tree) or [Section()]:
            merged = tree.overlaid(override)
            merged["name"] = (
                f"{override.get('name', name)} ({label})" if label else override.get("name", name)
            )
            if run := self.check(Run, merged):
                for keys, text in problems(run):
                    self.complain(merged, keys, text)
                runs.append(run)
        return label, runs

    def check_findings(self, output: Output, points: dict[str, list[Run]]) -> None:
        models = {run.name: run.model.type for runs in points.values() for run in runs}
        for index, finding in enumerate(output.findings):
            keys: list[str | int] = ["findings", index, "claim"]
            for name in finding.runs:
                if name not in models:
                    hint = "Name one, or set 'findings: []'."
                    self.complain(self.tree, keys, f"there is no run '{name}'. {hint}")
                elif finding.same_vip and not MODELS[models[name]].has_importance:
                    self.complain(self.tree, keys, f"'{name}' has no VIP. Name a PLS run.")
        self.stop_on_problems()


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(_flow, value)) + "]" if isinstance(value, list) else str(value)
