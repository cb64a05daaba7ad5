// Matrix products on one thread, for the matmul kernel and for fused kernels to build on.
#pragma once

#include "cpu/simd.h"

namespace slipway::cpu::SLIPWAY_ISA {

template <class T>
struct Matrix {
  T* data;
  int64_t rowStride, columnStride = 1;

  T& operator()(int64_t row, int64_t column) const { return data[row * rowStride + column * columnStride]; }
  Matrix from(int64_t row, int64_t column) const { return {&(*this)(row, column), rowStride, columnStride}; }
  Matrix transposed() const { return {data, columnStride, rowStride}; }
  operator Matrix<const T>() const { return {data, rowStride, columnStride}; }
};

// The tile of sums that, with a row of b and an element of a, fills the registers.
constexpr int kTileRows = 6, kTileVectors = kVectorRegisters / 8;

// The micro-kernel: sums += a b, where b's rows are `vectors` whole vectors, `bStride` elements apart.
template <class T, int rows, int vectors>
SLIPWAY_INLINE void accumulateTile(Vec<T> (&sums)[rows][vectors], int64_t depth, Matrix<const T> a, const T* b,
                                   int64_t bStride) {
  const T* column = a.data;
#pragma GCC unroll 2
  for (int64_t p = 0; p < depth; p++, b += bStride, column += a.columnStride) {
    Vec<T> bRow[vectors];
#pragma GCC unroll 8
    for (int v = 0; v < vectors; v++) bRow[v] = load(b + v * kLanes<T>);
#pragma GCC unroll 32
    for (int row = 0; row < rows; row++) {
      const Vec<T> factor = splat(column[row * a.rowStride]);
#pragma GCC unroll 8
      for (int v = 0; v < vectors; v++) sums[row][v] += factor * bRow[v];
    }
  }
}

constexpr int64_t kGemmScratchBytes = 768 << 10;

// c (m × n) = alpha · a (m × k) b (k × n) + beta · c, for float and double. With beta = 0, c is not read.
// Any strides will do for a and b; c needs a row or column stride of one. `scratch` is aligned to 64 bytes.
template <class T>
void gemm(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c,
          void* scratch);

// Copies a matrix, transposing in registers where the two run different ways.
template <class T>
void copyMatrix(int64_t rows, int64_t columns, Matrix<const T> from, Matrix<T> to);

}  // namespace slipway::cpu::SLIPWAY_ISA
