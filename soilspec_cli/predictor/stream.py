"""Predicting files of any size with a saved model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from sklearn import config_context

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.common.threads import one_blas_thread
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.outputs import check_csv_name, first_line, refuse_overwriting
from soilspec_cli.io.paths import input_files
from soilspec_cli.io.read import stream_spectra
from soilspec_cli.io.write import write_csv
from soilspec_cli.predictor.fitted_model import FittedModel, say_if_shifted
from soilspec_cli.predictor.model_file import load_model

MOST_BAD_SCANS = 1_000


@dataclass
class Tally:
    scans: int = 0
    outside: int = 0
    bad_scans: int = 0
    failures: list[str] = field(default_factory=list)


def predict_files(
    model_file: Path,
    files: Sequence[str],
    options: ReadOptions,
    out: Path,
    progress: Progress = unwatched,
    force: bool = False,
) -> Tally:
    """Write a row for every scan that can be predicted, and name what cannot."""
    check_csv_name(out)
    # Earlier predictions that lie in a folder of scans are not among the scans.
    scan_files = [] if not out.is_file() or _is_predictions(out) else input_files(files)
    inputs: list[str | Path] = [model_file, *files, *scan_files, *options.tables]
    refuse_overwriting(out, inputs, _is_predictions, force)
    model, tally = load_model(model_file), Tally()

    def fail(error: InputError) -> None:
        tally.failures.append(str(error))

    def frames() -> Iterator[pd.DataFrame]:
        for scans in stream_spectra(files, options, fail, passed_over=out):
            try:
                model.check(scans)
            except InputError as error:
                fail(error)
                continue
            for frame in _around_bad_scans(model, scans, tally):
                tally.scans += len(frame)
                tally.outside += int(frame["outside_library"].sum())
                progress(f"{tally.scans:,} scans", 0, None)
                yield frame
        if not tally.scans:  # so that an earlier output stays
            raise InputError("\n".join(tally.failures[:20]))

    # The other cores are parsing, and preprocessing has already refused what is not finite.
    with one_blas_thread(), config_context(assume_finite=True):
        write_csv(frames(), out)
    say_if_shifted(tally.outside, tally.scans)
    return tally


def _is_predictions(path: Path) -> bool:
    header = r"sample_id,condition,.*_lower.*_upper\"?,outside_library(,model_data)?"
    return bool(re.fullmatch(header, first_line(path)))


def _around_bad_scans(model: FittedModel, scans: Scans, tally: Tally) -> list[pd.DataFrame]:
    """Halve a chunk that fails until the scans at fault stand alone."""
    try:
        return [model.predict_read(scans)]
    except InputError as error:
        reason = str(error)
    if len(scans) > 1:
        halves = (slice(len(scans) // 2), slice(len(scans) // 2, None))
        return [f for half in halves for f in _around_bad_scans(model, scans.take(half), tally)]
    named = f"'{scans.ids[0]}'"
    tally.failures.append(reason if named in reason else f"sample {named}, {reason}")
    tally.bad_scans += 1
    if tally.bad_scans > MOST_BAD_SCANS:
        raise InputError(f"Over {MOST_BAD_SCANS:,} scans cannot be predicted. The last: {reason}")
    return []
