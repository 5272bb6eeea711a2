"""Each function as `call(module, A, b)`, which gives one array, for a positive definite A."""

CALLS = {
    "cg": lambda module, A, b: module.cg(A, b, rtol=1e-10)[0],
    "minres": lambda module, A, b: module.minres(A, b, rtol=1e-12)[0],
    "bicgstab": lambda module, A, b: module.bicgstab(A, b, rtol=1e-10)[0],
    "gmres": lambda module, A, b: module.gmres(A, b, rtol=1e-10)[0],
    "lsqr": lambda module, A, b: module.lsqr(A, b, atol=1e-11, btol=1e-11)[0],
    "lsmr": lambda module, A, b: module.lsmr(A, b, atol=1e-11, btol=1e-11)[0],
    "eigsh": lambda module, A, b: module.eigsh(A, 3)[0],
    "svds": lambda module, A, b: module.svds(A, 3)[1],
    "lobpcg": lambda module, A, b: module.lobpcg(A, b[:, None].copy(), tol=1e-5, maxiter=500)[0],
    "expm_multiply": lambda module, A, b: module.expm_multiply(A, b, traceA=0),
}
