"""Reading and preprocessing datasets, each once however many runs use them."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

from soilspec_cli.common.errors import InputError
from soilspec_cli.config.schema import Part, Run
from soilspec_cli.data.scans import DRY, MOIST, Scans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.paths import input_files
from soilspec_cli.io.read import read_spectra
from soilspec_cli.preprocess.preprocessing import Preprocessing

SIMULATED, MEASURED = "simulated", "measured"
SIMULATED_ID = r"SIM-[A-DV]\d{4}"
MOST_KEPT_BYTES = 2_000_000_000
Value = TypeVar("Value")


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


@dataclass(frozen=True)
class Prepared:
    """A run's datasets after preprocessing. Equal `key`s mean equal contents."""

    key: str
    preprocessing: Preprocessing
    library: Scans
    calibration: dict[str, Scans]
    validation: Scans | None

    @property
    def origin(self) -> str:
        """The label follows the soils and not the config, so that editing one cannot lose it."""
        sets = [self.library, *self.calibration.values(), self.validation or self.library]
        made_up = any(scans.meta["sample_id"].str.fullmatch(SIMULATED_ID).any() for scans in sets)
        return SIMULATED if made_up else MEASURED


class Store:
    """Remembers what it has read, hashed and preprocessed."""

    def __init__(self) -> None:
        self._kept: dict[str, Any] = {}
        self._lock = RLock()  # a sweep reads ahead in one thread while it writes in another

    def _once(self, key: Any, make: Callable[[], Value]) -> Value:
        name = fingerprint(key)
        with self._lock:
            value: Value = self._kept.pop(name) if name in self._kept else make()
            self._kept[name] = value  # most recently used last
        return value

    def _forget_oldest(self) -> None:
        held = 0
        for name, value in reversed(list(self._kept.items())):
            if isinstance(value, Scans):
                held += value.values.nbytes
                if held > MOST_KEPT_BYTES:
                    del self._kept[name]

    def hashes(self, run: Run) -> dict[str, str]:
        """The SHA-256 of every file that the run reads."""
        found: dict[str, str] = {}
        for part in run.datasets.parts():
            found |= self._part_hashes(part)
        return found

    def _part_hashes(self, part: Part) -> dict[str, str]:
        paths = [*part.path, *(str(table) for table in (part.lab, part.horizons) if table)]
        return self._once(
            ["hash", paths], lambda: {str(f): file_hash(f) for f in input_files(paths)}
        )

    def raw(self, part: Part, unlabelled: str) -> Scans:
        """The part as read, with `unlabelled` as the condition of scans that state none."""
        options = part.model_dump(include=set(ReadOptions.model_fields))
        scans = self._once(["raw", part.path, options], lambda: read_spectra(part.path, **options))
        return scans.defaulting_to(unlabelled)

    def _processed(self, part: Part, chain: Preprocessing, chain_key: str) -> Scans:
        key = ["processed", part.model_dump(), chain_key]
        return self._once(key, lambda: chain.apply(self.raw(part, "")))

    def prepare(self, run: Run, only_dry_tests: bool = False) -> Prepared:
        """Unlabelled validation scans are moist, unless the whole experiment tests on dry ones."""
        with self._lock:
            self._forget_oldest()
        sets, first = run.datasets, run.datasets.library[0]
        chain_key = fingerprint(run.recipe, first.model_dump())
        chain = self._once(["chain", chain_key], lambda: _plan(run, self.raw(first, "")))

        def dataset(parts: list[Part], unlabelled: str) -> Scans:
            processed = [self._processed(part, chain, chain_key) for part in parts]
            return Scans.concat(processed).defaulting_to(unlabelled)

        library = dataset(sets.library, DRY)
        validation = library if run.split else None
        if sets.validation:
            validation = dataset(sets.validation, DRY if only_dry_tests else MOIST)
        return Prepared(
            fingerprint(chain_key, sets.model_dump(), self.hashes(run)),
            chain,
            library,
            {name: dataset(parts, MOIST) for name, parts in sets.calibration.items()},
            validation,
        )


def _plan(run: Run, library: Scans) -> Preprocessing:
    try:
        return Preprocessing(run.recipe, library.wavelengths)
    except InputError as error:
        raise InputError(f"preprocessing of {library.origin}: {error}") from None


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
