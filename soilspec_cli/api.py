"""What the commands do, for Python."""

from collections.abc import Sequence
from pathlib import Path

from soilspec_cli.common.notes import log
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.config.load import load_config
from soilspec_cli.config.schema import Experiment
from soilspec_cli.experiment.runner import Result, execute, read_inputs
from soilspec_cli.experiment.store import Store
from soilspec_cli.report.folder import check_writable, write_folder


def run_experiment(
    config: str | Path | Experiment,
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
    progress: Progress = unwatched,
) -> Result:
    """Run a config. `overrides` are as for `--set`; the folder is written if `out` is given."""
    experiment = config if isinstance(config, Experiment) else load_config(config, overrides)
    if out is not None:
        check_writable(Path(out))
    store, report = Store(), experiment.output.report is not False
    progress("reading", 0, None)
    result = execute(read_inputs(experiment, store), progress=progress)
    for note in result.notes:
        log.warning(note)
    if out is not None:
        progress("writing", 0, None)
        write_folder(result, store, Path(out), report)
    return result
