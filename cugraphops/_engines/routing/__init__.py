"""Weighted searches whose results are smaller than a row for each source."""
