"""The NumPy implementations: short, vectorised, and linear in the frontier at each level."""
