// Compiled before the backend is chosen, to learn cheaply whether the kernels will compile.
#if !__has_include(<cooperative_groups.h>)
#error "CUDA's headers are missing"
#endif

extern "C" __global__ void probe() {}
