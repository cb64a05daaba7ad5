// Tiles of rows that stay in the cache while a whole block works on them.
#pragma once

#include <algorithm>

#include "addon/roles.h"
#include "cpu/gemm.h"
#include "cpu/kernel.h"
#include "cpu/mlp/lookahead.h"

namespace slipway::cpu::SLIPWAY_ISA::mlp {

using Floats = Vec<float>;
using Rows = Matrix<float>;
using ConstRows = Matrix<const float>;

constexpr int kFloats = kLanes<float>;
constexpr int kRowsPerTile = 96;
constexpr int kMaxTerms = 2;

// Working rows are whole vectors under every instruction set, and hold zeros past their width.
constexpr int padded(int columns) { return roundUp(columns, 16); }

// A matrix or vector among a dispatch's operands; absent when `data` is null.
struct Array : Rows {
  int rows = 0, columns = 0;

  Array(const Operand* operand = nullptr) : Rows{dataOf<float>(operand), 0} {
    if (!operand) return;
    if (operand->dtype != DType::float32) fail("The CPU's fused blocks take only float32.");
    rows = operand->rank == 2 ? operand->extent(0) : 1;
    columns = operand->extent(-1);
    rowStride = operand->rank == 2 ? operand->stride(0) : 0;
  }

  // Queues up to a tile of rows, or those that an index names.
  void expect(Lookahead& ahead, int64_t first) const {
    if (data && first < rows) ahead.add(&(*this)(first, 0), std::min<int64_t>(kRowsPerTile, rows - first) * columns);
  }
  void expect(Lookahead& ahead, const int32_t* index, int count) const {
    for (int row = 0; data && row < count; row++) {
      if (row == 0 || index[row] != index[row - 1]) ahead.add(&(*this)(index[row], 0), columns);
    }
  }
};

// Calls `visit(column, lanes)` for each vector of a row; only the last can have fewer lanes than a whole one.
template <class Visit>
SLIPWAY_INLINE void forVectors(int columns, Visit visit) {
  int column = 0;
  for (; column + kFloats <= columns; column += kFloats) visit(column, std::integral_constant<int, kFloats>{});
  if (column < columns) visit(column, columns - column);
}

SLIPWAY_INLINE Floats loadLanes(const float* from, int lanes) {
  return lanes == kFloats ? load(from) : loadFirst(from, lanes);
}

SLIPWAY_INLINE void storeLanes(float* to, Floats value, int lanes) {
  if (lanes == kFloats)
    store(to, value);
  else
    storeFirst(to, value, lanes);
}

SLIPWAY_INLINE void addRow(float* to, const float* from, int columns) {
  forVectors(columns, [&](int at, auto lanes) {
    storeLanes(to + at, loadLanes(to + at, lanes) + loadLanes(from + at, lanes), lanes);
  });
}

// Hands out zeroed working matrices from a thread's scratch memory. The thread's later tasks of the same phase get the
// same ones back, so that it arranges the weights once.
class Workspace {
 public:
  explicit Workspace(const Worker& worker) : next_(static_cast<float*>(worker.scratch)), fresh_(!worker.resumed) {}

  // Enough for that many weights and tiles, and for a block's vectors.
  static int64_t bytes(int width, int weights, int tiles);

  Rows matrix(int rows, int columns);
  Rows tile(int columns) { return matrix(kRowsPerTile, columns); }
  Rows copyOf(const Array& array);
  Rows transposeOf(const Array& array);

 private:
  float* next_;
  bool fresh_;
};

// c = start + a b, where b and c are working rows. `start` may be c, one row (a stride of 0), or absent.
void multiply(Lookahead& ahead, int rows, int columns, int depth, ConstRows a, ConstRows b, Rows c,
              ConstRows start = {});

// The same into an operand's rows, by way of the working rows `spare` unless they are whole vectors.
void multiplyInto(Lookahead& ahead, int rows, int columns, int depth, ConstRows a, ConstRows b, Rows c, Rows spare,
                  ConstRows start = {});

// The rows from `begin` up to `end` that one of a phase's tasks takes.
struct Share {
  int64_t begin, end;

  Share(int64_t rows, int64_t task, int64_t tasks) : begin(rows * task / tasks), end(rows * (task + 1) / tasks) {}

  template <class Visit>
  void forTiles(Visit visit) const {
    for (int64_t first = begin; first < end; first += kRowsPerTile)
      visit(first, int(std::min<int64_t>(kRowsPerTile, end - first)));
  }
};

// A phase of forward work: enough tasks to balance the threads, each of several tiles.
int64_t forwardTasks(int64_t rows, int threads);

// A task's partial gradients: square matrices, then four vectors, all of one padded width.
struct Partials {
  Array tasks;
  int width, matrices;

  Partials(Array tasks, int width, int matrices) : tasks(tasks), width(width), matrices(matrices) {
    if (tasks.columns < (int64_t{matrices} * width + 4) * width) fail("A fused block has too little scratch memory.");
  }

  Rows matrix(int64_t task, int index) const { return {&tasks(task, int64_t{index} * width * width), width}; }
  float* vector(int64_t task, int index) const { return &matrix(task, matrices)(index, 0); }
  void clear(int64_t task) const;

  // Adds the tasks' partials in order. `first` is the first task's, and holds `target` transposed if so said.
  void finish(float* first, const Array& target, bool transposed) const;
};

}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
