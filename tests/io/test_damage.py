"""Damaged and oversized files give only our own errors, in bounded time and memory."""

import gzip
import os
import random
import re
import struct
import time
import tracemalloc

import pandas as pd
import pytest

from soilspec_cli.common.errors import InputError
from soilspec_cli.io import limits
from soilspec_cli.io.read import read_spectra
from tests.io import examples
from tests.io.asd_writer import write_asd
from tests.io.examples import LAB, NM, SCANS, SOIL, VALUES, as_csv, save, save_workbook

ROUNDS = int(os.environ.get("SOILSPEC_FUZZ_ROUNDS", "60"))
TOKENS = [b",", b";", b'"', b"\n", b"\r", b"\0", b"\xff\xff", b"-", b"1e999", b"nan", b" ", b"\t"]
WRITERS = {
    "a.asd": lambda path: write_asd(path, SOIL),
    "a.sed": lambda path: path.write_text(examples.sed_text(VALUES[0])),
    "a.sig": lambda path: path.write_text(examples.sig_text(VALUES[0])),
    "rows.csv": lambda path: save(path, SCANS),
    "columns.csv": lambda path: save(path, zip(["nm", *SCANS[0][1:]], *SCANS[1:], strict=True)),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(as_csv(SCANS).encode(), mtime=0)),
    "a.xlsx": lambda path: save_workbook(path, scans=SCANS),
    "a.parquet": lambda path: pd.DataFrame(VALUES, columns=map(str, NM)).to_parquet(path),
}


def mutated(data, rng):
    if rng.random() < 0.2:
        return data[: rng.randrange(len(data))]
    data = bytearray(data)
    for _ in range(rng.choice([1, 2, 8])):
        at = rng.randrange(min(len(data), rng.choice([500, len(data)])))  # headers are at the start
        new = rng.choice([rng.randbytes(rng.choice([1, 4])), rng.choice(TOKENS)])
        data[at : at + rng.choice([0, len(new), len(new), 9])] = new
    return bytes(data)


def fuzz(path, read):
    original, rng, refused = path.read_bytes(), random.Random(0), 0
    read()
    tracemalloc.start()
    try:
        for _ in range(ROUNDS):
            path.write_bytes(mutated(original, rng))
            start = time.process_time()
            try:
                scans = read()
                assert scans.values.shape == (len(scans.meta), len(scans.wavelengths))
            except InputError as error:
                assert path.name in str(error)
                refused += 1
            assert time.process_time() - start < 2
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
    assert refused


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", WRITERS)
def test_fuzzed_scans(tmp_path, name):
    WRITERS[name](tmp_path / name)
    fuzz(tmp_path / name, lambda: read_spectra(tmp_path / name, "reflectance"))


def test_fuzzed_lab_table(tmp_path):
    scans, lab = save(tmp_path / "a.csv", SCANS), save(tmp_path / "lab.csv", LAB)
    fuzz(lab, lambda: read_spectra(scans, "reflectance", lab=lab))


@pytest.mark.parametrize("name", ["BF_lo_01_soil_cal.1", "3L9257.000"])
def test_fuzzed_real_files(shared, tmp_path, name):
    (tmp_path / name).write_bytes((shared / "data/instrument-files" / name).read_bytes())
    fuzz(tmp_path / name, lambda: read_spectra(tmp_path / name))


def test_an_opus_parameter_of_negative_length_is_refused(shared, tmp_path):
    data = bytearray((shared / "data/instrument-files/BF_lo_01_soil_cal.1").read_bytes())
    for point_count in re.finditer(b"NPT\0", bytes(data)):
        struct.pack_into("<h", data, point_count.start() + 6, -4)
    (tmp_path / "a.0").write_bytes(data)
    with pytest.raises(InputError, match="negative length"):
        read_spectra(tmp_path)


def test_an_oversized_instrument_file(tmp_path):
    with (tmp_path / "a.asd").open("wb") as stream:
        stream.truncate(limits.INSTRUMENT_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 50,000,000"):
        read_spectra(tmp_path)


def test_an_endless_line(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0," * limits.LINE_BYTES))
    with pytest.raises(InputError, match="bytes in a line"):
        read_spectra(tmp_path, "reflectance")


def test_a_file_that_expands_beyond_reason(tmp_path):
    padding = gzip.compress(b"\n" * 10**7) * 100
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(as_csv(SCANS).encode()) + padding)
    start = time.process_time()
    with pytest.raises(InputError, match="decompressed bytes"):
        read_spectra(tmp_path, "reflectance")
    assert time.process_time() - start < 5


def test_too_many_bands(tmp_path):
    nm = [400 + band / 50 for band in range(limits.BANDS + 1)]
    path = save(tmp_path / "a.csv", [nm, [0.3] * len(nm)])
    with pytest.raises(InputError, match="50,001 bands"):
        read_spectra(path, "reflectance")


def test_oversized_workbooks(tmp_path, monkeypatch):
    from openpyxl import load_workbook

    path = save_workbook(tmp_path / "a.xlsx", scans=SCANS)
    workbook = load_workbook(path)
    workbook["scans"]["XFD1048576"] = 1
    workbook.save(path)
    with pytest.raises(InputError, match="stray cells"):
        read_spectra(path, "reflectance")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="decompressed bytes"):
        read_spectra(path, "reflectance")
