"""Tables of over a thousand bands take a quicker path, which must give the same scans."""

import numpy as np
import pytest

from soilspec_cli import InputError, read_spectra

GRID = np.arange(350, 1551)
VALUES = np.round(0.1 + GRID / 4000 + np.arange(3)[:, None] / 50, 5)
HEADER = ",".join(["sample_id", *map(str, GRID), "soc"])
ROWS = [
    ",".join([name, *map(str, row), "1.5"])
    for name, row in zip(["007", "Ü", "NA"], VALUES, strict=True)
]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join([HEADER, *ROWS, ""]),
        "\r\n".join([HEADER, *ROWS, ""]),
        "\r\n".join([HEADER, *ROWS]),
        "\n".join([HEADER, ROWS[0], "", *ROWS[1:]]),
        "\n".join([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
        ",\n".join([HEADER, *ROWS, ""]),
        "\n".join([HEADER, *ROWS]).replace(",", ";").replace(".", ","),
    ],
    ids=["plain", "crlf", "no last ending", "blank row", "header again", "trailing", "commas"],
)
def test_however_it_was_saved(tmp_path, text):
    (tmp_path / "wide.csv").write_bytes(text.encode())
    scans = read_spectra(tmp_path / "wide.csv", "reflectance")
    np.testing.assert_array_equal(scans.values, VALUES)
    assert (scans.ids.tolist(), scans.numbers("soc").tolist()) == (["007", "Ü", "NA"], [1.5] * 3)


def test_a_lost_cell_is_refused(tmp_path):
    (tmp_path / "wide.csv").write_text(
        "\n".join([HEADER, ROWS[0], ROWS[1].replace(",0.2075", "", 1), ROWS[2]]), "utf-8"
    )
    with pytest.raises(InputError, match="line 3"):
        read_spectra(tmp_path / "wide.csv", "reflectance")
