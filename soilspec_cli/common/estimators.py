"""What every step, correction and model does with its input."""

from typing import Any

import pandas as pd


def with_text_headers(X: Any) -> Any:
    """scikit-learn remembers and compares only headers that are text, and bands' are numbers."""
    if not isinstance(X, pd.DataFrame) or X.columns.equals(pd.RangeIndex(X.shape[1])):
        return X
    if not any(isinstance(name, int | float) for name in X.columns.tolist()):
        return X
    return X.rename(columns=lambda name: name if isinstance(name, str) else f"{name:.12g}")
