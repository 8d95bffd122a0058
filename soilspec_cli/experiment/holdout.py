"""Predicting calibration soils with fits that have not seen them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.notes import collecting
from soilspec_cli.correction.epo import EPO
from soilspec_cli.data.scans import DRY, Scans
from soilspec_cli.experiment.predictor import Predictor
from soilspec_cli.experiment.split import among, group_labels
from soilspec_cli.experiment.trainer import Trainer
from soilspec_cli.models.base import Model
from soilspec_cli.models.moist_error import HeldOut
from soilspec_cli.sampling.folds import codes, deal

FOLDS = 5


@dataclass(frozen=True)
class _Fold:
    soils: Array
    training: Array  # mask of the training scans that are of other soils
    moist: Scans
    dry: Scans


class Holdout:
    """A trainer's calibration scans, in folds of whole soils."""

    def __init__(self, trainer: Trainer, most: int) -> None:
        assert trainer.pairs is not None
        self.trainer, run, scans = trainer, trainer.run, trainer.pairs.moist
        groups = codes(group_labels(scans, run.grouped_by))
        fold = deal(groups if groups.max() >= FOLDS else scans.ids, FOLDS, run.seed)
        used = trainer.pairs.spread(most)
        used = used[np.argsort(fold[used], kind="stable")]
        self.soils, self.observed = scans.ids[used], trainer.calibration_values[used]
        self.folds = []
        for index in np.unique(fold[used]):
            soils, held = (
                np.unique(scans.ids[fold == index]),
                trainer.pairs.take(used[fold[used] == index]),
            )
            same_soil = among(trainer.scans.ids, soils)
            if run.datasets.independent_ids:
                same_soil = same_soil & trainer.spiked
            dry = Scans(
                held.moist.meta.assign(condition=DRY), scans.wavelengths, held.dry, scans.origin
            )
            self.folds.append(_Fold(soils, ~same_soil, held.moist, dry))

    def predict(
        self,
        fitted: Predictor,
        model: Model,
        predict: Callable[[Predictor, Scans], Array] = Predictor.predict,
        dry: bool = True,
    ) -> HeldOut:
        """Refit the correction and `model` without each fold in turn, and predict its moist scans
        and, if wanted, their dry partners."""
        on_moist, on_dry = [], []
        for fold in self.folds:
            predictor = fitted
            if fitted.correction is not None or not fold.training.all():
                correction = self.trainer.correction(without=fold.soils)
                if isinstance(correction, EPO) and isinstance(fitted.correction, EPO):
                    count = min(fitted.correction.dimensions_, len(correction.axes_))
                    correction = correction.removing(count)
                with collecting():  # the full fit has already said what there is to say
                    predictor = self.trainer.fit(correction, clone(model), fold.training)
            on_moist.append(predict(predictor, fold.moist))
            on_dry.append(predict(predictor, fold.dry) if dry else np.nan * on_moist[-1])
        return HeldOut(self.soils, self.observed, np.concatenate(on_moist), np.concatenate(on_dry))
