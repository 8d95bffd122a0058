"""Reading the files that runs name, each once however many runs use it."""

from collections.abc import Callable
from typing import Any, TypeVar

from cachetools import LRUCache, cachedmethod

from soilspec_cli.common.errors import blaming
from soilspec_cli.common.provenance import file_hash, fingerprint
from soilspec_cli.config.schema import Part, Run
from soilspec_cli.data.datasets import Datasets
from soilspec_cli.data.identity import Delivery, identify
from soilspec_cli.data.scans import DRY, MOIST, Scans
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.paths import input_files
from soilspec_cli.io.read import read_spectra
from soilspec_cli.preprocess.preprocessing import NamedSteps, Preprocessing

MOST_KEPT_BYTES = 2_000_000_000
Method = TypeVar("Method", bound=Callable[..., Any])


def _remembered(method: Method) -> Method:
    remember: Any = cachedmethod(
        lambda store: store.kept, lambda _, *given: fingerprint(method.__name__, given)
    )
    return remember(method)  # type: ignore[no-any-return]


def _size(value: Any) -> int:
    held = value.by_role().values() if isinstance(value, Datasets) else [value]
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
        paths = [*part.path, *(str(table) for table in (part.lab, part.horizons) if table)]
        return {str(file): file_hash(file) for file in input_files(paths)}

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
    def _processed(self, part: Part, steps: NamedSteps, first: Part) -> Scans:
        return self._planned(steps, first).apply(self.raw(part))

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

        def deliveries(role: str, parts: list[Part], condition: str, lab: bool) -> list[Delivery]:
            return [
                Delivery(
                    self._processed(part, run.steps, files.library[0]).defaulting_to(condition),
                    role if files.independent_ids else "",
                    lab,
                )
                for part in parts
            ]

        roles = [deliveries("library", files.library, DRY, lab=True)]
        for name, parts in files.calibration.items():
            roles.append(deliveries(f"set {name}", parts, MOIST, run.calibration_lab_values))
        if files.validation:
            roles.append(deliveries("validation", files.validation, unstated, lab=True))
        settled = iter(
            identify([one for role in roles for one in role], run.targets, run.grouped_by)
        )
        library, *others = (SoilScans.concat([next(settled) for _ in role]) for role in roles)
        validation = others.pop() if files.validation else None
        if not run.calibration_lab_values:  # nor those that other files hold for these soils
            others = [scans.without_lab_values() for scans in others]
        return Datasets(key, library, dict(zip(files.calibration, others, strict=True)), validation)
