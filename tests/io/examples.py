"""Small tables and instrument files whose right values are known."""

import numpy as np

from tests.io.asd_writer import WAVELENGTHS

NM = [400, 450, 480, 800, 1000, 1200]
VALUES = np.array(
    [
        [0.0812, 0.1034, 0.1411, 0.3123, 0.3567, 0.4012],
        [0.0412, 0.0534, 0.0711, 0.2123, 0.2567, 0.2912],
        [0.0912, 0.1134, 0.1511, 0.3223, 0.3667, 0.4112],
    ]
)
META = [["007", "dry", 1.25], ["007", "wet", 1.25], ["Ü-12/b", "dry", ""]]
SCANS = [
    ["sample_id", "condition", "soc", *NM],
    *([*meta, *values] for meta, values in zip(META, VALUES.tolist(), strict=True)),
]
LAB = [["sample_id", "ph", "class"], ["Ü-12/b", 7.25, "Sand"], ["007", 6.5, "Loam"]]
SOIL = 0.1 + 0.4 * (1 - np.exp((350 - WAVELENGTHS) / 500))


def as_csv(rows, separator=",", decimal="."):
    def typed(cell):
        return str(cell).replace(".", decimal) if isinstance(cell, float) else str(cell)

    return "".join(separator.join(map(typed, row)) + "\n" for row in rows)


def save(path, rows):
    path.write_text(as_csv(rows), encoding="utf-8")
    return path


def save_workbook(path, **sheets):
    from openpyxl import Workbook

    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def sed_text(values, header="Reflect. %", wavelengths=NM):
    rows = "".join(f" {nm}\t2.0\t1.0\t {v}\r\n" for nm, v in zip(wavelengths, values, strict=True))
    columns = f"Wvl\tRad. (Ref.)\tRad. (Target)\t{header}"
    return f"Comment: \r\nChannels: {len(values)}\r\nData:\r\n{columns}\r\n{rows}"


def sig_text(percent, wavelengths=NM):
    rows = "".join(f"{nm}  9.0  3.0  {v}\r\n" for nm, v in zip(wavelengths, percent, strict=True))
    return f"/*** Spectra Vista SIG Data ***/\r\nname= a.sig\r\ndata= \r\n{rows}"
