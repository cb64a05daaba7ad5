#include "cpu/mlp/tiles.h"

#include <algorithm>
#include <cstring>

namespace slipway::cpu::SLIPWAY_ISA::mlp {
namespace {

// One more cache line per row keeps a column from falling on a few cache sets.
constexpr int strideOf(int columns) { return padded(columns) + (columns > 64 ? 16 : 0); }

// The rows of a panel of b that fit in the first-level cache, and the terms of a product between two fetches.
constexpr int kPanelDepth = 128, kStretch = 8;

struct Product {
  int depth;
  ConstRows a, b;
  Rows c;
  ConstRows start;
  Lookahead& ahead;
};

template <int rows, int vectors>
SLIPWAY_INLINE void multiplyTile(const Product& product, int top, int left) {
  const auto [depth, a, b, c, start, ahead] = product;
  Floats sums[rows][vectors];
#pragma GCC unroll 32
  for (int i = 0; i < rows * vectors; i++) {
    const int row = i / vectors, v = i % vectors;
    sums[row][v] = start.data ? load(start.data + (top + row) * start.rowStride + left + v * kFloats) : Floats{};
  }
  int done = 0;
  for (; done + kStretch <= depth; done += kStretch) {
    ahead.fetchSome();
    accumulateTile<float>(sums, kStretch, a.from(top, done), &b(done, left), b.rowStride);
  }
  accumulateTile<float>(sums, depth - done, a.from(top, done), &b(done, left), b.rowStride);
#pragma GCC unroll 32
  for (int i = 0; i < rows * vectors; i++) {
    const int row = i / vectors, v = i % vectors;
    store(c.data + (top + row) * c.rowStride + left + v * kFloats, sums[row][v]);
  }
}

template <int vectors>
void multiplyPanels(const Product& product, int rows, int left, int columns) {
  for (; left + (vectors - 1) * kFloats < columns; left += vectors * kFloats) {
    int top = 0;
    for (; top + kTileRows <= rows; top += kTileRows) multiplyTile<kTileRows, vectors>(product, top, left);
    for (; top + 2 <= rows; top += 2) multiplyTile<2, vectors>(product, top, left);
    if (top < rows) multiplyTile<1, vectors>(product, top, left);
  }
  if constexpr (vectors > 1) multiplyPanels<vectors / 2>(product, rows, left, columns);
}

}  // namespace

void multiply(Lookahead& ahead, int rows, int columns, int depth, ConstRows a, ConstRows b, Rows c, ConstRows start) {
  for (int done = 0; done < depth; done += kPanelDepth, start = c) {
    const Product part{std::min(kPanelDepth, depth - done), a.from(0, done), b.from(done, 0), c, start, ahead};
    multiplyPanels<kTileVectors>(part, rows, 0, columns);
  }
}

void multiplyInto(Lookahead& ahead, int rows, int columns, int depth, ConstRows a, ConstRows b, Rows c, Rows spare,
                  ConstRows start) {
  if (columns % kFloats == 0) return multiply(ahead, rows, columns, depth, a, b, c, start);
  multiply(ahead, rows, columns, depth, a, b, spare, start);
  copyMatrix<float>(rows, columns, spare, c);
}

int64_t Workspace::bytes(int width, int weights, int tiles) {
  return sizeof(float) * strideOf(width) * (int64_t{weights} * width + tiles * kRowsPerTile + 4);
}

Rows Workspace::matrix(int rows, int columns) {
  const Rows matrix{next_, strideOf(columns)};
  if (fresh_) std::memset(next_, 0, sizeof(float) * rows * matrix.rowStride);
  next_ += rows * matrix.rowStride;
  return matrix;
}

Rows Workspace::copyOf(const Array& array) {
  const Rows copy = matrix(array.rows, array.columns);
  if (fresh_ && array.data) copyMatrix<float>(array.rows, array.columns, array, copy);
  return copy;
}

Rows Workspace::transposeOf(const Array& array) {
  const Rows copy = matrix(array.columns, array.rows);
  if (fresh_ && array.data) copyMatrix<float>(array.columns, array.rows, array.transposed(), copy);
  return copy;
}

int64_t forwardTasks(int64_t rows, int threads) {
  return threads * std::clamp<int64_t>(rows / (threads * 6 * kRowsPerTile), 1, 16);
}

void Partials::clear(int64_t task) const { std::memset(&tasks(task, 0), 0, sizeof(float) * tasks.columns); }

void Partials::finish(float* first, const Array& target, bool transposed) const {
  if (!target.data) return;
  const int rows = transposed ? target.columns : target.rows, columns = transposed ? target.rows : target.columns;
  const Rows total{first, width};
  for (int task = 1; task < tasks.rows; task++) addRow(total.data, first + task * tasks.rowStride, rows * width);
  copyMatrix<float>(rows, columns, total, transposed ? target.transposed() : Rows(target));
}

}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
