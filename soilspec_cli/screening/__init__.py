"""Finding a library's bad samples, and choosing a site's soils for the lab."""
