"""Helpers that know nothing of soil."""
