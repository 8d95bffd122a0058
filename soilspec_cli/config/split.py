"""What a config may say under `split`."""

import re
from typing import Annotated, Any

from pydantic import Field, PlainValidator, TypeAdapter

from soilspec_cli.common.settings import Count, Settings
from soilspec_cli.sampling.selection import Method

MOST_REPEATS = 1_000


def _folds(value: Any) -> int | str | None:
    if value is None:
        return None
    if not isinstance(value, str | int) or not str(value).strip():
        raise ValueError("give a number of folds, loo, or the name of a column")
    if not re.fullmatch(r"[-+]?[0-9.]+", str(value)):
        return str(value)
    if not str(value).isdecimal() or int(value) < 2:
        raise ValueError("give a whole number of folds from 2")
    return int(value)


def _count_or_share(value: Any) -> int | float | None:
    if value is None:
        return None
    number = TypeAdapter(float).validate_python(value)
    return number if 0 < number < 1 else int(TypeAdapter(Count).validate_python(value))


class Split(Settings):
    validation: Annotated[Any, PlainValidator(_count_or_share, json_schema_input_type=float)] = None
    folds: Annotated[Any, PlainValidator(_folds, json_schema_input_type=int | str)] = None
    calibration: Count | None = None
    site: Count | None = None
    select: Method = "auto"
    by: str = "sample_id"
    repeats: int = Field(default=1, ge=1, le=MOST_REPEATS)
