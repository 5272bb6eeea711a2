// Compiled before the backend is chosen, to learn cheaply whether the kernels will compile.
#if !__has_include(<cuda_fp16.h>)  // CuPy's own kernels need the toolkit's headers.
#error "CUDA's headers are missing"
#endif

extern "C" __global__ void probe() {}
