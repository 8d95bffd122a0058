"""A model to keep: one run, for all its targets, with all that predicting needs."""

from pathlib import Path

from soilspec_cli.common.errors import blaming
from soilspec_cli.common.progress import Progress
from soilspec_cli.common.provenance import versions
from soilspec_cli.config.schema import Run
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.predictor.encoding import check_stored
from soilspec_cli.predictor.fitted_model import FittedModel
from soilspec_cli.preprocess.preprocessing import Preprocessing
from soilspec_cli.training.domains import domains_for
from soilspec_cli.training.problem import Shared, pose
from soilspec_cli.training.train import train


def final_model(
    run: Run,
    soils: Datasets,
    preprocessing: Preprocessing,
    hashes: dict[str, str],
    progress: Progress,
) -> FittedModel:
    """Trained exactly as `run` trains its first repeat."""
    with blaming(run.name):
        fold = next(run.splitter.folds(soils, repeat=0))
        problems, predictors = pose(run, fold, Shared()), []
    for done, problem in enumerate(problems):
        label = ", ".join([run.name, *problem.targets])
        progress(label, done, len(problems))
        with blaming(label):
            predictors.append(train(problem, [DRY, MOIST], fold).predictor)
            check_stored(predictors[-1], problem.scans.take(slice(3)))
    domains = domains_for(problems[0], [DRY, MOIST])
    provenance = {
        "data": soils.kind,
        "settings": run.model_dump(mode="json", exclude={"datasets", "published"}),
        "units": {"input": preprocessing.unit, "library": run.datasets.library[0].unit},
        "inputs": [[Path(file).name, sha] for file, sha in hashes.items()],
        "versions": versions(),
    }
    return FittedModel(preprocessing, predictors, domains, run.test_on, provenance)
