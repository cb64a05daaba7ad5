// How a kernel's weights get into shared memory.
#pragma once

#include <type_traits>

#include "cuda/mlp/streams.cuh"

namespace slipway::cuda::mlp {

// The blocks share the work of starting a parameter on its way to the L2 cache.
SLIPWAY_INLINE void prefetchMatrix(const Matrix& matrix) {
  const int column = threadIdx.x * 8;
#pragma unroll 1
  for (int row = blockIdx.x; row < matrix.rows && column < matrix.columns; row += gridDim.x) {
    prefetchSector(matrix.data + row * matrix.stride + column);
  }
}

// Up to 128 columns, weights are staged once and stay. On a device with too little room, they take turns in one slot.
template <class T, int D>
struct ResidentWeights {
  static constexpr int kSlotBytes = Staged<T, D, D>::kBytes;
  char* memory;
  Supply supply;

  // Three matrices of the other kinds fit in the 99 KiB of the smallest Ampere device.
  SLIPWAY_INLINE bool takeTurns() const { return sizeof(T) * D > 256 && supply.slots == 0; }

  // Whether products make the whole block wait.
  SLIPWAY_INLINE bool inStep() const { return takeTurns(); }

  // Follow with `publishShared`.
  template <class WeightIn>
  SLIPWAY_INLINE void prepare(WeightIn weightIn, const Walk&) {
#pragma unroll 1
    for (int slot = 1; slot < supply.slots; ++slot) prefetchMatrix(weightIn(slot));
#pragma unroll 1
    for (int slot = 0; slot < supply.slots; ++slot) Staged<T, D, D>{memory + slot * kSlotBytes}.fill(weightIn(slot));
  }

  // Every thread of the block takes part.
  template <bool Back>
  SLIPWAY_INLINE void multiply(Sums<D>& sums, const Held<T, D>& rows, int slot, const Matrix& weight) {
    const Staged<T, D, D> staged{memory + (takeTurns() ? 0 : slot * kSlotBytes)};
    if (takeTurns()) {
      __syncthreads();
      staged.template fill<1>(weight);
      publishShared();
    }
    staged.template multiply<Back>(sums, rows.pieces);
  }
};

template <class T, int D>
struct StreamedWeights {
  static constexpr int kSlab = kSlabInputs<T>, kSlabChunks = kSlab / kChunk, kSlotBytes = kSlabBytes;
  std::conditional_t<kHasWarpgroups, DeliveredSlabs<T>, CopiedSlabs> slabs;

  SLIPWAY_INLINE bool inStep() const { return !kHasWarpgroups; }

  template <class WeightIn>
  SLIPWAY_INLINE void prepare(WeightIn, const Walk& walk) {
    slabs.start(walk.tiles() * slabs.supply.slabCount);
  }

  // A product that goes back has slabs of its own, which are transposed.
  template <bool Back, class Rows>
  SLIPWAY_INLINE void multiply(Sums<D>& sums, const Rows& rows, int, const Matrix& weight) {
    const int depth = Back ? weight.rows : weight.columns;
    Piece<T> pieces[kSlabChunks], next[kSlabChunks];
    if constexpr (Rows::kInRegisters) {
      SLIPWAY_UNROLL(slab, D / kSlab) {
        SLIPWAY_UNROLL(chunk, kSlabChunks) pieces[chunk] = rows[slab * kSlabChunks + chunk];
        if (slab * kSlab < depth) slabs.multiplyByNext(sums, pieces);
      }
    } else {
      rows.load(next, 0);
#pragma unroll 1
      for (int first = 0; first < depth; first += kSlab) {
        SLIPWAY_UNROLL(chunk, kSlabChunks) pieces[chunk] = next[chunk];
        rows.load(next, (first + kSlab) / kChunk);
        slabs.multiplyByNext(sums, pieces);
      }
    }
  }
};

template <class T, int D>
using Weights = std::conditional_t<(D <= kWidestResident), ResidentWeights<T, D>, StreamedWeights<T, D>>;

}  // namespace slipway::cuda::mlp
