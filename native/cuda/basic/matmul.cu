#include "cuda/basic/fetcher.cuh"
#include "cuda/basic/warp-product.cuh"

namespace slipway::cuda {
namespace {

struct Product {
  Factor a, b;
  Matrices addend, out;
  double alpha, beta;
  bool adds, wholePacks;
  int64_t count;  // Matrices in the batch.
  int parts;      // A long sum is cut into parts, which meet in `partials` as [parts, count, m, n].
  void* partials;
};

// Writes alpha · sums + beta · addend.
template <class T, int width>
__device__ void finish(const Product& given, int64_t addendBase, int64_t outBase, int64_t row, int64_t column,
                       Pack<T, width> sums) {
  const Matrices &addend = given.addend, &out = given.out;
  Pack<T, width> added = {};
  if (given.adds)
    added = load<T, width>(addend.batch, addendBase + row * addend.rowStride + column * addend.columnStride);
#pragma unroll
  for (int i = 0; i < width; i++) sums.at[i] = T(given.alpha) * sums.at[i] + T(given.beta) * added.at[i];
  store(out.batch, outBase + row * out.rowStride + column * out.columnStride, sums);
}

// A thread per element: for products too small to fill a tile, and to add up parts.
template <class T>
__global__ void byElement(const __grid_constant__ Product given) {
  const uint64_t at = threadIndex(), m = given.out.rows, n = given.out.columns, size = given.count * m * n;
  if (at >= size) return;
  const int64_t index = at / (m * n), row = at / n % m, column = at % n;
  T sum = 0;
  if (given.parts > 1) {
    for (int part = 0; part < given.parts; part++) sum += static_cast<const T*>(given.partials)[part * size + at];
  } else {
    const Factor &a = given.a, &b = given.b;
    const int64_t left = offsetOf(a.batch, index) + row * a.rowStride,
                  right = offsetOf(b.batch, index) + column * b.rowStride;
    for (int64_t p = 0; p < a.columns; p++) {
      sum += load<T>(a.batch, left + p * a.columnStride).at[0] * load<T>(b.batch, right + p * b.columnStride).at[0];
    }
  }
  finish<T, 1>(given, offsetOf(given.addend.batch, index), offsetOf(given.out.batch, index), row, column, {sum});
}

template <int side>
constexpr int kSumPitch = side + 8;

// A block computes a square of the result. Its warps stand in two rows, each with 32 columns.
template <class Mode, int side>
__global__ void __launch_bounds__(2 * side, Mode::kThreadsPerProcessor / (2 * side))
    byTile(const __grid_constant__ Product given) {
  using T = typename Mode::Sum;
  extern __shared__ double2 shared[];
  auto *const aTile = reinterpret_cast<typename Mode::Staged*>(shared), *const bTile = aTile + side * Mode::kPitch;
  const int64_t m = given.out.rows, n = given.out.columns;
  const unsigned along = ceilDiv(n, side), down = ceilDiv(m, side), index = blockIdx.x / (along * down);
  const int64_t top = int64_t{blockIdx.x / along % down} * side, left = int64_t{blockIdx.x % along} * side;
  const int64_t share = roundUp(ceilDiv(given.a.columns, given.parts), Mode::kDepth);
  const int64_t begin = blockIdx.y * share, end = std::min(given.a.columns, begin + share);
  const int warp = threadIdx.x / 32, g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  const int warpRow = warp % 2 * (side / 2), warpColumn = warp / 2 * 32;

  T sums[side / 16][4][2] = {};
  Fetcher<Mode, side> a(given.a, index, top, begin), b(given.b, index, left, begin);
  for (int64_t depth = begin - Mode::kDepth; depth < end; depth += Mode::kDepth) {
    if (depth >= begin) {
      a.stage(aTile);
      b.stage(bTile);
      __syncthreads();
    }
    if (depth + Mode::kDepth < end) {
      const int remaining = std::min<int64_t>(Mode::kDepth, end - depth - Mode::kDepth);
      a.fetch(remaining);
      b.fetch(remaining);
    }
    if (depth < begin) continue;
    Mode::accumulate(sums, aTile + warpRow * Mode::kPitch, bTile + warpColumn * Mode::kPitch, g, t);
    __syncthreads();
  }

  // The sums pass through shared memory, so that they leave in whole rows.
#pragma unroll
  for (int step = 0; step < side / 4; step++) {
    const int i = step / 4, j = step % 4, at = (warpRow + 8 * i + g) * kSumPitch<side> + warpColumn + 8 * j + 2 * t;
    packAt<T, 2>(shared, at) = {sums[i][j][0], sums[i][j][1]};
  }
  __syncthreads();
  const int64_t addendBase = offsetOf(given.addend.batch, index), outBase = offsetOf(given.out.batch, index);
  const int width = given.wholePacks && given.parts == 1 ? 4 : 1;
  for (int at = threadIdx.x * width; at < side * side; at += 2 * side * width) {
    const int64_t row = top + at / side, column = left + at % side;
    const int from = at / side * kSumPitch<side> + at % side;
    if (row >= m || column >= n) continue;
    if (given.parts > 1) {
      packAt<T, 1>(given.partials, ((blockIdx.y * given.count + index) * m + row) * n + column) =
          packAt<T, 1>(shared, from);
    } else if (width == 4) {
      finish(given, addendBase, outBase, row, column, packAt<T, 4>(shared, from));
    } else {
      finish(given, addendBase, outBase, row, column, packAt<T, 1>(shared, from));
    }
  }
}

Operand transposed(Operand matrices) {
  std::swap(matrices.shape[matrices.rank - 1], matrices.shape[matrices.rank - 2]);
  std::swap(matrices.strides[matrices.rank - 1], matrices.strides[matrices.rank - 2]);
  return matrices;
}

Factor factorOf(const Operand& operand) {
  const bool downward = operand.stride(-2) < operand.stride(-1);
  return {Matrices(operand), downward, packsAlong(operand, operand.rank - (downward ? 2 : 1))};
}

template <class Mode>
void launchTiles(const Context& context, const Product& given) {
  const auto tiles = [&](int side) {
    return given.count * ceilDiv(given.out.rows, side) * ceilDiv(given.out.columns, side);
  };
  const auto launch = [&]<int side>() {
    const size_t bytes =
        side * std::max(kSumPitch<side> * sizeof(typename Mode::Sum), 2 * Mode::kPitch * sizeof(typename Mode::Staged));
    context.launch(byTile<Mode, side>, dim3(gridOf(tiles(side)), given.parts), 2 * side, bytes, given);
  };
  if constexpr (sizeof(typename Mode::Sum) == 4) {
    const bool large =
        std::min(given.out.rows, given.out.columns) >= 128 && tiles(128) * given.parts >= 2 * context.multiprocessors;
    if (large) return launch.template operator()<128>();
  }
  launch.template operator()<64>();
}

void record(const Dispatch& dispatch, const Context& context) {
  const bool adds = dispatch.inputs.size() > 2, split = dispatch.outputs.size() > 1;
  Operand a = dispatch.inputs[0], b = transposed(dispatch.inputs[1]), out = dispatch.outputs[0];
  Operand addend = adds ? dispatch.inputs[2] : out;
  if (out.stride(-2) < out.stride(-1)) {
    std::swap(a, b);
    out = transposed(out);
    addend = transposed(addend);
  }
  const Product given{factorOf(a),
                      factorOf(b),
                      Matrices(addend),
                      Matrices(out),
                      dispatch.number("alpha"),
                      adds ? dispatch.number("beta") : 0,
                      adds,
                      packsAlong(out, out.rank - 1) && packsAlong(addend, out.rank - 1),
                      out.dims(0, out.rank - 2).size(),
                      split ? static_cast<int>(dispatch.outputs[1].shape[0]) : 1,
                      split ? dispatch.outputs[1].data : nullptr};
  const bool wide = anyFloat64(dispatch), narrow = a.dtype == DType::bfloat16 && b.dtype == DType::bfloat16;
  const bool tiny = !split && given.out.rows * given.out.columns <= 256 && given.a.columns <= 64;
  const std::string& precision = dispatch.text("precision");
  if (!tiny) {
    (wide                                ? launchTiles<Float64>
     : narrow || precision == "bfloat16" ? launchTiles<TensorCore<true>>
     : precision == "tf32"               ? launchTiles<TensorCore<false>>
                                         : launchTiles<Float32>)(context, given);
  }
  if (tiny || split)
    context.launch(wide ? byElement<double> : byElement<float>, blocksFor(out.size()), kThreads, 0, given);
}

SLIPWAY_CUDA_KERNEL(matmul, record)

}  // namespace
}  // namespace slipway::cuda
