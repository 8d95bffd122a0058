"""Excel and OpenDocument workbooks."""

import math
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

FEW_CELLS = 5_000_000  # a sheet may span this many, however empty it is


def open_tables(file: Path, options: ReadOptions) -> list[Table]:
    try:
        if file.suffix.lower() != ".xls":  # that format holds 17 million cells at most
            _check_size(file)
        workbook = CalamineWorkbook.from_path(file)
    except (CalamineError, UnicodeError, *UNPACKING_ERRORS) as error:
        raise damaged(file, f"it is not a sound workbook ({error})") from error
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
        for member in archive.infolist():
            # This is quick, and nearly always shows that the sheet is as full as it is large.
            cells = math.prod(
                _span(archive, member, rb'row r="([0-9]{1,10})"', rb' r="([A-Z]{2,4})[0-9]')
            )
            if cells < max(FEW_CELLS, member.file_size / 10) and cells <= limits.LOADED_CELLS:
                continue
            filled = rb'"[^<>]*(?<!/)><[^/]'  # an empty cell, however formatted, takes no room
            rows, columns = _span(
                archive,
                member,
                rb'c r="[A-Z]+([0-9]{1,10})' + filled,
                rb'c r="([A-Z]{1,4})[0-9]+' + filled,
            )
            most = min(limits.LOADED_CELLS, max(FEW_CELLS, member.file_size // 10))
            fix = (
                f"It has values down to row {rows:,} and across to column {columns:,}. "
                "Delete stray cells far from the table, or save it as CSV."
            )
            limits.check(file, "cells in a sheet", rows * columns, most, fix)


def _span(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, row: bytes, column: bytes
) -> tuple[int, int]:
    """The last row and column that two patterns find; at least 26 columns."""
    height, width, tail = 0, 26, b""
    with archive.open(member) as stream:
        while xml := stream.read(2**22):
            xml, tail = tail + xml, xml[-256:]
            height = max([height, *map(int, re.findall(row, xml))])
            width = max([width, *map(_column_number, set(re.findall(column, xml)))])
    return height, width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters)))
