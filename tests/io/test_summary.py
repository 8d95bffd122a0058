import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

from soilspec_cli.common.errors import InputError
from soilspec_cli.io.inspection import inspect_files
from soilspec_cli.io.options import ReadOptions
from tests.io.asd_writer import write_asd
from tests.io.examples import SCANS, SOIL, VALUES, save


def test_a_table_with_no_unit_is_read_in_the_likely_one(tmp_path):
    rows = [SCANS[0], *([*row[:3], *(100 * v for v in row[3:])] for row in SCANS[1:])]
    path = save(tmp_path / "a.csv", rows)
    inspection = inspect_files([path], ReadOptions())
    facts = dict(inspection.facts)
    assert_allclose(inspection.scans.values, VALUES)
    assert facts["Unit"] == "likely percent"
    assert (facts["Scans"], facts["Soils"]) == ("3", "2 (007, Ü-12/b)")
    assert facts["Conditions"] == "dry (2), wet (1)"
    assert facts["Pairs"].startswith("1 soils")
    assert facts["Lab columns"] == "soc (2 values, 1.25 to 1.25)"
    entry = yaml.safe_load(inspection.suggestion)["datasets"]["calibration"]["pairs"]
    assert entry == {"path": path.as_posix(), "unit": "percent"}
    with pytest.raises(InputError, match="look like percent"):
        inspect_files([path], ReadOptions(), guess_unit=False)


def test_gaps_and_an_unsure_unit_are_said(tmp_path):
    nm = [*range(1500, 1600, 10), *range(2000, 2100, 10)]
    path = save(tmp_path / "a.csv", [["id", *nm], ["A", *np.linspace(0.3, 0.4, 20)]])
    facts = dict(inspect_files(path, ReadOptions()).facts)
    assert facts["Grid"] == "20 bands, 1500-1590, 2000-2090 nm, every 10 nm"
    assert facts["Gaps"] == "1590-2000 nm"
    assert "would also fit absorbance" in facts["Unit"]


def test_suspect_scans_and_unreadable_files_are_named(tmp_path):
    (tmp_path / "bad.asd").write_bytes(b"")
    with pytest.raises(InputError, match=r"bad\.asd"):
        inspect_files(tmp_path, ReadOptions())
    write_asd(tmp_path / "soil.asd", SOIL)
    write_asd(tmp_path / "panel.asd", 0.95 + SOIL / 10)
    inspection = inspect_files(tmp_path, ReadOptions())
    assert dict(inspection.facts)["Suspect scans"] == "1 as bright as a white reference (panel)"
    assert "bad.asd" in dict(inspection.facts)["Unreadable"]
    assert len(inspection.unreadable) == 1
