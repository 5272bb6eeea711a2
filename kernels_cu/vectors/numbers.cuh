// The numbers of this folder. A vector's entry is a Stored in memory, and a Value, which has double
// precision, in any arithmetic.
#pragma once
#include "common/float32.cuh"
#include "common/warp.cuh"

namespace vectors {
struct alignas(16) Complex {
  double re;
  double im;

  Complex() = default;
  __device__ Complex(double re, double im = 0) : re(re), im(im) {}
};

struct alignas(8) Complex64 {
  Float32 re;
  Float32 im;
};

__device__ inline Complex operator+(Complex a, Complex b) {
  return {a.re + b.re, a.im + b.im};
}
__device__ inline Complex operator-(Complex a, Complex b) {
  return {a.re - b.re, a.im - b.im};
}
__device__ inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ inline Complex operator*(double a, Complex b) {
  return {a * b.re, a * b.im};
}
__device__ inline Complex operator*(Complex a, double b) {
  return b * a;
}
// Scaled first, so that the divisor's square neither overflows nor underflows.
__device__ inline Complex operator/(Complex a, Complex b) {
  double scale = 1 / hypot(b.re, b.im);
  return a * Complex(scale * b.re, -scale * b.im) * scale;
}

__device__ inline double conjugate(double number) {
  return number;
}
__device__ inline Complex conjugate(Complex number) {
  return {number.re, -number.im};
}
__device__ inline double real_part(double number) {
  return number;
}
__device__ inline double real_part(Complex number) {
  return number.re;
}
__device__ inline double magnitude(Complex number) {
  return hypot(number.re, number.im);
}

__device__ inline double widened(double entry) {
  return entry;
}
__device__ inline double widened(Float32 entry) {
  return entry.widened();
}
__device__ inline Complex widened(Complex entry) {
  return entry;
}
__device__ inline Complex widened(Complex64 entry) {
  return {entry.re.widened(), entry.im.widened()};
}

__device__ inline void store(double& entry, double value) {
  entry = value;
}
__device__ inline void store(Complex& entry, Complex value) {
  entry = value;
}
__device__ inline void store(Float32& entry, double value) {
  entry = Float32::nearest(value);
}
__device__ inline void store(Complex64& entry, Complex value) {
  entry = {Float32::nearest(value.re), Float32::nearest(value.im)};
}

using Stored = STORED;
using Value = decltype(widened(Stored{}));

// What storing a value and loading it again would give.
__device__ inline Value rounded(Value value) {
  Stored entry;
  store(entry, value);
  return widened(entry);
}

// The sum of the warp's values, in a fixed order. Every thread gets it.
__device__ inline Value warp_total(Value value) {
  for (int distance = WARP / 2; distance > 0; distance /= 2) {
    value = value + from_thread(value, warp_rank() ^ distance);
  }
  return value;
}
}  // namespace vectors
