// A whole block, forward: each row is read once and written once.
#include "cuda/mlp/layers.cuh"
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

template <class T, int D>
constexpr Occupancy kOccupancy = D <= 64                      ? Occupancy{256, 2}
                                 : D == 128 && kIsBfloat16<T> ? Occupancy{384, 1}
                                                              : Occupancy{256, 1};

template <class T, int D>
__global__ void __launch_bounds__(kOccupancy<T, D>.threads, kOccupancy<T, D>.blocks)
    forwardRows(const __grid_constant__ Block block, const __grid_constant__ Table output,
                const __grid_constant__ Table spill, Supply supply) {
  TileRows next(block, blockIdx.x);
  next.prefetch<T>(block);
  Layers<T, D> layers(block, supply);
  for (int tile = blockIdx.x; tileExists(tile, block.rows); tile += gridDim.x) {
    const TileRows rows = next;
    next = TileRows(block, tile + gridDim.x);
    Sums<D> sums;
    Held<T, D> input(block.inputs[0], rows.own), activations(spill, rows.own);
    layers.hidden(sums, rows, input);
    next.prefetch<T>(block);
    SLIPWAY_UNROLL(chunk, D / kChunk) {
      activations.hold(chunk, Piece<T>::of([&](int row, int value) {
                         return sums(chunk, row, value) * sigmoid<T>(sums(chunk, row, value));
                       }));
    }
    layers.output(sums, activations);
    if (block.gain.data) {
      float scales[2];
      standardise(sums, block.width, scales);
      SLIPWAY_UNROLL(chunk, D / kChunk) {
        const Broadcast<T> gain(layers.vectors.gain, chunk), shift(layers.vectors.shift, chunk);
        SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) {
          sums(chunk, row, value) = fmaf(sums(chunk, row, value), gain[value], shift[value]);
        }
      }
    }
    if (block.residual) SLIPWAY_UNROLL(chunk, D / kChunk) sums.add(chunk, input[chunk]);
    storeSums<T>(output, rows.own, sums);
  }
}

}  // namespace

void blockForward(Launch& launch, const BlockForward& arguments) {
  const Block& block = arguments.block;
  const Table output = arguments.output.data ? arguments.output : launch.takeTable(block.rows, block.width);
  withInstance(launch, block.width, [&](auto instance) {
    using T = typename decltype(instance)::T;
    constexpr int D = decltype(instance)::D;
    const bool spillsApart = !Held<T, D>::kInRegisters && output.width != block.width;
    const Table spill = spillsApart ? launch.takeTable(block.rows, block.width) : output;
    const TileGrid<T, D> grid(launch, kOccupancy<T, D>, block.rows, block.terms + 1, forwardSequence(block, true),
                              sizeof(Vectors<D>));
    launch.launch(forwardRows<T, D>, grid.blocks, kOccupancy<T, D>.threads, grid.sharedBytes, block, output, spill,
                  grid.supply);
  });
  if (arguments.segments.sums.data) sumRows(launch, output, arguments.segments);
}

}  // namespace slipway::cuda::mlp
