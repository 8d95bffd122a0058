"""Writing a file so that a crash leaves the earlier one whole."""

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from soilspec_cli.common.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix; it becomes `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for left in path.parent.glob(f".partial-*-{glob.escape(path.name)}"):  # by a killed command
        if left.name.split("-", 2)[2] == path.name:
            left.unlink(missing_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        if not scratch.exists():
            raise InputError(f"Another command is writing {path}. Choose another --out.")
        try:
            scratch.replace(path)
        except PermissionError:
            raise locked(path) from None
    finally:
        scratch.unlink(missing_ok=True)


def locked(path: Path) -> InputError:
    return InputError(
        f"{path} cannot be replaced, so nothing was changed. Close it if it is open in another "
        "program, or check its permissions."
    )
