import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilspec_cli.common.errors import InputError
from soilspec_cli.io.read import read_spectra
from tests.io.asd_writer import WAVELENGTHS, write_asd
from tests.io.examples import SOIL, VALUES, sed_text, sig_text


@pytest.fixture
def real(shared):
    return shared / "data/instrument-files"


@pytest.mark.parametrize("description", [b"", b"a longer note on the panel"])
def test_asd_counts_are_divided_by_the_white_reference(tmp_path, description):
    path = write_asd(tmp_path / "a.ASD", SOIL, (1000, 1830), description)
    scans = read_spectra(path, "absorbance")  # the file's own unit counts
    assert_array_equal(scans.wavelengths, WAVELENGTHS)
    assert_array_equal(scans.values, [SOIL])
    assert (scans.numbers("splice1_nm"), scans.numbers("splice2_nm")) == (1000, 1830)


def test_asd_with_no_reference_is_refused(tmp_path):
    with pytest.raises(InputError, match="radiance with no white reference"):
        read_spectra(write_asd(tmp_path / "a.asd", SOIL, referenced=False))


def test_the_unit_of_sed_files_is_read_per_file(tmp_path):
    (tmp_path / "a.sed").write_text(sed_text(100 * VALUES[0]))
    (tmp_path / "b.sed").write_text(sed_text(VALUES[1], "Reflect. [1.0]").replace("\t 0.", "\t 0,"))
    assert_allclose(read_spectra(tmp_path).values, VALUES[:2])


def test_a_sed_file_that_lost_its_last_lines_is_refused(tmp_path):
    (tmp_path / "a.sed").write_text(sed_text(VALUES[0]).rsplit(" 1200", 1)[0])
    with pytest.raises(InputError, match="5 of its 6 channels"):
        read_spectra(tmp_path)


def test_sig_keeps_the_later_detector_where_two_overlap(tmp_path):
    (tmp_path / "a.sig").write_text(sig_text([10, 11, 12, 20, 21], [960, 975, 990, 970, 985]))
    scans = read_spectra(tmp_path)
    assert scans.wavelengths.tolist() == [960, 970, 985]
    assert_allclose(scans.values, [[0.1, 0.2, 0.21]])


def test_real_asd_files(real):
    expected = pd.read_csv(real / "expected_asd_reflectance.csv", index_col="file")
    assert len(expected) == 6
    for name, row in expected.iterrows():
        scans = read_spectra(real / name)
        assert_array_equal(scans.wavelengths, WAVELENGTHS)
        assert_allclose(scans.values[0, row.index.astype(int) - 350], row, atol=1e-6)
        joins_late = name in ("101453MD01.asd", "v8sample00001.asd")
        assert scans.numbers("splice2_nm") == (1830 if joins_late else 1800)


@pytest.mark.parametrize(
    ("name", "unit", "shape", "ends", "first_value"),
    [
        ("1566060_09506.sed", None, (1, 2151), (350, 2500), 0.233105),
        ("ACPL_D2_P1_T_1_000.sig", None, (1, 988), (340.5, 2522.8), 0.0788),
        ("BNL13001_000_moc.sig", None, (1, 982), (338.2, 2517.2), 0.0855),
        ("sample_visnir_data.csv", "reflectance", (20, 2151), (350, 2500), 0.0855113771723862),
        ("neospectra_ossl_50samples_slice.csv", "reflectance", (24, 601), (1350, 2550), 0.37305),
        ("viewspec_export.txt", "reflectance", (6, 2151), (350, 2500), 0.0612448094525228),
    ],
)
def test_real_text_files(real, name, unit, shape, ends, first_value):
    scans = read_spectra(real / name, unit)
    assert scans.values.shape == shape
    assert tuple(scans.wavelengths[[0, -1]]) == ends
    assert (np.diff(scans.wavelengths) > 0).all()
    assert scans.values[0, 0] == pytest.approx(first_value)


def test_real_descending_percent_table(real):
    path = real / "sample_neospectra_data.csv"
    expected = pd.read_csv(path, index_col=0).iloc[:, ::-1]
    scans = read_spectra(path, "percent")
    assert_allclose(scans.wavelengths, expected.columns.astype(float))
    assert_allclose(scans.values, expected / 100)


def test_real_opus_file(real):
    from brukeropus import read_opus

    path = real / "BF_lo_01_soil_cal.1"
    scans, expected = read_spectra(path), read_opus(str(path)).a
    assert list(scans.ids) == ["BF_lo_01_soil_cal"]
    assert_allclose(scans.wavelengths, 1e7 / expected.x)
    assert_allclose(-np.log10(scans.values[0]), expected.y, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("v7sample00000.asd", "radiance with no white reference"),
        ("1566060_15025_energy_only.sed", "no reflectance column"),
    ],
)
def test_real_files_with_no_reflectance_are_refused(real, name, reason):
    with pytest.raises(InputError, match=reason):
        read_spectra(real / name)


def test_icraf_library(shared):
    columns = {"sample_id": "Batch_Labid", "soc": "ORGC", "profile": "Plotcode"}
    scans = read_spectra(shared / "data/icraf/library.csv.gz", "reflectance", columns=columns)
    assert scans.values.shape == (4080, 180)
    assert len(set(scans.labels("profile"))) == 712
    assert scans.numbers("soc")[0] == 0.95
    assert np.isnan(scans.numbers("ORGN")[1])


@pytest.mark.parametrize(
    ("name", "wrong", "likely"),
    [("library", "absorbance", "reflectance"), ("pairs", "reflectance", "absorbance")],
)
def test_real_soils_in_the_wrong_unit_are_refused(shared, name, wrong, likely):
    with pytest.raises(InputError, match=f"look like {likely}"):
        read_spectra(shared / f"data/geeves/{name}.csv.gz", wrong)
