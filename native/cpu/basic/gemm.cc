#include "cpu/gemm.h"

#include <algorithm>

#include "addon/dispatch.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// A block of b stays in the second-level cache, while a tile's rows of a stay in the first.
constexpr int64_t kBlockDepth = 256, kBlockRows = 96;
template <class T>
constexpr int64_t kBlockColumns = 1024 / sizeof(T);
template <class T>
constexpr int64_t kPanelColumns = kTileVectors* kLanes<T>;

template <class T>
struct Tile {
  int64_t depth;
  Matrix<const T> a;
  const T* b;
  int64_t bStride;
  T alpha, beta;
  Matrix<T> c;
  int lastLanes;  // Columns in the last vector.
};

template <class T, int rows, int vectors>
void multiplyTile(const Tile<T>& tile) {
  Vec<T> sums[rows][vectors];
#pragma GCC unroll 32
  for (int i = 0; i < rows * vectors; i++) sums[i / vectors][i % vectors] = Vec<T>{};
  accumulateTile<T>(sums, tile.depth, tile.a, tile.b, tile.bStride);
  const auto [depth, a, b, bStride, alpha, beta, c, lastLanes] = tile;
#pragma GCC unroll 32
  for (int i = 0; i < rows * vectors; i++) {
    const int row = i / vectors, v = i % vectors;
    T* to = c.data + row * c.rowStride + v * kLanes<T>;
    const Vec<T> product = sums[row][v] * alpha;
    if (v < vectors - 1 || lastLanes == kLanes<T>) {
      store(to, beta == 0 ? product : product + beta * load(to));
    } else {
      storeFirst(to, beta == 0 ? product : product + beta * loadFirst(to, lastLanes), lastLanes);
    }
  }
}

template <class T, int vectors = kTileVectors>
void multiplyRagged(int rows, int usedVectors, Tile<T>& tile) {
  if constexpr (vectors > 1) {
    if (usedVectors < vectors) return multiplyRagged<T, vectors - 1>(rows, usedVectors, tile);
  }
  if (rows == kTileRows) return multiplyTile<T, kTileRows, vectors>(tile);
  for (int step; rows > 0; rows -= step, tile.a = tile.a.from(step, 0), tile.c = tile.c.from(step, 0)) {
    step = rows >= 4 ? 4 : rows >= 2 ? 2 : 1;
    (step == 4   ? multiplyTile<T, 4, vectors>
     : step == 2 ? multiplyTile<T, 2, vectors>
                 : multiplyTile<T, 1, vectors>)(tile);
  }
}

// Panels of whole vectors, one after another, padded with zeros.
template <class T>
void packPanels(int64_t depth, int64_t columns, Matrix<const T> b, T* panels) {
  for (int64_t j = 0; j < columns; j += kPanelColumns<T>) {
    const int64_t width = std::min(kPanelColumns<T>, columns - j), padded = roundUp(width, kLanes<T>);
    const Matrix<T> panel{panels + j * depth, padded};
    for (int64_t p = 0; p < depth && width < padded; p++) store(&panel(p, padded - kLanes<T>), Vec<T>{});
    copyMatrix(depth, width, b.from(0, j), panel);
  }
}

template <class T>
void multiplyBlock(int64_t m, int64_t n, Tile<T> block, bool packed) {
  for (int64_t i = 0; i < m; i += kTileRows) {
    for (int64_t j = 0; j < n; j += kPanelColumns<T>) {
      const int width = std::min(kPanelColumns<T>, n - j), vectors = ceilDiv(width, kLanes<T>);
      Tile<T> tile = block;
      tile.a = block.a.from(i, 0);
      tile.b += packed ? j * block.depth : j;
      if (packed) tile.bStride = vectors * kLanes<T>;
      tile.c = block.c.from(i, j);
      tile.lastLanes = width - (vectors - 1) * kLanes<T>;
      multiplyRagged(std::min<int64_t>(kTileRows, m - i), vectors, tile);
    }
  }
}

}  // namespace

template <class T>
void copyMatrix(int64_t rows, int64_t columns, Matrix<const T> from, Matrix<T> to) {
  constexpr int lanes = kLanes<T>;
  if (to.columnStride != 1 && to.rowStride == 1) return copyMatrix(columns, rows, from.transposed(), to.transposed());
  if (to.columnStride == 1 && from.columnStride == 1) {
    for (int64_t i = 0, j; i < rows; i++) {
      for (j = 0; j + lanes <= columns; j += lanes) store(&to(i, j), load(&from(i, j)));
      if (j < columns) storeFirst(&to(i, j), loadFirst(&from(i, j), columns - j), columns - j);
    }
  } else if (to.columnStride == 1 && from.rowStride == 1 && std::min(rows, columns) * 4 >= lanes) {
    for (int64_t j = 0; j < columns; j += lanes) {
      for (int64_t i = 0; i < rows; i += lanes) {
        const int height = std::min<int64_t>(lanes, rows - i), width = std::min<int64_t>(lanes, columns - j);
        Vec<T> square[lanes];
#pragma GCC unroll 16
        for (int n = 0; n < lanes; n++) square[n] = n < width ? loadFirst(&from(i, j + n), height) : Vec<T>{};
        transpose(square);
#pragma GCC unroll 16
        for (int n = 0; n < lanes; n++) {
          if (n < height) storeFirst(&to(i + n, j), square[n], width);
        }
      }
    }
  } else {
    for (int64_t i = 0; i < rows; i++) {
      for (int64_t j = 0; j < columns; j++) to(i, j) = from(i, j);
    }
  }
}

template <class T>
void gemm(int64_t m, int64_t n, int64_t k, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c,
          void* scratch) {
  if (c.columnStride != 1 && n > 1) {
    return gemm(n, m, k, alpha, b.transposed(), a.transposed(), beta, Matrix<T>{c.data, c.columnStride}, scratch);
  }
  T* const panels = static_cast<T*>(scratch);
  T* const aBlock = panels + kBlockDepth * kBlockColumns<T>;
  static_assert(kBlockDepth * (kBlockColumns<T> + kBlockRows) * sizeof(T) <= kGemmScratchBytes);
  // Packing pays when b is used often or lies scattered; a's columns, when they would fall on few cache sets.
  const bool near = std::abs(b.rowStride) * sizeof(T) <= 256 && reinterpret_cast<uintptr_t>(b.data) % kVectorBytes == 0;
  const bool packB = b.columnStride != 1 || n % kLanes<T> != 0 || (m > 2 * kTileRows && !near);
  const bool packA = std::abs(a.columnStride) * sizeof(T) >= 1024 && n > kPanelColumns<T>;

  for (int64_t j = 0; j < n; j += kBlockColumns<T>) {
    const int64_t columns = std::min(kBlockColumns<T>, n - j);
    for (int64_t p = 0; p < k || p == 0; p += kBlockDepth) {
      const int64_t depth = std::min(kBlockDepth, k - p);
      if (packB) packPanels(depth, columns, b.from(p, j), panels);
      for (int64_t i = 0; i < m; i += kBlockRows) {
        const int64_t rows = std::min(kBlockRows, m - i);
        Matrix<const T> left = a.from(i, p);
        if (packA) {
          const Matrix<T> compact{aBlock, 1, kBlockRows};
          copyMatrix(rows, depth, left, compact);
          left = compact;
        }
        const T* right = packB ? panels : &b(p, j);
        const Tile<T> block{depth, left, right, b.rowStride, alpha, p == 0 ? beta : 1, c.from(i, j), 0};
        multiplyBlock(rows, columns, block, packB);
      }
    }
  }
}

template void copyMatrix(int64_t, int64_t, Matrix<const float>, Matrix<float>);
template void copyMatrix(int64_t, int64_t, Matrix<const double>, Matrix<double>);
template void gemm(int64_t, int64_t, int64_t, float, Matrix<const float>, Matrix<const float>, float, Matrix<float>,
                   void*);
template void gemm(int64_t, int64_t, int64_t, double, Matrix<const double>, Matrix<const double>, double,
                   Matrix<double>, void*);

}  // namespace slipway::cpu::SLIPWAY_ISA
