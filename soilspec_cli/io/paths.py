"""Which files a path, a folder or a glob stands for."""

import glob
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TypeAlias

from soilspec_cli.common.errors import InputError, some, suggest
from soilspec_cli.common.notes import log
from soilspec_cli.io import formats

Paths: TypeAlias = str | Path | Sequence[str | Path]


def as_list(paths: Paths) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]


def input_files(path: Paths) -> list[Path]:
    """The files of each path in turn, each file once; those of a folder or glob are sorted."""
    files = [file for one in as_list(path) for file in _expand(one.expanduser())]
    if not files:
        raise InputError("No files were given. Name a file, a folder or a glob of scans.")
    return list(dict.fromkeys(files))


def say_unread(path: Paths, expected: Collection[Path]) -> None:
    """Count the files of a folder or glob that are of no known kind, but for the `expected`."""
    for one in as_list(path):
        others = [f for f in _listed(one.expanduser()) or [] if not formats.is_known(f)]
        if unread := [file.name for file in others if file.resolve() not in expected]:
            log.warning(
                f"{one}: {len(unread):,} of its files are of no known kind, and were not read: "
                f"{some(unread)}."
            )


def _expand(path: Path) -> list[Path]:
    listed = _listed(path)
    files = [path] if listed is None else [file for file in listed if formats.is_known(file)]
    if not files:
        raise InputError(
            f"{path} holds no scan files ({', '.join(formats.SUFFIXES)}, or numbered as .0 is). "
            "For files in subfolders, use a glob such as 'scans/**/*.asd'."
        )
    return files


def _listed(path: Path) -> list[Path] | None:
    """The files of a folder or glob, sorted; None for a file."""
    try:
        if path.is_dir():
            found = list(path.iterdir())
        elif path.exists():
            return None
        else:
            # The folders that exist are names, whatever brackets they hold. The rest is the glob.
            folder = next(parent for parent in path.parents if parent.exists())
            if not glob.has_magic(pattern := str(path.relative_to(folder))):
                raise missing_file(path)
            found = [folder / n for n in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    # Hidden files and Office's lock files (~$) lie beside real ones under the same suffix.
    return sorted(f for f in found if not f.name.startswith((".", "~$")) and f.is_file())


def missing_file(path: Path) -> InputError:
    beside = sorted(file.name for file in path.parent.glob("[!.]*"))
    hint = suggest(path.name, beside) if beside else "Check the path."
    return InputError(f"{path} does not exist. {hint}")
