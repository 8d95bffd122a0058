"""Rehearsing a campaign on a site that is fully analysed."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from soilspec_cli.common.errors import InputError
from soilspec_cli.common.provenance import fingerprint
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.sampling.selection import Method, select_soils
from soilspec_cli.sampling.splits import STREAMS, Fold, Splitter


@dataclass(frozen=True)
class FewAnalysed:
    """Within each fold of another splitter, only `count` of the site's soils go to the lab. They
    are chosen by their spectra, and the others lose their lab values."""

    whole: Splitter
    count: int
    method: Method
    seed: int

    def folds(self, soils: Datasets, repeat: int) -> list[Fold]:
        return [partial(self._fold, fold, repeat) for fold in self.whole.folds(soils, repeat)]

    def _fold(self, whole: Fold, repeat: int) -> Datasets:
        fold = whole()
        assert fold.site is not None
        offered = fold.site.take(fold.site.analysed)
        if offered.soil_count < self.count:
            raise InputError(
                f"split.site is {self.count}, but only {offered.soil_count} soils of "
                f"{offered.origin} have lab values and are not held out. Lower it."
            )
        seed = [self.seed, repeat, STREAMS["site"]]
        rows = select_soils(offered, self.count, self.method, seed=seed)
        site = fold.site.without_lab_values(~np.isin(fold.site.soil, offered.soil[rows]))
        return replace(fold, key=fingerprint(fold.key, self.count, self.method), site=site)
