"""Products of matrices with vectors and blocks, with the same bits on every run."""
