import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilspec_cli.data.scans import Scans
from soilspec_cli.io.read import read_spectra
from soilspec_cli.io.write import spreadsheet_safe, write_csv, write_scans

PLAIN = ["007", "-5", "+1.5e3", "NA", "'tis", 'a "b", c', "Ü"]
FORMULAS = ["=A1", "+A1", "-2+3", "@x", "'=A1", "'-5"]


def test_only_formulas_get_an_apostrophe():
    frame = pd.DataFrame({"=id": PLAIN + FORMULAS, "bias": -1.0})
    safe = spreadsheet_safe(frame)
    assert list(safe.columns) == ["'=id", "bias"]
    assert list(safe["'=id"]) == PLAIN + [f"'{text}" for text in FORMULAS]
    assert (safe["bias"] == -1).all()
    assert list(frame["=id"]) == PLAIN + FORMULAS


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
@pytest.mark.parametrize("nm", [[1500, 1501.25, 1502], [2501.63, 9000, 1e7 / 499.7]])
def test_scans_read_back_as_they_were(tmp_path, name, nm):
    ids = PLAIN + FORMULAS
    values = np.random.default_rng(0).uniform(0.1, 0.6, (len(ids), 3))
    values[1, 1] = np.nan
    meta = pd.DataFrame({"sample_id": ids, "condition": "dry", "soc": values[:, 1]})
    write_scans(Scans(meta, np.array(nm), values), tmp_path / name)
    scans = read_spectra(tmp_path / name, "reflectance")
    assert list(scans.ids) == ids
    assert_array_equal(scans.values, values)
    assert_array_equal(scans.numbers("soc"), values[:, 1])
    assert_allclose(scans.wavelengths, nm, rtol=1e-11)


def test_frames_of_any_types_make_one_csv(tmp_path):
    frame = pd.DataFrame(
        {
            "mixed": ["=1", 2],
            "kind": pd.Categorical(["@a", None]),
            "none": [None, None],
            "x": [0.1 + 0.2, np.nan],
            "flag": [True, False],
        }
    )
    write_csv([frame, frame[:0], frame[1:]], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        "mixed,kind,none,x,flag",
        "'=1,'@a,,0.30000000000000004,true",
        "2,,,,false",
        "2,,,,false",
    ]


def test_a_failure_leaves_the_earlier_file_whole(tmp_path):
    def frames():
        yield pd.DataFrame({"x": [1]})
        raise RuntimeError

    (tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(RuntimeError):
        write_csv(frames(), tmp_path / "a.csv")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
