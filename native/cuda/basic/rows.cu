#include "cuda/basic/strided.cuh"

namespace slipway::cuda {
namespace {

__device__ int64_t indexAt(const Operand& indices, int64_t position) {
  return static_cast<const int32_t*>(indices.data)[position * indices.strides[0]];
}

// A thread moves `width` elements of a row, which make one Unit.
template <class Unit>
__global__ void moveRows(const __grid_constant__ Operand from, const __grid_constant__ Operand indices,
                         const __grid_constant__ Operand to, int width, bool scatter) {
  const uint64_t perRow = to.shape[1] / width, row = threadIndex() / perRow;
  if (row >= indices.shape[0]) return;
  const int64_t column = (threadIndex() - row * perRow) * width, index = indexAt(indices, row);
  if (index < 0 || index >= (scatter ? to.shape[0] : from.shape[0])) return;
  const auto unit = [&](const Operand& matrix, int64_t i) -> Unit& {
    const int64_t element = i * matrix.strides[0] + column * matrix.strides[1];
    return *reinterpret_cast<Unit*>(static_cast<char*>(matrix.data) + element * bytesOf(matrix.dtype));
  };
  unit(to, scatter ? index : row) = unit(from, scatter ? row : index);
}

template <bool scatter>
void recordMove(const Dispatch& dispatch, const Context& context) {
  const Operand &from = dispatch.inputs[0], &indices = dispatch.inputs[1], &to = dispatch.outputs[0];
  const int bytes = bytesOf(to.dtype),
            width = packsAlong(from, 1, 16 / bytes) && packsAlong(to, 1, 16 / bytes) ? 16 / bytes : 1;
  const auto kernel = width > 1    ? moveRows<uint4>
                      : bytes == 8 ? moveRows<uint64_t>
                      : bytes == 4 ? moveRows<uint32_t>
                                   : moveRows<uint16_t>;
  context.launch(kernel, blocksFor(indices.size() * to.shape[1] / width), kThreads, 0, from, indices, to, width,
                 scatter);
}

struct Segments {
  Operand rows, offsets, order, out;
  bool ordered;
};

template <class T, int width>
__global__ void segmentSum(const __grid_constant__ Segments given) {
  const Operand &rows = given.rows, &out = given.out;
  const uint64_t perRow = out.shape[1] / width, segment = threadIndex() / perRow;
  if (segment >= out.shape[0]) return;
  const int64_t column = (threadIndex() - segment * perRow) * width;
  const int64_t end = std::min(indexAt(given.offsets, segment + 1), given.order.shape[0]);
  Pack<T, width> sum = {};
#pragma unroll 4
  for (int64_t k = std::max(indexAt(given.offsets, segment), int64_t{0}); k < end; k++) {
    const int64_t row = given.ordered ? indexAt(given.order, k) : k;
    if (row < 0 || row >= rows.shape[0]) continue;
    const Pack<T, width> values = load<T, width>(rows, row * rows.strides[0] + column * rows.strides[1]);
#pragma unroll
    for (int i = 0; i < width; i++) sum.at[i] += values.at[i];
  }
  store(out, segment * out.strides[0] + column * out.strides[1], sum);
}

void recordSegmentSum(const Dispatch& dispatch, const Context& context) {
  const bool ordered = dispatch.inputs.size() > 2;
  const Segments given{dispatch.inputs[0], dispatch.inputs[1], dispatch.inputs[ordered ? 2 : 0], dispatch.outputs[0],
                       ordered};
  const bool wide = anyFloat64(dispatch), packs = !wide && packsAlong(given.rows, 1) && packsAlong(given.out, 1);
  const auto kernel = wide ? segmentSum<double, 1> : packs ? segmentSum<float, 4> : segmentSum<float, 1>;
  context.launch(kernel, blocksFor(given.out.size() / (packs ? 4 : 1)), kThreads, 0, given);
}

SLIPWAY_CUDA_KERNEL(gather, recordMove<false>)
SLIPWAY_CUDA_KERNEL(scatter, recordMove<true>)
SLIPWAY_CUDA_KERNEL(segmentSum, recordSegmentSum)

}  // namespace
}  // namespace slipway::cuda
