"""Index tables, which say what each scan file is a scan of."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.notes import log
from soilspec_cli.data import cells
from soilspec_cli.data.scans import Scans
from soilspec_cli.io import formats

FILE_HEADERS = ("file", "filename", "file_name", "file name", "scan_file", "path", "spectrum")
Parts = tuple[str, ...]


def join_index(scans: Scans, index: Scans) -> Scans:
    """Scans, whose ids are their files or their names in a table, with their rows' columns."""
    header = next(filter(None, map(index.column, FILE_HEADERS)), None)
    if header is None:
        raise InputError(
            f"{index.origin} has no column 'file' (found: {some(index.meta.columns, 10)}). Name "
            "the one that lists the scan files: `columns: {file: HEADER}`."
        )
    listed = index.labels(header)
    rows = _rows(list(scans.ids), list(listed), index.origin)
    if (rows < 0).all():
        raise InputError(
            f"{index.origin} lists {some(listed, 3)}, but the scans are {some(scans.ids, 3)}. "
            "Give the files' names as they are."
        )
    if (rows < 0).any():
        unlisted = some(Path(name).name for name in scans.ids[rows < 0])
        log.warning(f"{index.origin} does not list these scans, so they are left out: {unlisted}.")
    if len(absent := np.delete(listed, rows[rows >= 0])):
        log.warning(f"{index.origin} lists scans that were not found: {some(absent)}.")
    scans, stated = scans.take(rows >= 0), index.take(rows[rows >= 0]).meta
    own = [name for name in scans.meta if not cells.find_header(name, stated.columns)]
    return replace(
        scans, meta=stated.join(scans.meta[own]), origin=f"{scans.origin} with {index.origin}"
    )


def _rows(scans: list[str], listed: list[str], place: str) -> Array:
    """Each scan's row, or -1: the one that shares the most of its path, counted from the end."""
    by_name: dict[str, list[tuple[int, Parts]]] = defaultdict(list)
    for row, parts in enumerate(map(_parts, listed)):
        by_name[parts[0]].append((row, parts))
    claims: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for scan, own in enumerate(map(_parts, scans)):
        depths = {row: _shared(own, parts) for row, parts in by_name[own[0]]}
        best = [row for row, depth in depths.items() if depth == max(depths.values())]
        if len({_parts(listed[row]) for row in best}) < len(best):
            raise InputError(f"{place} has differing rows for {listed[best[0]]}. Keep one.")
        for row in best:
            claims[row].append((depths[row], scan))
    rows = np.full(len(scans), -1)
    for row, claimants in claims.items():
        winners = [scan for depth, scan in claimants if depth == max(claimants)[0]]
        if len(winners) > 1 or rows[winners[0]] >= 0:
            raise InputError(
                f"{place}: it is not clear whether '{listed[row]}' is "
                f"{' or '.join(scans[scan] for scan in winners[:3])}. List each file with its "
                "folder, as in wet/001.asd."
            )
        rows[winners[0]] = row
    return rows


def _parts(path: str) -> Parts:
    """The scan's name and then its folders, innermost first, as Windows would compare them."""
    *folders, file = re.split(r"[/\\]+", unicodedata.normalize("NFC", path).strip().casefold())
    name = formats.scan_name(Path(file)) if formats.is_known(Path(file)) else file
    return (name, *reversed(folders))


def _shared(one: Parts, other: Parts) -> int:
    same = [ours == theirs for ours, theirs in zip(one, other, strict=False)]
    return [*same, False].index(False)
