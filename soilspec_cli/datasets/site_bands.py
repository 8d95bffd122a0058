"""The grid on which a library and a site meet."""

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import log
from soilspec_cli.data import grid
from soilspec_cli.data.scans import Scans

FEWEST_BANDS = 5


def shared_bands(library: Scans, site: Scans) -> Array:
    """The coarser grid, over the range that both cover."""
    bands = grid.common([library.wavelengths, site.wavelengths])
    if len(bands) < FEWEST_BANDS:
        ranges = (f"{s.origin} ({grid.describe(s.wavelengths, s.axis)})" for s in (library, site))
        raise InputError(
            f"{' and '.join(ranges)} share too few bands. Leave the library out: a site alone is "
            "allowed."
        )
    if not grid.same(bands, library.wavelengths):
        shared = grid.describe(bands, library.axis)
        log.warning(f"The library and {site.origin} are used where both have bands: {shared}.")
    return bands
