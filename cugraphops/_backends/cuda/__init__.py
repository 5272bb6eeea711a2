"""The CUDA runtime. Launchers see `backend`, `kernels` and `structs`, which need no CuPy."""
