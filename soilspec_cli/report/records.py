"""What an experiment found, as plain data. This is all that the report reads."""

from dataclasses import dataclass, field

import pandas as pd

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.curves import Curve
from soilspec_cli.common.provenance import MEASURED, SIMULATED
from soilspec_cli.config.schema import Experiment
from soilspec_cli.data.grid import Axis
from soilspec_cli.data.scans import Scans
from soilspec_cli.data.soils import SoilScans
from soilspec_cli.models.base import Posterior

NO_CORRECTION, DRY_SCANS = "No correction", "On dry scans"  # the baselines
BOTH, SITE_ALONE, LIBRARY_ALONE, SITE_MEAN = (
    "Library and site",
    "Site alone",
    "Library alone",
    "Site's mean",
)
# The columns of the metrics.
ANSWER = ["observed", "predicted", "lower", "upper"]
KEYS = ["run", "target", "repeat"]
CHOICES = ["components", "neighbours", "epo_dimensions"]
SCORES = ["rmse", "rmse_honest", "r2", "nse", "rpiq", "ccc", "bias", "slope", "coverage"]
COLUMNS = [
    *KEYS,
    *["model", "correction", "source", "train_on", "test_on", "tuned_on", "n"],
    *CHOICES,
    *SCORES,
    *["n_train", "n_calibration", "transform", "covariates", "rhat", "effective_size", "data"],
    *["flagged", "rpd"],
]


@dataclass(frozen=True)
class FitRecord:
    """One run and target, in the first repeat."""

    transform: str
    wavelengths: Array
    axis: Axis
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
    axis: Axis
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
class SiteAnswers:
    """RMSEs, with a row for each run and target. `sources` has a column for each source that
    applies, and `curve` one for each number of lab values that was tried."""

    sources: pd.DataFrame
    curve: pd.DataFrame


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
    site : for runs with a site, what the library added, and what more lab values would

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
    site: SiteAnswers | None = None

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


@dataclass(frozen=True)
class Screening:
    """What `screen` found.

    Attributes
    ----------
    suspects : as in suspects.csv
    ids, oddness : each scan's id, and its T² and Q over their limits
    lab : for each target, every scan's lab value and its held-out prediction
    examples : the worst spectra, each with a `reason`
    usual : wavelengths, and the two spectra between which nine scans in ten lie
    """

    suspects: pd.DataFrame
    ids: Array
    oddness: Array
    lab: dict[str, tuple[Array, Array]]
    examples: Scans
    usual: tuple[Array, Array]


@dataclass(frozen=True)
class Choice:
    """What `select` chose: its table, each scan's two coordinates, the rows of the chosen soils,
    and a mask of the scans that were analysed already."""

    table: pd.DataFrame
    points: Array
    rows: Array
    analysed: Array
