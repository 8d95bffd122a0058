"""The conditions that a config leaves unsaid, settled from its scans."""

from dataclasses import replace

from soilspec_cli.config.schema import Experiment, Part, Run
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.datasets.store import Store


def with_conditions(experiment: Experiment, store: Store) -> Experiment:
    """Work in which nothing is said to be moist is dry work, and a library with no dry scan is
    trained on as it is. Otherwise the model is trained dry and tested moist."""
    if experiment.unstated:
        return experiment
    runs = experiment.runs
    speaks_of_moisture = any(
        run.datasets.calibration or (run.test_on != DRY and "test_on" in run.model_fields_set)
        for run in runs
    )
    points = {
        label: [_settled(run, store, speaks_of_moisture) for run in own]
        for label, own in experiment.points.items()
    }
    only_dry = all(run.test_on == DRY for own in points.values() for run in own)
    return replace(experiment, points=points, unstated=DRY if only_dry else MOIST)


def _settled(run: Run, store: Store, speaks_of_moisture: bool) -> Run:
    files, said, found = run.datasets, run.model_fields_set, {}

    def conditions(parts: list[Part] | None) -> set[str]:
        return {name for part in parts or [] for name in store.raw(part).meta["condition"].unique()}

    if files.calibration and not files.site:
        return run
    if "train_on" not in said and files.library and not conditions(files.library) & {"", DRY}:
        found["train_on"] = MOIST
    if "test_on" not in said:
        tested = conditions(files.validation or files.site or files.library)
        blank_is_dry = not (files.validation or files.site) or (
            not speaks_of_moisture and (bool(files.site) or conditions(files.library) <= {"", DRY})
        )
        if tested <= ({"", DRY} if blank_is_dry else {DRY}):
            found["test_on"] = DRY
    return run.model_copy(update=found)
