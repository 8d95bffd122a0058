"""A model to keep: one run, for all its targets, with all that predicting needs."""

from pathlib import Path

from soilspec_cli.common.errors import blaming
from soilspec_cli.common.progress import Progress
from soilspec_cli.common.provenance import versions
from soilspec_cli.config.schema import Run
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.models.moist_error import labelled_soils
from soilspec_cli.predictor.encoding import check_stored
from soilspec_cli.predictor.fitted_model import FittedModel
from soilspec_cli.preprocess.preprocessing import Preprocessing
from soilspec_cli.training.domains import domains_for
from soilspec_cli.training.folds import kept_for_model, preprocessed
from soilspec_cli.training.held_out import Judged
from soilspec_cli.training.problem import Problem, Shared, pose
from soilspec_cli.training.train import train


def final_model(
    run: Run,
    soils: Datasets,
    preprocessing: Preprocessing,
    hashes: dict[str, str],
    shared: Shared,
    progress: Progress,
) -> tuple[FittedModel, dict[tuple[str, str], Judged]]:
    """Trained on every soil or, where a split draws validation soils, as its first repeat is. Also
    gives the held-out errors from which its intervals were set."""
    with blaming(run.name):
        fold, steps = preprocessed(run, kept_for_model(run, soils))
        problems, predictors = pose(run, fold, shared), []
    judged: dict[tuple[str, str], Judged] = {}
    for done, problem in enumerate(problems):
        label = ", ".join([run.name, *problem.targets])
        progress(label, done, len(problems))
        with blaming(label):
            trained = train(problem, [DRY, MOIST], fold)
            check_stored(trained.predictor, (problem.site or problem.scans).take(slice(3)))
        predictors.append(trained.predictor)
        judged |= trained.judged
    domains = domains_for(problems[0], [DRY, MOIST])
    provenance = {
        "data": soils.kind,
        "settings": run.model_dump(mode="json", exclude={"datasets", "published"}),
        "units": {
            "input": preprocessing.unit,
            "library": (run.datasets.site or run.datasets.parts())[0].unit,
        },
        "inputs": [[Path(file).name, sha] for file, sha in hashes.items()],
        "soils": _soils_used(problems),
        "chosen": {target: each.chosen() for each in predictors for target in each.targets},
        "versions": versions(),
    }
    settled = Preprocessing(
        steps, preprocessing.wavelengths, preprocessing.axis, preprocessing.unit
    )
    return FittedModel(settled, predictors, domains, run.test_on, provenance), judged


def _soils_used(problems: list[Problem]) -> dict[str, dict[str, int]]:
    """For each target, how many soils of each role it learnt from."""
    used = {}
    for problem in problems:
        roles = {"library": problem.scans.take(~problem.from_site), "site": problem.site}
        for target in problem.targets:
            counts = {role: labelled_soils(s.soil, s.lab[target]) for role, s in roles.items() if s}
            if problem.pairs:
                counts["calibration"] = problem.pairs.moist.soil_count
            used[target] = counts
    return used
