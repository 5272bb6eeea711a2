"""Matching calls with returns: summary edges, the graph of realisable paths, and their spelling."""
