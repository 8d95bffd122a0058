"""A run's folder: written whole or not at all, and recognised again by a sweep."""

import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.provenance import file_hash, fingerprint, versions
from soilspec_cli.config.schema import Experiment
from soilspec_cli.io.write import write_csv
from soilspec_cli.report import markup
from soilspec_cli.report.coefficients import coefficients
from soilspec_cli.report.records import Result
from soilspec_cli.report.tables import results_table

MANIFEST = "run.json"
SCRATCH = ".soilspec-partial-"


def identity(experiment: Experiment, inputs: dict[str, str]) -> dict[str, Any]:
    """All that decides the results."""
    known = {"config": experiment.resolved(), "unstated_condition": experiment.unstated}
    return known | {"inputs": inputs, "versions": versions()}


def check_writable(folder: Path) -> None:
    """Find out before the work is done, and leave nothing behind."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(f"{existing}: {error.strerror}. Choose another --out folder.") from None


def write_folder(result: Result, folder: Path) -> None:
    """Make every file aside, then move them in. Only an earlier run's files are removed."""
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{SCRATCH}*"):  # by a run that was killed
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=SCRATCH) as name:
        scratch, table, started = Path(name), results_table(result), time.perf_counter()
        write_csv([result.metrics], scratch / "metrics.csv")
        write_csv([result.predictions], scratch / "predictions.csv")
        write_csv([table.numbers], scratch / "table.csv")
        (scratch / "table.md").write_text(markup.markdown(table), "utf-8")
        (scratch / "table.tex").write_text(markup.latex(table), "utf-8")
        if exported := list(coefficients(result)):
            write_csv(exported, scratch / "coefficients.csv")
        if result.exhibits:
            from soilspec_cli.report.page import write_report  # matplotlib is slow to import

            write_report(result, result.exhibits, table, scratch)
        made = sorted(path for path in scratch.rglob("*") if path.is_file())
        files = {path.relative_to(scratch).as_posix(): file_hash(path) for path in made}
        known = identity(result.experiment, result.inputs)
        manifest = known | {
            "data": result.data,
            "seed": result.experiment.runs[0].seed,
            "timings": result.seconds | {"writing": time.perf_counter() - started},
            "notes": result.notes,
            "fingerprint": fingerprint(known),
            "files": files,
        }
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")
        stale = _manifest(folder).get("files", {}).items()
        stale = [(folder / file, sha) for file, sha in stale if file not in files]
        for file in [*files, MANIFEST]:
            (folder / file).parent.mkdir(exist_ok=True)
            (scratch / file).replace(folder / file)
    for path, sha in stale:
        if _intact(path, sha) and path.resolve().is_relative_to(folder.resolve()):
            path.unlink()


def is_current(folder: Path, experiment: Experiment, inputs: dict[str, str]) -> bool:
    """Whether the folder holds, whole, the results of this config, data and version."""
    manifest = _manifest(folder)
    return manifest.get("fingerprint") == fingerprint(identity(experiment, inputs)) and all(
        _intact(folder / file, sha) for file, sha in manifest["files"].items()
    )


def _intact(path: Path, sha: str) -> bool:
    return path.is_file() and file_hash(path) == sha


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    return (
        manifest if isinstance(manifest, dict) and isinstance(manifest.get("files"), dict) else {}
    )
