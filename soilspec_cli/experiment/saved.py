"""The model file: JSON and plain arrays in one zip archive. Opening one runs no code from it."""

import inspect
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.settings import settings_of
from soilspec_cli.correction.registry import CORRECTIONS
from soilspec_cli.experiment.chain import Chain
from soilspec_cli.experiment.novelty import Novelty
from soilspec_cli.experiment.predictor import Predictor, Spread
from soilspec_cli.io.atomic import replacing
from soilspec_cli.models.auto.member import Member
from soilspec_cli.models.lasso.covariates import Covariates
from soilspec_cli.models.registry import MODELS
from soilspec_cli.models.transforms import Transform
from soilspec_cli.preprocess.preprocessing import Preprocessing

FORMAT = 1
MOST_BYTES = 16_000_000_000
MOST_JSON_BYTES = 50_000_000

# These names, the dataclasses' fields and the estimators' `stored` attributes are the format.
KINDS: dict[str, Any] = {
    "chain": Chain,
    "preprocessing": Preprocessing,
    "predictor": Predictor,
    "novelty": Novelty,
    "spread": Spread,
    "transform": Transform,
    "covariates": Covariates,
    "member": Member,
    **CORRECTIONS,
    **MODELS,
}
_NAMES = {kind: name for name, kind in KINDS.items()}


def save_model(chain: Chain, path: str | Path) -> None:
    arrays: list[Array] = []
    document = json.dumps({"format": FORMAT, "chain": _encode(chain, arrays)}, indent=1)
    with replacing(Path(path)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), document)
        for index, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{index}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def may_replace(path: Path) -> bool:
    """Whether saving here would destroy nothing but an earlier model."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:  # the first member's name, which a damaged model still has
        return b"model.json" in file.read(64)


def load_model(path: str | Path) -> Chain:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file. Make a model with `soilspec fit`.")
    try:
        with zipfile.ZipFile(path) as archive:
            too_large = sum(member.file_size for member in archive.infolist()) > MOST_BYTES
            if too_large or archive.getinfo("model.json").file_size > MOST_JSON_BYTES:
                raise ValueError("it unpacks to more than the limit")
            document = json.loads(archive.read("model.json"))
            if (version := document["format"]) <= FORMAT:
                chain = _decode(document["chain"], archive)
                if not isinstance(chain, Chain):
                    raise ValueError("it holds no chain")
                return chain
    except _DAMAGE as error:
        raise InputError(
            f"{path} is not a soilspec model, or is damaged ({error}). Copy or fit it again."
        ) from None
    raise InputError(
        f"{path} has format {version}; this soilspec reads up to {FORMAT}. Upgrade it."
    )


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, MemoryError),
    *(LookupError, ValueError, TypeError, AttributeError),
)


def _encode(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"mapping": {key: _encode(item, arrays) for key, item in value.items()}}
    if type(value) not in _NAMES:
        return value.item() if isinstance(value, np.generic) else value
    estimator = hasattr(value, "stored")
    given = (
        settings_of(type(value)).model_fields
        if estimator
        else inspect.signature(type(value)).parameters
    )
    state = ("n_features_in_", *value.stored) if estimator else ()
    return {
        "kind": _NAMES[type(value)],
        "given": {name: _encode(getattr(value, name), arrays) for name in given},
        "fitted": {name: _encode(getattr(value, name), arrays) for name in state},
    }


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        with archive.open(f"{value['array']}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            if member.read(1):  # reaching the end is also what checks the checksum
                raise ValueError("an array is longer than it says")
            return array
    if "mapping" in value:
        return {key: _decode(item, archive) for key, item in value["mapping"].items()}
    made = KINDS[value["kind"]](**{k: _decode(item, archive) for k, item in value["given"].items()})
    for name in ("n_features_in_", *made.stored) if hasattr(made, "stored") else ():
        setattr(made, name, _decode(value["fitted"][name], archive))
    return made
