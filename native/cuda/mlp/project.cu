// Products of node rows with one or two weights, and their gradient.
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

template <class T, int D>
constexpr Occupancy kOccupancy = D <= 64                      ? Occupancy{256, 2}
                                 : D == 128 && kIsBfloat16<T> ? Occupancy{384, 1}
                                                              : Occupancy{256, 1};

template <class T, int D, bool Back>
__global__ void __launch_bounds__(kOccupancy<T, D>.threads, kOccupancy<T, D>.blocks)
    projectRows(const __grid_constant__ Projection arguments, Supply supply) {
  const auto prefetch = [&](int tile) {
    prefetchTile<T>(Back ? arguments.addend : arguments.input, tile, arguments.rows);
    if (Back) SLIPWAY_UNROLL(i, kMaxTerms) prefetchTile<T>(arguments.images[i], tile, arguments.rows);
  };
  prefetch(blockIdx.x);
  Weights<T, D> weights{sharedMemory(), supply};
  weights.prepare([&](int slot) -> const Matrix& { return arguments.weights[slot]; });
  for (int tile = blockIdx.x; tileExists(tile, arguments.rows); tile += gridDim.x) {
    const RowPair rows = RowPair::ofTile(tile, arguments.rows);
    prefetch(tile + gridDim.x);
    Sums<D> sums;
    if constexpr (Back) {
      sums.clear();
      addRows<T>(sums, arguments.addend, rows);
#pragma unroll 1
      for (int i = 0; i < arguments.count; ++i) {
        Held<T, D> cotangent(arguments.images[i], rows);
        cotangent.fetch();
        weights.template multiply<true>(sums, cotangent, i, arguments.weights[i]);
      }
      storeSums<T>(arguments.inputGradient, rows, sums);
    } else {
      Held<T, D> input(arguments.input, rows);
      input.fetch();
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
    const TileGrid<T, D> grid(launch, kOccupancy<T, D>, arguments.rows, arguments.count, sequence, 0);
    launch.launch(projectRows<T, D, Back>, grid.blocks, kOccupancy<T, D>.threads, grid.sharedBytes, arguments,
                  grid.supply);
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
