"""An estimator's settings, read from its constructor.

The annotations are the one statement of what is allowed: `fit` checks them, and so do configs.
Keyword-only parameters carry data (wavelengths, calibration scans, the seed), not settings.
"""

import inspect
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral
from typing import Annotated, Any, Self, TypeAlias, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    create_model,
    model_validator,
)
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from soilspec_cli.common.errors import InputError, suggest
from soilspec_cli.common.notes import log

MOST_CANDIDATES = 2_000
IN_PYTHON = (
    "python"  # the context of a validation whose values need not be ones that YAML can state
)

Count: TypeAlias = Annotated[int, Field(ge=1)]
Whole: TypeAlias = Annotated[int, Field(ge=0)]
Positive: TypeAlias = Annotated[float, Field(gt=0)]


class Settings(BaseModel):
    """Frozen settings whose errors are in plain words."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="wrap")
    @classmethod
    def _in_plain_words(cls, value: Any, handler: ModelWrapValidatorHandler[Any]) -> Any:
        try:
            return handler(value)
        except ValidationError as error:
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            details = [
                InitErrorDetails(
                    type=PydanticCustomError("plain", "{text}", {"text": _plain(item, keys)}),
                    loc=item["loc"],
                    input=item["input"],
                )
                for item in error.errors()
            ]
            raise ValidationError.from_exception_data(cls.__name__, details) from None

    @classmethod
    def given_to(cls, owner: str, values: Mapping[str, Any]) -> Self:
        """The settings as keywords of a call, or an `InputError` that names the bad one."""
        try:
            return cls.model_validate(dict(values), context=IN_PYTHON)
        except ValidationError as error:
            first = error.errors()[0]
            place = f"{first['loc'][0]}={first['input']!r:.60}: " if first["loc"] else ""
            raise InputError(f"{owner}: {place}{first['msg']}") from None


def _plain(error: ErrorDetails, keys: list[str]) -> str:
    """The one place where pydantic's wording becomes ours."""
    kind, text = error["type"], error["msg"].removeprefix("Value error, ")
    if kind == "extra_forbidden":
        return f"no such setting here. {suggest(str(error['loc'][-1]), keys)}"
    if kind in ("model_type", "dict_type"):
        return "write it as settings, such as {key: value}"
    if kind == "missing":
        return "is missing. Add it."
    if isinstance(error["input"], str) and text.startswith("Input should"):
        return f"'{error['input']}' {text.removeprefix('Input ').split(', unable')[0]}"
    return text


def as_list(value: Any) -> Any:
    """Where a list is wanted, one item may stand alone."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


class Span(Settings):
    """Whole numbers from one to another, both included."""

    start: Whole = Field(alias="from")
    to: Whole
    step: Count = 1


_WHOLE = TypeAdapter[int](Whole)


def counts(value: Any) -> tuple[int, ...]:
    """A number, a sequence or a `{from, to, step}` mapping, as ascending candidates."""
    if isinstance(value, Mapping):
        span = Span.model_validate(value)
        value = range(span.start, span.to + 1, span.step)
    elif isinstance(value, str | Integral) or not hasattr(value, "__len__"):
        return (_WHOLE.validate_python(value),)
    if not 0 < len(value[: MOST_CANDIDATES + 1]) <= MOST_CANDIDATES:
        raise ValueError(f"a range must hold 1 to {MOST_CANDIDATES:,} values, from low to high")
    return tuple(sorted({_WHOLE.validate_python(item) for item in value}))


def counts_or(*words: str) -> PlainValidator:
    """The validator of a setting that is a number, a range, or one of some words."""

    def validate(value: Any) -> str | tuple[int, ...] | None:
        if isinstance(value, str) and not value.lstrip("-").isdigit():
            if value in words:
                return value
            options = ", ".join([*words, "a whole number"])
            raise ValueError(f"give {options}, or a range such as {{from: 1, to: 10}}")
        return None if value is None else counts(value)

    shapes: Any = int | list[int] | Span
    return PlainValidator(validate, json_schema_input_type=shapes | str if words else shapes)


Candidates: TypeAlias = int | Sequence[int] | None
Counts: TypeAlias = Annotated[Candidates, counts_or()]


def cut_to_fit(candidates: tuple[int, ...], most: int, key: str, why: str) -> tuple[int, ...]:
    """The candidates up to `most`, with a note if some had to go and an error if all did."""
    kept = tuple(count for count in candidates if count <= most)
    if not kept:
        raise InputError(f"{key} is {candidates[0]}, but {why}. Lower {key}.")
    if kept != candidates:
        log.warning(f"{key} is cut from {candidates[-1]} to {kept[-1]}: {why}.")
    return kept


def settings_of(estimator: type) -> type[Settings]:
    """The model that checks an estimator's settings."""
    return _settings_of(estimator)


@cache
def _settings_of(estimator: type) -> type[Settings]:
    hints = get_type_hints(estimator.__init__, include_extras=True)  # type: ignore[misc]
    fields: dict[str, Any] = {
        name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(estimator).parameters.items()
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    }

    def together(settings: Settings) -> Settings:
        if hasattr(estimator, "check_together"):  # rules that span several settings
            estimator.check_together(settings)
        return settings

    rules: dict[str, Any] = {"together": model_validator(mode="after")(together)}
    return create_model(estimator.__name__, __base__=Settings, __validators__=rules, **fields)


def checked(estimator: object) -> Any:
    """The estimator's settings in their plain form, or an error that names the bad one."""
    model = settings_of(type(estimator))
    return model.given_to(
        model.__name__, {name: getattr(estimator, name) for name in model.model_fields}
    )
