"""Public files with known checksums, from the web or from a folder."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pooch

from soilspec_cli.common.errors import InputError

RETRIES = 2


@contextmanager
def checked_files(
    base_url: str, sha256: Mapping[str, str], folder: Path | None
) -> Iterator[list[Path]]:
    """The files that `sha256` names: those in `folder`, or downloads that last for the block."""
    if folder:
        yield [_local(folder / name, sha256, base_url) for name in sha256]
        return
    pooch.get_logger().setLevel("ERROR")  # it would announce each file and each retry
    with tempfile.TemporaryDirectory() as scratch:
        remote = pooch.create(scratch, base_url, registry=dict(sha256), retry_if_failed=RETRIES)
        try:
            files = [
                remote.fetch(name, downloader=pooch.HTTPDownloader(timeout=60)) for name in sha256
            ]
        except (OSError, ValueError) as error:
            # Any other error's text would speak of the scratch folder, or of sockets.
            response = getattr(error, "response", None)
            reason = "no connection" if isinstance(error, OSError) else "a file's checksum is wrong"
            if response is not None:
                reason = f"HTTP {response.status_code} {response.reason}"
            raise InputError(
                f"The data at {base_url} could not be downloaded ({reason}). Try again later, or "
                f"put {' and '.join(sha256)} in a folder and name it with --from."
            ) from error
        yield list(map(Path, files))


def _local(path: Path, sha256: Mapping[str, str], base_url: str) -> Path:
    if not path.is_file():
        raise InputError(f"{path} does not exist. The folder must hold {' and '.join(sha256)}.")
    if pooch.file_hash(str(path)) != sha256[path.name]:
        raise InputError(f"{path} has the wrong checksum. Get it again from {base_url}.")
    return path
