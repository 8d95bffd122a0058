"""Recognising the data, settings and versions that a result came from."""

import hashlib
import json
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.version import __version__

SIMULATED, MEASURED = "simulated", "measured"


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "pandas", "scikit-learn")}
    return {"soilspec": __version__, "python": platform.python_version(), **libraries}


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
