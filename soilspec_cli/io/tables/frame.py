"""A pandas DataFrame as a table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from soilspec_cli.data import cells
from soilspec_cli.io.tables.table import Piece, Row, Table

FRAME = "DataFrame"  # what messages call it


class FrameTable(Table):
    """An index that is more than row numbers comes first, as `to_csv` would write it."""

    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(FRAME, self._rows)
        names = frame.index.names
        if any(names) or not pd.api.types.is_integer_dtype(frame.index):
            index = frame.index.to_frame(index=False).set_axis([n or "" for n in names], axis=1)
            index = index.loc[:, ~index.columns.isin(frame.columns)]
            self.indexed = bool(index.shape[1])
            frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)
        self.frame = frame.reset_index(drop=True)

    def pieces(self, header: int, bands: list[int]) -> Iterator[Piece]:
        spectra = self.frame.iloc[:, bands]
        if header or not all(map(pd.api.types.is_numeric_dtype, spectra.dtypes)):
            yield from super().pieces(header, bands)
            return
        others = self.other_columns(header, bands)
        text = {position: cells.as_text(self.frame.iloc[:, position]) for position in others}
        # A copy, because units are converted in place.
        yield Piece(text, np.array(spectra.to_numpy(float, na_value=np.nan), order="C"))

    def _rows(self) -> Iterator[Row]:
        yield list(self.frame.columns)
        for start in range(0, len(self.frame), 128):
            yield from self.frame[start : start + 128].to_numpy(object).tolist()
