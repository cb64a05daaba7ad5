#include "cuda/basic/strided.cuh"

namespace slipway::cuda {
namespace {

struct Reduction {
  Operand kept, reduced, out;
  int64_t results, terms;
  int64_t partStride;  // Between the results of neighbouring parts, which are blockIdx.y.
  int sharers;         // Threads per result, a power of two.
  bool across;         // Whether neighbouring threads take neighbouring results, or else neighbouring terms.
  bool maximum;
};

template <class T>
__global__ void __launch_bounds__(kThreads) reduce(const __grid_constant__ Reduction given) {
  __shared__ T totals[kThreads];
  const auto combine = [&](T a, T b) { return !given.maximum ? a + b : a > b || a != a ? a : b; };
  const int perBlock = kThreads / given.sharers;
  const int sharer = given.across ? threadIdx.x / perBlock : threadIdx.x % given.sharers;
  const int64_t result =
      int64_t{blockIdx.x} * perBlock + (given.across ? threadIdx.x % perBlock : threadIdx.x / given.sharers);
  T total = given.maximum ? -INFINITY : 0;
  if (result < given.results) {
    const int64_t base = offsetOf(given.kept, result), end = given.terms * (blockIdx.y + 1) / gridDim.y;
    int64_t term = given.terms * blockIdx.y / gridDim.y + sharer;
    // The common case has a loop of its own, whose loads can all be in flight together.
    if (given.reduced.rank == 1 && given.reduced.dtype == (sizeof(T) == 8 ? DType::float64 : DType::float32)) {
      const T* values = static_cast<const T*>(given.reduced.data) + base;
#pragma unroll 8
      for (; term < end; term += given.sharers) total = combine(total, values[term * given.reduced.strides[0]]);
    }
    for (; term < end; term += given.sharers) {
      total = combine(total, load<T>(given.reduced, base + offsetOf(given.reduced, term)).at[0]);
    }
  }
  for (int distance = given.sharers / 2; distance > 0; distance /= 2) {
    if (sharer >= distance && sharer < 2 * distance) totals[threadIdx.x] = total;
    __syncthreads();
    if (sharer < distance) total = combine(total, totals[threadIdx.x + distance * (given.across ? perBlock : 1)]);
  }
  if (sharer == 0 && result < given.results) {
    store<T, 1>(given.out, offsetOf(given.out, result) + blockIdx.y * given.partStride, {total});
  }
}

// Reduces the trailing dimensions of x. With several parts, `out` is the first of as many contiguous tensors.
void launch(const Context& context, const Operand& x, const Operand& out, int parts, bool maximum) {
  std::vector<Operand> kept{x.dims(0, out.rank), out}, rest{x.dims(out.rank, x.rank)};
  coalesce(kept, true);
  coalesce(rest, true);
  Reduction given{kept[0], rest[0], kept[1], out.size(), rest[0].size(), out.size(), 1, false, maximum};
  given.across = kept[0].extent(-1) >= 8 && kept[0].stride(-1) < rest[0].stride(-1);
  const int most = !given.across ? kThreads : given.results * parts >= 4096 ? 8 : 32;
  const int termsEach = given.results * given.terms >= 1 << 22 ? 16 : 4;
  while (given.sharers < most && given.sharers * termsEach < given.terms / parts) given.sharers *= 2;
  const bool wide = x.dtype == DType::float64 || out.dtype == DType::float64;
  context.launch(wide ? reduce<double> : reduce<float>, dim3(blocksFor(given.results * given.sharers), parts), kThreads,
                 0, given);
}

// The scratch memory, if there is any, is [parts, results].
template <bool maximum>
void record(const Dispatch& dispatch, const Context& context) {
  const Operand &x = dispatch.inputs[0], &out = dispatch.outputs[0];
  if (dispatch.outputs.size() == 1) return launch(context, x, out, 1, maximum);
  const int parts = dispatch.outputs[1].shape[0];
  Operand partials = dispatch.outputs[1];
  partials.rank = out.rank;
  for (int64_t dim = out.rank - 1, stride = 1; dim >= 0; stride *= out.shape[dim--]) {
    partials.shape[dim] = out.shape[dim];
    partials.strides[dim] = stride;
  }
  launch(context, x, partials, parts, maximum);
  partials.shape[partials.rank] = parts;
  partials.strides[partials.rank++] = out.size();
  launch(context, partials, out, 1, maximum);
}

SLIPWAY_CUDA_KERNEL(reduceSum, record<false>)
SLIPWAY_CUDA_KERNEL(reduceMax, record<true>)

}  // namespace
}  // namespace slipway::cuda
