"""Which files a path, a folder or a glob stands for."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from soilspec_cli.common.errors import InputError, suggest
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


def refuse_overwriting(out: Path, inputs: Sequence[str | Path | None]) -> None:
    """Refuse an output that is one of the files that the inputs stand for."""
    given = [path for path in inputs if path is not None]
    if given and out.exists() and any(out.samefile(file) for file in input_files(given)):
        raise InputError(f"{out} is also an input, and would be overwritten. Choose another --out.")


def _expand(path: Path) -> list[Path]:
    try:
        if path.is_dir():
            found = list(path.iterdir())
        elif path.exists():
            return [path]
        elif glob.has_magic(str(path)):
            found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        else:
            raise missing_file(path)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    # Hidden files and Office's lock files (~$) lie beside real ones under the same suffix.
    files = sorted(
        file
        for file in found
        if formats.is_known(file) and not file.name.startswith((".", "~$")) and file.is_file()
    )
    if not files:
        raise InputError(
            f"{path} holds no scan files ({', '.join(formats.SUFFIXES)}, or numbered as .0 is). "
            "For files in subfolders, use a glob such as 'scans/**/*.asd'."
        )
    return files


def missing_file(path: Path) -> InputError:
    beside = sorted(file.name for file in path.parent.glob("[!.]*"))
    hint = suggest(path.name, beside) if beside else "Check the path."
    return InputError(f"{path} does not exist. {hint}")
