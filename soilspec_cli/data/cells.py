"""What the text in a table's cells means: numbers, blanks, and headers spelled loosely."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
from pyarrow import compute

_BLANKS = ("NA", "N/A", "#N/A", "NaN", "NULL", "None")
MISSING = sorted({"", *_BLANKS, *(word.lower() for word in _BLANKS)})
NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
COMMA_NUMBER = r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?"
THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 or 1.234: either mark may be meant
POINT_NUMBER = r"[+-]?[0-9]*\.[0-9]+(?:[eE][+-]?[0-9]+)?"
TEXT = pd.StringDtype("pyarrow")


def header_key(header: object) -> str:
    """A header without its letter case, stray spaces, or choice of word separator."""
    return re.sub(r"[\s_.-]+", "_", unicodedata.normalize("NFKC", str(header)).strip().casefold())


def find_header(name: str, headers: Iterable[str]) -> str | None:
    """The header that spells `name`: exactly if one does, or else loosely."""
    listed = list(headers)
    if name in listed:
        return name
    return next((header for header in listed if header_key(header) == header_key(name)), None)


def as_text(column: pd.Series) -> pd.Series:
    """Cells as stripped text, empty where missing. A stored 7.0 is '7', as it is displayed."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("").str.strip()
    return column.astype(object).map(cell_text).astype(TEXT)


def cell_text(cell: object) -> str:
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def normalised(text: pd.Series, form: str) -> pd.Series:
    """In a Unicode normal form. That goes cell by cell, so plain ASCII is let through."""
    plain = compute.all(compute.string_is_ascii(pa.array(text, pa.large_string()))).as_py()
    return text if plain else text.str.normalize(form)


def in_plain_digits(text: pd.Series) -> pd.Series:
    """The column without full-width digits, typographic minus signs or spaces in thousands."""
    plain = normalised(text, "NFKC").str.replace("−", "-", regex=False)
    spaced = plain.str.fullmatch(r"[+-]?[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]+)?")
    return plain.mask(spaced, plain.str.replace(" ", "", regex=False))


def with_decimal_points(text: pd.Series, sure: bool = False) -> pd.Series:
    """The column with its decimal commas as points.

    It is left alone if it also has points, or if every comma could be a thousands separator and
    the rest of the file does not make us `sure`.
    """
    commas = text.str.fullmatch(COMMA_NUMBER)
    if not commas.any() or text.str.fullmatch(POINT_NUMBER).any():
        return text
    if not sure and text[commas].str.fullmatch(THOUSANDS).all():
        return text
    return text.mask(commas, text.str.replace(",", ".", regex=False))


def without_grouping(text: pd.Series, decimal: str) -> pd.Series:
    """The column without the thousands separators that go with a decimal mark."""
    group = "," if decimal == "." else r"\."
    grouped = text.str.fullmatch(
        rf"[+-]?[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+(?:[{decimal}][0-9]+)?"
    )
    return text.mask(grouped, text.str.replace(group, "", regex=True))


def quote_formulas(text: pd.Series) -> pd.Series:
    """Put an apostrophe ahead of text that a spreadsheet would run."""
    risky = _like_formula(text)
    return text.mask(risky, "'" + text) if risky.any() else text


def unquote_formulas(text: pd.Series) -> pd.Series:
    """Undo `quote_formulas`."""
    quoted = text.str.startswith("'")
    if not quoted.any():
        return text
    rest = text.str.slice(1)
    return text.mask(quoted & _like_formula(rest), rest)


def _like_formula(text: pd.Series) -> pd.Series:
    # Apostrophes ahead of a formula count too, so that adding one can always be undone.
    risky = text.str.match(r"'*[=+\-@\t\r]", na=False)
    return risky & ~text.str.fullmatch(NUMBER, na=False) if risky.any() else risky
