"""The steps that a config can name."""

from soilspec_cli.preprocess.absorbance import Absorbance
from soilspec_cli.preprocess.continuum import ContinuumRemoval
from soilspec_cli.preprocess.detrend import Detrend
from soilspec_cli.preprocess.msc import MSC
from soilspec_cli.preprocess.resample import Resample
from soilspec_cli.preprocess.savgol import SavitzkyGolay
from soilspec_cli.preprocess.select import Exclude, Trim
from soilspec_cli.preprocess.snv import SNV
from soilspec_cli.preprocess.splice import Splice
from soilspec_cli.preprocess.step import Step

STEPS: dict[str, type[Step]] = {
    "savgol": SavitzkyGolay,
    "trim": Trim,
    "exclude": Exclude,
    "resample": Resample,
    "absorbance": Absorbance,
    "snv": SNV,
    "msc": MSC,
    "detrend": Detrend,
    "continuum_removal": ContinuumRemoval,
    "splice": Splice,
}
