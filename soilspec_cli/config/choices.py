"""The config's steps, corrections and models, checked against their constructors."""

import inspect
import operator
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, PlainSerializer, PlainValidator, TypeAdapter, create_model

from soilspec_cli.common.errors import suggest
from soilspec_cli.common.settings import Settings, as_list, settings_of
from soilspec_cli.correction.registry import CORRECTIONS
from soilspec_cli.models.base import Takes
from soilspec_cli.models.registry import MODELS
from soilspec_cli.models.transforms import TransformName
from soilspec_cli.preprocess.registry import STEPS

Built = TypeVar("Built")
Names = Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=list[str] | str)]
_TRANSFORM: TypeAdapter[TransformName] = TypeAdapter(TransformName)
_TRANSFORMS = TypeAdapter(dict[str, TransformName])
Transforms = Annotated[
    TransformName | dict[str, TransformName] | None,
    BeforeValidator(
        lambda v: (_TRANSFORMS if isinstance(v, dict) else _TRANSFORM).validate_python(v)
    ),
]


class Choice(Settings):
    """A named estimator. `settings` go to its constructor; the rest is the experiment's work."""

    type: str
    settings: dict[str, Any] = {}
    source: str | None = None
    transform: TransformName | dict[str, TransformName] | None = None
    covariates: list[str] = []
    categorical: list[str] = []

    def written(self) -> dict[str, Any]:
        """As a config would state it."""
        if self.type in STEPS:
            return {self.type: self.settings}
        settings = {name: _compact(value) for name, value in self.settings.items()}
        return self.model_dump(exclude_defaults=True, exclude={"settings"}) | settings

    def build(self, registry: Mapping[str, Callable[..., Built]], **offered: Any) -> Built:
        """Construct with the settings, and whatever of the offered data the constructor takes."""
        taken = inspect.signature(registry[self.type]).parameters
        given = {name: value for name, value in offered.items() if name in taken}
        return registry[self.type](**self.settings | given)

    def transform_for(self, target: str) -> TransformName | None:
        return self.transform.get(target) if isinstance(self.transform, dict) else self.transform


def _compact(value: Any) -> Any:
    if not isinstance(value, tuple):
        return value
    if len(value) > 3 and value == tuple(range(value[0], value[-1] + 1, value[1] - value[0])):
        return {"from": value[0], "to": value[-1], "step": value[1] - value[0]}
    return value if len(value) > 1 else value[0]


@cache
def _form(name: str) -> type[Settings]:
    """What a config may say under a model or a correction."""
    estimator = MODELS.get(name) or CORRECTIONS[name]
    fields: dict[str, Any] = {"type": (Literal[name], ...)}
    takes = MODELS[name].takes if name in MODELS else Takes(pairs=True)
    if takes.pairs:  # a model can do without, or take every calibration set
        fields["source"] = (str | None, None) if name in MODELS else (str, ...)
    if "target_transform" in inspect.signature(estimator).parameters:
        fields["transform"] = (Transforms, None)
    if takes.covariates:
        fields |= {"covariates": (Names, []), "categorical": (Names, [])}
    return create_model(name, __base__=settings_of(estimator), **fields)


def _given(checked: Settings) -> dict[str, Any]:
    return {key: value for key, value in checked if key in checked.model_fields_set}


def _one_of(registry: Mapping[str, type], optional: bool) -> PlainValidator:
    def validate(value: Any) -> Choice | None:
        written = value if isinstance(value, dict) else {"type": value}
        name = written.get("type")
        if optional and name in ("none", None) and set(written) == {"type"}:
            return None
        if not isinstance(name, str):
            raise ValueError(f"needs a type. {suggest('', registry)}")
        if name not in registry:
            hint = "It takes no settings." if name == "none" else suggest(name, registry)
            raise ValueError(f"cannot use the type '{name}'. {hint}")
        given = _given(_form(name).model_validate(written))
        own = {key: given.pop(key) for key in Choice.model_fields if key in given}
        return Choice(settings=given, **own)

    words = Literal[("none",) if optional else tuple(registry)]  # type: ignore[valid-type]
    return PlainValidator(
        validate, json_schema_input_type=reduce(operator.or_, map(_form, registry), words)
    )


def _lone_setting(name: str) -> str | None:
    """A step with one setting takes it bare, as in `trim: [400, 2400]`."""
    fields = list(settings_of(STEPS[name]).model_fields)
    return fields[0] if len(fields) == 1 else STEPS[name].bare


@cache
def _step_form(name: str) -> type[Settings]:
    form: Any = settings_of(STEPS[name])
    if lone := _lone_setting(name):
        form = Annotated[
            form,
            BeforeValidator(
                lambda value: value if isinstance(value, dict) else {lone: value},
                json_schema_input_type=form | form.model_fields[lone].annotation,
            ),
        ]
    fields: dict[str, Any] = {name: (form, ...)}
    return create_model(f"{name}_step", __base__=Settings, **fields)


def _step(value: Any) -> Choice:
    written = {value: None} if isinstance(value, str) else value
    if not isinstance(written, dict) or len(written) != 1:
        raise ValueError("write one step to a line, as '- snv' or '- trim: [400, 2400]'")
    ((name, settings),) = written.items()
    if name not in STEPS:
        raise ValueError(f"'{name}' is not a step. {suggest(name, STEPS)}")
    checked = _step_form(name).model_validate({name: settings or {}})
    return Choice(type=name, settings=_given(getattr(checked, name)))


_AS_WRITTEN = PlainSerializer(lambda choice: choice and choice.written())
_step_words: Any = Literal[tuple(STEPS)]
StepChoice = Annotated[
    Choice,
    PlainValidator(
        _step, json_schema_input_type=reduce(operator.or_, map(_step_form, STEPS), _step_words)
    ),
    _AS_WRITTEN,
]
ModelChoice = Annotated[Choice, _one_of(MODELS, optional=False), _AS_WRITTEN]
CorrectionChoice = Annotated[Choice | None, _one_of(CORRECTIONS, optional=True), _AS_WRITTEN]
