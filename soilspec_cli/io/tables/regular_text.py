"""Regular chunks of delimited text, through Arrow."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from pyarrow import compute

from soilspec_cli.data import cells
from soilspec_cli.io.tables.table import Piece, piece_from_arrow

WIDE = 1_000  # bands


def parse_regular(
    chunk: bytes, length: int, separator: str, decimal: str, others: list[int], bands: list[int]
) -> Piece | None:
    """Whole lines, the first with `length` cells. None if they need the slow, forgiving way."""
    width, quoted = max([*others, *bands]) + 1, b'"' in chunk
    together = bands == list(range(bands[0], bands[-1] + 1))
    if len(bands) > WIDE and together and not quoted and decimal == ".":
        with suppress(pa.ArrowInvalid):
            return _as_one_column(chunk, width, separator, others, bands)
    if quoted and (f'{separator} "'.encode() in chunk or chunk.count(b'"') % 2):
        return None
    names = [str(position) for position in range(max(width, length))]
    types = dict.fromkeys(names, pa.string())
    types |= dict.fromkeys((names[position] for position in bands), pa.float64())
    types |= dict.fromkeys(names[width:], pa.null())  # separators that trail each row
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(chunk),
            arrow_csv.ReadOptions(column_names=names, block_size=len(chunk) + 1, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
            arrow_csv.ConvertOptions(
                column_types=types, null_values=cells.MISSING, decimal_point=decimal
            ),
        )
    except pa.ArrowInvalid:
        return None
    batches = table.combine_chunks().to_batches()
    return piece_from_arrow(batches[0], others, bands) if table.num_rows else None


def _as_one_column(
    chunk: bytes, width: int, separator: str, others: list[int], bands: list[int]
) -> Piece:
    """Thousands of columns of plain numbers are cast quicker as one, already in scan order."""
    ending = b"\r\n" if chunk.endswith(b"\r\n") else b"\n"
    ends = np.array([0, len(chunk) - len(ending) * chunk.endswith(ending)], np.int32)
    whole = pa.Array.from_buffers(pa.binary(), 1, [None, pa.py_buffer(ends), pa.py_buffer(chunk)])
    rows = compute.split_pattern(compute.split_pattern(whole, ending).flatten(), separator)
    if np.any(rows.value_lengths().to_numpy() != width):
        raise pa.ArrowInvalid("rows of other lengths")
    numbers = compute.list_slice(rows, bands[0], bands[-1] + 1).flatten().cast(pa.float64())
    text = {
        position: cells.as_text(compute.list_element(rows, position).cast(pa.string()).to_pandas())
        for position in others
    }
    return Piece(text, numbers.to_numpy(False, writable=True).reshape(len(rows), -1))
