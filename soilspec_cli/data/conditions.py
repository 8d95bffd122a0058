"""What a condition's label means. Every label but `dry` is moist, so a slip would be costly."""

import re
import unicodedata
from collections.abc import Mapping

from soilspec_cli.common.errors import InputError

DRY = "dry"
MOIST = "moist"

_HOW = r"(?:air|oven|lab|laboratory|freeze|sun)"
_PLAINLY_DRY = re.compile(
    rf"(?:{_HOW} ?)?(?:dry|dried)(?: {_HOW})?(?: (?:and )?(?:soils?|samples?|sieved|ground))*"
    r"(?: (?:at )?\d{2,3} ?c)?|oven (?:dry|dried) \d{2,3}"
)
_PERHAPS_DRY = re.compile(
    r"dry(?!ing)|dried|trocken|^d$|\b(?:ad|od|sec|seche?|seco|seca|secco|droog|dryed|drie|dired)\b|干"
)
_SLIPS = re.compile(r"\b(?:dyr|rdy|dr|dy|ry|d[^a]y|[^d]ry|dr[^y]|d+r+y+|d.ry|dr.y)\b")


def settled(label: str, meanings: Mapping[str, str] | None = None) -> str:
    """The label in lower case, and `dry` for any plain spelling of that. A near miss is refused,
    unless `meanings` says what it stands for."""
    typed = unicodedata.normalize("NFKC", label).strip().lower()
    for theirs, ours in (meanings or {}).items():
        if typed in (theirs.strip().lower(), ours.strip().lower()):
            return DRY if is_dry(ours) else ours.strip().lower()
    if typed in ("na", "n/a", "nan", "#n/a", "null"):  # or R's NA would count as moist
        return ""
    if is_dry(typed):
        return DRY
    if _PERHAPS_DRY.search(_words(typed)) or _SLIPS.search(_words(typed)):
        raise InputError(
            f"the condition '{label}' may or may not mean dry. Correct it, or say which: "
            f"`conditions: {{{label}: dry}}` or `conditions: {{{label}: moist}}` under the dataset."
        )
    return typed


def is_dry(label: str) -> bool:
    return bool(_PLAINLY_DRY.fullmatch(_words(label)))


def _words(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", label.lower()))
