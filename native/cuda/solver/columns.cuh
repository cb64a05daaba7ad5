// Triangles of up to 32 rows, with a column or a row of the block in the registers of each thread.
// Blocks are padded with the identity, so that the arithmetic is straight-line code.
#pragma once

#include "addon/solver-levels.h"
#include "cuda/instructions.cuh"

namespace slipway::cuda {

using solver::Chain;
using solver::Level;
using solver::Pass;

constexpr int kWarp = 32;

// These lie on every chain of dependent steps. They are good to an ulp or two, without the library's branches.
__device__ __forceinline__ double inverseRoot(double x) {
  const double y = roughInverseRoot(x);
  const double error = fma(-x * y, y, 1.0);
  return fma(y * error, fma(error, 0.375, 0.5), y);
}
__device__ __forceinline__ float inverseRoot(float x) { return rsqrtf(x); }

__device__ __forceinline__ double inverse(double x) {
  const double y = roughReciprocal(x);
  const double error = fma(-x, y, 1.0);
  return fma(y, fma(error, error, error), y);
}
__device__ __forceinline__ float inverse(float x) { return __fdividef(1, x); }

// `size` values that are `stride` apart, and zeros after them.
template <class T, int width>
__device__ __forceinline__ void loadStrided(T (&values)[width], const T* from, int stride, int size) {
#pragma unroll
  for (int i = 0; i < width; i++) values[i] = i < size ? from[i * stride] : 0;
}

template <class T, int width>
__device__ __forceinline__ void storeStrided(T* to, const T (&values)[width], int stride, int size = width) {
#pragma unroll
  for (int i = 0; i < width; i++) {
    if (i < size) to[i * stride] = values[i];
  }
}

// A row of shared memory, from about element `first` on, in reads of 16 bytes.
template <class T, int width>
__device__ __forceinline__ void loadRow(T (&values)[width], const T* row, int first = 0) {
  constexpr int count = 16 / sizeof(T);
  struct alignas(16) Packet {
    T values[count];
  };
#pragma unroll
  for (int i = 0; i < width; i += count) {
    if (i + count <= first) continue;
    const Packet packet = *reinterpret_cast<const Packet*>(row + i);
#pragma unroll
    for (int k = 0; k < count; k++) values[i + k] = packet.values[k];
  }
}

// values[i] -= row[i] · factor from i = `first` on.
template <class T, int width>
__device__ __forceinline__ void subtractRow(T (&values)[width], const T* row, T factor, int first = 0) {
  T entries[width];
  loadRow(entries, row, first);
#pragma unroll
  for (int i = 0; i < width; i++) {
    if (i >= first) values[i] -= entries[i] * factor;
  }
}

// column = U⁻ᵀ column, where UᵀU is the tile in shared memory, of which the upper triangle counts. Every thread factors
// the tile for itself: that is quicker than passing each pivot around. The tile's own columns become those of U.
template <class T, int width>
__device__ __forceinline__ void factorAndSolve(const T* tile, int pitch, T (&column)[width]) {
  T a[width][width];
#pragma unroll
  for (int i = 0; i < width; i++) loadRow(a[i], tile + i * pitch, i);
#pragma unroll
  for (int k = 0; k < width; k++) {
    const T scale = inverseRoot(a[k][k]);
    column[k] *= scale;
#pragma unroll
    for (int j = k + 1; j < width; j++) a[k][j] *= scale;
#pragma unroll
    for (int i = k + 1; i < width; i++) {
#pragma unroll
      for (int j = i; j < width; j++) a[i][j] = fma(-a[k][i], a[k][j], a[i][j]);
      column[i] = fma(-a[k][i], column[k], column[i]);
    }
  }
}

// Zeros after row `last`, as below the diagonal of U.
template <class T, int width>
__device__ __forceinline__ void clearBelow(T (&column)[width], int last) {
#pragma unroll
  for (int i = 0; i < width; i++) column[i] = i > last ? 0 : column[i];
}

// In a team of `width` neighbouring lanes, lane j gives b[j] and gets (U⁻ᵀ b)[j] from column j of U; or, `backward`,
// gets (U⁻¹ b)[j] from row j. A lane whose `reciprocal` of the diagonal is zero gets zero.
template <bool backward, class T, int width>
__device__ __forceinline__ T substitute(const T (&u)[width], T reciprocal, T b) {
  const int lane = threadIdx.x % width;
  b *= reciprocal;
#pragma unroll
  for (int step = 0; step < width - 1; step++) {
    const int k = backward ? width - 1 - step : step;
    const T entry = (backward ? lane < k : lane > k) ? u[k] * reciprocal : 0;
    b -= entry * __shfl_sync(~0u, b, k, width);
  }
  return b;
}

// Threads `lane` of `lanes` together ask for `count` values to be brought into the L2 cache.
template <class T>
__device__ __forceinline__ void prefetch(const T* from, int count, int lane, int lanes) {
  constexpr int line = 128 / sizeof(T);
#pragma unroll 1
  for (int at = lane * line; at < count; at += lanes * line) prefetchSector(from + at);
}

// The terms of a diagonal block or right-hand side that `step` starts from: none at the far end of a chain that leaves
// only an update.
template <class T>
__device__ __forceinline__ int termsAt(const Level<T>& level, const Chain<T>& chain, int step) {
  return step < chain.length || (chain.direction > 0 && chain.ahead) ? level.terms : 0;
}

template <class T>
__device__ __forceinline__ T sumTerms(const T* from, int terms, int64_t area) {
  return (terms > 0 ? from[0] : 0) + (terms > 1 ? from[area] : 0);
}

}  // namespace slipway::cuda
