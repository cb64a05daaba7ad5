#pragma once

#include "cpu/basic/strided.h"
#include "cpu/gemm.h"

namespace slipway::cpu::SLIPWAY_ISA {

// An operand as a batch of matrices.
struct Matrices {
  Operand batch;
  int64_t rows, columns, rowStride, columnStride;

  explicit Matrices(const Operand& operand)
      : batch(leading(operand, operand.rank - 2)),
        rows(operand.extent(-2)),
        columns(operand.extent(-1)),
        rowStride(operand.stride(-2)),
        columnStride(columns == 1 ? 1 : operand.stride(-1)) {}

  int64_t count() const { return batch.size(); }

  int64_t offset(int64_t index, int64_t row, int64_t column) const {
    return offsetOf(batch, index) + row * rowStride + column * columnStride;
  }

  // T must be the operand's own type.
  template <class T>
  Matrix<T> at(int64_t index, int64_t row = 0, int64_t column = 0) const {
    return {batch.as<T>() + offset(index, row, column), rowStride, columnStride};
  }
};

}  // namespace slipway::cpu::SLIPWAY_ISA
