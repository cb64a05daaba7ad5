// Whole products of wide bfloat16 rows on Hopper, in which each slab starts before the last has ended.
#pragma once

#include "cuda/mlp/streams.cuh"

namespace slipway::cuda::mlp::wide {

using T = Bfloat16;
constexpr int D = kWidest, kChunks = D / kChunk, kThreads = 256;
using Rows = Piece<T>[kChunks];

struct Slabs : DeliveredSlabs<T> {
  // Those of a whole weight.
  static constexpr int kWhole = D / kSlabInputs<T>;

  // A product by the next slabs, which are also the next after it if they are `kept`.
  template <int Count = kWhole>
  SLIPWAY_INLINE void multiply(Sums<D>& sums, const Rows& rows, bool kept = false) {
    uint32_t operands[kWhole * kSteps][4];
    Slab<T>::toOperands(rows, operands);
    SLIPWAY_UNROLL(step, Count * kSteps) pin(operands[step]);
    pin(sums.values);
    SLIPWAY_UNROLL(slab, Count) {
      const uint32_t part = await(slab);
      beginProducts();
      SLIPWAY_UNROLL(step, kSteps) {
        warpgroupMultiplyWide(sums.values, operands[slab * kSteps + step], Slab<T>::operand<false>(part, step));
      }
      commitProducts();
      if (slab == 0 || kept) continue;
      awaitProducts<1>();
      leave(slab - 1);
    }
    awaitProducts();
    pin(sums.values);
    if (!kept) leave(Count - 1), advance(Count);
  }

  // The way back through the same slabs. Each gives two chunks of the result, which start from `initial(chunk)` and go
  // to `finish(chunk, valueAt)` while the next slab's product runs. `started(slab)` comes just before that.
  template <class Initial, class Started, class Finish>
  SLIPWAY_INLINE void multiplyBack(const Rows& rows, bool kept, Initial initial, Started started, Finish finish) {
    uint32_t operands[kWhole * kSteps][4];
    Slab<T>::toOperands(rows, operands);
    pin(operands);
    Sums<2 * kChunk> sums[kWhole];
    SLIPWAY_UNROLL(slab, kWhole + 1) {
      if (slab < kWhole) {
        SLIPWAY_UNROLL(chunk, 2) sums[slab].set(chunk, initial(2 * slab + chunk));
        pin(sums[slab].values);
        const uint32_t part = await(slab);
        beginProducts();
        SLIPWAY_UNROLL(step, kWhole * kSteps) {
          warpgroupMultiply<T, true>(sums[slab].values, operands[step], Slab<T>::operand<true>(part, step));
        }
        commitProducts();
        started(slab);
      }
      if (slab == 0) continue;
      slab < kWhole ? awaitProducts<1>() : awaitProducts<0>();
      Sums<2 * kChunk>& done = sums[slab - 1];
      pin(done.values);
      if (!kept) leave(slab - 1);
      SLIPWAY_UNROLL(chunk, 2)
      finish(2 * slab - 2 + chunk, [&](int row, int value) { return done(chunk, row, value); });
    }
    if (!kept) advance(kWhole);
  }

  // For a weight that was kept, and is not needed after all.
  SLIPWAY_INLINE void leaveKept() {
#pragma unroll 1
    for (int slab = 0; slab < kWhole; ++slab) leave(slab);
  }
};

}  // namespace slipway::cuda::mlp::wide
