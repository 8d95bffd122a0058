"""Many files as one dataset: folders, patterns, lab tables, replicates, grids and streaming."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilspec_cli.common.errors import InputError
from soilspec_cli.data.scans import Scans
from soilspec_cli.io.options import ReadOptions
from soilspec_cli.io.outputs import refuse_overwriting
from soilspec_cli.io.paths import input_files
from soilspec_cli.io.read import read_spectra, stream_spectra
from soilspec_cli.io.tables import parquet, text
from tests.io.asd_writer import write_asd
from tests.io.examples import LAB, NM, SCANS, SOIL, VALUES, save

PATTERN = "{sample_id}_{condition}_{replicate}"


@pytest.fixture
def folder(tmp_path):
    for name, scale in {"A_1_Dry_1": 1, "A_1_dry_2": 0.8, "A_1_wet_1": 0.5, "007_dry_1": 1}.items():
        write_asd(tmp_path / f"{name}.asd", scale * SOIL)
    for clutter in ("._A_1_wet_1.asd", "photo.jpg", "~$lab.xlsx"):
        (tmp_path / clutter).write_bytes(b"\0")
    return tmp_path


def test_folders_and_globs_give_sorted_scan_files(folder):
    names = [file.stem for file in input_files(folder)]
    assert names == ["007_dry_1", "A_1_Dry_1", "A_1_dry_2", "A_1_wet_1"]
    assert input_files([f"{folder}/*wet*", folder / "A_1_wet_1.asd"]) == [folder / "A_1_wet_1.asd"]
    with pytest.raises(InputError, match="holds no scan files"):
        input_files(f"{folder}/*.sed")
    with pytest.raises(InputError, match=r"Did you mean '007_dry_1\.asd'"):
        input_files(folder / "07_dry_1.asd")


def test_an_input_is_never_an_output(folder):
    table = save(folder / "scans.csv", SCANS)
    refuse_overwriting(folder / "new.csv", [table, None], lambda _: False, force=False)
    with pytest.raises(InputError, match="also an input"):
        refuse_overwriting(table, [*input_files(folder), None], lambda _: True, force=True)


def test_a_folder_with_a_pattern_a_lab_table_and_averaging(folder, caplog):
    lab = save(folder / "lab.csv", [["Code", "ORGC"], ["A_1", 2.5], ["7", 9.0]])
    columns = {"sample_id": "Code", "soc": "ORGC"}
    scans = read_spectra(folder, pattern=PATTERN, lab=lab, columns=columns, average=True)
    assert list(scans.ids) == ["007", "A_1", "A_1"]
    assert list(scans.meta["condition"]) == ["dry", "dry", "wet"]
    assert_allclose(scans.values, np.outer([1, 0.9, 0.5], SOIL))
    assert_array_equal(scans.numbers("soc"), [np.nan, 2.5, 2.5])
    assert caplog.messages == [
        f"{folder}: 1 of its files are of no known kind, and were not read: photo.jpg.",
        f"{lab} has no row for 1 of the scanned samples: 007.",
    ]


def test_a_pattern_can_take_a_field_from_the_folder(tmp_path):
    (tmp_path / "Wet").mkdir()
    write_asd(tmp_path / "Wet/S1-0003.asd", SOIL)
    scans = read_spectra(f"{tmp_path}/**/*.asd", pattern="{condition}/{sample_id}-*.asd")
    assert scans.meta.iloc[0, :2].tolist() == ["S1", "wet"]


def test_bad_patterns_are_named(folder):
    with pytest.raises(InputError, match="'007_dry_1' does not fit"):
        read_spectra(folder, pattern="{sample_id}-{condition}")
    with pytest.raises(InputError, match="fields in braces"):
        read_spectra(folder, pattern="{sample_id}_{condition")


def test_replicates_are_averaged_in_their_own_unit(tmp_path, caplog):
    rows = [["sample_id", "water", *NM], ["A", 10, *[1.0] * 6], ["A", 12, *[3.0] * 6]]
    scans = read_spectra(save(tmp_path / "a.csv", rows), "absorbance", average=True)
    assert_allclose(scans.values, 0.01)
    assert np.isnan(scans.numbers("water")).all()
    assert "replicates differ in water" in caplog.text


@pytest.mark.parametrize(
    ("lab", "message"),
    [
        ([*LAB, ["007", 5.0, "Loam"]], "differing rows for sample 007"),
        ([LAB[0], ["7", 5.0, "Loam"]], "shares no sample_id"),
        ([["code", "ph"], ["007", 5.0]], "has no column 'sample_id'"),
        ([["sample_id", "SOC"], ["007", 2.0]], "'soc' of sample '007' is 1.25 in"),
    ],
)
def test_bad_lab_tables(tmp_path, lab, message):
    with pytest.raises(InputError, match=message):
        read_spectra(
            save(tmp_path / "a.csv", SCANS), "reflectance", lab=save(tmp_path / "lab.csv", lab)
        )


def test_a_lab_table_fills_blanks_in_the_scan_table(tmp_path):
    lab = save(tmp_path / "lab.csv", [["sample_id", "soc"], ["007", "1.250"], ["Ü-12/b", 3]])
    scans = read_spectra(save(tmp_path / "a.csv", SCANS), "reflectance", lab=lab)
    assert scans.numbers("soc").tolist() == [1.25, 1.25, 3]


def test_different_grids_share_their_common_range_or_are_refused(tmp_path):
    def line(name, nm):
        return save(tmp_path / name, [["sample_id", *nm], [name, *(nm / 5000)]])

    fine, coarse = line("a.csv", np.arange(1000, 1101)), line("b.csv", np.arange(1050.5, 1200, 10))
    scans = read_spectra([fine, coarse], "reflectance")
    assert_array_equal(scans.wavelengths, np.arange(1050.5, 1100, 10))
    assert_allclose(scans.values, [scans.wavelengths / 5000] * 2)
    with pytest.raises(InputError, match=r"1000-1100 nm.*2000-2009 nm"):
        read_spectra([fine, line("c.csv", np.arange(2000, 2010))], "reflectance")


def test_streaming_batches_files_by_grid_and_goes_on_past_a_bad_one(folder):
    (folder / "A_1_bad.asd").write_bytes(b"as7")
    save(folder / "table.csv", SCANS)
    errors = []
    chunks = list(stream_spectra([folder], ReadOptions(unit="reflectance"), errors.append))
    assert [chunk.values.shape for chunk in chunks] == [(4, 2151), (3, 6)]
    assert len(errors) == 1
    assert "A_1_bad.asd is damaged" in str(errors[0])


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet"])
def test_a_large_table_streams_in_pieces_that_make_up_the_whole(tmp_path, monkeypatch, name):
    monkeypatch.setattr(text, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(parquet, "PIECE_CELLS", 200)
    frame = pd.DataFrame(np.tile(VALUES, (50, 1)), columns=map(str, NM))
    frame["sample_id"] = [f"{row:04d}" for row in frame.index]
    frame["note"] = 'two\nlines, "quoted"'
    (frame.to_parquet if name == "a.parquet" else frame.to_csv)(tmp_path / name, index=False)
    chunks = list(stream_spectra(tmp_path / name, ReadOptions(unit="reflectance"), pytest.fail))
    assert len(chunks) > 4
    for scans in (Scans.concat(chunks), read_spectra(tmp_path / name, "reflectance")):
        assert_array_equal(scans.values, frame.iloc[:, :6])
        assert list(scans.ids) == list(frame["sample_id"])
        assert set(scans.labels("note")) == {'two\nlines, "quoted"'}


def test_a_bad_cell_far_down_is_placed_by_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 500)
    path = save(tmp_path / "a.csv", [SCANS[0], *SCANS[1:] * 30, [*SCANS[1][:-1], "x"]])
    with pytest.raises(InputError, match="line 92, band 1200"):
        read_spectra(path, "reflectance")


def test_reading_a_csv_imports_nothing_heavy(tmp_path):
    code = (
        "import sys; from soilspec_cli.io import inspection, read, write;"
        "read.read_spectra(sys.argv[1], 'reflectance'); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, save(tmp_path / "a.csv", SCANS)]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    heavy = {"sklearn", "scipy.signal", "scipy.stats", "brukeropus", "rdata", "pooch"}
    assert not heavy.union(["python_calamine"]).intersection(loaded)
