// Products of node rows with one or two weights, and their gradient.
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

template <class T, int D, bool Back>
__global__ void __launch_bounds__(kForwardOccupancy<T, D>.threads, kForwardOccupancy<T, D>.blocks)
    projectRows(const __grid_constant__ Projection arguments, Supply supply) {
  Weights<T, D> weights{sharedMemory(), supply};
  const Walk walk = Walk::dealt(arguments.rows, weights.inStep());
  weights.prepare([&](int slot) -> const Matrix& { return arguments.weights[slot]; }, walk);
  publishShared();
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const RowPair rows = walk.rowsAt(tile);
    if constexpr (D > kWidestResident && kHasWarpgroups) {
      prefetchTile<T>(Back ? arguments.images[1] : Table{}, walk, tile);
      prefetchTile<T>(Back ? arguments.images[0] : arguments.input, walk, tile + walk.step);
      prefetchTile<T>(arguments.addend, walk, tile + walk.step);
    }
    Sums<D> sums;
    if constexpr (Back) {
      Held<T, D> addend(arguments.addend, rows), first(arguments.images[0], rows), second(arguments.images[1], rows);
      addend.fetchWide(), first.fetchWide();
      if (D <= kWidestResident) second.fetchWide();
      SLIPWAY_UNROLL(chunk, D / kChunk) sums.set(chunk, addend[chunk]);
      weights.template multiply<true>(sums, first, 0, arguments.weights[0]);
      if (D > kWidestResident) second.fetchWide();
      if (arguments.count == 2) weights.template multiply<true>(sums, second, 1, arguments.weights[1]);
      storeSums<T>(arguments.inputGradient, rows, sums);
    } else {
      Held<T, D> input(arguments.input, rows);
      input.fetchWide();
#pragma unroll 1
      for (int i = 0; i < arguments.count; ++i) {
        sums.clear();
        weights.template multiply<false>(sums, input, i, arguments.weights[i]);
        storeSums<T>(arguments.images[i], rows, sums);
      }
    }
  }
}

template <bool Back>
void project(Launch& launch, const Projection& arguments) {
  std::vector<Use> sequence;
  for (int i = 0; i < arguments.count; ++i) sequence.push_back({arguments.weights[i], Back});
  withInstance(launch, arguments.input.width, [&](auto instance) {
    using T = typename decltype(instance)::T;
    constexpr int D = decltype(instance)::D;
    const SharedPlan<T, D> plan(launch, arguments.count, sequence, 0);
    launch.launch(projectRows<T, D, Back>, blocksFor(launch, kForwardOccupancy<T, D>, arguments.rows),
                  kForwardOccupancy<T, D>.threads, plan.bytes, arguments, plan.supply);
  });
}

}  // namespace

void projectForward(Launch& launch, const Projection& arguments) { project<false>(launch, arguments); }

void projectBackward(Launch& launch, const Projection& arguments) {
  OuterProduct products[kMaxTerms];
  for (int i = 0; i < arguments.count; ++i) {
    products[i] = {arguments.images[i], arguments.input, arguments.weightGradients[i], {}};
  }
  weightGradients(launch, arguments.rows, products, arguments.count);
  if (arguments.inputGradient.data) project<true>(launch, arguments);
}

}  // namespace slipway::cuda::mlp
