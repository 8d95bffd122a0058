"""A run's folds, ready to train on."""

from dataclasses import replace
from functools import partial

from soilspec_cli.config.schema import Run
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.preprocess.learning import before_learning, learnt
from soilspec_cli.preprocess.preprocessing import NamedSteps
from soilspec_cli.sampling.splits import Fold


def folds_of(run: Run, soils: Datasets, repeat: int) -> list[Fold]:
    def finished(fold: Fold) -> Datasets:
        return preprocessed(run, fold())[0]

    return [partial(finished, fold) for fold in run.splitter.folds(soils, repeat)]


def kept_for_model(run: Run, soils: Datasets) -> Datasets:
    """What a saved model is trained on: every soil, unless the run sets some aside for good."""
    return soils.for_training() if run.folds else run.splitter.folds(soils, 0)[0]()


def preprocessed(run: Run, fold: Datasets) -> tuple[Datasets, NamedSteps]:
    """The fold after the steps that learn from its training scans, and all the steps as settled."""
    ahead = before_learning(run.steps)
    if len(ahead) == len(run.steps):
        return fold, ahead
    library = fold.library and fold.library.take(fold.library.rows_in(run.train_on, "train_on"))
    rest = learnt(run.steps, library or fold.for_training().pool)
    done = fold.map(rest.apply)
    return replace(done, key=f"{fold.key} {run.trained_on}"), [*ahead, *rest.steps]
