"""The configs and sample data that ship with the package."""

import shutil
from pathlib import Path

from soilspec_cli.io.atomic import replacing

FOLDERS = ("configs", "data_samples")


def copy_bundle(target: Path) -> tuple[int, int]:
    """Copy what is not there yet. Returns how many files were written, and how many left alone."""
    package = Path(__file__).parents[1]
    # A wheel holds them inside the package; in a checkout they lie beside it.
    root = package / "bundled" if (package / "bundled").is_dir() else package.parent
    files = [file for name in FOLDERS for file in (root / name).rglob("*") if file.is_file()]
    missing = [file for file in files if not (target / file.relative_to(root)).exists()]
    for file in missing:
        with replacing(target / file.relative_to(root)) as scratch:
            shutil.copyfile(file, scratch)
    return len(missing), len(files) - len(missing)
