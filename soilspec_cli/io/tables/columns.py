"""The columns of a table that are not bands, under our names."""

import pandas as pd

from soilspec_cli.common.errors import InputError
from soilspec_cli.data import cells
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.tables.layout import is_id_header
from soilspec_cli.io.tables.table import Piece, Table

NAMES = ("sample_id", "condition", "profile")  # never numbers, however they look


def our_names(table: Table, headers: dict[int, str], options: ReadOptions) -> dict[str, int]:
    """The position of each column by our name for it. Columns with no header are left out."""
    own: dict[str, int] = {}
    for position, header in headers.items():
        if header in own:
            raise InputError(f"{table.place}: column '{header}' is there twice. Rename one.")
        if header:
            own[header] = position
    wanted = {name: name for name in NAMES} | options.columns
    found = {
        name: spelling
        for name, theirs in wanted.items()
        if (spelling := cells.find_header(theirs, own) or cells.find_header(name, own))
    }
    if "sample_id" not in found and (usual := next(filter(is_id_header, own), None)):
        found["sample_id"] = usual
    renamed = {name: own[header] for name, header in found.items()}
    return renamed | {
        header: position
        for header, position in own.items()
        if header not in found.values() and not cells.find_header(header, renamed)
    }


def named_text(table: Table, piece: Piece, names: dict[str, int]) -> dict[str, pd.Series]:
    text = {
        name: table.tidy(piece.text[position], name, is_name=name in NAMES)
        for name, position in names.items()
    }
    # Ü can be stored as one character or two, and ids that look alike must match.
    return text | {name: cells.normalised(text[name], "NFC") for name in NAMES if name in text}
