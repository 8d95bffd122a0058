"""Files that are not what they seem are read rightly, or refused by name."""

import json
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import soilspec_cli as soil
from soilspec_cli import InputError, read_spectra, run_experiment
from tests.io.asd_writer import WAVELENGTHS, write_asd
from tests.made_up import GRID, soils
from tests.project import EPO, cli

INPUTS = Path(__file__).parent / "inputs"
BANDS = [f"{nm:.0f}" for nm in GRID]
SOIL = 0.1 + WAVELENGTHS / 6000


def text_file(folder, text, name="scans.csv"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("name", ["cut.csv", "with_footer.csv"])
def test_a_wavelength_column_for_each_scan_is_refused(name):
    with pytest.raises(InputError, match=f"{name}, line 2: there is a column of wavelengths for"):
        read_spectra(INPUTS / name, "percent")


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (",loam,clay\nWavelength,%R,%R", "every scan is headed '%R'"),
        ("Wavelength,loam,dry,clay", "4 headers stand over 3 columns"),
    ],
)
def test_headers_that_do_not_describe_their_columns(tmp_path, header, message):
    rows = "".join(f"\n{nm},{nm / 30},{nm / 25}" for nm in range(400, 1000, 50))
    with pytest.raises(InputError, match=message):
        read_spectra(text_file(tmp_path, header + rows), "percent")


@pytest.mark.parametrize("rows", [["Mean", "SD"], ["AVERAGE"], ["SD"], ["min", "max"]])
def test_summary_rows_are_not_soils(project, rows, caplog):
    table = project.tables["library"][["sample_id", *BANDS]]
    how = [{"SD": "std", "AVERAGE": "mean"}.get(name, name.lower()) for name in rows]
    summary = table[BANDS].agg(how).assign(sample_id=rows)
    assert len(read_spectra(project.save("new", pd.concat([table, summary])), "reflectance")) == 80
    assert rows[0] in caplog.text


def test_a_soil_may_be_called_sd(project):
    table = project.tables["library"].replace("L007", "SD")
    assert len(read_spectra(project.save("new", table), "reflectance")) == 80


@pytest.mark.parametrize("bands", [BANDS, BANDS[:25], BANDS[::-1]])
@pytest.mark.parametrize("first", [False, True])
def test_columns_of_years_are_not_bands(project, bands, first):
    table = project.tables["library"].assign(**{"2019": 1.5, "2020": 2.5})
    columns = ["2019", "2020", *bands] if first else [*bands, "2019", "2020"]
    scans = read_spectra(project.save("new", table[["sample_id", *columns]]), "reflectance")
    assert (len(scans.wavelengths), scans.numbers("2020")[0]) == (len(bands), 2.5)


@pytest.mark.parametrize("header", ["Lab No", "Probe"])
def test_consecutive_lab_ids_are_not_wavelengths(project, header):
    table = project.tables["library"][["soc", "clay"]].set_axis(range(1001, 1081))
    table.to_csv(project.folder / "lab.csv", index_label=header)
    with pytest.raises(InputError, match="no bands were found"):
        read_spectra(project.folder / "lab.csv", "percent")
    assert len(read_spectra(INPUTS / "book.xlsx", "reflectance")) == 12


def test_an_instruments_warnings_are_said_for_each_scan(tmp_path, caplog):
    for name, flags in (("a", 0), ("b", 0b101)):
        data = bytearray(write_asd(tmp_path / f"{name}.asd", SOIL).read_bytes())
        data[422] = flags
        (tmp_path / f"{name}.asd").write_bytes(data)
    read_spectra(tmp_path)
    read_spectra(INPUTS / "saturated.sig")
    assert caplog.messages == [
        "The instrument warns of VNIR saturation and SWIR2 saturation: b.",
        "The instrument warns of error 7 in the target: saturated.",
    ]


def test_a_sig_files_joins_reach_splice():
    scans = read_spectra(INPUTS / "step.sig")
    joins = tuple(scans.numbers(name)[0] for name in ("splice1_nm", "splice2_nm"))
    joined = soil.Splice(joins, wavelengths=scans.wavelengths).fit_transform(scans.values)
    assert np.abs(np.diff(scans.values)).max() > 0.03 > 10 * np.abs(np.diff(joined)).max()


def test_a_folders_processed_asd_files_are_read_and_the_rest_counted(tmp_path, caplog):
    for name in ("S1.asd", "S2.asd.sco", "S3.asd.ref", "S4.spc"):
        write_asd(tmp_path / name, SOIL)
    scans = read_spectra(tmp_path)
    assert scans.ids.tolist() == ["S1", "S2", "S3"]
    assert_allclose(scans.values, [SOIL] * 3)
    assert "1 of its files are of no known kind, and were not read: S4.spc" in caplog.text


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_older_and_open_workbooks(suffix):
    scans = read_spectra(INPUTS / f"two_scans.{suffix}", "reflectance")
    assert (scans.ids.tolist(), scans.values.tolist()) == (
        ["a", "b"],
        [[0.1, 0.2, 0.3], [0.2, 0.3, 0.4]],
    )


def test_a_sed_file_with_a_ratio_column(tmp_path):
    text = "Data:\nWvl\tTgt./Ref. [1.0]\n400\t0.1\n500\t0.2\n600\t0.3\n"
    assert read_spectra(text_file(tmp_path, text, "a.sed")).values.tolist() == [[0.1, 0.2, 0.3]]


def test_compact_opus_absorbance(tmp_path, shared):
    original = shared / "data/instrument-files/BF_lo_01_soil_cal.1"
    data = bytearray(original.read_bytes())
    start, _, count = struct.unpack_from("<3i", data, 12)
    for place in range(start, start + 12 * count, 12):
        (kind,) = struct.unpack_from("<I", data, place)
        if (kind >> 10) & 0x7F in (4, 12):  # absorbance or reflectance: mark the block compact
            struct.pack_into("<I", data, place, kind & ~(7 << 19) | 4 << 19)
    (tmp_path / "compact.0").write_bytes(data)
    assert_allclose(read_spectra(tmp_path / "compact.0").values, read_spectra(original).values)


@pytest.mark.parametrize("index", [None, "code", "Sample.ID"])
def test_ids_in_a_parquet_index_or_as_r_spells_them(project, index):
    table = project.tables["library"].set_index("sample_id").rename_axis(index)
    table = table.reset_index() if index == "Sample.ID" else table
    table.to_parquet(project.folder / "a.parquet")
    assert read_spectra(project.folder / "a.parquet", "reflectance").ids[3] == "L003"


@pytest.mark.parametrize(
    ("name", "text", "fix"),
    [
        (
            "a.csv",
            "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
            "git lfs pull",
        ),
        ("a.xlsx", "<!DOCTYPE html>\n<html><body>Sign in</body></html>\n", "web page"),
        ("a.spc", "\0K\1" + "\0" * 600, "Export the scans as CSV"),
        ("a.SPA", "Spectral Data File\r\n" + "\0" * 600, "Export the scans as CSV"),
    ],
    ids=["lfs", "page", "spc", "spa"],
)
def test_what_is_no_scan_file_is_called_that(tmp_path, name, text, fix):
    with pytest.raises(InputError, match=f"{name} is not a supported scan file.*{fix}"):
        read_spectra(text_file(tmp_path, text, name), "reflectance")


def test_a_glob_under_a_folder_with_brackets(tmp_path):
    (folder := tmp_path / "br [2020]/day1").mkdir(parents=True)
    write_asd(folder / "a.asd", SOIL)
    assert len(read_spectra(tmp_path / "br [2020]/**/*.asd")) == 1


def test_a_far_cell_is_refused_if_it_holds_a_value_and_ignored_if_not():
    assert len(read_spectra(INPUTS / "formatted.xlsx", "reflectance")) == 60
    with pytest.raises(InputError, match=r"down to row 1,000,000.*Delete stray cells"):
        read_spectra(INPUTS / "stray.xlsx", "reflectance")


@pytest.mark.parametrize("model", ["pls", "mbl", "bayesian_lasso", EPO | {"type": "auto"}], ids=str)
def test_a_tiny_library_runs_or_gives_one_line(project, model):
    for count in range(1, 12):
        project.save("library", project.tables["library"][:count])
        done = cli("run", project.config(model=model), "--out", project.out)
        assert done.exit_code == (2 if count < 5 else 0), done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_on_stdout_is_one_line(project):
    line = [sys.executable, "-m", "soilspec_cli", "inspect", project.folder / "library.csv"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize("edit", ["provenance", "coefficients"])
def test_an_edited_model_is_refused(project, edit):
    cli("fit", project.config(), "--out", project.folder / "m")
    with (
        zipfile.ZipFile(project.folder / "m") as old,
        zipfile.ZipFile(project.folder / "x", "w") as new,
    ):
        document = json.loads(old.read("model.json"))
        given = document["chain"]["given"]
        if edit == "provenance":
            del given["provenance"]["mapping"]["data"]
        else:
            given["predictors"][0]["given"]["model"]["fitted"]["coef_"] = [1, 2]
        new.writestr("model.json", json.dumps(document))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    with pytest.raises(InputError, match="is damaged"):
        soil.load_model(project.folder / "x")


def test_whole_numbers_may_be_floats():
    X, _, y = soils(30)
    for whole, floating in (
        (soil.SavitzkyGolay(window=11, derivative=1), soil.SavitzkyGolay(None, 2.0, 1.0, 11.0)),
        (soil.Splice(bands=10), soil.Splice(bands=10.0)),
    ):
        assert_allclose(
            *(s.set_params(wavelengths=GRID).fit_transform(X) for s in (whole, floating))
        )
    for whole, floating in (
        (soil.PLS(3, cv=5), soil.PLS(3.0, cv=5.0)),
        (soil.MBL(20, max_pcs=5), soil.MBL(20.0, max_pcs=5.0)),
        (soil.BayesianLasso(3, 200, 50), soil.BayesianLasso(3.0, 200.0, 50.0)),
    ):
        assert_allclose(*(model.fit(X, y).predict(X) for model in (whole, floating)))


def test_coefficients_need_memory_in_proportion_to_the_bands(project):
    config = project.config(correction=EPO, preprocessing=[{"resample": {"step_nm": 0.4}}])
    tracemalloc.start()
    run_experiment(config, project.out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 5001**2 / 2  # half of one bands × bands matrix
