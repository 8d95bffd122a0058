"""A table saved as people save it reads the same as a clean one."""

import bz2
import gzip
import lzma
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from soilspec_cli.common.errors import InputError
from soilspec_cli.io.read import read_spectra
from tests.io.examples import LAB, NM, SCANS, VALUES, as_csv, save, save_workbook

FORMS = {
    "clean": as_csv,
    "semicolons": lambda rows: as_csv(rows, ";"),
    "decimal commas": lambda rows: as_csv(rows, ";", ","),
    "tabs and decimal commas": lambda rows: as_csv(rows, "\t", ","),
    "all quoted": lambda rows: as_csv([[f'"{c}"' for c in row] for row in rows]),
    "quoted decimal commas": lambda rows: as_csv(
        [[f'"{c}"'.replace(".", ",") for c in row] for row in rows]
    ),
    "spaces after commas": lambda rows: as_csv(rows, ", "),
    "sep line": lambda rows: "sep=;\n" + as_csv(rows, ";", ","),
    "title": lambda rows: "Farm A, spring, 2024\nby: Jo; lab 3\n\n" + as_csv(rows),
    "title over semicolons": lambda rows: "Farm A, spring, 2024\n" + as_csv(rows, ";", ","),
    "note below": lambda rows: as_csv(rows) + "\nExported on Monday\n",
    "empty rows": lambda rows: as_csv([[], rows[0], [], *rows[1:], [""] * len(rows[0]), []]),
    "empty columns": lambda rows: as_csv([["", row[0], "", *row[1:], "", ""] for row in rows]),
    "trailing separator": lambda rows: as_csv([[*row, ""] for row in rows]),
    "trailing separator below the header": lambda rows: as_csv(
        [rows[0], *([*row, ""] for row in rows[1:])]
    ),
    "header again": lambda rows: as_csv([*rows[:2], rows[0], *rows[2:]]),
    "loose headers": lambda rows: as_csv(
        [[f" {h} ".upper().replace("_", " ") for h in rows[0]], *rows[1:]]
    ),
    "loose conditions": lambda rows: as_csv(rows).replace("dry", " Dry "),
    "no last newline": lambda rows: as_csv(rows).rstrip(),
    "crlf": lambda rows: as_csv(rows).replace("\n", "\r\n"),
    "cr": lambda rows: as_csv(rows).replace("\n", "\r"),
    "decomposed accents": lambda rows: unicodedata.normalize("NFD", as_csv(rows)),
    "bom": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: as_csv(rows, "\t").encode("utf-16"),
    "utf-16 with no bom": lambda rows: as_csv(rows).encode("utf-16-le"),
    "windows": lambda rows: as_csv(rows, ";", ",").replace("\n", "\r\n").encode("cp1252"),
}


def saved(path, form, rows):
    content = FORMS[form](rows)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_is_the_example(scans):
    assert list(scans.ids) == ["007", "007", "Ü-12/b"]
    assert list(scans.meta["condition"]) == ["dry", "wet", "dry"]
    assert_array_equal(scans.numbers("soc"), [1.25, 1.25, np.nan])
    assert_array_equal(scans.wavelengths, NM)
    assert_array_equal(scans.values, VALUES)
    assert scans.values.flags.c_contiguous
    assert scans.values.flags.writeable


@pytest.mark.parametrize("form", FORMS)
def test_scan_table(tmp_path, form):
    assert_is_the_example(read_spectra(saved(tmp_path / "a.csv", form, SCANS), "reflectance"))


@pytest.mark.parametrize("form", FORMS)
def test_scans_in_columns(tmp_path, form):
    turned = [list(column) for column in zip(*SCANS, strict=True)]
    turned[0][0] = "Wavelength"
    if form == "loose headers":
        turned[0][1:] = ["007", "007", "ü-12/b"]
    scans = read_spectra(saved(tmp_path / "a.csv", form, turned), "reflectance")
    assert [name.upper() for name in scans.ids] == ["007", "007", "Ü-12/B"]
    assert_array_equal(scans.numbers("soc"), [1.25, 1.25, np.nan])
    assert_array_equal(scans.values, VALUES)


@pytest.mark.parametrize("form", FORMS)
def test_lab_table(tmp_path, form):
    lab = saved(tmp_path / "lab.csv", form, LAB)
    scans = read_spectra(save(tmp_path / "a.csv", SCANS), "reflectance", lab=lab)
    assert_array_equal(scans.numbers("ph"), [6.5, 6.5, 7.25])
    assert list(scans.labels("class")) == ["Loam", "Loam", "Sand"]


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(tmp_path, suffix, packer):
    path = tmp_path / f"a.csv.{suffix}"
    path.write_bytes(packer.compress(as_csv(SCANS).encode()))
    assert_is_the_example(read_spectra(path, "reflectance"))


def test_zipped(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.csv.zip", "w") as archive:
        archive.writestr("a.csv", as_csv(SCANS))
    assert_is_the_example(read_spectra(tmp_path / "a.csv.zip", "reflectance"))


def test_parquet(tmp_path):
    frame = pd.DataFrame(SCANS[1:], columns=map(str, SCANS[0])).assign(soc=[1.25, 1.25, None])
    frame.to_parquet(tmp_path / "a.parquet")
    assert_is_the_example(read_spectra(tmp_path / "a.parquet", "reflectance"))


def test_one_workbook_with_notes_scans_and_lab_values(tmp_path):
    path = save_workbook(
        tmp_path / "a.xlsx", notes=[["Read me"]], blank=[], scans=[["Title"], [], *SCANS], lab=LAB
    )
    scans = read_spectra(path, "reflectance", lab=path)
    assert_is_the_example(scans)
    assert_array_equal(scans.numbers("ph"), [6.5, 6.5, 7.25])


def test_two_sheets_of_scans_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", old=SCANS[:2], new=SCANS)
    with pytest.raises(InputError, match=r"old, new.*`sheet`"):
        read_spectra(path, "reflectance")
    with pytest.raises(InputError, match="Did you mean 'new'"):
        read_spectra(path, "reflectance", sheet="neww")
    assert_is_the_example(read_spectra(path, "reflectance", sheet="New"))


def test_a_number_typed_as_an_id_in_a_workbook_has_no_decimals(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", scans=[SCANS[0], [7, *SCANS[1][1:]]])
    assert list(read_spectra(path, "reflectance").ids) == ["7"]


def test_a_stated_encoding_and_separator_are_used(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(as_csv(SCANS).replace("Ü-12/b", "洪湖").replace("007", "a;b").encode("gbk"))
    scans = read_spectra(path, "reflectance", encoding="gbk", separator=",")
    assert list(scans.ids) == ["a;b", "a;b", "洪湖"]
    with pytest.raises(InputError, match="not all utf-8 text"):
        read_spectra(path, "reflectance", encoding="utf-8")
    with pytest.raises(InputError, match="not an encoding"):
        read_spectra(path, "reflectance", encoding="klingon")


def test_a_comma_that_may_group_thousands_is_not_guessed(tmp_path):
    path = save(tmp_path / "a.csv", SCANS)
    lab = tmp_path / "lab.csv"
    lab.write_text("sample_id;ca\n007;1,234\n")
    with pytest.raises(InputError, match=r"'1,234'.*`decimal`"):
        read_spectra(path, "reflectance", lab=lab).numbers("ca")
    assert read_spectra(path, "reflectance", lab=lab, decimal=".").numbers("ca")[0] == 1234
    assert read_spectra(path, "reflectance", lab=lab, decimal=",").numbers("ca")[0] == 1.234
    lab.write_text("sample_id;ca;ph\n007;1,234;6,5\n")
    assert read_spectra(path, "reflectance", lab=lab).numbers("ca")[0] == 1.234
