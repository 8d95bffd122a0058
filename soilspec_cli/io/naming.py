"""Giving each scan its `sample_id`, and the fields that its name holds."""

import difflib
import re
from functools import cache
from pathlib import Path

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.data import cells
from soilspec_cli.io.file_scans import FileScans
from soilspec_cli.io.options import ReadOptions

MOST_FIELDS = 8


def name_scans(block: FileScans, name: str, options: ReadOptions, earlier: int) -> None:
    """Fill in the block's `sample_id`. `name` is its file's, and `earlier` scans came before."""
    count, meta = len(block.values), block.meta
    if options.pattern:
        regex = compile_pattern(options.pattern)
        if "sample_id" in meta and "sample_id" in regex.groupindex:
            found = [_fields(block.file, [scan], options.pattern) for scan in meta["sample_id"]]
        else:
            folders = block.file.absolute().parts[-1 - options.pattern.count("/") : -1]
            spellings = ["/".join([*folders, last]) for last in (name, block.file.name)]
            found = [_fields(block.file, spellings, options.pattern)] * count
        meta |= {field: [fields[field] for fields in found] for field in regex.groupindex}
    if "sample_id" in meta:
        return
    if count == 1 and not earlier:
        meta["sample_id"] = [str(block.file) if options.index else name]
        return
    if not earlier and not options.horizons:
        fix = "To use a column of it, set `columns: {sample_id: HEADER}`."
        if options.lab or options.index or options.average:
            raise InputError(f"{block.file} has no sample_id column to match scans by. {fix}")
        log.warning(
            "%s has no sample_id column, so each scan counts as a soil: %s:1, %s:2, ... %s",
            *(block.file, name, name, fix),
        )
    meta["sample_id"] = [f"{name}:{earlier + row + 1}" for row in range(count)]


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Each {field} matches some text and * any; `sample_id` takes the separators left over."""
    parts = re.split(r"(\{[A-Za-z_][A-Za-z0-9_]*\}|\*)", pattern)
    literals, slots = parts[::2], parts[1::2]
    fields = [slot for slot in slots if slot != "*"]
    if (
        not fields
        or len(set(fields)) < len(fields)
        or len(slots) > MOST_FIELDS
        or not all(literals[1:-1])
        or re.search("[{}]", "".join(literals))
    ):
        raise InputError(
            f"The pattern '{pattern}' needs 1 to {MOST_FIELDS} different fields in braces, with "
            "some text between them, as in '{sample_id}_{condition}_{replicate}'."
        )
    parts[1::2] = slots = [_known_field(slot, slots, pattern) for slot in slots]
    special = {"*": ".*?", "{sample_id}": "(?P<sample_id>.+)"}
    parts[::2] = map(re.escape, literals)
    parts[1::2] = [special.get(slot, f"(?P<{slot[1:-1]}>.+?)") for slot in slots]
    return re.compile("".join(parts), re.IGNORECASE)


def _known_field(slot: str, slots: list[str], pattern: str) -> str:
    """A field that decides something may be in any letter case, but may not be misspelt."""
    name = cells.header_key(slot[1:-1])
    absent = [field for field in ("sample_id", "condition") if f"{{{field}}}" not in slots]
    if name in absent:
        return f"{{{name}}}"
    if meant := difflib.get_close_matches(name, absent, n=1, cutoff=0.78):
        raise InputError(f"The pattern '{pattern}' has {slot}. Did you mean {{{meant[0]}}}?")
    return slot


def _fields(file: Path, spellings: list[str], pattern: str) -> dict[str, str]:
    for spelling in spellings:
        if match := compile_pattern(pattern).fullmatch(spelling):
            return {field: text.strip() for field, text in match.groupdict().items()}
    raise InputError(
        f"{file}: the name '{spellings[0]}' does not fit the pattern '{pattern}'. "
        "Rename it, or change `pattern`."
    )
