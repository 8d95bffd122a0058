"""Tables that say something of scans: lab values, horizons, and indexes of files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from soilspec_cli.common.errors import InputError, some
from soilspec_cli.common.notes import log
from soilspec_cli.data import cells
from soilspec_cli.data.scans import Scans
from soilspec_cli.io import formats
from soilspec_cli.io.labels import settled_column, without_declared_codes
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.paths import missing_file
from soilspec_cli.io.tables import columns
from soilspec_cli.io.tables.layout import choose_table, filled_cells, is_id_header, scan_layout
from soilspec_cli.io.tables.table import Table


def read_samples(file: Path, options: ReadOptions, each_once: bool = True) -> Scans:
    """The table as scans with no bands. With `each_once`, a sample has one row."""
    if not file.exists():
        raise missing_file(file)
    tables = formats.open_file(file, options)
    if not isinstance(tables, list):
        raise InputError(f"{file} is a scan, not a table. Name a CSV, xlsx or Parquet file.")
    if len(tables) > 1 and options.lab_sheet is None:  # one workbook may hold scans and lab values
        tables = [table for table in tables if not scan_layout(table)] or tables
    table, header = choose_table(
        tables, lambda table: _header_row(table, options), options.lab_sheet, "lab_sheet"
    )
    if header is None:
        widest = max(table.head, key=filled_cells, default=[])
        raise InputError(
            f"{table.place} has no column '{options.columns.get('sample_id', 'sample_id')}' "
            f"(found: {some(widest)}). Name the one to use: `columns: {{sample_id: HEADER}}`."
        )
    headers = table.head[header]
    names = columns.our_names(table, dict(enumerate(headers)), options)
    frames = [pd.DataFrame(columns.named_text(table, p, names)) for p in table.pieces(header, [])]
    meta = pd.concat(frames or [pd.DataFrame(columns=list(names), dtype=cells.TEXT)])
    unnamed = (meta["sample_id"] == "") & (meta != "").any(axis=1)
    if unnamed.any():
        log.warning("%s: %d rows with no sample_id are left out.", table.place, unnamed.sum())
    meta = meta[meta["sample_id"] != ""].drop_duplicates().reset_index(drop=True)
    if meta.empty:
        raise InputError(f"{table.place} has no rows below its header. Export it again.")
    if each_once and len(twice := meta["sample_id"][meta["sample_id"].duplicated()].unique()):
        raise InputError(
            f"{table.place} has differing rows for sample {some(twice)}. Keep one row per sample "
            "or, if it has a row for each scan file, give it as `index`."
        )
    if "condition" in meta:
        meta["condition"] = settled_column(
            meta["condition"], meta["sample_id"], table.place, options
        )
    samples = Scans(
        meta, np.empty(0), np.empty((len(meta), 0)), table.place, headers=tuple(headers)
    )
    return without_declared_codes(samples, options.missing)


def join_lab(scans: Scans, lab: Scans) -> Scans:
    """The scans with their samples' lab columns, which are empty for a sample with no row."""
    rows = pd.Index(lab.meta["sample_id"]).get_indexer(scans.meta["sample_id"])
    unmatched = list(dict.fromkeys(scans.ids[rows < 0]))
    if (rows < 0).all():
        raise InputError(
            f"{lab.origin} ({some(lab.ids, 3)}) shares no sample_id with {scans.origin} "
            f"({some(unmatched, 3)}). Ids must match as typed, so 007 is not 7; "
            "`pattern` can take them from longer names."
        )
    if unmatched:
        log.warning(
            "%s has no row for %d of the scanned samples: %s.",
            *(lab.origin, len(unmatched), some(unmatched)),
        )
    meta = scans.meta.copy()
    for name, column in lab.meta.reindex(rows).reset_index(drop=True).fillna("").items():
        if own := scans.column(name):
            meta[own] = _merged(scans, lab, own, column)
        else:
            meta[name] = column
    return replace(scans, meta=meta, origin=f"{scans.origin} with {lab.origin}")


def _merged(scans: Scans, lab: Scans, name: str, theirs: pd.Series) -> pd.Series:
    """A column that both tables have. Either may fill a blank, but they must not disagree."""
    ours = cells.as_text(scans.meta[name])
    blank = ours.isin(cells.MISSING)
    numbers = [pd.to_numeric(column.astype(object), errors="coerce") for column in (ours, theirs)]
    differ = ~blank & ~theirs.isin(cells.MISSING) & (ours != theirs) & (numbers[0] != numbers[1])
    if differ.any():
        row = differ.idxmax()
        raise InputError(
            f"'{name}' of sample '{scans.ids[row]}' is {ours[row]} in {scans.origin} but "
            f"{theirs[row]} in {lab.origin}. Correct one, or rename one of the columns."
        )
    return ours.mask(blank & (theirs != ""), theirs)


def _header_row(table: Table, options: ReadOptions) -> int | None:
    wanted = options.columns.get("sample_id", "sample_id")
    lone = max(map(filled_cells, table.head), default=0) > 1  # a lone cell is then a title
    rows = [(index, row) for index, row in enumerate(table.head) if filled_cells(row) > lone]
    named = (index for index, row in rows if cells.find_header(wanted, row))
    usual = (index for index, row in rows if any(map(is_id_header, row)))
    return next(named, next(usual, None))
