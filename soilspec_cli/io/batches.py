"""Many files as a stream of named, checked batches of scans, still in their own unit."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.notes import log
from soilspec_cli.data import cells, grid
from soilspec_cli.data.scans import Scans, stack_meta
from soilspec_cli.io import formats, units
from soilspec_cli.io.file_scans import FileScans
from soilspec_cli.io.naming import name_scans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.tables.frame import FRAME, FrameTable
from soilspec_cli.io.tables.scan_table import table_blocks

BATCH_VALUES = 2_000_000
RESERVED_VALUES = 2**26


def read_batches(
    files: Iterable[Path | pd.DataFrame],
    options: ReadOptions,
    on_error: Callable[[InputError], None],
) -> Iterator[Scans]:
    waiting: list[FileScans] = []  # one-scan files that will make one batch
    for file in files:
        try:
            for block in _blocks(file, options):
                if waiting and not _joins(waiting, block):
                    yield _batch(waiting)
                    waiting = []
                if len(block.values) == 1:
                    waiting.append(block)
                else:
                    yield _batch([block])
        except InputError as error:
            on_error(error)
    if waiting:
        yield _batch(waiting)


def merge_runs(batches: Iterable[Scans]) -> list[Scans]:
    """One batch for each run of batches on one grid and in one unit."""
    merged = []
    for _, run in groupby(batches, lambda batch: (batch.unit, batch.wavelengths.tobytes())):
        metas, origins, rows = [], [], 0
        headers: list[str] = []
        for batch in run:
            added = batch.values
            if not rows:
                values = added
            else:
                if rows + len(added) > len(values):
                    # Memory that is never touched costs nothing, so a large table is held once.
                    room = max(2 * (rows + len(added)), RESERVED_VALUES // added.shape[1])
                    earlier, values = values, np.empty((room, added.shape[1]))
                    values[:rows] = earlier[:rows]
                    del earlier
                values[rows : rows + len(added)] = added
            rows += len(added)
            metas.append(batch.meta)
            headers += batch.headers
            origins.append(batch.origin)
        if rows < len(values):
            values.resize((rows, values.shape[1]), refcheck=False)
        merged.append(
            replace(
                batch,
                meta=stack_meta(metas),
                values=values,
                origin=some(dict.fromkeys(origins), 2),
                headers=tuple(dict.fromkeys(headers)),
            )
        )
    return merged


def _blocks(source: Path | pd.DataFrame, options: ReadOptions) -> Iterator[FileScans]:
    file = source if isinstance(source, Path) else Path(FRAME)
    opened = formats.open_file(file, options) if source is file else [FrameTable(source)]
    name = unicodedata.normalize("NFC", formats.scan_name(file))
    if isinstance(opened, FileScans):
        name_scans(opened, name, options, 0)
        yield opened
        return
    count = 0
    for whole in table_blocks(file, opened, options):
        block = _without_empty_rows(whole, options)
        if not len(block.values):
            continue
        if options.unit is None:
            raise units.UnitNeededError(block)
        if not count:  # a short last block is too little to judge the file by
            units.check_unit(block, options.unit)
        if "sample_id" in block.meta and not options.horizons:
            _check_ids(block, count)
        name_scans(block, name, options, count)
        units.check_each_scan(block, options.unit)
        count += len(block.values)
        block.unit = options.unit
        yield block
    if not count:
        raise InputError(f"{file} has bands but no scans. Export it again with its values.")


def _without_empty_rows(block: FileScans, options: ReadOptions) -> FileScans:
    """Drop blank rows, notes and samples that were never scanned."""
    empty = np.isnan(block.values[:, 0])
    if empty.any():
        empty[empty] = np.isnan(block.values[empty]).all(axis=1)
    if options.horizons and (depth := cells.find_header("depth_cm", block.meta)):
        empty &= (block.meta[depth] == "").to_numpy(bool)  # it still tells where the next began
    if not empty.any():
        return block
    rows = zip(*(column[empty] for column in block.meta.values()), strict=True)
    if named := [next(filter(None, row))[:40] for row in rows if any(row)]:
        log.warning(
            "%s: %d rows with no values are left out: %s.", block.file, len(named), some(named)
        )
    meta = {name: column[~empty].reset_index(drop=True) for name, column in block.meta.items()}
    return replace(block, values=block.values[~empty], meta=meta)


def _check_ids(block: FileScans, earlier: int) -> None:
    ids = block.meta["sample_id"]
    if len(blank := np.flatnonzero((ids == "").to_numpy(bool))):
        after = f", after '{ids[blank[0] - 1]}'," if blank[0] else ""
        raise InputError(
            f"{block.file}: scan {earlier + blank[0] + 1}{after} has no sample_id. "
            "Fill it in, or delete the scan."
        )


def _joins(waiting: list[FileScans], block: FileScans) -> bool:
    first = waiting[0]
    return (
        len(block.values) == 1
        and len(waiting) * len(first.wavelengths) < BATCH_VALUES
        and (block.unit, block.headers, block.meta.keys())
        == (first.unit, first.headers, first.meta.keys())
        and grid.same(block.wavelengths, first.wavelengths)
    )


def _batch(blocks: list[FileScans]) -> Scans:
    first = blocks[0]
    assert first.unit is not None
    meta, values, origin = first.meta, first.values, str(first.file)
    if len(blocks) > 1:
        meta = {name: [block.meta[name][0] for block in blocks] for name in meta}
        values = np.concatenate([block.values for block in blocks])
        origin += f" and {len(blocks) - 1:,} more"
    frame = pd.DataFrame(meta, dtype=cells.TEXT)
    frame["condition"] = _conditions(frame["condition"]) if "condition" in frame else ""
    return Scans(frame, first.wavelengths, values, origin, first.unit, first.axis, first.headers)


def _conditions(typed: pd.Series) -> pd.Series:
    labels = cells.normalised(typed, "NFKC").str.lower()
    return labels.mask(labels.isin(["na", "n/a", "nan"]), "")  # or R's NA would count as moist
