// A whole block, forward: each row is read once and written once.
#include "cuda/mlp/layers.cuh"
#include "cuda/mlp/running-sums.cuh"
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

template <class T, int D>
__global__ void __launch_bounds__(kForwardOccupancy<T, D>.threads, kForwardOccupancy<T, D>.blocks)
    forwardRows(const __grid_constant__ BlockForward arguments, const __grid_constant__ Table spill, Supply supply,
                int sumsOffset) {
  constexpr bool kCanSum = D <= kWidestResident;
  const Block& block = arguments.block;
  Layers<T, D> layers(block, supply);
  RunningSums<T, D> running;
  const Walk walk =
      kCanSum && arguments.sumIndex ? running.start(arguments) : Walk::dealt(block.rows, layers.weights.inStep());
  Gathered gathered(block, walk.rowsAt(walk.first));
  layers.prepare(walk);
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const RowPair rows = walk.rowsAt(tile);
    Sums<D> sums;
    Held<T, D> input(block.inputs[0], rows);
    Made<T, D> activations(spill, rows);
    layers.hidden(sums, gathered, input);
    gathered = Gathered(block, walk.rowsAt(tile + walk.step));
    const int following = running.lookAhead(arguments, walk, tile);
    SLIPWAY_UNROLL(chunk, D / kChunk) {
      activations.hold(chunk, Piece<T>::of([&](int row, int value) { return silu<T>(sums(chunk, row, value)); }));
    }
    layers.output(sums, activations);
    layers.prefetch(walk, tile + walk.step, gathered);

    if (block.gain.data) {
      float scales[2];
      standardise(sums, block.width, scales);
      SLIPWAY_UNROLL(chunk, D / kChunk) applyGain<T>(sums, chunk, layers.vectors);
    }
    if (block.residual) {
      // Wide rows leave no registers to keep the input in.
      if (D > kWidestResident) input.fetchWide();
      forPieces<T, D>(input, [&](int chunk, const Piece<T>& piece) { sums.add(chunk, piece); });
    }
    if (kCanSum && arguments.sumIndex) {
      Piece<T> output[D / kChunk];
      SLIPWAY_UNROLL(chunk, D / kChunk) output[chunk] = sums.template piece<T>(chunk);
      running.add(arguments, walk, tile, following, output,
                  sharedMemory() + sumsOffset + threadIdx.x / 32 * running.kWarpBytes);
    } else {
      storeSums<T>(arguments.output, rows, sums);
    }
  }
}

}  // namespace

void blockForward(Launch& launch, BlockForward arguments) {
  const Block& block = arguments.block;
  if (suitsWide(launch, block)) return blockForwardWide(launch, arguments);
  std::vector<Use> sequence = hiddenSequence(block);
  sequence.push_back({block.outputWeight, false});
  withInstance(launch, block.width, [&](auto instance) {
    using T = typename decltype(instance)::T;
    constexpr int D = decltype(instance)::D, kThreads = kForwardOccupancy<T, D>.threads;
    const SharedPlan<T, D> plan(launch, block.terms + 1, sequence, sizeof(Vectors<D>));
    const int withSums = plan.bytes + kThreads / 32 * RunningSums<T, D>::kWarpBytes;
    const bool resident = D <= kWidestResident && plan.supply.slots > 0;
    if (!resident || withSums > launch.sharedMemoryBytes) arguments.sumIndex = nullptr;
    if (!arguments.sumIndex && !arguments.output.data) arguments.output = launch.takeTable(block.rows, block.width);
    const bool spillsApart = !Held<T, D>::kInRegisters && arguments.output.width != block.width;
    const Table spill = spillsApart ? launch.takeTable(block.rows, block.width) : arguments.output;
    launch.launch(forwardRows<T, D>, blocksFor(launch, kForwardOccupancy<T, D>, block.rows), kThreads,
                  arguments.sumIndex ? withSums : bytesWithMade<T, D>(launch, plan.bytes), arguments, spill,
                  plan.supply, plan.bytes);
  });
  if (!arguments.sumIndex) sumRows(launch, arguments.output, arguments.segments);
}

}  // namespace slipway::cuda::mlp
