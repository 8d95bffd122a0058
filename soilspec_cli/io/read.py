"""Files to scans: the one path that `run`, `predict`, `inspect` and Python users share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
from pydantic import ValidationError

from soilspec_cli.common.errors import InputError, some, suggest
from soilspec_cli.common.notes import log
from soilspec_cli.data import cells, grid
from soilspec_cli.data.depth import align_to_horizons
from soilspec_cli.data.replicates import average_replicates
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.batches import Batch, merge_runs, read_batches
from soilspec_cli.io.lab import join_lab, read_samples
from soilspec_cli.io.naming import compile_pattern
from soilspec_cli.io.options import ReadOptions, Unit
from soilspec_cli.io.paths import Paths, as_list, input_files
from soilspec_cli.io.units import to_reflectance

__all__ = [
    "checked_options",
    "input_files",
    "on_one_grid",
    "read_all",
    "read_spectra",
    "stream_spectra",
]

OnError = Callable[[InputError], None]


def read_spectra(path: Paths, unit: str | None = None, **options: Any) -> Scans:
    """Read files, folders or globs as reflectance on one grid.

    Parameters
    ----------
    path : str, Path, or a list of them
    unit : 'reflectance', 'percent' or 'absorbance'
        What a table's values are. Instrument files state their own.
    **options
        The other fields of `ReadOptions`, such as `lab`, `columns` and `pattern`.
    """
    return read_all(path, checked_options({"unit": unit, **options}), _raise)


def checked_options(options: Mapping[str, Any]) -> ReadOptions:
    """The options as a model; a bad one is an `InputError`."""
    try:
        return ReadOptions.model_validate(dict(options))
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        known = name in ReadOptions.model_fields
        hint = f"{problem['msg']}." if known else suggest(name, ReadOptions.model_fields)
        raise InputError(f"{'Bad' if known else 'Unknown'} option '{name}'. {hint}") from None


def read_all(paths: Paths, options: ReadOptions, on_error: OnError) -> Scans:
    """`read_spectra`, passing each unreadable file to `on_error`. One must be readable."""
    errors: list[InputError] = []

    def report(error: InputError) -> None:
        errors.append(error)
        on_error(error)

    batches = merge_runs(_batches(paths, options, report))
    if not batches:
        raise errors[0]
    return _finish(_joined(batches, paths), options)


def stream_spectra(paths: Paths, options: ReadOptions, on_error: OnError) -> Iterator[Scans]:
    """Chunks of scans, each on its own grid. An unreadable file goes to `on_error`.

    Memory stays flat, except with `average`, `horizons` or `lab`, which need every scan at once.
    """
    batches: Iterable[Batch] = _batches(paths, options, on_error)
    if options.average or options.horizons or options.lab:
        batches = [_joined(every, paths)] if (every := merge_runs(batches)) else []
    for batch in batches:
        yield _finish(batch, options)


def on_one_grid(parts: list[Scans]) -> Scans:
    """The parts as one, on the coarsest of their grids over the range that all cover."""
    distinct: list[Scans] = []
    for part in parts:
        if not any(grid.same(part.wavelengths, other.wavelengths) for other in distinct):
            distinct.append(part)
    if len(distinct) == 1:
        return Scans.concat(parts)
    shared = grid.common([part.wavelengths for part in distinct])
    ranges = some((f"{part.origin}: {grid.describe(part.wavelengths)}" for part in distinct), 4)
    if len(shared) < 3:
        raise InputError(f"The scans share no range of wavelengths ({ranges}). Read them apart.")
    log.warning("Grids differ (%s), so all scans are put on %s.", ranges, grid.describe(shared))
    return Scans.concat(
        [
            replace(
                part, wavelengths=shared, values=grid.regrid(part.values, part.wavelengths, shared)
            )
            for part in parts
        ]
    )


def _raise(error: InputError) -> NoReturn:
    raise error


def _batches(paths: Paths, options: ReadOptions, on_error: OnError) -> Iterator[Batch]:
    if options.pattern:
        compile_pattern(options.pattern)  # a bad one is not each file's fault
    # The lab table may lie in the folder of scans. Named outright, it holds both.
    tables = {table.resolve() for table in (options.lab, options.horizons) if table}
    tables -= {path.resolve() for path in as_list(paths)} if tables else set()
    files = [file for file in input_files(paths) if not tables or file.resolve() not in tables]
    if not files:
        raise InputError(f"{some(as_list(paths), 3)} holds only the lab table. Add the scans.")
    return read_batches(files, options, on_error)


def _joined(batches: list[Batch], paths: Paths) -> Batch:
    """One batch of all; it stays in the files' unit if they have only one."""
    headers = tuple(dict.fromkeys(header for batch in batches for header in batch.headers))
    unit: Unit = batches[0].unit
    parts = [batch.scans for batch in batches]
    if any(batch.unit != unit for batch in batches):
        unit, parts = "reflectance", [_as_reflectance(batch.scans, batch.unit) for batch in batches]
    scans = on_one_grid(parts)
    meta = scans.meta.fillna("")
    return Batch(replace(scans, meta=meta, origin=some(as_list(paths), 3)), unit, headers)


def _finish(batch: Batch, options: ReadOptions) -> Scans:
    horizons = read_samples(options.horizons, options) if options.horizons else None
    lab = read_samples(options.lab, options) if options.lab else None
    headers = [h for source in (batch, horizons, lab) if source for h in source.headers if h]
    for name, header in options.columns.items():
        if not cells.find_header(header, headers):
            raise InputError(
                f"{batch.scans.origin}: `columns` takes {name} from '{header}', but there is no "
                f"such column. {suggest(header, headers)}"
            )
    scans = batch.scans if lab else _with_condition(batch.scans, options)
    if horizons:
        scans = align_to_horizons(scans, horizons.samples)
    if lab:  # which may also give the condition
        scans = _with_condition(join_lab(scans, lab.samples), options)
    if options.average:
        scans = average_replicates(scans)
    order = list(dict.fromkeys(["sample_id", "condition", *scans.meta.columns]))
    return _as_reflectance(replace(scans, meta=scans.meta[order]), batch.unit)


def _with_condition(scans: Scans, options: ReadOptions) -> Scans:
    if options.condition is None:
        return scans
    return scans.defaulting_to(options.condition.strip().lower())


def _as_reflectance(scans: Scans, unit: Unit) -> Scans:
    return replace(scans, values=np.ascontiguousarray(to_reflectance(scans.values, unit)))
