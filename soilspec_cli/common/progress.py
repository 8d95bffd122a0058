"""Reporting progress without knowing who watches."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]  # what, steps done, steps in all


def unwatched(what: str, done: int, total: int | None) -> None:
    """Progress that nobody shows."""
