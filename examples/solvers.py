"""Both operators in SciPy's solvers and, on a GPU, in CuPy's and in a CUDA graph."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse import linalg

import cugraphops as cgo


def poisson(side: int) -> sp.csr_array:
    """The five-point Laplacian of a square grid."""
    line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    return sp.csr_array(sp.kronsum(line, line))


def with_scipy(laplacian: cgo.CsrOperator, transport: cgo.TransportOperator) -> None:
    """SciPy's solvers keep their vectors on the host; each product runs on the backend."""
    b = np.ones(laplacian.shape[0])
    for solver in (linalg.cg, linalg.gmres):
        x, _ = solver(laplacian, b, rtol=1e-10)
        print(f"SciPy {solver.__name__}: residual {np.linalg.norm(laplacian @ x - b):.1e}")
    print(f"SciPy eigsh: largest eigenvalue {linalg.eigsh(laplacian, k=1)[0][0]:.4f}")

    # The plan of least norm among those with the row and column sums of a random one.
    margins = transport @ np.random.default_rng(0).random(transport.shape[1])
    plan = linalg.lsqr(transport, margins, atol=1e-12, btol=1e-12)[0]
    print(f"SciPy lsqr: residual {np.linalg.norm(transport @ plan - margins):.1e}")
    print(f"SciPy svds: largest singular value {linalg.svds(transport, k=1)[1][0]:.4f}")


def with_cupy(laplacian: cgo.CsrOperator) -> None:
    """CuPy's solvers take the same operator, and the vectors never leave the GPU."""
    import cupy as cp
    from cupyx.scipy.sparse import linalg as gpu_linalg

    b = cp.ones(laplacian.shape[0])
    for solver in (gpu_linalg.cg, gpu_linalg.gmres):
        x, _ = solver(laplacian, b, rtol=1e-10)
        print(f"CuPy {solver.__name__}: residual {float(cp.linalg.norm(laplacian @ x - b)):.1e}")
    values, _ = gpu_linalg.eigsh(laplacian, k=1, tol=1e-8)
    print(f"CuPy eigsh: largest eigenvalue {float(values[0]):.4f}")


def with_cuda_graph(transport: cgo.TransportOperator) -> None:
    """Record one gradient step on |Ax - margins|^2, then replay it with one launch a step."""
    import cupy as cp

    m, n = transport.shape
    with cp.cuda.Stream() as stream:
        margins = transport @ cp.asarray(np.random.default_rng(0).random(n))
        plan, gradient, residual = cp.zeros(n), cp.empty(n), cp.empty(m)

        def step() -> None:
            transport.apply(plan, out=residual)
            cp.subtract(residual, margins, out=residual)
            cp.divide(residual, m, out=residual)
            transport.apply_t(residual, out=gradient)
            cp.subtract(plan, gradient, out=plan)

        step()  # Compiles and allocates, which a recording may not do.
        stream.begin_capture()
        step()
        recording = stream.end_capture()
        for _ in range(100):
            recording.launch(stream)
        print(f"CUDA graph: residual {float(cp.linalg.norm(transport @ plan - margins)):.1e}")


def main() -> None:
    laplacian = cgo.CsrOperator(poisson(24))
    transport = cgo.TransportOperator(40, 60)
    print(f"Operators on the {laplacian.backend} backend")
    with_scipy(laplacian, transport)
    if laplacian.backend == "cuda":
        with_cupy(laplacian)
        with_cuda_graph(transport)


if __name__ == "__main__":
    main()
