"""The CUDA backend. `discovery`, `signatures`, `sources` and `tuning` import without CuPy."""
