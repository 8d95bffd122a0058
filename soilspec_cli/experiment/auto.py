"""Giving `model: auto` its data, and calibrating its intervals from its own held-out scans."""

from collections.abc import Sequence

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.data.scans import DRY, MOIST
from soilspec_cli.experiment.columns import lab_values
from soilspec_cli.experiment.intervals import (
    TEXTURE,
    bounded,
    fraction_of,
    like_library,
    like_moist,
)
from soilspec_cli.experiment.predictor import Predictor, Spread
from soilspec_cli.experiment.split import group_labels
from soilspec_cli.experiment.trainer import Trainer
from soilspec_cli.models.auto.estimator import Auto, Calibration
from soilspec_cli.models.moist_error import LEAST_SOILS, HeldOut


def fit_auto(trainers: Sequence[Trainer]) -> Predictor:
    run, data, pairs = trainers[0].run, trainers[0].data, trainers[0].pairs
    if pairs is None:
        raise InputError(
            f"{data.calibration[str(run.source)].origin}: auto needs {LEAST_SOILS} or more soils "
            "scanned both dry and moist. Add some, or choose another model."
        )
    targets, by = run.targets, run.grouped_by
    Y = np.column_stack([lab_values(data.library, target) for target in targets])
    used = data.library.in_condition(DRY) & ~np.isnan(Y).all(axis=1)
    library, Y = data.library.take(used), Y[used]
    pairs_y = np.column_stack([trainer.calibration_values for trainer in trainers])
    model = Auto(
        unit=data.unit,
        transforms=[run.model.transform_for(target) for target in targets],
        texture=_texture_columns(targets, Y),
        seed=run.seed,
    )
    calibration = Calibration(pairs.dry, pairs.moist.values, group_labels(pairs.moist, by), pairs_y)
    model.fit(library.values, Y, groups=group_labels(library, by), calibration=calibration)

    def spread(index: int) -> Spread:
        shares, known = model.shares(index), ~np.isnan(Y[:, index])
        log.warning(f"for {targets[index]}, auto blends {describe(shares)}.")
        transform = next(
            t
            for t, own in zip(model.transforms_, model.outputs_, strict=True)
            if own == index and t.name == next(iter(shares["transform"]))
        )
        on_library = (Y[known, index], model.library_held_out_[known, index])
        moist, dry = model.moist_held_out_[:, [index]], model.dry_held_out_[:, [index]]
        held = HeldOut(pairs.moist.ids, pairs_y[:, index], moist, dry)
        widths = {
            DRY: like_library(transform, *on_library),
            MOIST: like_moist(transform, held, lambda: on_library),
        }
        return bounded(targets[index], Y[:, index], transform, widths)

    return Predictor(targets, None, model, {}, [spread(index) for index in range(len(targets))])


def describe(shares: dict[str, dict[str, float]]) -> str:
    return "; ".join(
        f"{aspect}: "
        + ", ".join(f"{name} {share:.0%}" for name, share in parts.items() if share >= 0.005)
        for aspect, parts in shares.items()
    )


def _texture_columns(targets: list[str], Y: Array) -> list[int]:
    """Clay, silt and sand, if each is a target once and they are percentages of one whole."""
    columns = [index for index, target in enumerate(targets) if fraction_of(target)]
    if sorted(str(fraction_of(targets[index])) for index in columns) != sorted(TEXTURE):
        return []
    return columns if abs(np.nanmean(Y[:, columns], axis=0).sum() - 100) < 10 else []
