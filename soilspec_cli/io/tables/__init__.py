"""Tables of scans or lab values, in any file format."""
