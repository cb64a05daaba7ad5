// Triangles of up to 32 rows, with a column or a row of the block in the registers of each thread.
// A team is `width` neighbouring lanes of a warp. Loops are unrolled to `width`, and skip the rows past `size`.
#pragma once

#include "addon/solver-levels.h"
#include "cuda/kernel.cuh"

namespace slipway::cuda {

using solver::Chain;
using solver::Level;
using solver::Pass;

constexpr int kWarp = 32;

template <int width>
__device__ __forceinline__ unsigned teamMask() {
  return width == kWarp ? ~0u : ((1u << width % kWarp) - 1) << (threadIdx.x % kWarp / width * width);
}

// `size` values that are `stride` apart, and zeros after them.
template <class T, int width>
__device__ __forceinline__ void loadStrided(T (&values)[width], const T* from, int stride, int size) {
#pragma unroll
  for (int i = 0; i < width; i++) values[i] = i < size ? from[i * stride] : 0;
}

template <class T, int width>
__device__ __forceinline__ void storeStrided(T* to, const T (&values)[width], int stride, int size) {
#pragma unroll
  for (int i = 0; i < width; i++) {
    if (i < size) to[i * stride] = values[i];
  }
}

// values[i] -= row[i] · factor from i = `first` on, with 16-byte reads of shared memory.
template <class T, int width>
__device__ __forceinline__ void subtractRow(T (&values)[width], const T* row, T factor, int first = 0) {
  constexpr int count = 16 / sizeof(T);
  struct alignas(16) Packet {
    T values[count];
  };
#pragma unroll
  for (int i = 0; i < width; i += count) {
    if (i + count <= first) continue;
    const Packet packet = *reinterpret_cast<const Packet*>(row + i);
#pragma unroll
    for (int k = 0; k < count; k++) {
      if (i + k >= first) values[i + k] -= packet.values[k] * factor;
    }
  }
}

// A Cholesky factor in shared memory: row k of U is `rows[k]` times `scales[k]`. Rows are shared before they are
// scaled, so that the wait for shared memory is not added to that for the square root.
template <class T, int width>
struct alignas(16) Triangle {
  T rows[width][width];
  T scales[width];

  // The team turns its columns of a symmetric block, of which the upper triangle counts, into those of U.
  __device__ __forceinline__ void factor(T (&column)[width], int lane, int size) {
#pragma unroll
    for (int k = 0; k < width; k++) {
      if (k >= size) break;
      rows[k][lane] = column[k];
      __syncwarp(teamMask<width>());
      const T scale = rsqrt(rows[k][k]);
      if (lane == k) scales[k] = scale;
      column[k] = lane < k ? 0 : column[k] * scale;
      subtractRow(column, rows[k], column[k] * scale, k + 1);
    }
  }

  // column = U⁻ᵀ column
  __device__ __forceinline__ void solve(T (&column)[width], int size) const {
#pragma unroll
    for (int k = 0; k < width; k++) {
      if (k >= size) break;
      column[k] *= scales[k];
      subtractRow(column, rows[k], column[k] * scales[k], k + 1);
    }
  }
};

// Lane j gives b[j] and gets (U⁻ᵀ b)[j] from column j of U; or, `backward`, gets (U⁻¹ b)[j] from row j.
template <bool backward, class T, int width>
__device__ __forceinline__ T substitute(const T (&u)[width], T diagonal, T b, int lane, int size) {
  const T reciprocal = 1 / diagonal;
#pragma unroll
  for (int step = 0; step < width - 1; step++) {
    const int k = backward ? width - 1 - step : step;
    if (k >= size) continue;
    const T known = __shfl_sync(teamMask<width>(), b * reciprocal, k, width);
    if (backward ? lane < k : lane > k) b -= u[k] * known;
  }
  return b * reciprocal;
}

// Threads `lane` of `lanes` together ask for `count` values to be brought into the L2 cache.
template <class T>
__device__ __forceinline__ void prefetch(const T* from, int count, int lane, int lanes) {
  constexpr int line = 128 / sizeof(T);
  for (int at = lane * line; at < count; at += lanes * line) asm volatile("prefetch.global.L2 [%0];" ::"l"(from + at));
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

// Blocks of up to 32 rows. Several levels are walked by one thread block for each system.
template <class T>
void launchSmallFactor(const std::vector<Level<T>>& levels, const Context& context);
template <class T>
void launchSmallSubstitution(Pass pass, const std::vector<Level<T>>& levels, const Context& context);

// Larger blocks: a thread block for each chain.
template <class T>
void launchLargeFactor(const Level<T>& level, const Context& context);
template <class T>
void launchLargeSubstitution(Pass pass, const Level<T>& level, const Context& context);

}  // namespace slipway::cuda
