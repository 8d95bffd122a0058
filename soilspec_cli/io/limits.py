"""Bounds on input, far above real use, so that a damaged file cannot exhaust the machine."""

from soilspec_cli.common.errors import InputError

TABLE_BYTES = 50 * 10**9  # on disk, and again once decompressed
WORKBOOK_BYTES = 4 * 10**9  # decompressed
INSTRUMENT_BYTES = 50 * 10**6
LINE_BYTES = 4 * 10**6
BANDS = 50_000
LOADED_CELLS = 50 * 10**6  # of a table that cannot be streamed, such as a workbook's sheet
EXPANSION = 500  # real tables shrink less than 20 times
EXPANSION_FROM_BYTES = 32 * 10**6


def check(place: object, what: str, amount: int, limit: int, fix: str) -> None:
    if amount > limit:
        raise InputError(f"{place}: {amount:,} {what} is over the limit of {limit:,}. {fix}")


def check_expansion(place: object, stored: int, expanded: int, limit: int) -> None:
    allowed = min(limit, max(EXPANSION_FROM_BYTES, EXPANSION * stored))
    fix = "If the file is sound, save it as an uncompressed CSV."
    check(place, "decompressed bytes", expanded, allowed, fix)
