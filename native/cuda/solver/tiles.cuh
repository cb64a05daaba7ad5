// Products on the tensor cores, which sum in float64 for either precision, and panels in shared memory.
#pragma once

#include "cuda/solver/columns.cuh"

namespace slipway::cuda {

// A lane's place in a fragment. Of AᵀB it gives A[member][group] and B[member][group], and holds the sums at
// [group][2 · member] and the next.
struct Fragment {
  const int group = threadIdx.x % kWarp / 4, member = threadIdx.x % 4;
};

// Two 8 × 8 tiles, one above the other, -= a (16 × 4) b (4 × 8).
__device__ __forceinline__ void multiplySubtract(double (&upper)[2], double (&lower)[2], double a0, double a1,
                                                 double b) {
  warpMultiply(upper, lower, a0, a1, -b);
}

// A warp's square of `parts` × `parts` fragments, at a row and column of a block of `size` rows.
template <int parts>
struct Tile : Fragment {
  static constexpr int kSide = 8 * parts;
  int row, column, size;
  double sums[parts][parts][2] = {};

  template <class T>
  __device__ __forceinline__ void subtract(const T (&left)[parts], const T (&right)[parts]) {
#pragma unroll
    for (int q = 0; q < parts; q++) {
#pragma unroll
      for (int p = 0; p < parts; p += 2) multiplySubtract(sums[p][q], sums[p + 1][q], left[p], left[p + 1], right[q]);
    }
  }

  template <class Visit>
  __device__ __forceinline__ void eachSum(Visit visit) {
#pragma unroll
    for (int at = 0; at < 2 * parts * parts; at++) {
      const int p = at / (2 * parts), q = at / 2 % parts;
      visit(sums[p][q][at % 2], row + 8 * p + group, column + 8 * q + 2 * member + at % 2);
    }
  }

  // Past the edge, loads repeat the last row or column: unconditional loads are all in flight at once.
  template <class T>
  __device__ __forceinline__ void load(const T* block, int terms, bool transposed = false) {
    const int rowStride = transposed ? 1 : size, columnStride = transposed ? size : 1;
    const auto at = [&](int i, int j) { return min(i, size - 1) * rowStride + min(j, size - 1) * columnStride; };
    if (terms > 0) eachSum([&](double& sum, int i, int j) { sum = block[at(i, j)]; });
    if (terms > 1) eachSum([&](double& sum, int i, int j) { sum += (block + size * size)[at(i, j)]; });
  }

  template <class T>
  __device__ __forceinline__ void store(T* block, int pitch) {
    eachSum([&](double& sum, int i, int j) {
      if (i < size && j < size) block[i * pitch + j] = sum;
    });
  }
};

// The tiles on and above the diagonal, numbered by rows.
__device__ __forceinline__ int upperCount(int across) { return across * (across + 1) / 2; }
__device__ __forceinline__ int2 upperPlace(int index, int across) {
  int row = 0;
  while (index >= across - row) index -= across - row++;
  return {row + index, row};
}

// A panel is a block row in shared memory, factored in bands of 8 rows. Its pitch is 4 more than a multiple of 8, which
// keeps fragments free of bank conflicts.
constexpr int kBand = 8, kPitchPadding = 4;

// A warp takes from its 32 columns of the band at `row` what the bands above contribute. It works on the transpose, so
// that the long side of each product runs along the columns.
template <class T>
__device__ __forceinline__ void updateBand(T* panel, int pitch, int row, int columns) {
  const auto [group, member] = Fragment();
  const int first = threadIdx.x / kWarp * kWarp;
  if (first + kWarp <= row || first >= columns) return;
  T* const band = panel + (row + 2 * member) * pitch + first + group;
  const T* above = panel + member * pitch + group;
  double sums[4][2];
#pragma unroll
  for (int p = 0; p < 4; p++) sums[p][0] = band[8 * p], sums[p][1] = band[pitch + 8 * p];
#pragma unroll 2
  for (int k = 0; k < row; k += 4, above += 4 * pitch) {
    multiplySubtract(sums[0], sums[1], above[first], above[first + 8], above[row]);
    multiplySubtract(sums[2], sums[3], above[first + 16], above[first + 24], above[row]);
  }
#pragma unroll
  for (int p = 0; p < 4; p++) {
    if (first + 8 * p < columns) band[8 * p] = sums[p][0], band[pitch + 8 * p] = sums[p][1];
  }
}

}  // namespace slipway::cuda
