// How a kernel's weights get into shared memory.
#pragma once

#include <type_traits>

#include "cuda/mlp/staged.cuh"

namespace slipway::cuda::mlp {

// Set by `SharedPlan`.
struct Supply {
  // How many weights, or slabs of them, shared memory holds.
  int slots;
  // For weights that are streamed: their staged slabs, in the order in which each tile uses them.
  const char* slabs;
  int slabCount;
};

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
  SLIPWAY_INLINE void prepare(WeightIn weightIn) {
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

// Wider weights are staged in device memory, and copied in the background through a ring of slots, a slab at a time.
// A block has 256 threads.
template <class T, int D>
struct StreamedWeights {
  static constexpr int kSlab = 128 / sizeof(T), kShallowRing = 2, kDeepRing = 4;
  using Slab = Staged<T, D, kSlab>;
  static constexpr int kSlotBytes = Slab::kBytes;
  char* memory;
  Supply supply;
  int requested = 0, nextSlab = 0;

  // A block must not leave its shared memory to the next while copies are under way.
  SLIPWAY_INLINE ~StreamedWeights() { awaitCopies<0>(); }

  SLIPWAY_INLINE bool inStep() const { return true; }

  template <class WeightIn>
  SLIPWAY_INLINE void prepare(WeightIn) {
    while (requested < supply.slots - 1) request();
  }

  template <bool Back>
  SLIPWAY_INLINE void multiply(Sums<D>& sums, const Held<T, D>& rows, int, const Matrix& weight) {
    const int depth = Back ? weight.rows : weight.columns;
    Pieces pieces, next;
    if constexpr (Held<T, D>::kInRegisters) {
      SLIPWAY_UNROLL(slab, D / kSlab) {
        SLIPWAY_UNROLL(chunk, kSlabChunks) pieces[chunk] = rows[slab * kSlabChunks + chunk];
        if (slab * kSlab < depth) multiplyByNext(sums, pieces);
      }
    } else {
      loadPieces(next, rows.table, rows.rows);
#pragma unroll 1
      for (int first = 0; first < depth; first += kSlab) {
        SLIPWAY_UNROLL(chunk, kSlabChunks) pieces[chunk] = next[chunk];
        loadPieces(next, rows.table, rows.rows, (first + kSlab) / kChunk);
        multiplyByNext(sums, pieces);
      }
    }
  }

 private:
  static constexpr int kSlabChunks = kSlab / kChunk;
  using Pieces = Piece<T>[kSlabChunks];

  SLIPWAY_INLINE void multiplyByNext(Sums<D>& sums, const Pieces& pieces) {
    if (supply.slots == kDeepRing)
      awaitCopies<kDeepRing - 2>();
    else
      awaitCopies<kShallowRing - 2>();
    publishShared();
    request();
    Slab{slotOf(requested)}.template multiply<false>(sums, pieces);
  }

  SLIPWAY_INLINE char* slotOf(int slab) const { return memory + (slab & (supply.slots - 1)) * kSlotBytes; }

  SLIPWAY_INLINE void request() {
    const char* source = supply.slabs + nextSlab * kSlotBytes + 16 * threadIdx.x;
    nextSlab = nextSlab + 1 < supply.slabCount ? nextSlab + 1 : 0;
    const uint32_t target = sharedAddress(slotOf(requested++)) + 16 * threadIdx.x;
    SLIPWAY_UNROLL(pass, kSlotBytes / 4096) copyAsync(target + 4096 * pass, source + 4096 * pass, true);
    commitCopies();
  }
};

template <class T, int D>
using Weights = std::conditional_t<(D <= kWidestResident), ResidentWeights<T, D>, StreamedWeights<T, D>>;

}  // namespace slipway::cuda::mlp
