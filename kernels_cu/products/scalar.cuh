// The arithmetic of the operators. A kernel is compiled with Scalar, the type in memory, and Sum,
// the type in which products and sums are carried: the same, or Df64 for Float32.
#pragma once
#include "common/float32.cuh"
#include "common/warp.cuh"

namespace products {
template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  __device__ Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
  __device__ Complex operator*(Complex other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
};

// The float32 sum, and beside it the sum of its rounding errors, as in Ogita, Rump and Oishi's
// Dot2. The errors are rounded too, so the pair must be `settled` at least every 32 additions to
// keep the documented bound.
struct alignas(8) Df64 {
  Float32 high;
  Float32 low;

  Df64() = default;
  __device__ Df64(Float32 high, Float32 low = {-0.0f}) : high(high), low(low) {}

  // Beside an infinite sum the error is NaN, which would turn the sum into NaN too.
  __device__ explicit operator Float32() const { return isfinite(high.value) ? high + low : high; }

  __device__ static Df64 product(Float32 a, Float32 b) {
    Df64 exact;
    a.multiply_exactly(b, exact.high, exact.low);
    return exact;
  }

  __device__ static Df64 sum(Float32 a, Float32 b) {
    Float32 rounded = a + b;
    Float32 part = rounded - a;
    return {rounded, (a - (rounded - part)) + (b - part)};
  }

  __device__ Df64 operator+(Float32 other) const {
    Df64 exact = sum(high, other);
    return {exact.high, exact.low + low};
  }
  __device__ Df64 operator+(Df64 other) const { return Df64(high, low + other.low) + other.high; }
};

template <class Number>
__device__ Number settled(Number sum) {
  return sum;
}
__device__ inline Df64 settled(Df64 sum) {
  Df64 renewed = Df64::sum(sum.high, sum.low);
  return isfinite(sum.high.value) ? renewed : sum;
}

using Complex64 = Complex<Float32>;
using Complex128 = Complex<double>;
using Scalar = SCALAR;
using Sum = SUM;

template <class Result>
__device__ Result multiply(Scalar a, Scalar b) {
  if constexpr (sizeof(Result) > sizeof(Scalar)) {
    return Result::product(a, b);
  } else {
    return a * b;
  }
}

// Reads a value that is used once, and lets the caches keep other data in its place.
__device__ inline Float32 stream(const Float32* number) {
  return {__ldcs(&number->value)};
}
__device__ inline double stream(const double* value) {
  return __ldcs(value);
}
__device__ inline Complex64 stream(const Complex64* value) {
  float2 pair = __ldcs(reinterpret_cast<const float2*>(value));
  return {{pair.x}, {pair.y}};
}
__device__ inline Complex128 stream(const Complex128* value) {
  double2 pair = __ldcs(reinterpret_cast<const double2*>(value));
  return {pair.x, pair.y};
}

__device__ inline Float32 from_above(Float32 number, int distance) {
  return {__shfl_down_sync(WHOLE_WARP, number.value, distance)};
}
__device__ inline double from_above(double value, int distance) {
  return __shfl_down_sync(WHOLE_WARP, value, distance);
}
template <class Real>
__device__ Complex<Real> from_above(Complex<Real> value, int distance) {
  return {from_above(value.re, distance), from_above(value.im, distance)};
}
__device__ inline Df64 from_above(Df64 value, int distance) {
  return {from_above(value.high, distance), from_above(value.low, distance)};
}

// Adds up each aligned group of `width` threads in a fixed order. The group's first has the total.
__device__ inline Sum group_total(Sum value, int width) {
  for (int distance = width / 2; distance > 0; distance /= 2) {
    value = value + from_above(value, distance);
  }
  return value;
}

// The sum of a run of partial sums, in the first of the `width` threads that share it. The whole
// warp calls it.
__device__ inline Sum run_total(const Sum* partials, int count, i64 stride, int width) {
  Sum sum{};
#pragma unroll 4
  for (int i = threadIdx.x % width; i < count; i += width)
    sum = settled(sum + partials[i * stride]);
  return group_total(sum, width);
}
}  // namespace products
