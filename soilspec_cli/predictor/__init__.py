"""The fitted model, its file, and predicting with it. Nothing here trains."""
