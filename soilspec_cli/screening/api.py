"""What `screen` and `select` do, for Python."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from soilspec_cli.common.errors import InputError, blaming, suggest
from soilspec_cli.common.notes import collecting, log
from soilspec_cli.config.load import Config, Overrides, load_config
from soilspec_cli.data.scans import Scans
from soilspec_cli.datasets.defaults import with_conditions
from soilspec_cli.datasets.store import Store
from soilspec_cli.io.read import Readable, read_spectra
from soilspec_cli.io.staging import check_writable
from soilspec_cli.sampling.selection import Method
from soilspec_cli.screening.choice import choose
from soilspec_cli.screening.screen import screen_library


def screen(
    config: Config, out: str | Path | None = None, overrides: Overrides = (), force: bool = False
) -> pd.DataFrame:
    """Rank the suspect scans and lab values of a config's library, worst first.

    The parameters are as for `run_experiment`. Of several runs, the first is screened.

    Examples
    --------
    >>> screen(config).columns.tolist()
    ['sample_id', 'target', 'reason', 'score']
    """
    experiment, store = load_config(config, overrides), Store()
    if out is not None:
        check_writable(Path(out))
    with collecting() as notes, blaming(str(experiment.path)):
        run, *others = experiment.runs
        if any(other.datasets.library != run.datasets.library for other in others):
            log.warning(
                f"The runs have different libraries. Only that of '{run.name}' is screened."
            )
        alone = replace(experiment, points={"": [run]})
        found = screen_library(with_conditions(alone, store).runs[0], store)
    for note in notes:
        log.warning(note)
    if out is not None:
        from soilspec_cli.report.screen_folder import (
            write_screening,
        )  # matplotlib is slow to import

        write_screening(found, notes, Path(out), [*store.hashes(run), experiment.path], force)
    return found.suspects


def select(
    scans: Scans | Readable,
    n: int,
    method: Method = "auto",
    by: str | None = None,
    analysed: Collection[str] = (),
    **options: Any,
) -> list[str]:
    """The ids of `n` soils to send to the lab, best first.

    Parameters
    ----------
    scans : what `read_spectra` gives, or takes along with its `options`
    method : "auto", "kennard_stone", "kmeans" or "random"
    by : a column whose groups are chosen whole, so that there may be a few more than `n`
    analysed : the ids of soils that have lab values already, which the choice adds to

    Examples
    --------
    >>> len(select("field.csv", 5, unit="reflectance"))
    5
    """
    if method not in get_args(Method):
        raise InputError(f"'{method}' is not a method. {suggest(method, get_args(Method))}")
    read = scans if isinstance(scans, Scans) else read_spectra(scans, **options)
    return list(choose(read, n, method, by, list(analysed)).table["sample_id"])
