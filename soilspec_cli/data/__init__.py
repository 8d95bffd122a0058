"""Scans, soils, pairs and grids, in memory."""
