"""`model: auto`: blends of Gaussian processes, for a library, for moist scans and for a site."""
