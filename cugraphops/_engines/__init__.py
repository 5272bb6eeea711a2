"""Operations on plain records, each beside its NumPy version and its CUDA launcher."""
