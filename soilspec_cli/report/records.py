"""What an experiment found, as plain data. This is all that the report reads."""

from dataclasses import dataclass, field

import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.curves import Curve
from soilspec_cli.common.provenance import MEASURED, SIMULATED
from soilspec_cli.config.schema import Experiment
from soilspec_cli.data.scans import Scans
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.models.base import Posterior

NO_CORRECTION, DRY_SCANS = "No correction", "On dry scans"  # the baselines
# The columns of the metrics.
KEYS = ["run", "target", "repeat"]
CHOICES = ["components", "neighbours", "epo_dimensions"]
SCORES = ["rmse", "rmse_honest", "r2", "nse", "rpiq", "ccc", "bias", "slope", "coverage"]
COLUMNS = [
    *KEYS,
    *["model", "correction", "source", "train_on", "test_on", "tuned_on", "n"],
    *CHOICES,
    *SCORES,
    *["n_train", "n_calibration", "transform", "covariates", "rhat", "effective_size", "data"],
    "flagged",
]


@dataclass(frozen=True)
class FitRecord:
    """One run and target, in the first repeat."""

    transform: str
    wavelengths: Array
    tested: Scans  # with no bands
    curves: list[Curve]
    terms: Array | None  # of a linear model: the intercept, then a coefficient for each band
    importance: Array | None
    posterior: Posterior | None


@dataclass(frozen=True)
class CorrectionRecord:
    """What a correction does, or what none leaves, to some of a run's scans."""

    name: str
    clouds: dict[str, Array]  # library scans, then validation scans, under their labels
    examples: Scans | None = None  # a few calibration soils: dry, moist, dry, moist, ...
    corrected_examples: Array | None = None
    curve: Curve | None = None
    removed: Array | None = None


@dataclass(frozen=True)
class MeanSpectrum:
    """Of one condition of a dataset, as read."""

    condition: str
    wavelengths: Array
    values: Array


@dataclass(frozen=True)
class Verdict:
    """The claim holds if the whole 95 % interval of `measure` lies above `needed`."""

    claim: str
    target: str
    measure: str
    value: float
    low: float
    high: float
    needed: float
    resamples: int
    built_in: bool  # whether it rests only on runs that the simulator was set to

    @property
    def outcome(self) -> str:
        if self.low > self.needed:
            return "built in" if self.built_in else "holds"
        return "does not hold" if self.high < self.needed else "too close to tell"


@dataclass(frozen=True)
class Exhibits:
    """What only the page and the figures show. `soils` are the first run's, by role, as its first
    repeat divided them, and with no bands."""

    soils: dict[str, SoilScans]
    mean_spectra: dict[str, list[MeanSpectrum]]
    corrections: list[CorrectionRecord]
    verdicts: list[Verdict]
    methods: list[str]


@dataclass(frozen=True)
class Result:
    """What `run_experiment` gives.

    Attributes
    ----------
    metrics, predictions : DataFrames, as in the files of those names
    notes : what is worth knowing, as it was logged
    inputs : the SHA-256 of each file that was read
    fits : a record for each run and target
    baselines : for a lone corrected run, the RMSE with no correction and on dry scans

    Examples
    --------
    >>> run_experiment(config).predictions.columns.tolist()[:7]
    ['run', 'target', 'repeat', 'sample_id', 'condition', 'observed', 'predicted']
    """

    experiment: Experiment
    metrics: pd.DataFrame
    predictions: pd.DataFrame
    notes: list[str]
    seconds: dict[str, float]
    inputs: dict[str, str]
    fits: dict[tuple[str, str], FitRecord] = field(default_factory=dict)
    exhibits: Exhibits | None = None
    baselines: pd.DataFrame | None = None

    @property
    def data(self) -> str:
        """`simulated` if any of it is, else `measured`."""
        return SIMULATED if (self.metrics["data"] == SIMULATED).any() else MEASURED

    @property
    def simulated(self) -> bool:
        return self.data == SIMULATED

    @property
    def built_in(self) -> set[str]:
        """The runs whose figures the simulator was set to. On measured data there are none."""
        return {run.name for run in self.experiment.runs if run.simulator_input and self.simulated}
