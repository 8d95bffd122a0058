"""A run's folder: written whole or not at all, and recognised again by a sweep."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from soilspec_cli.common.provenance import file_hash, fingerprint, versions
from soilspec_cli.config.schema import Experiment
from soilspec_cli.io.outputs import refuse_overwriting
from soilspec_cli.io.staging import move_in, staging
from soilspec_cli.io.write import write_csv
from soilspec_cli.report import markup
from soilspec_cli.report.coefficients import coefficients
from soilspec_cli.report.comparison import further_tables
from soilspec_cli.report.records import Result
from soilspec_cli.report.tables import results_table

MANIFEST = "run.json"
ALWAYS = (MANIFEST, "metrics.csv", "predictions.csv", "table.csv", "table.md", "table.tex")


def identity(experiment: Experiment, inputs: dict[str, str]) -> dict[str, Any]:
    """All that decides the results."""
    known = {"config": experiment.resolved(), "unstated_condition": experiment.unstated}
    return known | {"inputs": inputs, "versions": versions()}


def check_replaceable(
    folder: Path, inputs: Iterable[str | Path], force: bool, names: Sequence[str] = ALWAYS
) -> None:
    """Only the files that an earlier run listed are ours to replace. Of the `names` to be written,
    the first is that of the manifest."""
    listed = _manifest(folder / names[0]).get("files", {})
    ours, read = {folder / name for name in [*listed, names[0]] if listed}, list(inputs)
    for name in names:
        refuse_overwriting(folder / name, read, ours.__contains__, force)


def write_folder(result: Result, folder: Path, force: bool = False) -> None:
    def write(scratch: Path) -> dict[str, Any]:
        started = time.perf_counter()
        _write_files(result, scratch)
        known = identity(result.experiment, result.inputs)
        return known | {
            "data": result.data,
            "seed": result.experiment.runs[0].seed,
            "timings": result.seconds | {"writing": time.perf_counter() - started},
            "notes": result.notes,
            "fingerprint": fingerprint(known),
        }

    publish(folder, write, [*result.inputs, result.experiment.path], force)


def publish(
    folder: Path,
    write: Callable[[Path], dict[str, Any]],
    inputs: list[str | Path],
    force: bool,
    manifest: str = MANIFEST,
) -> None:
    """Make every file aside, then move them in. `write` makes them, and gives what the manifest is
    to say besides their list. Only the files of the earlier manifest are removed."""
    with staging(folder) as scratch:
        facts = write(scratch)
        made = sorted(path for path in scratch.rglob("[!.]*") if path.is_file())
        files = {path.relative_to(scratch).as_posix(): file_hash(path) for path in made}
        (scratch / manifest).write_text(
            json.dumps(facts | {"files": files}, indent=1) + "\n", "utf-8"
        )
        names = [manifest, *files]  # it goes first, so that a kill leaves no file unlisted
        check_replaceable(folder, inputs, force, names)
        read = {Path(file).resolve() for file in inputs}
        stale = [
            name
            for name, sha in _manifest(folder / manifest).get("files", {}).items()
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
    for file, tables in further_tables(result).items():
        write_csv([each.numbers.assign(data=result.data) for each in tables], folder / file)
    if exported := list(coefficients(result)):
        write_csv(exported, folder / "coefficients.csv")
    if result.exhibits:
        from soilspec_cli.report.page import write_report  # matplotlib is slow to import

        write_report(result, result.exhibits, table, folder)


def is_current(folder: Path, experiment: Experiment, inputs: dict[str, str]) -> bool:
    """Whether the folder holds, whole, the results of this config, data and version."""
    manifest = _manifest(folder / MANIFEST)
    return manifest.get("fingerprint") == fingerprint(identity(experiment, inputs)) and all(
        _intact(folder / file, sha) for file, sha in manifest["files"].items()
    )


def _intact(path: Path, sha: str) -> bool:
    return path.is_file() and file_hash(path) == sha


def _manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return (
        manifest if isinstance(manifest, dict) and isinstance(manifest.get("files"), dict) else {}
    )
