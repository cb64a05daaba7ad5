// The last two launches of wide.cuh. Two neighbouring blocks take the same tiles, so that the second finds the
// cotangent in the cache. Each has half of the layer's inputs, with their cotangents and their weights' gradients.
#include "cuda/mlp/norm-gradient.cuh"
#include "cuda/mlp/wide.cuh"

namespace slipway::cuda::mlp {
namespace hopper {
namespace {

// A warpgroup's columns of the input.
constexpr int kOwn = D / 2, kOwnChunks = kOwn / kChunk;
// A pair's partial result: the weight's gradient followed by the bias's.
constexpr int kPartialFloats = (kWide + 1) * kWide;

struct Layer {
  int rows;
  Table cotangent, input;
  Matrix weight;
  Addends residual;
  Table inputCotangent;
  float* partials;
};

struct Stage {
  // Each warpgroup's bands hold half of the columns.
  Tile<> cotangent;
  Tile<kOwnChunks> input;
  Stash<kOwnChunks> residual[2];
};

struct Shared {
  // By halves of the outputs.
  Tile<> weight[2];
  Stage stages[2];
  Ones ones;
};

// The output layer's input is the activation of what is stored, and has no residual.
template <bool Output>
SLIPWAY_INLINE void backwardTiles(const Layer& layer) {
  Shared& shared = *reinterpret_cast<Shared*>(sharedMemory());
  const Walk walk = walkTogether(layer.rows, blockIdx.x / 2, gridDim.x / 2);
  const int half = warpIndex() / 4, firstInput = blockIdx.x % 2 * D, left = firstInput + half * kOwn;
  const auto residualOf = [&](int tile) { return AddendRows(layer.residual, walk.rowsAt(tile)); };
  const auto request = [&](Stage& stage, int tile, const AddendRows& residual) {
    stage.cotangent.asStash().request(Cursor<T>(layer.cotangent, walk.rowsAt(tile)).from(half * D));
    stage.input.asStash().request(Cursor<T>(layer.input, walk.rowsAt(tile)).from(left));
    if constexpr (!Output) residual.request(stage.residual, layer.residual, left);
  };
  request(shared.stages[0], walk.first, residualOf(walk.first));
  AddendRows next = residualOf(walk.first + walk.step);
  prefetchMatrix(layer.weight);
#pragma unroll 1
  for (int i = 0; i < 2; ++i) fillQuarter(shared.weight[i], layer.weight, i * D, firstInput);
  shared.ones.fill();

  WeightGradients gradients;
  gradients.settle();
  for (int tile = walk.first, turn = 0; tile < walk.limit; tile += walk.step, turn ^= 1) {
    Stage& stage = shared.stages[turn];
    awaitCopies<0>();
    SLIPWAY_UNROLL(chunk, kChunks) stage.cotangent.put(chunk, stage.cotangent.asStash()[chunk]);
    Sums<kOwn> sums;
    Piece<T> slopes[kOwnChunks];
    SLIPWAY_UNROLL(chunk, kOwnChunks) {
      Piece<T> input = stage.input.asStash()[chunk];
      if constexpr (Output) sums.set(chunk, input), activate(sums, chunk, input, slopes[chunk]);
      stage.input.put(chunk, input);
      sums.set(chunk, Output ? Piece<T>{} : stage.residual[0][chunk] + stage.residual[1][chunk]);
    }
    // The last tile's weight gradients have been running until now, on the other stage.
    awaitProducts();
    publishShared();
    // A fence may wait for the copies under way, so they start just after one.
    request(shared.stages[turn ^ 1], tile + walk.step, next);
    next = residualOf(tile + 2 * walk.step);
    if (half == blockIdx.x % 2) prefetchInput(half ? layer.input : layer.cotangent, walk, tile + 2 * walk.step);

    pin(sums.values);
    beginProducts();
    SLIPWAY_UNROLL(outputs, 2) SLIPWAY_UNROLL(step, D / 16) {
      warpgroupMultiply<false, true>(sums.values, stage.cotangent.operand<false>(step, 8 * outputs),
                                     shared.weight[outputs].operand<true>(step, 8 * half));
    }
    commitProducts();
    gradients.start<0>(stage.cotangent, 4 * half, 0, stage.input, shared.ones);
    gradients.start<1>(stage.cotangent, 4 * half, 8, stage.input, shared.ones);
    finishProduct<2>(sums);
    const Cursor<T> result = Cursor<T>(layer.inputCotangent, walk.rowsAt(tile)).from(left);
    SLIPWAY_UNROLL(chunk, kOwnChunks) {
      result.store(chunk, Piece<T>::of([&](int row, int value) {
                     return Output ? sums(chunk, row, value) * slopes[chunk](row, value) : sums(chunk, row, value);
                   }));
    }
  }
  awaitProducts();
  gradients.settle();
  float* partial = layer.partials + blockIdx.x / 2 * kPartialFloats;
  SLIPWAY_UNROLL(i, 2) gradients.store<kWide>(i, partial, 16 * half + 8 * i + threadIdx.x / 32 % 4 * 2, firstInput);
  awaitCopies<0>();
}

template <bool Output>
__global__ void __launch_bounds__(kThreads, 1) backwardLayer(const __grid_constant__ Layer layer) {
  if constexpr (kHasWarpgroups)
    backwardTiles<Output>(layer);
  else
    __trap();
}

// Gives a narrow input the form of other rows, with 8 columns.
__global__ void widen(Table narrow, int rows, Table wide) {
  const int64_t row = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (row >= rows) return;
  const float* source = static_cast<float*>(narrow.data) + row * narrow.width;
  float values[kNarrow];
  SLIPWAY_UNROLL(i, kNarrow) values[i] = i < narrow.width ? source[i] : 0;
  static_cast<uint4*>(wide.data)[row] = uint4{packWord<T>(values, 0), packWord<T>(values, 1), 0, 0};
}

}  // namespace
}  // namespace hopper

void blockBackwardByLayer(Launch& launch, const BlockBackward& arguments) {
  using namespace hopper;
  const Block& block = arguments.block;
  Table input = block.inputs[0];
  if (input.width <= kNarrow) {
    input = launch.takeTable(block.rows, 8);
    launch.launch(widen, ceilDiv(block.rows, kThreads), kThreads, 0, block.inputs[0], block.rows, input);
  }
  const auto takeRows = [&] { return launch.takeTable(block.rows, block.width); };
  const Table hidden = takeRows(), outputCotangent = takeRows(), hiddenCotangent = takeRows();
  const Addends cotangent{{{arguments.rowCotangent}, arguments.sumCotangent}};
  recomputeHidden(launch, block, input, hidden);
  recomputeOutput(launch, arguments, cotangent, hidden, outputCotangent);

  const int pairs = sharesOf(block.rows, launch.multiprocessors / 2);
  auto* partials = static_cast<float*>(launch.take(pairs * kPartialFloats * sizeof(float)));
  const auto goBack = [&](auto kernel, const Layer& layer, const Matrix& weightGradient, const Matrix& biasGradient) {
    launch.launch(kernel, 2 * pairs, kThreads, sizeof(Shared), layer);
    const Partials list[] = {{partials, pairs, kPartialFloats, kWide, weightGradient},
                             {partials + kWide * kWide, pairs, kPartialFloats, kWide, biasGradient}};
    addPartials(launch, list, std::size(list));
  };
  goBack(backwardLayer<true>, {block.rows, outputCotangent, hidden, block.outputWeight, {}, hiddenCotangent, partials},
         arguments.outputWeightGradient, arguments.outputBiasGradient);
  const Addends residual = block.residual ? cotangent : Addends{};
  goBack(backwardLayer<false>,
         {block.rows, hiddenCotangent, input, block.weights[0], residual, arguments.inputGradients[0], partials},
         arguments.weightGradients[0], arguments.biasGradient);
  sumRows(launch, hiddenCotangent, arguments.tableGradients[0], arguments.tableGradients[1]);
}

}  // namespace slipway::cuda::mlp
