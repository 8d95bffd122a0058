import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from soilspec_cli.common.errors import InputError
from soilspec_cli.data.scans import Scans


def scans_with(wavelengths=(400.0, 500.0), **columns):
    meta = pd.DataFrame(columns)
    meta.insert(0, "sample_id", [f"S{row}" for row in meta.index])
    return Scans(meta, np.array(wavelengths), np.ones((len(meta), len(wavelengths))), "lab.csv")


@pytest.mark.parametrize(
    "cells",
    [
        [1.5, np.nan, -2, 1200],
        [" 1.5", "NA", "-2", "1.2e3"],
        ["1,5", "", "−2", "1\u00a0200"],
        [1.5, None, "-2", 1200],
    ],
)
def test_numbers(cells):
    assert_array_equal(scans_with(soc=cells).numbers(" SOC"), [1.5, np.nan, -2, 1200])


@pytest.mark.parametrize("text", ["<0.1", "n.d.", "inf", "1e999", "1_0", "2,5"])
def test_text_among_numbers_is_named(text):
    scans = scans_with(soc=["1.5", text], clay=["3", "4"])
    assert scans.numbers("clay").tolist() == [3, 4]
    with pytest.raises(InputError, match=f"lab.csv: column 'soc', sample 'S1': '{text}'"):
        scans.numbers("soc")


def test_labels_are_as_typed():
    scans = scans_with(profile=["007", " 7 ", None], field=[1.0, 2.5, np.nan])
    assert scans.labels("profile").tolist() == ["007", "7", ""]
    assert scans.labels("field").tolist() == ["1", "2.5", ""]


def test_a_missing_column_gets_a_suggestion():
    scans = scans_with(Clay=[1], N=[2], n=[3])
    assert (scans.column("clay "), scans.column("n"), scans.column("silt")) == ("Clay", "n", None)
    with pytest.raises(InputError, match="Did you mean 'Clay'"):
        scans.numbers("Cley")


def test_concat_unites_the_columns():
    both = Scans.concat([scans_with(soc=[1.5], site=["a"]), scans_with(SOC=["2"], clay=["30"])])
    assert list(both.meta.columns) == ["sample_id", "soc", "site", "clay"]
    assert both.numbers("soc").tolist() == [1.5, 2]
    assert_array_equal(both.numbers("clay"), [np.nan, 30])
    assert both.labels("site").tolist() == ["a", ""]


def test_concat_refuses_other_bands():
    with pytest.raises(InputError, match=r"400-500 nm.*400-600 nm"):
        Scans.concat([scans_with(soc=[1]), scans_with((400, 600), soc=[1])])
