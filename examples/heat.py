"""An ordinary SciPy script: the steady temperature of a square plate with cold edges.

Run it with `cugraphops run --report examples/heat.py [SIDE]`, and then with plain `python`.
"""

import sys

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

side = int(sys.argv[1]) if len(sys.argv) > 1 else 1400
line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
conduction = sparse.kronsum(line, line, format="csr") * (side + 1) ** 2

across = np.linspace(0, 1, side + 2)[1:-1]
burner = np.outer(np.exp(-200 * (across - 0.3) ** 2), np.exp(-200 * (across - 0.6) ** 2))

temperature, info = cg(conduction, 1000 * burner.ravel(), rtol=1e-8)
if info:
    sys.exit(f"There was no convergence in {info} iterations.")
print(f"The hottest of {side**2:,} points is {temperature.max():.3f} degrees above the edges.")
