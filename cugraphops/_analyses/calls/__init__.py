"""Matching calls with returns: summary edges, realisable paths, and their unpacking."""
