"""The CUDA runtime. What launchers need is exported here, and imports without CuPy."""

from .backend import Cuda
from .kernels import CooperativeKernel, Kernel, LevelArgs, PersistentKernel
from .structs import Buffer, Float32, Int64, Offsets, Scalars, Scratch, Struct, Unsigned
