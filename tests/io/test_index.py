"""Index tables, and samples that are left out."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from soilspec_cli import InputError, read_spectra
from tests.io.asd_writer import write_asd
from tests.io.examples import SOIL

FILES = ["dry/001.asd", "dry/002.asd", "wet/001.asd", "wet/002.asd"]


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, name in enumerate(FILES):
        Path("scans", name).parent.mkdir(parents=True, exist_ok=True)
        write_asd(Path("scans", name), SOIL * (1 - number / 10))
    columns = {"Sample": ["A", "B", "B", "A"], "condition": ["Air dry", "dry", "wet", "wet"]}
    return pd.DataFrame({"File": FILES, **columns, "moisture": [0, 0, 21, 30], "soc": [1, 2, 2, 1]})


def read(index, path="scans/*/*.asd", **options):
    index.to_csv("index.csv", index=False)
    return read_spectra(path, index="index.csv", **options)


@pytest.mark.parametrize(
    "typed",
    [
        lambda name: name,
        lambda name: name.upper().removesuffix(".ASD"),
        lambda name: "C:\\Lab\\" + name.replace("/", "\\"),
    ],
)
def test_each_file_gets_its_row(index, typed):
    scans = read(index.assign(File=index["File"].map(typed))[::-1])
    assert scans.ids.tolist() == ["A", "B", "B", "A"]
    assert scans.labels("condition").tolist() == ["dry", "dry", "wet", "wet"]
    assert_allclose(scans.numbers("moisture"), [0, 0, 21, 30])
    assert_allclose(scans.values[:, 0] / SOIL[0], [1, 0.9, 0.8, 0.7], rtol=1e-6)


def test_scans_in_a_table_are_found_by_their_names(index):
    table = pd.DataFrame({"Wavelength": [500, 600, 700], "s1.asd": [1, 2, 3], "s2.asd": [2, 3, 4]})
    table.to_csv("export.csv", index=False)
    listed = index[:2].assign(File=["s2", "s1"]).rename(columns={"File": "Scan"})
    scans = read(listed, "export.csv", unit="percent", columns={"file": "Scan"})
    assert scans.ids.tolist() == ["B", "A"]


def test_what_is_unlisted_or_absent_is_named(index, caplog):
    index.loc[3, "File"] = "wet/003.asd"
    assert len(read(index)) == 3
    assert "so they are left out: 002.asd" in caplog.text
    assert "were not found: wet/003.asd" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[:2].assign(File=["001.asd", "002.asd"]), "List each file with its folder"),
        (lambda t: t.assign(File=FILES[:1] + FILES[:3]), "differing rows for dry/001.asd"),
        (lambda t: t.drop(columns="File"), "no column 'file'"),
        (lambda t: t.assign(File=list("wxyz")), "lists w, x, y"),
    ],
)
def test_an_unclear_index_is_refused(index, change, message):
    with pytest.raises(InputError, match=message):
        read(change(index))


def test_leaving_out_equals_deleting_and_is_reported(project):
    library = project.tables["library"]
    spoilt = library.copy()
    spoilt.iloc[3, 8:] = np.nan, *np.full(40, 30.0)
    project.save("spoilt", spoilt)
    project.save("library", library.drop([3, 7]))
    datasets = project.datasets("spoilt")
    datasets["library"]["leave_out"] = ["L003", "L007"]
    result = project.run(datasets=datasets, report=True)
    assert_allclose(result.predictions["predicted"], project.run().predictions["predicted"])
    assert "left out, as leave_out asks: L003, L007" in result.notes[0]
    datasets["library"]["leave_out"] = ["L003", "L07"]
    with pytest.raises(
        InputError, match=r"leave_out names 'L07', which is not there. Did you mean"
    ):
        project.run(datasets=datasets)
