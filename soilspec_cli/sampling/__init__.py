"""Which soils a fit may see, and which it is judged on."""
