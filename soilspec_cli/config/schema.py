"""What a config may say."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    create_model,
    model_validator,
)

from soilspec_cli.common.settings import Positive, Settings, Whole, as_list
from soilspec_cli.config.choices import CorrectionChoice, ModelChoice, Names, StepChoice
from soilspec_cli.config.split import Split
from soilspec_cli.data import conditions
from soilspec_cli.data.conditions import DRY, MOIST
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.sampling.site_draw import FewAnalysed
from soilspec_cli.sampling.splits import AsGiven, CrossValidation, RandomDraw, Splitter

DEFAULT_FOLDS = 10

Condition = Annotated[
    str, AfterValidator(lambda label: DRY if conditions.is_dry(label) else label.strip().lower())
]


def _conditions(labels: list[str]) -> str | list[str]:
    return labels[0] if len(set(labels)) == 1 else list(dict.fromkeys(labels))


Conditions = Annotated[
    Any,
    PlainValidator(
        lambda given: _conditions(_SOME_CONDITIONS.validate_python(as_list(given))),
        json_schema_input_type=str | list[str],
    ),
]
_SOME_CONDITIONS: TypeAdapter[Any] = TypeAdapter(Annotated[list[Condition], Field(min_length=1)])


class Part(ReadOptions):
    """Files that are read with the same options."""

    path: Names = Field(min_length=1)

    @property
    def paths(self) -> list[str]:
        """With the lab, index and horizon tables."""
        return [*self.path, *map(str, self.tables)]


Dataset = Annotated[
    list[Part],
    Field(min_length=1),
    BeforeValidator(as_list, json_schema_input_type=Part | list[Part]),
]


class DatasetFiles(Settings):
    library: Dataset | None = None
    site: Dataset | None = None
    calibration: dict[str, Dataset] = {}
    validation: Dataset | None = None
    independent_ids: bool = False

    @model_validator(mode="after")
    def _something_to_learn_from(self) -> Self:
        if not self.library and not self.site:
            raise ValueError("needs a library, a site, or both. Add one")
        return self

    def parts(self) -> list[Part]:
        datasets = [self.library, self.site, *self.calibration.values(), self.validation]
        return [part for dataset in datasets for part in dataset or []]


class Spiking(Settings):
    source: str
    weight: Positive = 1.0


Published = Literal[
    "components", "neighbours", "epo_dimensions", "rmse", "r2", "rpiq", "bias", "slope"
]


_WORDS: TypeAdapter[Any] = TypeAdapter(Literal["auto", "none"])
_LIMITS = TypeAdapter(dict[str, tuple[float | None, float | None]])
Bounds = Annotated[
    Literal["auto", "none"] | dict[str, tuple[float | None, float | None]],
    BeforeValidator(lambda v: (_LIMITS if isinstance(v, dict) else _WORDS).validate_python(v)),
]


class Recipe(Settings):
    """How to get a predictor from training soils."""

    seed: Whole = 0
    targets: Names = Field(min_length=1)
    correction: CorrectionChoice = None
    spiking: Spiking | None = None
    model: ModelChoice
    train_on: Conditions = DRY
    test_on: Condition = MOIST
    tune_on: Literal["calibration", "validation"] = "calibration"
    calibration_lab_values: bool = True
    bounds: Bounds = "auto"

    @property
    def trained_on(self) -> str:
        """`train_on`, in words."""
        return " + ".join(as_list(self.train_on))

    @property
    def kind_tested(self) -> str:
        return DRY if self.test_on == DRY else MOIST

    @property
    def source(self) -> str | None:
        """The calibration set that the correction or the model learns from."""
        users = (self.correction, self.model, self.spiking)
        return next((user.source for user in users if user and user.source), None)


class Run(Recipe):
    """Everything that decides one row of the table, for each target."""

    name: str = Field(min_length=1)
    datasets: DatasetFiles
    preprocessing: Annotated[list[StepChoice], BeforeValidator(as_list)] = []
    split: Split | None = None
    published: dict[str, dict[Published, float]] = {}
    simulator_input: bool = False

    @property
    def folds(self) -> int | str | None:
        """How the run is cross-validated. With nothing else to test on, it is."""
        files, split = self.datasets, self.split
        if split and (split.folds or split.validation):
            return split.folds  # type: ignore[no-any-return]
        by_default = not files.validation and (files.site or not files.calibration)
        return DEFAULT_FOLDS if by_default else None

    @property
    def splitter(self) -> Splitter:
        split = self.split or Split()
        if self.folds:
            whole: Splitter = CrossValidation(self.folds, self.seed, stated=bool(split.folds))
        elif split.validation:
            whole = RandomDraw(split.validation, split.calibration, self.seed)
        else:
            whole = AsGiven()
        return FewAnalysed(whole, split.site, split.select, self.seed) if split.site else whole

    @property
    def grouped_by(self) -> str:
        """The column whose groups stay whole in every split and fold."""
        return self.split.by if self.split else "sample_id"

    @property
    def repeats(self) -> int:
        return self.split.repeats if self.split else 1

    @property
    def steps(self) -> list[tuple[str, dict[str, Any]]]:
        return [(step.type, step.settings) for step in self.preprocessing]


class Finding(Settings):
    """A claim for the report to judge.

    `better` has a lower RMSE `than` another run: `times` lower, or over half-way `towards` a third.
    Or two PLS runs have the `same_vip` regions.
    """

    claim: str
    better: str | None = None
    than: str | None = None
    times: float = Field(default=1.0, ge=1)
    towards: str | None = None
    same_vip: tuple[str, str] | None = None

    @property
    def runs(self) -> list[str]:
        return list(
            self.same_vip or [n for n in (self.better, self.than, self.towards) if n is not None]
        )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = [{"better", "than"}, {"better", "than", "times"}, {"better", "than", "towards"}]
        given = set(self.model_dump(exclude_defaults=True))
        if given - {"claim"} not in [*kinds, {"same_vip"}]:
            raise ValueError("give better and than (with times or towards if wanted), or same_vip")
        return self


class Output(Settings):
    """How the results are shown."""

    about: str = ""
    units: str | dict[str, str] = {}
    table: Literal["plain", "honghu", "veris"] = "plain"
    report: bool | None = None
    findings: list[Finding] = []
    errors_by: Names = []

    def unit_of(self, target: str) -> str:
        unit = self.units.get(target) if isinstance(self.units, dict) else self.units
        return unit or "lab units"


@dataclass(frozen=True)
class Experiment:
    """A config, resolved. `points` holds the runs of each point of its grid; with no grid there
    is one point, named ''. `unstated` is the condition of site and validation scans that state
    none; it is empty until the scans have been seen."""

    name: str
    path: Path
    output: Output
    points: dict[str, list[Run]]
    unstated: str = ""

    @property
    def runs(self) -> list[Run]:
        return [run for runs in self.points.values() for run in runs]

    def by_point(self) -> list[Self]:
        return [replace(self, points={label: runs}) for label, runs in self.points.items()]

    def resolved(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **self.output.model_dump(mode="json"),
            "runs": [run.model_dump(mode="json") for run in self.runs],
        }


def json_schema() -> dict[str, Any]:
    """For editors. No key is required, because `extends` or `runs` may supply it."""
    fields: dict[str, Any] = {
        name: (field.rebuild_annotation(), Field(default_factory=dict))
        for name, field in Run.model_fields.items()
    }
    override = create_model("Run", __base__=Settings, **fields)
    fields |= {
        "extends": (str, ""),
        "runs": (list[override], []),  # type: ignore[valid-type]
        "grid": (dict[str, list[Any] | dict[str, int]], {}),
    }
    return create_model("soilspec config", __base__=Output, **fields).model_json_schema()
