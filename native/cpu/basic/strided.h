// What the basic kernels share: finding elements of strided views, and converting runs of them.
#pragma once

#include <algorithm>

#include "cpu/kernel.h"
#include "cpu/simd.h"

namespace slipway::cpu::SLIPWAY_ISA {

template <class T>
constexpr DType kDType = sizeof(T) == 8 ? DType::float64 : DType::float32;

// The distance from the first element to the one with this row-major index, in elements.
inline int64_t offsetOf(const Operand& operand, int64_t index) {
  int64_t offset = 0;
  for (int dim = operand.rank - 1; dim > 0; index /= operand.shape[dim--]) {
    offset += index % operand.shape[dim] * operand.strides[dim];
  }
  return operand.rank > 0 ? offset + index * operand.strides[0] : 0;
}

// The first `rank` dimensions of an operand, joined where they can be, for offsetOf.
inline Operand leading(const Operand& operand, int rank) {
  std::vector<Operand> part{operand.dims(0, rank)};
  coalesce(part, false);
  return part[0];
}

// Calls `visit` with the address of an element, as a pointer to the operand's own type.
template <class Visit>
SLIPWAY_INLINE void withElement(const Operand& operand, int64_t offset, Visit visit) {
  switch (operand.dtype) {
    case DType::float64:
      return visit(operand.as<double>() + offset);
    case DType::float32:
      return visit(operand.as<float>() + offset);
    case DType::bfloat16:
      return visit(operand.as<Bfloat16>() + offset);
    case DType::int32:
      return visit(operand.as<int32_t>() + offset);
  }
}

// A run of elements as contiguous T: where it lies if it is that already, and else converted into `buffer`.
template <class T>
const T* readRun(const Operand& operand, int64_t offset, int64_t stride, int64_t count, T* buffer);

// Stores a run, unless `values` is that very run.
template <class T>
void writeRun(const Operand& operand, int64_t offset, int64_t stride, int64_t count, const T* values);

// Where to compute a run that writeRun will store.
template <class T>
T* runTarget(const Operand& operand, int64_t offset, int64_t stride, T* buffer) {
  return operand.dtype == kDType<T> && stride == 1 ? operand.as<T>() + offset : buffer;
}

inline bool anyFloat64(const Dispatch& dispatch) {
  return std::ranges::count(dispatch.inputs, DType::float64, &Operand::dtype) > 0 ||
         dispatch.outputs[0].dtype == DType::float64;
}

// A phase over `count` items, in tasks of about ten microseconds. `body(begin, end, worker)` does a range of them.
template <class Body>
void addRanges(Recorder& recorder, int64_t count, double nanosecondsEach, int64_t scratchBytes, Body body) {
  const int64_t each = std::max<int64_t>(1, 10'000 / std::max(nanosecondsEach, 0.01));
  recorder.add({ceilDiv(count, each), count * nanosecondsEach, scratchBytes}, [=](int64_t task, const Worker& worker) {
    body(task * each, std::min(count, (task + 1) * each), worker);
  });
}

}  // namespace slipway::cpu::SLIPWAY_ISA
