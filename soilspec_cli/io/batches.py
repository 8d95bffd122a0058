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
from soilspec_cli.io import cleaning, formats, units
from soilspec_cli.io.file_scans import WARNING, FileScans
from soilspec_cli.io.labels import settle_conditions
from soilspec_cli.io.naming import name_scans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.tables.frame import FRAME, FrameTable
from soilspec_cli.io.tables.scan_table import table_blocks

BATCH_VALUES = 2_000_000
RESERVED_VALUES = 2**26
MOST_NAMED = 50


def read_batches(
    files: Iterable[Path | pd.DataFrame],
    options: ReadOptions,
    on_error: Callable[[InputError], None],
) -> Iterator[Scans]:
    waiting: list[FileScans] = []  # one-scan files that will make one batch
    for file in files:
        try:
            for block in _blocks(file, options):
                settle_conditions(block, options)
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
        if options.missing:
            cleaning.blank_declared(whole, options.missing)
        block = cleaning.without_empty_rows(whole, options)
        if "layout" not in options.trust:
            block = cleaning.without_summaries(block)
        if not len(block.values):
            continue
        if options.unit is None:
            raise units.UnitNeededError(block)
        checking = "unit" not in options.trust
        if checking and not count:  # a short last block is too little to judge the file by
            units.check_unit(block, options.unit)
        if "sample_id" in block.meta and not options.horizons:
            _check_ids(block, count)
        name_scans(block, name, options, count)
        if checking:
            units.check_each_scan(block, options.unit, options.leave_out)
        if "codes" not in options.trust:
            cleaning.blank_impossible(block, options.unit)
        count += len(block.values)
        block.unit = options.unit
        yield block
    if not count:
        raise InputError(f"{file} has bands but no scans. Export it again with its values.")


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
    if "condition" not in frame:
        frame["condition"] = ""
    scans = Scans(frame, first.wavelengths, values, origin, first.unit, first.axis, first.headers)
    if WARNING in frame:
        _say_warnings(scans)
    return scans


def _say_warnings(scans: Scans) -> None:
    for warning, ids in scans.meta.groupby(WARNING)["sample_id"]:
        if warning:
            log.warning(f"The instrument warns of {warning}: {some(ids, MOST_NAMED)}.")
