"""Every declared kernel, by its file."""

import cugraphops as cgo
from cugraphops._backends.cuda.kernels import Kernel

for name in cgo.__all__:
    getattr(cgo, name)  # Loading an export declares its kernels.
KERNELS = {}
for kernel in Kernel.declared:
    KERNELS.setdefault(kernel.file, []).append(kernel)
