"""Files to scans, and tables to files."""
