"""What `run` and `fit` do, for Python."""

from pathlib import Path

from soilspec_cli.common.errors import InputError, blaming, some
from soilspec_cli.common.notes import log
from soilspec_cli.common.progress import Progress, unwatched
from soilspec_cli.config.load import Config, Overrides, load_config
from soilspec_cli.datasets.store import Store
from soilspec_cli.evaluation.accuracy import with_accuracy
from soilspec_cli.evaluation.inputs import read_inputs
from soilspec_cli.evaluation.runner import run_whole
from soilspec_cli.predictor.fitted_model import FittedModel
from soilspec_cli.report.records import Result
from soilspec_cli.training.final_model import final_model
from soilspec_cli.training.problem import Shared


def run_experiment(
    config: Config,
    out: str | Path | None = None,
    overrides: Overrides = (),
    progress: Progress = unwatched,
    force: bool = False,
) -> Result:
    """Fit and score every run of a config.

    Parameters
    ----------
    config : a YAML file, or a dict of the same keys, whose paths are from the current folder
    out : the folder to write, if any
    overrides : `KEY=VALUE` texts as for `--set`, or a dict of dotted keys
    force : replace files in `out` that soilspec did not write

    Examples
    --------
    >>> result = run_experiment(config, overrides={"model.components": 5})
    >>> result.metrics.loc[0, ["target", "components"]].tolist()
    ['soc', np.int64(5)]
    """
    return run_whole(
        load_config(config, overrides), None if out is None else Path(out), progress, force
    )


def fit_model(
    config: Config, overrides: Overrides = (), progress: Progress = unwatched
) -> FittedModel:
    """Fit a config's one run for all its targets. Its `provenance` has the held-out `accuracy`.

    `config` and `overrides` are as for `run_experiment`.

    Examples
    --------
    >>> fit_model(config).predict("field.csv", unit="reflectance").shape
    (40, 6)
    """
    experiment, store = load_config(config, overrides), Store()
    if len(experiment.runs) > 1:
        raise InputError(
            f"{experiment.path} has {len(experiment.runs)} runs "
            f"({some(run.name for run in experiment.runs)}), and a model is one. "
            "Use a config with no `runs` and no `grid`."
        )
    progress("reading", 0, None)
    inputs, shared = read_inputs(experiment, store), Shared()
    for note in inputs.notes:
        log.warning(note)
    (run,) = inputs.experiment.runs
    with blaming(str(experiment.path)):
        steps, soils = store.preprocessing(run), inputs.soils[run.name]
        model, judged = final_model(run, soils, steps, inputs.hashes, shared, progress)
    return with_accuracy(model, inputs, judged, shared, progress)
