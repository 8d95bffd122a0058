"""The one path from a recipe and training soils to a predictor."""
