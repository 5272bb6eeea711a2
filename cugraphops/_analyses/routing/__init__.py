"""Distances, routes and loads, by the edges' weights."""
