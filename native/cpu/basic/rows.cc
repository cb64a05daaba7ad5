#include <cstring>

#include "cpu/basic/strided.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// The index at a position of a vector, which must be below `limit`.
int64_t indexAt(const Operand& indices, int64_t position, int64_t limit) {
  const int64_t index = indices.as<int32_t>()[position * indices.strides[0]];
  if (index < 0 || index >= limit) {
    fail("Index " + std::to_string(index) + " is out of range: it must be below " + std::to_string(limit) + ".");
  }
  return index;
}

template <bool scatter>
void recordMove(const Dispatch& dispatch, Recorder& recorder) {
  const Operand &from = dispatch.inputs[0], &indices = dispatch.inputs[1], &to = dispatch.outputs[0];
  const int64_t width = to.shape[1], rowBytes = width * bytesOf(to.dtype);
  const bool whole = from.strides[1] == 1 && to.strides[1] == 1 && width > 4;
  addRanges(recorder, indices.size(), 3 + 0.06 * rowBytes, 0, [=](int64_t begin, int64_t end, const Worker&) {
    withElement(to, 0, [&]<class T>(T* targets) {
      for (int64_t i = begin; i < end; i++) {
        const int64_t index = indexAt(indices, i, (scatter ? to : from).shape[0]);
        const T* source = from.as<T>() + (scatter ? i : index) * from.strides[0];
        T* target = targets + (scatter ? index : i) * to.strides[0];
        if (whole) {
          std::memcpy(target, source, rowBytes);
        } else {
          for (int64_t j = 0; j < width; j++) target[j * to.strides[1]] = source[j * from.strides[1]];
        }
      }
    });
  });
}

template <class T>
void recordSegmentSumAs(const Dispatch& dispatch, Recorder& recorder) {
  const Operand &rows = dispatch.inputs[0], &offsets = dispatch.inputs[1], &out = dispatch.outputs[0];
  const Operand* order = dispatch.inputs.size() > 2 ? &dispatch.inputs[2] : nullptr;
  const int64_t terms = (order ? *order : rows).shape[0], width = out.shape[1];
  const double cost = (1.0 + terms / out.shape[0]) * (4 + 0.05 * width * sizeof(T));
  addRanges(recorder, out.shape[0], cost, 2 * width * sizeof(T), [=](int64_t begin, int64_t end, const Worker& worker) {
    T* const buffer = static_cast<T*>(worker.scratch);
    for (int64_t segment = begin; segment < end; segment++) {
      T* const sums = runTarget(out, segment * out.strides[0], out.strides[1], buffer + width);
      std::fill_n(sums, width, 0);
      const int64_t stop = indexAt(offsets, segment + 1, terms + 1);
      for (int64_t k = indexAt(offsets, segment, terms + 1); k < stop; k++) {
        const int64_t row = order ? indexAt(*order, k, rows.shape[0]) : k;
        const T* values = readRun(rows, row * rows.strides[0], rows.strides[1], width, buffer);
        for (int64_t j = 0; j < width; j++) sums[j] += values[j];
      }
      writeRun(out, segment * out.strides[0], out.strides[1], width, sums);
    }
  });
}

void recordSegmentSum(const Dispatch& dispatch, Recorder& recorder) {
  (anyFloat64(dispatch) ? recordSegmentSumAs<double> : recordSegmentSumAs<float>)(dispatch, recorder);
}

SLIPWAY_CPU_KERNEL(gather, recordMove<false>)
SLIPWAY_CPU_KERNEL(scatter, recordMove<true>)
SLIPWAY_CPU_KERNEL(segmentSum, recordSegmentSum)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
