"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from soilspec_cli.io import limits
from soilspec_cli.io.file_scans import damaged
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.tables.decoding import UNPACKING_ERRORS
from soilspec_cli.io.tables.table import Row, Table


def open_tables(file: Path, options: ReadOptions) -> list[Table]:
    try:
        _check_size(file)
        workbook = CalamineWorkbook.from_path(file)
    except (CalamineError, UnicodeError, *UNPACKING_ERRORS) as error:
        raise damaged(file, f"it is not an xlsx workbook ({error})") from error
    names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    if not names:
        raise damaged(file, "it has no sheets")
    return [_sheet(file, workbook, name) for name in names]


def _sheet(file: Path, workbook: CalamineWorkbook, name: str) -> Table:
    load = cache(workbook.get_sheet_by_name)

    def rows() -> Iterator[Row]:
        try:
            sheet = load(name, load_merged_cells=False)
        except CalamineError as error:
            raise damaged(file, error) from error
        return iter(sheet.iter_rows() if sheet.height else [])

    return Table(f"{file} (sheet '{name}')", rows, sheet=name)


def _check_size(file: Path) -> None:
    """Calamine allocates the whole rectangle that a sheet's cells span, so measure that first."""
    with zipfile.ZipFile(file) as archive:
        expanded = sum(member.file_size for member in archive.infolist())
        limits.check_expansion(file, file.stat().st_size, expanded, limits.WORKBOOK_BYTES)
        for name in archive.namelist():
            height, width = 0, 26
            with archive.open(name) as stream:
                tail = b""
                while xml := stream.read(2**22):
                    xml, tail = tail + xml, xml[-64:]
                    rows = re.findall(rb'row r="([0-9]{1,10})"', xml)
                    columns = set(re.findall(rb' r="([A-Z]{2,4})[0-9]', xml))
                    height = max([height, *map(int, rows)])
                    width = max([width, *map(_column_number, columns)])
            fix = "Delete stray cells far from the table, or save it as CSV."
            limits.check(file, "cells in a sheet", height * width, limits.LOADED_CELLS, fix)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters)))
