"""Where soils come from: the files that a config names, public data, and the bundle."""
