"""YAML as plain values that remember where they were written.

Every scalar stays text until the schema gives it a type, so `NO`, `007` and `1e-3` all mean what
they say.
"""

import os
from collections.abc import Mapping, Sequence
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from soilspec_cli.common.errors import InputError
from soilspec_cli.io.tables.decoding import detect_encoding

MOST_BYTES = 1_000_000
MOST_DEPTH = 20
MOST_VALUES = 200_000  # with every alias written out
PATH_KEYS = ("path", "lab", "index", "horizons")


class Section(dict[str, Any]):
    """A mapping, with the file and line of each key."""

    def __init__(self) -> None:
        super().__init__()
        self.places: dict[str, str] = {}

    def put(self, key: str, value: Any, place: str) -> None:
        self[key], self.places[key] = value, place

    def overlaid(self, other: "Section") -> "Section":
        """A copy in which the other's keys replace ours."""
        merged = Section()
        for source in (self, other):
            merged.update(source)
            merged.places.update(source.places)
        return merged


def read_yaml(path: Path) -> Section:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Give a YAML config; `soilspec init` writes some.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: a config may be {MOST_BYTES:,} bytes at most. Is this a config?")
    text = path.read_text(detect_encoding(path), errors="replace")
    tree = parse_yaml(text.replace("\N{NO-BREAK SPACE}", " "), str(path))  # as pasted from a page
    if not isinstance(tree, Section):
        raise InputError(f"{path}: a config is a set of 'key: value' lines, such as 'model: pls'.")
    return tree


def parse_yaml(text: str, origin: str) -> Any:
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):  # events first: composing would recurse
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MOST_DEPTH:
                raise InputError(f"{origin}: nested more than {MOST_DEPTH} deep. Flatten it.")
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{origin}{line}: not valid YAML ({error.problem}). Indent with spaces, close every "
            "bracket, and put text that holds ':', '{' or '\\' in single quotes."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{origin}: not a text file. Save the config as UTF-8 text.") from None
    return None if root is None else _Builder(origin).build(root, 0)


class _Builder:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.values = 0

    def build(self, node: yaml.Node, depth: int) -> Any:
        self.values += 1
        if self.values > MOST_VALUES or depth > MOST_DEPTH:
            raise InputError(
                f"{self.origin}: its aliases expand to over {MOST_VALUES:,} values or "
                f"{MOST_DEPTH} levels. Use fewer, and none inside itself."
            )
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, depth + 1) for item in node.value]
        section = Section()
        for key, value in node.value:
            place = f"{self.origin}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(
                    f"{place}: a key must be a word. Quote text that starts with '{{'."
                )
            if key.value in section:
                raise InputError(
                    f"{place}: '{key.value}' is given twice (also at {section.places[key.value]}). "
                    "Keep one."
                )
            section.put(key.value, self.build(value, depth + 1), place)
        return (
            section.pop("<<").overlaid(section)
            if isinstance(section.get("<<"), Section)
            else section
        )


def from_python(value: Any, place: str, depth: int = 0) -> Any:
    """Dicts, lists and scalars, as their YAML would have been read."""
    if depth > MOST_DEPTH:
        raise InputError(f"{place}: nested more than {MOST_DEPTH} deep. Flatten it.")
    if isinstance(value, Mapping):
        section = Section()
        for key, item in value.items():
            section.put(str(key), from_python(item, place, depth + 1), place)
        return section
    if isinstance(value, list | tuple | range | np.ndarray):
        return [from_python(item, place, depth + 1) for item in value]
    if isinstance(value, str | os.PathLike | Number | np.generic):
        return str(value)
    if value is not None:
        raise InputError(f"{place}: a config holds plain values, and no {type(value).__name__}.")
    return None


def anchor_paths(value: Any, folder: Path, keys: Sequence[str] = ()) -> Any:
    """Make the datasets' paths independent of the file that states them."""
    if isinstance(value, list):
        return [anchor_paths(item, folder, keys) for item in value]
    if isinstance(value, Section):
        for key, item in value.items():
            value[key] = anchor_paths(item, folder, [*keys, *key.split(".")])
    elif value and "datasets" in keys and keys[-1] in PATH_KEYS and keys[-2] != "columns":
        return os.path.normpath(folder / Path(value.replace("\\", "/")).expanduser())
    return value


def assign(tree: Any, keys: Sequence[str], value: Any, place: str) -> Any:
    """A copy of the tree with the value at a dotted path replaced."""
    if not keys:
        return value
    key, rest = keys[0], keys[1:]
    if isinstance(tree, list):
        if not key.isdecimal() or int(key) >= len(tree):
            raise InputError(f"{place}: '{key}' must be a position from 0 to {len(tree) - 1}.")
        return [assign(v, rest, value, place) if i == int(key) else v for i, v in enumerate(tree)]
    section = Section()
    if isinstance(tree, Section):
        section = section.overlaid(tree)
    elif tree not in (None, "none"):  # a bare word, such as `model: pls`
        section.put("type", tree, place)
    earlier = section.places.get(key, place) if rest else place
    section.put(key, assign(section.get(key), rest, value, place), earlier)
    return section


def locate(tree: Any, keys: Sequence[str | int], default: str) -> str:
    """Where the deepest of these keys was written."""
    place = default
    for key in keys:
        if isinstance(tree, Section) and key in tree:
            place, tree = tree.places[str(key)], tree[str(key)]
        elif isinstance(tree, list) and isinstance(key, int) and key < len(tree):
            tree = tree[key]
    return place
