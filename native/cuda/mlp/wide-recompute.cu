// The first two launches of wide.cuh. A warpgroup computes half of a tile's columns.
#include "cuda/mlp/norm-gradient.cuh"
#include "cuda/mlp/wide.cuh"

namespace slipway::cuda::mlp::hopper {

// Sums over a row that two warps share. Calls take turns with two buffers, so that one barrier each is enough.
struct SplitRow {
  static constexpr int kParts = 2, kShares = kThreads / 4;
  float (*shares)[kShares];
  int turn = 0;

  // Call it an even number of times.
  SLIPWAY_INLINE float total(float value) {
    float* share = shares[turn ^= 1];
    value = rowTotal(value);
    if (laneQuarter() == 0) share[threadIdx.x / 4] = value;
    __syncthreads();
    return value + share[threadIdx.x / 4 ^ kShares / 2];
  }
};

namespace {

struct Layer {
  int rows;
  Table input;
  Matrix weight, bias;
  // The hidden layer adds these. For the output layer, they are the cotangent of what LayerNorm gives.
  Addends addends;
  Table result;
  Matrix gain;
  float* normPartials;
};

struct Shared {
  // By halves of the outputs, then of the inputs.
  Tile<> weight[2][2];
  Tile<> input;
  Stash<> addends[2];
  float bias[kWide], gain[kWide], shares[2][SplitRow::kShares];
};

template <bool Output>
SLIPWAY_INLINE void recomputeTiles(const Layer& layer) {
  Shared& shared = *reinterpret_cast<Shared*>(sharedMemory());
  const Walk walk = walkTogether(layer.rows, blockIdx.x, gridDim.x);
  const int half = warpIndex() / 4, left = half * D, width = layer.result.width;
  const auto requestInput = [&](int tile) {
    shared.input.asStash().request(Cursor<T>(layer.input, walk.rowsAt(tile)).from(left));
  };
  requestInput(walk.first);
  AddendRows(layer.addends, walk.rowsAt(walk.first)).request(shared.addends, layer.addends, left);
  AddendRows next(layer.addends, walk.rowsAt(walk.first + walk.step));
  prefetchMatrix(layer.weight);
#pragma unroll 1
  for (int i = 0; i < 4; ++i) fillQuarter(shared.weight[i / 2][i % 2], layer.weight, i / 2 * D, i % 2 * D);
  shared.bias[threadIdx.x] = threadIdx.x < width ? layer.bias.data[threadIdx.x] : 0;
  if (Output) shared.gain[threadIdx.x] = threadIdx.x < width ? layer.gain.data[threadIdx.x] : 0;

  NormGradient<T, D, SplitRow> norm;
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    awaitCopies<0>();
    // There is no room for a second tile, so the next waits in the cache.
    if (half == 0) prefetchInput(layer.input, walk, tile + walk.step);
    Piece<T> added[kChunks];
    SLIPWAY_UNROLL(chunk, kChunks) {
      added[chunk] = shared.addends[0][chunk] + shared.addends[1][chunk];
      const Piece<T> input = shared.input.asStash()[chunk];
      const auto activation = [&](int row, int value) { return input(row, value) * sigmoid<T>(input(row, value)); };
      shared.input.put(chunk, Output ? Piece<T>::of(activation) : input);
    }
    publishShared();
    next.request(shared.addends, layer.addends, left);
    next = AddendRows(layer.addends, walk.rowsAt(tile + 2 * walk.step));

    Sums<D> sums;
    startFrom<T>(sums, shared.bias + left);
    pin(sums.values);
    beginProducts();
    SLIPWAY_UNROLL(inputs, 2) SLIPWAY_UNROLL(step, D / 16) {
      warpgroupMultiply<false, false>(sums.values, shared.input.operand<false>(step, 8 * inputs),
                                      shared.weight[half][inputs].operand<false>(step));
    }
    commitProducts();
    finishProduct<0>(sums);
    __syncthreads();
    requestInput(tile + walk.step);

    const Cursor<T> result = Cursor<T>(layer.result, walk.rowsAt(tile)).from(left);
    const auto store = [&](int chunk, const Piece<T>& piece) { result.store(chunk, piece); };
    if constexpr (Output) {
      float scales[2];
      standardise(sums, width, scales, SplitRow{shared.shares});
      norm.backward(sums, scales, added, shared.gain + left, width, store, SplitRow{shared.shares});
    } else {
      SLIPWAY_UNROLL(chunk, kChunks) sums.add(chunk, added[chunk]), store(chunk, sums.piece<T>(chunk));
    }
  }
  if constexpr (Output)
    norm.finish(layer.normPartials);
  else
    awaitCopies<0>();
}

template <bool Output>
__global__ void __launch_bounds__(kThreads, 1) recompute(const __grid_constant__ Layer layer) {
  if constexpr (kHasWarpgroups)
    recomputeTiles<Output>(layer);
  else
    __trap();
}

}  // namespace

void recomputeHidden(Launch& launch, const Block& block, Table input, Table hidden) {
  const Layer layer{block.rows, input, block.weights[0], block.bias, {{block.gathers[0], block.gathers[1]}}, hidden};
  launch.launch(recompute<false>, sharesOf(block.rows, launch.multiprocessors), kThreads, sizeof(Shared), layer);
}

void recomputeOutput(Launch& launch, const BlockBackward& arguments, const Addends& cotangent, Table hidden,
                     Table outputCotangent) {
  const Block& block = arguments.block;
  const int blocks = sharesOf(block.rows, launch.multiprocessors);
  auto* partials = static_cast<float*>(launch.take(blocks * 2 * kWide * sizeof(float)));
  const Layer layer{block.rows, hidden,          block.outputWeight, block.outputBias,
                    cotangent,  outputCotangent, block.gain,         partials};
  launch.launch(recompute<true>, blocks, kThreads, sizeof(Shared), layer);
  std::vector<Partials> list;
  for (int left : {0, D}) {
    for (const Matrix& vector : {arguments.gainGradient, arguments.shiftGradient}) {
      const Matrix part{vector.data + left, 1, std::min(D, block.width - left), 0};
      list.push_back({partials + list.size() * D, blocks, 2 * kWide, D, part});
    }
  }
  addPartials(launch, list.data(), list.size());
}

}  // namespace slipway::cuda::mlp::hopper
