"""Things worth telling the user that do not stop the work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("soilspec")
_collector: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def _divert(record: logging.LogRecord) -> bool:
    notes = _collector.get()
    if notes is not None and record.getMessage() not in notes:
        notes.append(record.getMessage())
    return notes is None


log.addFilter(_divert)


@contextmanager
def collecting() -> Iterator[list[str]]:
    """Hold back this thread's notes, each once, for the caller to label, keep or drop."""
    notes: list[str] = []
    token = _collector.set(notes)
    try:
        yield notes
    finally:
        _collector.reset(token)
