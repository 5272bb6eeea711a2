"""Breadth-first search from one set of sources."""
