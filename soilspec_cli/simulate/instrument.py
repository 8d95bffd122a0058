"""What a spectrometer adds to a spectrum, and the table that it is stored in."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from soilspec_cli.common.arrays import Array

DECIMALS = 4
DRIFT_TERMS = 24


@dataclass(frozen=True)
class Spectrometer:
    nm: Array
    joins_nm: tuple[float, ...]  # where one detector hands over to the next
    step_sd: float  # of each detector's gain
    noise_sd: float  # in reflectance, in the middle of the range
    noise_blur: float  # in bands: output finer than the resolution has correlated noise

    def measure(self, rng: np.random.Generator, reflectance: Array) -> Array:
        """One noisy scan of each row of `reflectance`."""
        scans = len(reflectance)
        detector = np.searchsorted(self.joins_nm, self.nm)
        steps = rng.normal(0, self.step_sd, (scans, len(self.joins_nm) + 1))[:, detector]
        packing = rng.normal(0, 0.02, (scans, 1))
        gain = np.exp(packing + steps + self._drift(rng, scans))
        measured: Array = np.clip(reflectance * gain + self._noise(rng, scans), 0.002, 1)
        return measured

    def _drift(self, rng: np.random.Generator, scans: int) -> Array:
        """Smooth change in the lamp and the optics since the white reference was taken."""
        order = np.arange(1, DRIFT_TERMS + 1)
        waves = np.cos(np.outer(order, np.linspace(0, np.pi, len(self.nm))))
        drift: Array = rng.normal(0, 0.004 / order**1.2, (scans, DRIFT_TERMS)) @ waves
        return drift

    def _noise(self, rng: np.random.Generator, scans: int) -> Array:
        noise = gaussian_filter1d(rng.normal(size=(scans, len(self.nm))), self.noise_blur)
        # The lamp and the detectors are both weak at the ends of the range.
        ends = 60 * np.exp((self.nm[0] - self.nm) / 35) + 25 * np.exp((self.nm - self.nm[-1]) / 80)
        scaled: Array = noise / noise.std() * self.noise_sd * (1 + ends)
        return scaled

    def table(self, labels: pd.DataFrame, spectra: Array) -> pd.DataFrame:
        """The label columns, then one column per band."""
        bands = pd.DataFrame(spectra.round(DECIMALS), columns=[f"{nm:g}" for nm in self.nm])
        return pd.concat([labels.reset_index(drop=True), bands], axis=1)


ASD = Spectrometer(np.arange(350.0, 2501), (1000, 1800), 0.002, 5e-5, 1.5)
P4000 = Spectrometer(np.linspace(343, 2202, 311).round(), (1050,), 0.006, 1e-4, 0.6)
