"""Writes ASD files for tests: version 7, 350 to 2500 nm, float64."""

import struct

import numpy as np

WAVELENGTHS = np.arange(350.0, 2501.0)


def write_asd(path, reflectance, joins=(1000, 1800), description=b"panel", referenced=True):
    """Store counts and a white reference, as the instrument does, and return the path."""
    white = 2.0 ** (10 + np.arange(len(WAVELENGTHS)) % 5)  # powers of two divide back exactly
    header = bytearray(484)
    header[:3] = b"as7"
    header[179] = 0x70  # file version
    header[186] = 1 if referenced else 2  # reflectance, or radiance
    struct.pack_into("<ffB", header, 191, WAVELENGTHS[0], 1, 2)
    struct.pack_into("<H", header, 204, len(WAVELENGTHS))
    struct.pack_into("<ff", header, 444, *joins)
    reference = struct.pack("<hddH", -1 if referenced else 0, 0, 0, len(description)) + description
    counts = (np.asarray(reflectance) * white).astype("<f8")
    path.write_bytes(header + counts.tobytes() + reference + white.astype("<f8").tobytes())
    return path
