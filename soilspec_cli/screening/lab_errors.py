"""Lab values that the spectra contradict, and pairs of soils that have changed places."""

from dataclasses import dataclass

import numpy as np

from soilspec_cli.common.arrays import Array, columns_by_gaps, evenly, robust_sd
from soilspec_cli.models.auto.library_fit import MOST_TRIED_WHOLE, fit_library
from soilspec_cli.models.auto.outputs import Outputs
from soilspec_cli.models.transforms import Transform, TransformName
from soilspec_cli.preprocess.views import Bands
from soilspec_cli.sampling.faults import Suspect
from soilspec_cli.sampling.folds import deal

FEWEST_SOILS = 15
MOST_TRAINING, SOILS_PER_BIN = 3_000, 100
ROUNDS = 3
SET_ASIDE_SDS, SUSPECT_SDS = 3.5, 5.5
MOST_SWAPS = 300


@dataclass(frozen=True)
class Expected:
    """Held-out predictions, and the SD of their errors on each target's `scales`."""

    values: Array
    scales: list[Transform]
    sd: Array

    def errors(self, Y: Array, rows: list[int] | slice = slice(None)) -> Array:
        """In SDs, if these were the lab values of those rows."""
        pairs = zip(self.scales, Y.T, self.values[rows].T, strict=True)
        errors = np.column_stack([s.forward(y) - s.forward(ours) for s, y, ours in pairs])
        return np.asarray(errors / self.sd[rows])


def expected(X: Array, Y: Array, groups: Array, bands: Bands, sound: Array) -> Expected:
    """Doubtful values are set aside and the fit repeated, so that one cannot hide another. The
    first to go are those far from all other values, since they would spoil every prediction."""
    logs = np.where(np.nanmin(Y, axis=0) > 0, np.log(np.abs(Y) + 1e-300), Y)
    doubtful = np.column_stack([np.abs(_in_sds(column)) > 2 * SET_ASIDE_SDS for column in logs.T])
    for _ in range(ROUNDS if len(X) <= MOST_TRAINING else ROUNDS - 1):
        trusted = np.where(doubtful | ~sound[:, None], np.nan, Y)
        found = _with_spread(_held_out(X, trusted, groups, bands), Y, sound)
        was, doubtful = doubtful, np.abs(found.errors(Y)) > SET_ASIDE_SDS
        if np.array_equal(was, doubtful):
            break
    return found


def _in_sds(values: Array) -> Array:
    known = values[~np.isnan(values)]
    return np.asarray((values - np.median(known)) / (robust_sd(known) or np.inf))


def _held_out(X: Array, Y: Array, groups: Array, bands: Bands) -> Array:
    predicted = np.full(Y.shape, np.nan)
    for known, targets in columns_by_gaps(Y):
        own = Y[:, targets]
        outputs = Outputs.fitted(own, [None] * len(targets), own[:0])
        small = known.sum() <= MOST_TRIED_WHOLE
        # A small library is predicted group by group; a large one, each half from the other.
        half = deal(groups if np.ptp(groups) else np.arange(len(X)), 2, seed=0) == 0
        for training, tested in (
            [(known, ~known)] if small else [(known & half, ~half), (known & ~half, half)]
        ):
            rows = np.flatnonzero(training)[evenly(X[training, 0], MOST_TRAINING)]
            fitted = fit_library(X[rows], own[rows], groups[rows], bands, outputs)
            if small:
                predicted[rows[:, None], targets] = fitted.library
            if tested.any():
                predicted[np.argwhere(tested), targets] = fitted.blend.predict(
                    X[tested], tested[tested]
                )
    return predicted


def _with_spread(predicted: Array, Y: Array, sound: Array) -> Expected:
    """Errors are judged on a square-root scale, and against those of similar predictions."""
    scales, sd = [], np.ones(Y.shape)
    for target, (y, ours) in enumerate(zip(Y.T, predicted.T, strict=True)):
        rows = np.flatnonzero(~np.isnan(y) & sound)
        name: TransformName = "sqrt" if np.nanmin(y) >= 0 else "none"
        scales.append(scale := Transform.fitted(name, y[rows]))
        rows = rows[np.argsort(ours[rows], kind="stable")]
        errors = np.abs(scale.forward(y[rows]) - scale.forward(ours[rows]))
        bins = np.array_split(np.arange(len(rows)), np.clip(len(rows) // SOILS_PER_BIN, 1, 10))
        # An upper quantile rather than the median, since real errors have long tails.
        spreads = [np.quantile(errors[own], 0.8) / 1.28 for own in bins]
        least = max(np.quantile(errors, 0.8) / 4, 0.01 * np.std(scale.forward(ours[rows])), 1e-12)
        centres = [np.median(ours[rows[own]]) for own in bins]
        sd[:, target] = np.maximum(np.interp(ours, centres, spreads), least)
    return Expected(predicted, scales, sd)


def swaps(found: Expected, Y: Array, ids: Array, sound: Array) -> list[Suspect]:
    """Two soils that each fit the other's lab values, and together fit their own so much worse
    that no pair of so many soils should by chance."""
    misfit = np.where(sound, np.nansum(found.errors(Y) ** 2, axis=1), 0)
    worst = np.argsort(-misfit, kind="stable")[:MOST_SWAPS]
    worst, values = worst[misfit[worst] > 0], np.sum(~np.isnan(Y), axis=1)
    # crossed[i, j]: the misfit of soil i's spectrum with soil j's lab values
    crossed = np.array([np.nansum(found.errors(Y[worst], [row]) ** 2, axis=1) for row in worst])
    gain = misfit[worst, None] - crossed
    fits = (crossed < values[worst] + 4 * np.sqrt(2 * values[worst])) & (gain > 2)
    comparable = (np.isnan(Y[worst, None]) == np.isnan(Y[worst])).all(axis=2)
    evidence = np.where(fits & fits.T & comparable, gain + gain.T, 0) / (3.5 * np.log(len(Y)))
    suspects = []
    while evidence.size and evidence.max() > 1:
        pair = list(np.unravel_index(evidence.argmax(), evidence.shape))
        for one, other in (worst[pair], worst[pair[::-1]]):
            suspects.append(Suspect(int(one), f"may be swapped with {ids[other]}", evidence.max()))
        evidence[pair] = evidence[:, pair] = 0
    return suspects


def wrong_values(found: Expected, Y: Array, targets: list[str], sound: Array) -> list[Suspect]:
    sizes = np.abs(found.errors(Y)) / SUSPECT_SDS
    return [
        Suspect(
            int(row),
            f"lab value {Y[row, t]:.4g}, where the spectrum suggests {found.values[row, t]:.3g}",
            sizes[row, t],
            targets[t],
        )
        for row, t in np.argwhere((sizes > 1) & sound[:, None])
    ]
