"""A run's folder: written whole or not at all, and recognised again by a sweep."""

import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from soilspec_cli.common.provenance import file_hash, fingerprint, versions
from soilspec_cli.config.schema import Experiment
from soilspec_cli.io.outputs import refuse_overwriting
from soilspec_cli.io.staging import move_in, staging
from soilspec_cli.io.write import write_csv
from soilspec_cli.report import markup
from soilspec_cli.report.coefficients import coefficients
from soilspec_cli.report.records import Result
from soilspec_cli.report.tables import results_table

MANIFEST = "run.json"
ALWAYS = (MANIFEST, "metrics.csv", "predictions.csv", "table.csv", "table.md", "table.tex")


def identity(experiment: Experiment, inputs: dict[str, str]) -> dict[str, Any]:
    """All that decides the results."""
    known = {"config": experiment.resolved(), "unstated_condition": experiment.unstated}
    return known | {"inputs": inputs, "versions": versions()}


def check_replaceable(
    folder: Path, inputs: Iterable[str | Path], force: bool, names: Iterable[str] = ALWAYS
) -> None:
    """Only the files that an earlier run listed are ours to replace."""
    listed = _manifest(folder).get("files", {})
    ours, read = {folder / name for name in [*listed, MANIFEST] if listed}, list(inputs)
    for name in names:
        refuse_overwriting(folder / name, read, ours.__contains__, force)


def write_folder(result: Result, folder: Path, force: bool = False) -> None:
    """Make every file aside, then move them in. Only an earlier run's files are removed."""
    with staging(folder) as scratch:
        started = time.perf_counter()
        _write_files(result, scratch)
        made = sorted(path for path in scratch.rglob("[!.]*") if path.is_file())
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
        names = [MANIFEST, *files]  # it goes first, so that a kill leaves no file unlisted
        check_replaceable(folder, [*result.inputs, result.experiment.path], force, names)
        read = {Path(file).resolve() for file in result.inputs}
        stale = [
            name
            for name, sha in _manifest(folder).get("files", {}).items()
            if name not in files
            and _intact(folder / name, sha)
            and (path := (folder / name).resolve()).is_relative_to(folder.resolve())
            and path not in read
        ]
        move_in(scratch, folder, names, stale)


def _write_files(result: Result, folder: Path) -> None:
    table = results_table(result)
    write_csv([result.metrics], folder / "metrics.csv")
    write_csv([result.predictions], folder / "predictions.csv")
    write_csv([table.numbers], folder / "table.csv")
    (folder / "table.md").write_text(markup.markdown(table), "utf-8")
    (folder / "table.tex").write_text(markup.latex(table), "utf-8")
    if exported := list(coefficients(result)):
        write_csv(exported, folder / "coefficients.csv")
    if result.exhibits:
        from soilspec_cli.report.page import write_report  # matplotlib is slow to import

        write_report(result, result.exhibits, table, folder)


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
