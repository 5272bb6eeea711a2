// A float whose arithmetic keeps values below 2^-126, as NumPy's does.
//
// CuPy compiles everything with -ftz=true, which flushes those to zero. The option cannot be
// overridden, but it does not reach inline PTX. These instructions run at the same speed, and the
// assembler still fuses a product with a sum unless either names its rounding.
#pragma once

struct Float32 {
  float value;

  __device__ static Float32 nearest(double wide) {
    Float32 result;
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result.value) : "d"(wide));
    return result;
  }
  __device__ double widened() const {
    double result;
    asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(value));
    return result;
  }

  __device__ Float32 operator+(Float32 other) const {
    asm("add.f32 %0, %1, %0;" : "+f"(other.value) : "f"(value));
    return other;
  }
  __device__ Float32 operator-(Float32 other) const {
    asm("sub.f32 %0, %1, %0;" : "+f"(other.value) : "f"(value));
    return other;
  }
  __device__ Float32 operator*(Float32 other) const {
    asm("mul.f32 %0, %1, %0;" : "+f"(other.value) : "f"(value));
    return other;
  }

  // A product that is never fused with a sum, and what its rounding lost.
  __device__ void multiply_exactly(Float32 other, Float32& rounded, Float32& error) const {
    asm("mul.rn.f32 %0, %1, %2;" : "=f"(rounded.value) : "f"(value), "f"(other.value));
    asm("neg.f32 %0, %1;" : "=f"(error.value) : "f"(rounded.value));
    asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(error.value) : "f"(value), "f"(other.value));
  }
};
