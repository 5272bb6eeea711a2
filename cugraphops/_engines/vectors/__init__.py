"""What iterative methods do with vectors: steps that fuse into kernels, and orthonormal bases."""
