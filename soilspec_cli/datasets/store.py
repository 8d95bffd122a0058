"""Reading the files that runs name, each once however many runs use it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from cachetools import LRUCache, cachedmethod

from soilspec_cli.common.errors import InputError, blaming
from soilspec_cli.common.provenance import file_hash, fingerprint
from soilspec_cli.config.schema import Part, Run
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.data.identity import Delivery, identify
from soilspec_cli.data.scans import Scans
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.paths import input_files
from soilspec_cli.io.read import read_apart, read_spectra
from soilspec_cli.preprocess.preprocessing import NamedSteps, Preprocessing

MOST_KEPT_BYTES = 2_000_000_000
Method = TypeVar("Method", bound=Callable[..., Any])


def _remembered(method: Method) -> Method:
    remember: Any = cachedmethod(
        lambda store: store.kept, lambda _, *given: fingerprint(method.__name__, given)
    )
    return remember(method)  # type: ignore[no-any-return]


def _size(value: Any) -> int:
    named = value.by_role() if isinstance(value, Datasets) else value
    held = named.values() if isinstance(named, dict) else [named]
    total = sum(scans.values.nbytes for scans in held if isinstance(scans, Scans))
    return min(total, MOST_KEPT_BYTES // 2)  # or a huge library would be read again at once


class Store:
    """Remembers what it has read, hashed and preprocessed."""

    def __init__(self) -> None:
        self.kept: LRUCache[str, Any] = LRUCache(MOST_KEPT_BYTES, _size)

    def hashes(self, *runs: Run) -> dict[str, str]:
        """The SHA-256 of every file that the runs read."""
        parts = (part for run in runs for part in run.datasets.parts())
        return {file: sha for part in parts for file, sha in self._hashes(part).items()}

    @_remembered
    def _hashes(self, part: Part) -> dict[str, str]:
        return {str(file): file_hash(file) for file in input_files(part.paths)}

    @_remembered
    def raw(self, part: Part) -> Scans:
        return read_spectra(part.path, **part.model_dump(include=set(ReadOptions.model_fields)))

    def preprocessing(self, run: Run) -> Preprocessing:
        return self._planned(run.steps, run.datasets.library[0])

    @_remembered
    def _planned(self, steps: NamedSteps, first: Part) -> Preprocessing:
        library = self.raw(first)
        with blaming(f"preprocessing of {library.origin}"):
            planned = Preprocessing(steps, library.wavelengths, library.axis, library.unit)
            planned.review()
        return planned

    @_remembered
    def _processed(
        self, part: Part, steps: NamedSteps, first: Part, apart: bool
    ) -> dict[str, Scans]:
        """The part's scans by their numbering: that of each file if `apart`, or else one, ''."""
        planned, processed = self._planned(steps, first), {}
        for numbering, scans in (
            read_apart(part.path, part) if apart else {"": self.raw(part)}
        ).items():
            processed[numbering] = planned.apply(scans)
            if too_coarse := planned.too_coarse(scans):
                raise InputError(too_coarse)
        return processed

    def datasets(self, run: Run, unstated: str = MOIST) -> Datasets:
        """The run's soils. `unstated` is the condition of validation scans that state none."""
        asked = run.steps, run.datasets, run.targets, run.grouped_by, run.calibration_lab_values
        key = fingerprint(asked, unstated, self.hashes(run))
        if key not in self.kept:
            self.kept[key] = self._identified(key, run, unstated)
        found: Datasets = self.kept[key]
        return found

    def _identified(self, key: str, run: Run, unstated: str) -> Datasets:
        files = run.datasets

        def deliveries(parts: list[Part], condition: str, lab: bool = True) -> list[Delivery]:
            return [
                Delivery(scans.defaulting_to(condition), numbering, lab)
                for part in parts
                for numbering, scans in self._processed(
                    part, run.steps, files.library[0], files.independent_ids
                ).items()
            ]

        roles = [deliveries(files.library, DRY)]
        for parts in files.calibration.values():
            roles.append(_paired_up(deliveries(parts, MOIST, run.calibration_lab_values)))
        if files.validation:
            roles.append(deliveries(files.validation, unstated))
        settled = iter(
            identify([one for role in roles for one in role], run.targets, run.grouped_by)
        )
        library, *others = (SoilScans.concat([next(settled) for _ in role]) for role in roles)
        validation = others.pop() if files.validation else None
        if not run.calibration_lab_values:  # nor those that other files hold for these soils
            others = [scans.without_lab_values() for scans in others]
        return Datasets(key, library, dict(zip(files.calibration, others, strict=True)), validation)


def _paired_up(deliveries: list[Delivery]) -> list[Delivery]:
    """In a calibration set, files of only dry or only moist scans are paired by their ids."""
    halves = [one for one in deliveries if len(set(one.scans.in_condition(DRY))) == 1]
    return [
        replace(one, numbering=halves[0].numbering) if any(one is half for half in halves) else one
        for one in deliveries
    ]
