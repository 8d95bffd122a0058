"""All the checks on a library, as one ranked list."""

from dataclasses import replace

import numpy as np
import pandas as pd

from soilspec_cli.common.arrays import Array, binned, evenly
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import collecting, log
from soilspec_cli.common.threads import one_blas_thread
from soilspec_cli.config.schema import Run
from soilspec_cli.data.conditions import DRY
from soilspec_cli.data.grid import regrid
from soilspec_cli.data.identity import Delivery, identify
from soilspec_cli.data.scans import Scans
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.data.twins import COPIES, find_twins
from soilspec_cli.datasets.store import Store
from soilspec_cli.models.moist_error import labelled_soils
from soilspec_cli.preprocess.views import Bands
from soilspec_cli.report.records import Screening
from soilspec_cli.sampling.faults import CERTAIN, Suspect, completed, faulty_scans
from soilspec_cli.sampling.oddness import odd_scans, oddness
from soilspec_cli.screening import lab_errors

MOST_SHOWN, MOST_DESCRIBING = 8, 2_000


def screen_library(run: Run, store: Store) -> Screening:
    """The scans are judged as read, on the bands that the run's preprocessing uses."""
    read = _as_read(run, store)
    faults, complete = faulty_scans(read), completed(read)
    with collecting():  # copies are among the suspects
        (scans,) = identify([Delivery(complete)], run.targets, run.grouped_by)
    if scans.soil_count < lab_errors.FEWEST_SOILS:
        raise InputError(
            f"{scans.origin} has {scans.soil_count} soils, and screening needs "
            f"{lab_errors.FEWEST_SOILS} or more. Add soils."
        )
    sound = ~np.isin(np.arange(len(scans)), [fault.row for fault in faults])
    if sound.sum() < max(len(scans) / 4, lab_errors.FEWEST_SOILS / 2):
        raise InputError(
            f"{scans.origin}: {len(faults):,} of {len(scans):,} scans are faulty (the first: "
            f"{faults[0].reason}). Leave the bad bands out with trim or exclude."
        )
    bands = Bands.of(len(scans.wavelengths), scans.wavelengths, scans.unit)
    X = bands.plain(scans.values)
    with one_blas_thread():
        ratios = oddness(X, scans.group if len(set(scans.group)) > 4 else scans.soil, sound)
        odd = [suspect for suspect in odd_scans(ratios) if sound[suspect.row]]
        sound[[suspect.row for suspect in odd]] = False  # their lab values cannot be judged
        of_lab, expected = _of_lab_values(scans, X, bands, sound)
    found = [*faults, *odd, *_copies(scans), *of_lab]
    found.sort(key=lambda suspect: (-suspect.score, scans.ids[suspect.row]))
    table = pd.DataFrame(
        [(scans.ids[s.row], s.target, s.reason, round(float(s.score), 2)) for s in found],
        columns=["sample_id", "target", "reason", "score"],
    )
    shown = sorted([*faults, *odd], key=lambda suspect: -suspect.score)[:MOST_SHOWN]
    few = scans.values[evenly(X[:, 0], MOST_DESCRIBING)]
    examples = read.take(np.array([s.row for s in shown], dtype=int))
    return Screening(
        table.drop_duplicates(["sample_id", "target", "reason"], ignore_index=True),
        scans.ids,
        ratios,
        {target: (scans.lab[target], values) for target, values in expected.items()},
        replace(examples, meta=examples.meta.assign(reason=[s.reason for s in shown])),
        (scans.wavelengths, np.quantile(few, [0.05, 0.95], axis=0)),
    )


def _as_read(run: Run, store: Store) -> Scans:
    steps, parts = store.preprocessing(run), []
    for scans in map(store.raw, run.datasets.library or run.datasets.site or []):
        steps.check(scans)
        values = regrid(scans.values, scans.wavelengths, steps.needed)
        parts.append(replace(scans, wavelengths=steps.needed, values=values).defaulting_to(DRY))
    scans = Scans.concat(parts)
    used = scans.in_condition(run.train_on)
    return scans.take(used) if used.any() and not used.all() else scans


def _copies(scans: SoilScans) -> list[Suspect]:
    twins = find_twins(
        scans.ids, scans.soil, binned(scans.values), scans.lab_values(list(scans.lab))
    )
    pairs = [pair for each in twins if each.evidence == COPIES for pair in each.rows.tolist()]
    return [
        Suspect(one, f"the same spectrum as {scans.ids[other]}", CERTAIN)
        for pair in pairs
        for one, other in (pair, pair[::-1])
    ]


def _of_lab_values(
    scans: SoilScans, X: Array, bands: Bands, sound: Array
) -> tuple[list[Suspect], dict[str, Array]]:
    """The suspects, and each target's held-out predictions."""
    targets = []
    for target, values in scans.lab.items():
        if np.isnan(values).all():
            scans.require(target)
        known = values[sound & ~np.isnan(values)]
        enough = labelled_soils(scans.soil[sound], values[sound]) >= lab_errors.FEWEST_SOILS
        if enough and np.ptp(np.quantile(known, [0.1, 0.9])):
            targets.append(target)
        else:
            log.warning(f"'{target}' has too few values, or too little spread, to be screened.")
    if not targets:
        return [], {}
    Y = scans.lab_values(targets)
    expected = lab_errors.expected(X, Y, scans.group, bands, sound)
    swapped = lab_errors.swaps(expected, Y, scans.ids, sound)
    unexplained = sound & ~np.isin(scans.soil, scans.soil[[suspect.row for suspect in swapped]])
    wrong = lab_errors.wrong_values(expected, Y, targets, unexplained)
    worst = {
        (scans.soil[s.row], s.target): s for s in sorted([*swapped, *wrong], key=lambda s: s.score)
    }
    return list(worst.values()), dict(zip(targets, expected.values.T, strict=True))
