// A block of 136 to 256 bfloat16 columns, forward, on Hopper. The next tile's rows load while this one is finished.
#include <array>

#include "cuda/mlp/running-sums.cuh"
#include "cuda/mlp/wide.cuh"

namespace slipway::cuda::mlp {
namespace wide {
namespace {

template <Kind Inputs>
SLIPWAY_INLINE void forwardTiles(const BlockForward& arguments, Supply supply) {
  const Block& block = arguments.block;
  auto& vectors = *sharedMemory<Vectors<D>>();
  Slabs slabs{{sharedMemory() + sizeof vectors, supply}};
  RunningSums<T, D> running;
  const Walk walk = arguments.sumIndex ? running.start(arguments) : Walk::dealt(block.rows, false);
  slabs.start(walk.tiles() * supply.slabCount);
  vectors.request(block);

  Rows held{}, firstGather;
  Gathered gathered(block, walk.rowsAt(walk.first));
  const auto load = [&](int tile) {
    loadFirstInput<Inputs>(held, block, walk.rowsAt(tile));
    if constexpr (Inputs == kOneInput) Place{gathered.rows[0], block.width}.load(firstGather, block.gathers[0].table);
  };
  load(walk.first);
  awaitCopies<0>();
  __syncthreads();

  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const Place own{walk.rowsAt(tile), block.width};
    Sums<D> sums;
    Stash residual;
    if constexpr (Inputs != kNarrowInput) SLIPWAY_UNROLL(chunk, kChunks) residual.put(chunk, held[chunk]);
    if constexpr (Inputs == kOneInput) {
      startGathered(sums, vectors.bias, firstGather, block.gathers[1].table, {gathered.rows[1], block.width});
      gathered = Gathered(block, walk.rowsAt(tile + walk.step));
    } else {
      startFrom<T>(sums, vectors.bias);
      if constexpr (Inputs == kTwoInputs) prefetchTile<T>(block.inputs[1], walk, tile);
    }
    slabs.multiply<Inputs == kNarrowInput ? 1 : Slabs::kWhole>(sums, held);
    if constexpr (Inputs == kTwoInputs) own.load(held, block.inputs[1]), slabs.multiply(sums, held);
    if constexpr (Inputs == kOneInput) gathered.prefetch<T, D>(block);
    prefetchTile<T>(block.inputs[0], walk, tile + walk.step);
    const int following = running.lookAhead(arguments, walk, tile);
    SLIPWAY_UNROLL(chunk, kChunks) {
      held[chunk] = Piece<T>::of([&](int row, int value) { return silu<T>(sums(chunk, row, value)); });
      pin(held[chunk].words);
      if (chunk % 2) separate();
    }
    startFrom<T>(sums, vectors.outputBias);
    slabs.multiply(sums, held);

    float scales[2];
    standardise(sums, block.width, scales);
    const float kept = block.residual;
    Rows output;
    SLIPWAY_UNROLL(chunk, kChunks) {
      applyGain<T>(sums, chunk, vectors);
      if constexpr (Inputs != kNarrowInput) {
        const Piece<T> input = residual[chunk];
        SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) sums(chunk, row, value) += input(row, value) * kept;
      }
      output[chunk] = sums.piece<T>(chunk);
      pin(output[chunk].words), separate();
    }
    load(tile + walk.step);
    if (arguments.sumIndex) {
      running.add(arguments, walk, tile, following, output, Stash::ofWarp());
      __syncwarp();
    } else {
      const auto store = own.storer<false>(arguments.output);
      SLIPWAY_UNROLL(chunk, kChunks) store(chunk, output[chunk]);
    }
  }
}

template <Kind Inputs>
__global__ void __launch_bounds__(kThreads, 1)
    forwardWide(const __grid_constant__ BlockForward arguments, Supply supply) {
  if constexpr (kHasWarpgroups)
    forwardTiles<Inputs>(arguments, supply);
  else
    __trap();
}

}  // namespace
}  // namespace wide

bool suitsWide(const Launch& launch, const Block& block) {
  const bool gathersBesideTwoInputs = block.terms > 1 && block.gathers[0].index;
  return launch.hopper && launch.bfloat16 && block.width > kWidestResident && block.gain.data &&
         !gathersBesideTwoInputs;
}

void blockForwardWide(Launch& launch, BlockForward arguments) {
  using namespace wide;
  const Block& block = arguments.block;
  if (!arguments.sumIndex && !arguments.output.data) arguments.output = launch.takeTable(block.rows, block.width);
  const Supply supply = stageSlabs(launch, sequenceOf(block), launch.sharedMemoryBytes);
  constexpr std::array kKernels{forwardWide<kNarrowInput>, forwardWide<kOneInput>, forwardWide<kTwoInputs>};
  launch.launch(kKernels[kindOf(block)], blocksFor(launch, {kThreads, 1}, block.rows), kThreads, Stash::kEnd, arguments,
                supply);
  if (!arguments.sumIndex) sumRows(launch, arguments.output, arguments.segments);
}

}  // namespace slipway::cuda::mlp
