from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from soilspec_cli import (
    MSC,
    SNV,
    ContinuumRemoval,
    Detrend,
    InputError,
    Resample,
    SavitzkyGolay,
    Scans,
    Trim,
)
from soilspec_cli.preprocess.preprocessing import Preprocessing
from tests.made_up import GRID, soils

SMOOTH = ("savgol", {"window_nm": 11, "order": 2})
HONGHU = [SMOOTH, ("trim", {"range_nm": (400, 2400)}), ("resample", {"step_nm": 10})]
ABSORBANCE, HULL = ("absorbance", {}), ("continuum_removal", {})
FINE = np.arange(350.0, 2501)


def process(recipe, values, grid=GRID, model_grid=None, **columns):
    meta = pd.DataFrame({"sample_id": [f"s{i}" for i in range(len(values))], **columns})
    scans = Scans(meta, grid, np.array(values), "scans.csv")
    return Preprocessing(recipe, grid if model_grid is None else model_grid).apply(scans)


@pytest.mark.parametrize(
    ("name", "recipe"),
    [
        ("sg_w11_p2_d0", [SMOOTH]),
        ("sg_w11_p2_d1", [("savgol", {"window": 11, "derivative": 1})]),
        ("sg_w21_p3_d2", [("savgol", {"window_nm": 21, "order": 3, "derivative": 2})]),
        ("snv", [("snv", {})]),
        ("splice_1000_1800", [("splice", {"at": (1000, 1800)})]),
        ("cr_reflectance", [HULL]),
        ("cr_absorbance", [ABSORBANCE, HULL]),
        ("chain_sg_10nm", HONGHU),
        ("chain_sg_10nm_cr", [*HONGHU, HULL]),
    ],
)
def test_matches_prospectr(r, name, recipe):
    expected = r.read(f"pre_{name}").iloc[:, 1:]
    bands = expected.columns.astype(float)
    result = process(recipe, r.read("input_raw").iloc[:, 1:], FINE)
    assert result.wavelengths[[0, -1]].tolist() == [bands[0], bands[-1]]
    picked = result.values[:, np.searchsorted(result.wavelengths, bands)]
    assert_allclose(picked, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("method", ["linear", "spline"])
def test_resampling_matches_prospectr(r, method):
    expected = r.read(f"pre_resample_{method}").iloc[:, 1:]
    bands = expected.columns.astype(float)
    recipe = [("resample", {"to": list(bands), "method": method})]
    gap = np.abs(process(recipe, r.read("input_raw").iloc[:, 1:], FINE).values - expected.values)
    near_ends = ((bands < 370) | (bands > 2480)) & (method == "spline")  # other end conditions
    assert gap[:, ~near_ends].max() < 1e-9
    assert gap.max() < 2e-4


@pytest.mark.parametrize(
    "step",
    [
        ("savgol", {"window": 5, "derivative": 1}),
        ("exclude", {"ranges_nm": [1300, 1500]}),
        ("resample", {"step_nm": 35}),
        ("splice", {"bands": 3}),
        ("snv", {}),
        ("detrend", {}),
        ("msc", {"reference": list(GRID / 4000)}),
        ABSORBANCE,
        HULL,
    ],
    ids=lambda step: step[0],
)
def test_one_scan_gives_what_it_gives_in_a_batch(step):
    dry = soils(3000)[0]
    batch = process([step], dry).values
    for row in (0, 2000, 2999):
        assert_allclose(process([step], dry[[row]]).values[0], batch[row], atol=1e-10)


def test_hull_matches_a_plain_one_in_any_unit_with_a_dark_first_band():
    X = np.random.default_rng(1).uniform(0.1, 0.6, (20, len(GRID)))
    X[:10, 0] = 0
    chords = [
        np.where((GRID[a] <= GRID) & (GRID[b] >= GRID), np.interp(GRID, GRID[[a, b]], x[[a, b]]), 0)
        for x in X
        for a, b in zip(*np.triu_indices(len(GRID), 1), strict=True)
    ]
    hull = np.reshape(chords, (20, -1, len(GRID))).max(axis=1)
    for grid in (GRID, GRID / 1000):
        removed = ContinuumRemoval(wavelengths=grid).fit_transform(X)
        assert_allclose(removed[:, 1:], X[:, 1:] / hull[:, 1:], atol=1e-11)
        assert_allclose(removed[:, 0], 1)


def test_bad_values_name_the_sample_and_band_unless_they_are_trimmed():
    dry = soils(3)[0]
    dry[1, 0] = 0
    with pytest.raises(
        InputError, match=r"scans.csv: sample 's1' has a reflectance of 0 .* 400 nm"
    ):
        process([ABSORBANCE], dry)
    dry[2, 0] = np.nan
    with pytest.raises(InputError, match="'s2' has no value at 400 nm"):
        process([], dry)
    trim = ("trim", {"range_nm": (450, 2400)})
    for recipe in ([trim, ABSORBANCE], [ABSORBANCE, trim]):
        assert_allclose(process(recipe, dry).values, -np.log10(dry[:, 1:]))
    with pytest.raises(InputError, match="'s0' is flat"):
        process([("snv", {})], np.full((1, len(GRID)), 0.3))


def test_nothing_crosses_a_gap():
    grid = np.r_[400:1000:10, 1200:1500:10].astype(float)
    values = np.where(grid < 1100, 0.2, 0.6)[None]
    for step in (("savgol", {"window": 5}), ("resample", {"step_nm": 4})):
        result = process([step], values, grid)
        assert not np.any((result.wavelengths > 990) & (result.wavelengths < 1200))
        assert_allclose(result.values[0], np.where(result.wavelengths < 1100, 0.2, 0.6))
    for outside in (1100, 1600):
        with pytest.raises(InputError, match=f"{outside}.0 nm lie outside 400-990, 1200-1490 nm"):
            process([("resample", {"to": [500, outside]})], values, grid)


def test_smoothing_keeps_a_parabola_on_an_uneven_grid():
    grid = 1e7 / np.linspace(7400, 3900, 80)
    result = process([("savgol", {"window": 7, "along": "nm"})], [(grid / 3000) ** 2], grid)
    assert_allclose(result.values[0], (result.wavelengths / 3000) ** 2)


def test_smoothing_keeps_a_parabola_on_a_grid_that_is_even_in_nothing():
    grid = 500 + np.random.default_rng(0).uniform(7, 13, 80).cumsum()
    result = process([("savgol", {"window": 7})], [(grid / 3000) ** 2], grid)
    assert_allclose(result.values[0], (result.wavelengths / 3000) ** 2)


def test_other_grids_are_resampled_where_they_cover_what_is_needed():
    grid = np.arange(388.5, 2420, 3)
    result = process(HONGHU, [grid / 3000], grid, model_grid=FINE)
    assert_allclose(result.values[0], np.arange(400, 2401, 10) / 3000)
    with pytest.raises(InputError, match=r"cover 688.5-2419.5 nm, but the model needs 395-2405"):
        process(HONGHU, [grid[100:] / 3000], grid[100:], model_grid=FINE)


def test_a_files_own_detector_joins_are_used():
    stepped = [0.3 + 0.05 * (join < FINE) for join in (1800, 1830)]
    joins = {"splice1_nm": [1000, np.nan], "splice2_nm": [1800, np.nan]}
    assert_allclose(process([("splice", {})], stepped, FINE, **joins).values, 0.3)


def test_a_pipeline_passes_wavelengths_along():
    dry = soils(4)[0]
    steps = make_pipeline(SavitzkyGolay(window=5), Trim((800, 2000)), SNV())
    result = steps.set_output(transform="pandas").fit_transform(pd.DataFrame(dry, columns=GRID))
    recipe = [("savgol", {"window": 5}), ("trim", {"range_nm": (800, 2000)}), ("snv", {})]
    assert_allclose(result, process(recipe, dry).values)
    with pytest.raises(InputError, match="needs the wavelengths"):
        Trim((800, 2000)).fit(dry)


def test_scatter_corrections_match_prospectr():
    folder = Path(__file__).parents[1] / "reference"
    X = pd.read_csv(folder / "input_raw.csv").iloc[:, 1:]
    found = {
        "msc_first_three": MSC().fit(X[:3]).transform(X),
        "snv_detrend": Detrend(wavelengths=FINE).fit_transform(SNV().fit_transform(X)),
        "snv_detrend_3": Detrend(3, wavelengths=FINE).fit_transform(SNV().fit_transform(X)),
    }
    for name, ours in found.items():
        expected = pd.read_csv(folder / f"pre_{name}.csv").iloc[:, 1:]
        assert_allclose(ours[:, ::50], expected, rtol=0, atol=1e-9, err_msg=name)


def test_mir_steps_are_in_wavenumbers():
    wavenumbers = np.round(np.arange(4000, 600, -1.9286), 1)  # rounded, as headers are
    table = pd.DataFrame([(wavenumbers / 4000) ** 2], columns=[f"{n}cm-1" for n in wavenumbers])
    by_width = SavitzkyGolay(window_cm1=19.3, derivative=1).fit_transform(table)
    assert_allclose(by_width, SavitzkyGolay(window=11, derivative=1).fit_transform(table))
    coarse = Resample(step_cm1=8).set_output(transform="pandas").fit_transform(table)
    wanted = np.arange(4000, 601, -8)
    assert coarse.columns.tolist() == [f"{n}cm-1" for n in wanted]
    assert_allclose(coarse.iloc[0], (wanted / 4000) ** 2, atol=1e-7)
    assert_allclose(Detrend().fit_transform(table), 0, atol=1e-9)  # a parabola in cm⁻¹, not in nm
