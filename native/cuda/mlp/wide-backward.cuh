// Takes a block's tiles of wide rows forward and back, and stores the operands of the weight gradients.
//
// Each weight is copied once for two products: the output's serves to recompute and to go back, and the first input's
// takes one tile back and the next one forward.
#pragma once

#include "cuda/mlp/norm-gradient.cuh"
#include "cuda/mlp/wide.cuh"

namespace slipway::cuda::mlp::wide {

struct Scratch {
  Table activations, outputCotangent, hiddenCotangent;
  // A narrow input, in the form of other rows.
  Table widenedInput;
  float2* tallies;
  float* normPartials;
  int rowBlocks;
  // How many blocks have taken a role, and each tile's `WideProducts::stored` for either layer. All start at zero.
  unsigned *started, *outputStored, *hiddenStored;
};

template <Kind Inputs>
SLIPWAY_INLINE void backwardTiles(const BlockBackward& arguments, const Scratch& scratch, Supply supply, int ticket) {
  const Block& block = arguments.block;
  auto& vectors = *sharedMemory<Vectors<D>>();
  Slabs slabs{{sharedMemory() + sizeof vectors, supply}};
  const Walk walk = Walk::dealt(block.rows, false, ticket, scratch.rowBlocks);
  slabs.start(walk.tiles() * supply.slabCount + (Inputs == kNarrowInput || walk.tiles() == 0 ? 0 : Slabs::kWhole));
  vectors.request(block);

  // In turn, the stash has the first gathered rows or the second input, the activation's slopes, and the residual.
  Stash stash;
  Rows input{};
  Gathered gathered(block, walk.rowsAt(walk.first));
  const auto requestOther = [&](int tile) {
    if constexpr (Inputs == kOneInput) stash.request(block.gathers[0].table, {gathered.rows[0], block.width});
    if constexpr (Inputs == kTwoInputs) stash.request(block.inputs[1], {walk.rowsAt(tile), block.width});
  };
  loadFirstInput<Inputs>(input, block, walk.rowsAt(walk.first));
  requestOther(walk.first);
  awaitCopies<0>();
  __syncthreads();

  // Registers are too short for a lane's sums of the gradients of gain and shift, so the cache adds them up.
  const auto tallies = [&] { return scratch.tallies + (ticket * kChunks * kThreads + freshThread()); };
  SLIPWAY_UNROLL(chunk, kChunks) tallies()[chunk * kThreads] = {};
  const auto countTile = [&](unsigned* stored, int tile) {
    if (stored) countStores(stored + tile / kGroupRows);
  };
  const auto zeros = [](int) { return Piece<T>{}; };
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const auto own = [&] { return Place{walk.rowsAt(tile), block.width}; };
    Sums<D> sums;
    awaitCopies<0>();
    if constexpr (Inputs == kOneInput)
      startGathered(sums, vectors.bias, stash, block.gathers[1].table, {gathered.rows[1], block.width});
    else
      startFrom<T>(sums, vectors.bias);
    if constexpr (Inputs == kNarrowInput) Cursor<T>(scratch.widenedInput, own().rows).template store<true>(0, input[0]);
    const RowPair summedInto = own().rows.through(arguments.sumCotangent.index);
    slabs.multiply<Inputs == kNarrowInput ? 1 : Slabs::kWhole>(sums, input);
    if constexpr (Inputs == kTwoInputs) {
      SLIPWAY_UNROLL(chunk, kChunks) input[chunk] = stash[chunk];
      slabs.multiply(sums, input);
    }
    prefetchTile<T>(arguments.rowCotangent, walk, tile);
    prefetchRows<T, D>(arguments.sumCotangent.table, summedInto);

    Rows held;
    const auto storeActivations = own().template storer<true>(scratch.activations);
    SLIPWAY_UNROLL(chunk, kChunks) {
      Piece<T> slope;
      activate(sums, chunk, held[chunk], slope);
      storeActivations(chunk, held[chunk]);
      stash.put(chunk, slope);
      pin(held[chunk].words), separate();
    }
    startFrom<T>(sums, vectors.outputBias);
    slabs.multiply(sums, held, true);

    float scales[2];
    standardise(sums, block.width, scales);
    SLIPWAY_UNROLL(chunk, kChunks) held[chunk] = sums.piece<T>(chunk);
    SLIPWAY_UNROLL(chunk, kChunks) pin(held[chunk].words);
    separate();
    Rows cotangent;
    own().load(cotangent, arguments.rowCotangent);
    if (arguments.sumCotangent.index) {
      Rows summed;
      Place{summedInto, block.width}.load(summed, arguments.sumCotangent.table);
      SLIPWAY_UNROLL(chunk, kChunks) cotangent[chunk] = cotangent[chunk] + summed[chunk];
    }
    if constexpr (Inputs == kOneInput) gathered = Gathered(block, walk.rowsAt(tile + walk.step));
    const auto storeOutput = own().template storer<true>(scratch.outputCotangent);
    backwardInPairs(
        held, scales, cotangent, vectors.gain, block.width,
        [sums = tallies()](int chunk, float gain, float shift) { addPair(sums + chunk * kThreads, gain, shift); },
        [&](int chunk, const Piece<T>& piece) { storeOutput(chunk, held[chunk] = piece), separate(); });

    // The cotangent and the slopes change places, and the slopes become the hidden layer's cotangent.
    const auto storeHidden = own().template storer<true>(scratch.hiddenCotangent);
    slabs.multiplyBack(
        held, false, zeros,
        [&](int slab) {
          if (slab != 1) return;
          countTile(scratch.outputStored, tile);
          prefetchTile<T>(block.inputs[0], walk, tile + walk.step);
          if constexpr (Inputs == kTwoInputs) prefetchTile<T>(block.inputs[1], walk, tile + walk.step);
          if constexpr (Inputs == kOneInput) gathered.prefetch<T, D>(block);
        },
        [&](int chunk, auto valueAt) {
          const Piece<T> slope = stash[chunk];
          if (Inputs != kNarrowInput && block.residual) stash.put(chunk, cotangent[chunk]);
          if (Inputs != kNarrowInput && !block.residual) stash.put(chunk, {});
          cotangent[chunk] = Piece<T>::of([&](int row, int value) { return valueAt(row, value) * slope(row, value); });
          storeHidden(chunk, cotangent[chunk]);
          separate();
        });

    const auto goBack = [&](int term, bool kept, auto initial, auto started) {
      const auto store = own().template storer<false>(arguments.inputGradients[term]);
      slabs.multiplyBack(cotangent, kept, initial, started,
                         [&](int chunk, auto valueAt) { store(chunk, Piece<T>::of(valueAt)); });
    };
    const auto afterHidden = [&] {
      countTile(scratch.hiddenStored, tile);
      loadFirstInput<Inputs>(input, block, walk.rowsAt(tile + walk.step));
    };
    if constexpr (Inputs == kTwoInputs) goBack(1, false, zeros, [](int) {});
    if constexpr (Inputs == kNarrowInput) {
      afterHidden();
    } else {
      const auto residual = [&](int chunk) { return stash[chunk]; };
      goBack(0, true, residual, [&](int slab) {
        if (slab == 1) afterHidden();
        if (slab == Slabs::kWhole - 1) requestOther(tile + walk.step);
      });
    }
  }
  if (Inputs != kNarrowInput && walk.tiles() > 0) slabs.leaveKept();
  NormGradient<T, D> norm;
  SLIPWAY_UNROLL(chunk, kChunks) {
    const float2 sums = __ldcg(tallies() + chunk * kThreads);
    norm.gain[chunk] = sums.x, norm.shift[chunk] = sums.y;
  }
  norm.finish(scratch.normPartials + ticket * 2 * D);
}

}  // namespace slipway::cuda::mlp::wide
