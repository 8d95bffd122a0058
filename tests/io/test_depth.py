import numpy as np
import pytest
from numpy.testing import assert_allclose

from soilspec_cli.common.errors import InputError
from soilspec_cli.io.read import read_spectra
from tests.io.examples import save

HORIZONS = [
    ["sample_id", "profile", "top_cm", "bottom_cm", "soc"],
    ["Ap", "007", 0, 10, 2.0],
    ["Bt", "007", 10, 18, 1.0],
    ["C", "007", 30, 40, 0.1],
    ["A", "7", 0, 5, 3.0],
]
# profile, end depth, absorbance at every band; out of order on purpose
PROBE = [("007", 13, 0.9), ("7", 3, 0.4), ("007", 6, 0.3), ("007", 9, 0.6), ("007", 20, 1.1)]
PROBE += [("7", 8, 0.9), ("lone", 4, 0.5)]


@pytest.fixture
def align(tmp_path):
    def read(probe=PROBE, horizons=HORIZONS, extra=()):
        rows = [["profile", "depth_cm", *extra, 1500, 1600, 1700]]
        rows += [[*row[:-1], *[row[-1]] * 3] for row in probe]
        table = save(tmp_path / "horizons.csv", horizons)
        return read_spectra(save(tmp_path / "probe.csv", rows), "absorbance", horizons=table)

    return read


def test_a_case_worked_by_hand(align, caplog):
    # Profile 007. The first scan ends at 6 cm and stands for 4 cm, so the scans cover
    # 2-6 (0.3), 6-9 (0.6), 9-13 (0.9) and 13-20 (1.1). The third is shared by two horizons.
    #   Ap, 0-10:  (4 × 0.3 + 3 × 0.6 + 1 × 0.9) / 8 = 3.9 / 8 = 0.4875, 8 of 10 cm covered
    #   Bt, 10-18: (3 × 0.9 + 5 × 1.1) / 8 = 8.2 / 8 = 1.025
    #   C, 30-40:  no scan
    # Profile 7. The first scan ends at 3 cm, so it starts at the surface: 0-3 (0.4), 3-8 (0.9).
    #   A, 0-5:    (3 × 0.4 + 2 × 0.9) / 5 = 0.6
    scans = align()
    assert list(scans.ids) == ["Ap", "Bt", "A"]
    assert_allclose(-np.log10(scans.values), np.outer([0.4875, 1.025, 0.6], np.ones(3)))
    assert scans.numbers("soc").tolist() == [2, 1, 3]
    assert scans.labels("profile").tolist() == ["007", "007", "7"]
    assert [message.split(".csv: ")[1] for message in caplog.messages] == [
        "1 horizons have no scan and are dropped: C.",
        "1 horizons are only partly covered by scans: Ap.",
        "1 profiles have no horizons: lone.",
    ]


def test_each_condition_is_aligned_by_itself_and_keeps_its_constant_columns(align):
    probe = [("7", 4, "Dry", "Loam", 0.2), ("7", 4, "field", "Loam", 0.5)]
    scans = align([*probe, ("7", 9, "field", "Loam", 1.0)], extra=["condition", "class"])
    assert scans.meta[["sample_id", "condition", "class"]].to_numpy().tolist() == [
        ["A", "dry", "Loam"],
        ["A", "field", "Loam"],
    ]
    assert_allclose(-np.log10(scans.values[:, 0]), [0.2, (4 * 0.5 + 1.0) / 5])


def test_the_next_scan_does_not_stretch_over_one_with_no_values(align):
    scans = align([("7", 1, 0.2), ("7", 4, ""), ("7", 5, 0.8)])
    assert_allclose(-np.log10(scans.values[0]), 0.5)


@pytest.mark.parametrize(
    ("probe", "horizons", "message"),
    [
        ([("7", 3, 0.4), ("7", 3, 0.5)], HORIZONS, "'7' has two scans that end at 3 cm"),
        ([("7", -3, 0.4), ("7", -8, 0.5)], HORIZONS, "Count depth downward"),
        ([("7", 3, 0.4), ("7", "", 0.5)], HORIZONS, "'probe:2' has no depth_cm"),
        ([("P7", 3, 0.4)], HORIZONS, "named alike"),
        (PROBE, [HORIZONS[0], ["A", "7", 5, 0, 1]], "'A' runs from 5 to 0 cm"),
        (PROBE, [row[:3] for row in HORIZONS], "no column 'bottom_cm'"),
    ],
)
def test_bad_depths_are_named(align, probe, horizons, message):
    with pytest.raises(InputError, match=message):
        align(probe, horizons)
