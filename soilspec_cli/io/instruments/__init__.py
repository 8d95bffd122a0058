"""Files that hold one scan, as an instrument wrote it."""
