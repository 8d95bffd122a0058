"""Writing CSV files that are safe to open in a spreadsheet, and that read back as they were."""

import csv
import filecmp
import gzip
import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from soilspec_cli.common.errors import InputError
from soilspec_cli.data import cells
from soilspec_cli.data.bands import band_headers
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.atomic import replacing
from soilspec_cli.io.outputs import refuse_overwriting

FRAME_VALUES = 4_000_000


def write_scans(
    scans: Scans, path: Path, inputs: Sequence[Path | None] = (), force: bool = False
) -> None:
    """Save a scan table (.csv or .csv.gz). Nothing tells one of ours from a user's library, so a
    file that is there is replaced only by the same table, or by `force`."""
    if not path.name.lower().endswith((".csv", ".csv.gz")):
        raise InputError(f"{path}: scans are saved as CSV. End the name in .csv or .csv.gz.")
    headers = band_headers(scans.wavelengths, scans.axis)
    step = FRAME_VALUES // len(headers) + 1
    parts = (scans.take(slice(row, row + step)) for row in range(0, max(len(scans), 1), step))
    frames = (pd.concat([p.meta, pd.DataFrame(p.values, columns=headers)], axis=1) for p in parts)
    with replacing(path) as scratch:
        _write_rows(frames, scratch)
        refuse_overwriting(path, inputs, partial(filecmp.cmp, scratch, shallow=False), force)


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with an apostrophe ahead of any text or header that a spreadsheet would run."""
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _safe_column(frame.iloc[:, position]))
    safe.columns = pd.Index(_safe_column(pd.Series(list(frame.columns), dtype=object)).tolist())
    return safe


def write_csv(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """Write frames that share their columns as one CSV, at full precision and with NaN empty."""
    with replacing(path) as scratch:
        _write_rows(frames, scratch)


def _write_rows(frames: Iterable[pd.DataFrame], path: Path) -> None:
    with ExitStack() as stack:
        sink: io.BufferedIOBase = stack.enter_context(path.open("wb"))
        if path.suffix.lower() == ".gz":  # no name or time inside, so equal tables are equal files
            sink = stack.enter_context(gzip.GzipFile("", "wb", 6, sink, mtime=0))
        for index, frame in enumerate(map(spreadsheet_safe, frames)):
            if not index:
                header = io.StringIO()
                csv.writer(header, lineterminator="\n").writerow(frame.columns)
                sink.write(header.getvalue().encode())
            sink.write(_csv_rows(frame))


def _safe_column(column: pd.Series) -> pd.Series:
    if pd.api.types.infer_dtype(column) == "string":
        return cells.quote_formulas(column.astype(cells.TEXT))
    mixed = column.astype(object)
    is_text = mixed.map(lambda cell: isinstance(cell, str)).to_numpy(bool)
    return mixed.mask(is_text, cells.quote_formulas(mixed.astype(cells.TEXT)).astype(object))


def _csv_rows(frame: pd.DataFrame) -> pa.Buffer:
    columns = [
        pa.array(column.astype(cells.TEXT) if column.dtype == object else column, from_pandas=True)
        for _, column in frame.items()
    ]
    table = pa.table(columns, names=[str(name) for name in frame.columns])

    def rows(quoting: str) -> pa.Buffer:
        stream = pa.BufferOutputStream()
        options = arrow_csv.WriteOptions(include_header=False, quoting_style=quoting)
        arrow_csv.write_csv(table, stream, options)
        return stream.getvalue()

    try:
        return rows("none")
    except pa.ArrowInvalid:  # some text needs quotes, and Arrow then quotes all text
        return rows("needed")
