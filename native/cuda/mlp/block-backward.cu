// A whole block, backward. One kernel recomputes the rows and carries the cotangent back to the inputs; it leaves the
// operands of the weight gradients in scratch memory for a second.
#include "cuda/mlp/norm-gradient.cuh"
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

template <class T, int D>
constexpr Occupancy kOccupancy = D * sizeof(T) <= 128 ? Occupancy{256, 2} : Occupancy{256, 1};

struct Scratch {
  Table activations, hiddenCotangent, outputCotangent;
  // A narrow input, in the form of other rows.
  Table widenedInput;
  float* normPartials;
};

template <class T, int D>
__global__ void __launch_bounds__(kOccupancy<T, D>.threads, kOccupancy<T, D>.blocks)
    backwardRows(const __grid_constant__ BlockBackward arguments, const __grid_constant__ Scratch scratch,
                 Supply supply) {
  const Block& block = arguments.block;
  TileRows next(block, blockIdx.x);
  next.prefetch<T>(block);
  Layers<T, D> layers(block, supply);
  NormGradient<T, D> norm;
  for (int tile = blockIdx.x; tileExists(tile, block.rows); tile += gridDim.x) {
    const TileRows rows = next;
    const RowPair summedInto = rows.own.through(arguments.sumCotangent.index);
    prefetchTile<T>(arguments.rowCotangent, tile, block.rows);
    if (scratch.widenedInput.data) {
      Piece<T> narrow[1];
      loadPieces(narrow, block.inputs[0], rows.own);
      Cursor<T>(scratch.widenedInput, rows.own).store(0, narrow[0]);
    }

    Sums<D> sums;
    Held<T, D> input(block.inputs[0], rows.own), activations(scratch.activations, rows.own);
    Held<T, D> hidden(scratch.hiddenCotangent, rows.own), output(scratch.outputCotangent, rows.own);
    layers.hidden(sums, rows, input);
    prefetchRows<T>(arguments.sumCotangent.table, summedInto);
    SLIPWAY_UNROLL(chunk, D / kChunk) {
      Piece<T> activation, slope;
      activate(sums, chunk, activation, slope);
      activations.holdAndStore(chunk, activation);
      hidden.hold(chunk, slope);
    }
    float scales[2];
    if (block.gain.data) {
      layers.output(sums, activations);
      SLIPWAY_UNROLL(chunk, D / kChunk) output.hold(chunk, cotangentOf<T>(arguments, rows.own, summedInto, chunk));
      standardise(sums, block.width, scales);
      norm.backward(sums, scales, output, layers.vectors.gain, block.width,
                    [&](int chunk, const Piece<T>& piece) { output.holdAndStore(chunk, piece); });
    } else {
      SLIPWAY_UNROLL(chunk, D / kChunk) {
        output.holdAndStore(chunk, cotangentOf<T>(arguments, rows.own, summedInto, chunk));
      }
    }

    next = TileRows(block, tile + gridDim.x);
    sums.clear();
    layers.template multiply<true>(sums, output, 0);
    next.prefetch<T>(block);
    SLIPWAY_UNROLL(chunk, D / kChunk) {
      const Piece<T> slope = hidden[chunk];
      hidden.holdAndStore(
          chunk, Piece<T>::of([&](int row, int value) { return sums(chunk, row, value) * slope(row, value); }));
    }
#pragma unroll 1
    for (int term = 0; term < block.terms; ++term) {
      if (!arguments.inputGradients[term].data) continue;
      sums.clear();
      if (term == 0 && block.residual) {
        addRows<T>(sums, arguments.rowCotangent, rows.own);
        addRows<T>(sums, arguments.sumCotangent.table, summedInto);
      }
      layers.template multiply<true>(sums, hidden, term + 1);
      storeSums<T>(arguments.inputGradients[term], rows.own, sums);
    }
  }
  norm.finish(scratch.normPartials);
}

}  // namespace

void blockBackward(Launch& launch, const BlockBackward& arguments) {
  if (blockBackwardOnChip(launch, arguments)) return;
  const Block& block = arguments.block;
  const auto takeRows = [&](int width) { return launch.takeTable(block.rows, std::max(width, 8)); };
  const bool narrow = block.inputs[0].width <= kNarrow;
  Scratch scratch{takeRows(block.width), takeRows(block.width), takeRows(block.outputWeight.rows),
                  narrow ? takeRows(kNarrow) : Table{}};
  std::vector<Use> sequence = forwardSequence(block, block.gain.data);
  sequence.push_back({block.outputWeight, true});
  for (int term = 0; term < block.terms; ++term) {
    if (arguments.inputGradients[term].data) sequence.push_back({block.weights[term], true});
  }
  Partials norm[2];
  withInstance(launch, block.width, [&](auto instance) {
    using T = typename decltype(instance)::T;
    constexpr int D = decltype(instance)::D;
    const TileGrid<T, D> grid(launch, kOccupancy<T, D>, block.rows, block.terms + 1, sequence, sizeof(Vectors<D>));
    scratch.normPartials = static_cast<float*>(launch.take(grid.blocks * 2 * D * sizeof(float)));
    norm[0] = {scratch.normPartials, grid.blocks, 2 * D, D, arguments.gainGradient};
    norm[1] = {scratch.normPartials + D, grid.blocks, 2 * D, D, arguments.shiftGradient};
    launch.launch(backwardRows<T, D>, grid.blocks, kOccupancy<T, D>.threads, grid.sharedBytes, arguments, scratch,
                  grid.supply);
  });
  const OuterProduct products[] = {
      {scratch.outputCotangent, scratch.activations, arguments.outputWeightGradient, arguments.outputBiasGradient},
      {scratch.hiddenCotangent, narrow ? scratch.widenedInput : block.inputs[0], arguments.weightGradients[0],
       arguments.biasGradient},
      {scratch.hiddenCotangent, block.inputs[1], arguments.weightGradients[1], {}},
  };
  weightGradients(launch, block.rows, products, block.terms + 1, norm, block.gain.data ? 2 : 0);
  sumRows(launch, scratch.hiddenCotangent, arguments.tableGradients[0], arguments.tableGradients[1]);
}

}  // namespace slipway::cuda::mlp
