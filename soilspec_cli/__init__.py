"""Predict soil properties from spectra, in the lab and in the field."""

import lazy_loader

from soilspec_cli.common.version import __version__ as __version__

# The names in __init__.pyi are imported on first use, so that `--help` waits for none of them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
