// A block of 136 to 256 bfloat16 columns, backward, on Hopper.
//
// A weight gradient would fill a multiprocessor's registers, so blocks have one of two roles. Most take rows through
// the whole block and back, and store the operands of the weight gradients. The others sum those as they appear,
// while they are still in the cache.
#include <array>

#include "cuda/mlp/wide-backward.cuh"
#include "cuda/mlp/wide-products.cuh"

namespace slipway::cuda::mlp {
namespace wide {
namespace {

constexpr int kManyTiles = 11;

static_assert(Stash::kEnd >= sizeof(hopper::ProductStages));

// Roles go by the order of arrival, so no block waits for one that has yet to start.
template <Kind Inputs>
__global__ void __launch_bounds__(kThreads, 1)
    backwardWide(const __grid_constant__ BlockBackward arguments, const __grid_constant__ Scratch scratch,
                 Supply supply, const __grid_constant__ WideProducts products) {
  if constexpr (kHasWarpgroups) {
    int ticket = blockIdx.x;
    if (scratch.started) {
      int& shared = *reinterpret_cast<int*>(sharedMemory() + Stash::kEnd);
      if (threadIdx.x == 0) shared = atomicInc(scratch.started, gridDim.x);
      __syncthreads();
      ticket = __shfl_sync(kAllLanes, shared, 0);
    }
    if (ticket < scratch.rowBlocks)
      backwardTiles<Inputs>(arguments, scratch, supply, ticket);
    else
      hopper::sumWideProducts(products, ticket - scratch.rowBlocks);
  } else {
    __trap();
  }
}

}  // namespace
}  // namespace wide

bool suitsWide(const Launch& launch, const BlockBackward& arguments) {
  const Block& block = arguments.block;
  const bool first = arguments.inputGradients[0].data, last = arguments.inputGradients[block.terms - 1].data;
  return suitsWide(launch, block) && (wide::kindOf(block) == wide::kNarrowInput ? !first : first && last);
}

void blockBackwardWide(Launch& launch, const BlockBackward& arguments) {
  using namespace wide;
  const Block& block = arguments.block;
  const auto takeRows = [&](int width) { return launch.takeTable(block.rows, width); };
  const bool narrow = block.inputs[0].width <= kNarrow;
  Scratch scratch{takeRows(block.width), takeRows(block.width), takeRows(block.width), narrow ? takeRows(8) : Table{}};
  const OuterProduct items[] = {
      {scratch.outputCotangent, scratch.activations, arguments.outputWeightGradient, arguments.outputBiasGradient},
      {scratch.hiddenCotangent, narrow ? scratch.widenedInput : block.inputs[0], arguments.weightGradients[0],
       arguments.biasGradient},
      {scratch.hiddenCotangent, block.inputs[1], arguments.weightGradients[1], {}},
  };
  const int tiles = ceilDiv(block.rows, kGroupRows), count = block.terms + 1;
  // Summing is a third of the products, and has no other work. Until the first tiles are done and after the last, one
  // role is idle, so they share a launch only if there are many tiles, or so few that blocks are to spare.
  const int summing = launch.multiprocessors * 3 / 11;
  const bool together = tiles >= kManyTiles * launch.multiprocessors || tiles + summing <= launch.multiprocessors;

  std::vector<Partials> partials;
  WideProducts products{};
  Counters counters{};
  if (together) {
    products = planWideProducts(launch, block.rows, items, count, summing, partials);
    counters = {static_cast<unsigned*>(launch.take((2 * tiles + 1) * sizeof(unsigned))), 2 * tiles + 1};
    products.stored[0] = scratch.outputStored = counters.data;
    products.stored[1] = products.stored[2] = scratch.hiddenStored = counters.data + tiles;
    scratch.started = counters.data + 2 * tiles;
  }
  scratch.rowBlocks = std::clamp(launch.multiprocessors - products.blocks(), 1, tiles);
  scratch.tallies = static_cast<float2*>(launch.take(scratch.rowBlocks * kChunks * kThreads * sizeof(float2)));
  scratch.normPartials = static_cast<float*>(launch.take(scratch.rowBlocks * 2 * D * sizeof(float)));
  partials.push_back({scratch.normPartials, scratch.rowBlocks, 2 * D, D, arguments.gainGradient});
  partials.push_back({scratch.normPartials + D, scratch.rowBlocks, 2 * D, D, arguments.shiftGradient});

  std::vector<Use> sequence = sequenceOf(block);
  if (block.terms > 1) sequence.push_back(Use(sequence[1]));
  const Supply supply = stageSlabs(launch, sequence, launch.sharedMemoryBytes, counters);
  constexpr std::array kKernels{backwardWide<kNarrowInput>, backwardWide<kOneInput>, backwardWide<kTwoInputs>};
  launch.launch(kKernels[kindOf(block)], scratch.rowBlocks + products.blocks(), kThreads, Stash::kEnd + sizeof(int),
                arguments, scratch, supply, products);
  if (together)
    addPartials(launch, partials.data(), partials.size());
  else
    wideGradients(launch, block.rows, items, count, partials);
  sumRows(launch, scratch.hiddenCotangent, arguments.tableGradients[0], arguments.tableGradients[1]);
}

}  // namespace slipway::cuda::mlp
