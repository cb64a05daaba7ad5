// A block's whole backward pass in one kernel, for bfloat16 on Hopper.
//
// Both weight gradients stay in registers, half in each of two warpgroups, and their operands pass through shared
// memory only. An edge then costs four rows of memory traffic, where the general kernels need ten.
#include "cuda/mlp/hopper.cuh"
#include "cuda/mlp/norm-gradient.cuh"

namespace slipway::cuda::mlp {
namespace hopper {

// A block's partial results: each weight's gradient followed by its bias's.
constexpr int kPartialFloats = (D + 1) * D;

struct Shared {
  Tile weight, outputWeight;
  // `hidden` holds the activation's slope until it holds the hidden layer's cotangent.
  Tile input, activations, output, hidden;
  Stash cotangent;
  Vectors<D> vectors;
  Ones ones;
};

template <bool Back, int Steps = D / 16>
SLIPWAY_INLINE void startProduct(Sums<D>& sums, const Tile& rows, const Tile& weight, int half) {
  pin(sums.values);
  beginProducts();
  SLIPWAY_UNROLL(step, Steps) {
    warpgroupMultiply<false, Back>(sums.values, rows.operand<false>(step, half), weight.operand<Back>(step));
  }
  commitProducts();
}

// An embedder's input is narrow and constant: it needs one step of the first product, and no cotangent.
template <bool Embedder>
SLIPWAY_INLINE void backwardTiles(const BlockBackward& arguments, const Table& hiddenCotangent, float* partials,
                                  float* normPartials) {
  const Block& block = arguments.block;
  Shared& shared = *reinterpret_cast<Shared*>(sharedMemory());
  const Walk walk = Walk::dealt(block.rows, true);

  // Between their uses, two of the tiles receive the rows that the next tile gathers.
  Stash &firstGather = shared.activations.asStash(), &spare = shared.output.asStash();
  const auto request = [&](int tile, const Gathered& gathered) {
    if constexpr (Embedder) return;
    shared.cotangent.request({block.inputs[0], walk.rowsAt(tile)});
    firstGather.request({block.gathers[0].table, gathered.rows[0]});
    spare.request({block.gathers[1].table, gathered.rows[1]});
  };
  request(walk.first, Gathered(block, walk.rowsAt(walk.first)));
  prefetchMatrix(block.outputWeight);
  shared.vectors.request(block);
  Square{shared.weight.bytes}.fill(block.weights[0]);
  Square{shared.outputWeight.bytes}.fill(block.outputWeight);
  awaitCopies<0>();
  shared.ones.fill();
  publishShared();

  // The first of the 8 bands or cores that belong to this warpgroup.
  const int half = warpIndex() / 4 * 8;
  WeightGradients gradients;
  NormGradient<T, D> norm;
  gradients.settle();
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const RowPair rows = walk.rowsAt(tile);
    Sums<D> sums;
    const RowPair summedInto = rows.through(arguments.sumCotangent.index);
    Piece<T> input[kChunks];
    startFrom<T>(sums, shared.vectors.bias);
    if constexpr (Embedder) {
      loadPieces(input, block.inputs[0], rows);
    } else {
      awaitCopies<0>();
      SLIPWAY_UNROLL(chunk, kChunks) sums.add(chunk, firstGather[chunk] + spare[chunk]);
      SLIPWAY_UNROLL(chunk, kChunks) input[chunk] = shared.cotangent[chunk];
    }
    // The last tile's weight gradients have been running until now.
    awaitProducts();
    __syncthreads();
    SLIPWAY_UNROLL(chunk, kChunks) shared.input.put(chunk, input[chunk]);
    publishToWarpgroup();
    startProduct<false, Embedder ? 1 : D / 16>(sums, shared.input, shared.weight, half);

    shared.cotangent.request({arguments.rowCotangent, rows});
    spare.request({arguments.sumCotangent.table, summedInto});
    finishProduct<0>(sums);

    SLIPWAY_UNROLL(chunk, kChunks) {
      Piece<T> activation, slope;
      activate(sums, chunk, activation, slope);
      shared.activations.put(chunk, activation);
      shared.hidden.put(chunk, slope);
    }

    startFrom<T>(sums, shared.vectors.outputBias);
    publishToWarpgroup();
    startProduct<false>(sums, shared.activations, shared.outputWeight, half);
    awaitCopies<0>();
    SLIPWAY_UNROLL(chunk, kChunks) shared.cotangent.put(chunk, shared.cotangent[chunk] + spare[chunk]);
    finishProduct<0>(sums);

    float scales[2];
    standardise(sums, block.width, scales);
    norm.backward(sums, scales, shared.cotangent, shared.vectors.gain, block.width,
                  [&](int chunk, const Piece<T>& piece) { shared.output.put(chunk, piece); });
    const Gathered next(block, walk.rowsAt(tile + walk.step));
    sums.clear();
    publishShared();
    startProduct<true>(sums, shared.output, shared.outputWeight, half);
    gradients.start<1>(shared.output, half, shared.activations, shared.ones);
    prefetchTile<T>(block.inputs[0], walk, tile + walk.step);
    finishProduct<1>(sums);

    const Cursor<T> kept(hiddenCotangent, rows);
    SLIPWAY_UNROLL(chunk, kChunks) {
      const Piece<T> slope = shared.hidden[chunk],
                     residual = !Embedder && block.residual ? shared.cotangent[chunk] : Piece<T>{};
      const auto piece = Piece<T>::of([&](int row, int value) { return sums(chunk, row, value) * slope(row, value); });
      shared.hidden.put(chunk, piece);
      kept.store(chunk, piece);
      sums.set(chunk, residual);
    }
    awaitProducts();
    publishShared();
    if constexpr (!Embedder) startProduct<true>(sums, shared.hidden, shared.weight, half);
    request(tile + walk.step, next);
    gradients.start<0>(shared.hidden, half, shared.input, shared.ones);
    if constexpr (Embedder) continue;
    finishProduct<1>(sums);
    storeSums<T>(arguments.inputGradients[0], rows, sums);
  }
  awaitProducts();
  gradients.settle();
  partials += 2 * blockIdx.x * kPartialFloats;
  SLIPWAY_UNROLL(layer, 2) gradients.store(layer, partials + layer * kPartialFloats, threadIdx.x / 32 * 2);
  norm.finish(normPartials + blockIdx.x * 2 * D);
}

template <bool Embedder>
__global__ void __launch_bounds__(kThreads, 1)
    backwardOnChip(const __grid_constant__ BlockBackward arguments, const __grid_constant__ Table hiddenCotangent,
                   float* partials, float* normPartials) {
  if constexpr (kHasWarpgroups)
    backwardTiles<Embedder>(arguments, hiddenCotangent, partials, normPartials);
  else
    __trap();
}

}  // namespace hopper

bool suitsOnChip(const Launch& launch, const BlockBackward& arguments) {
  const Block& block = arguments.block;
  const bool wantsNarrowGradient = block.inputs[0].width <= kNarrow && arguments.inputGradients[0].data;
  return launch.hopper && launch.bfloat16 && block.terms == 1 && block.gain.data && block.width > hopper::D / 2 &&
         block.width <= hopper::D && !wantsNarrowGradient;
}

void blockBackwardOnChip(Launch& launch, const BlockBackward& arguments) {
  using namespace hopper;
  const Block& block = arguments.block;
  const bool embedder = block.inputs[0].width <= kNarrow;
  const int blocks = std::min<int>(ceilDiv(block.rows, kThreads / 2), launch.multiprocessors);
  const Table hiddenCotangent = block.gathers[0].index ? launch.takeTable(block.rows, block.width) : Table{};
  auto* partials = static_cast<float*>(launch.take(2 * blocks * kPartialFloats * sizeof(float)));
  auto* normPartials = static_cast<float*>(launch.take(2 * blocks * D * sizeof(float)));

  launch.launch(embedder ? backwardOnChip<true> : backwardOnChip<false>, blocks, kThreads, sizeof(Shared), arguments,
                hiddenCotangent, partials, normPartials);
  const auto partialsAt = [&](int offset, Matrix target) {
    return Partials{partials + offset, blocks, 2 * kPartialFloats, D, target};
  };
  const Partials list[] = {
      partialsAt(0, arguments.weightGradients[0]),
      partialsAt(D * D, arguments.biasGradient),
      partialsAt(kPartialFloats, arguments.outputWeightGradient),
      partialsAt(kPartialFloats + D * D, arguments.outputBiasGradient),
      {normPartials, blocks, 2 * D, D, arguments.gainGradient},
      {normPartials + D, blocks, 2 * D, D, arguments.shiftGradient},
  };
  addPartials(launch, list, std::size(list));
  sumRows(launch, hiddenCotangent, arguments.tableGradients[0], arguments.tableGradients[1]);
}

}  // namespace slipway::cuda::mlp
