// Where a kernel keeps the rows that it makes and then multiplies.
#pragma once

#include "cuda/mlp/streams.cuh"
#include "cuda/mlp/vectors.cuh"

namespace slipway::cuda::mlp {

// Wide TF32 rows do not fit in registers, but Hopper has the shared memory for one set of them at a time.
struct HeldOnChip {
  static constexpr bool kInRegisters = false;
  static constexpr int kChunks = kWidest / kChunk, kThreads = 256;
  static constexpr int kOffset = sizeof(Vectors<kWidest>) + DeliveredSlabs<float>::kBytes;
  static constexpr int kEnd = kOffset + kChunks * kThreads * sizeof(Piece<float>);
  Cursor<float> cursor;

  SLIPWAY_INLINE HeldOnChip(const Table& table, RowPair rows) : cursor(table, rows) {}

  SLIPWAY_INLINE void hold(int chunk, const Piece<float>& piece) {
    SLIPWAY_UNROLL(at, 4) storeVector(slot(chunk, at), piece.words[at / 2] + at % 2 * 4);
  }

  SLIPWAY_INLINE Piece<float> operator[](int chunk) const {
    Piece<float> piece;
    SLIPWAY_UNROLL(at, 4) loadVector(piece.words[at / 2] + at % 2 * 4, slot(chunk, at));
    return piece;
  }

  SLIPWAY_INLINE void load(Piece<float> (&target)[1], int chunk) const { target[0] = (*this)[chunk % kChunks]; }

  SLIPWAY_INLINE void store() const {
#pragma unroll 2
    for (int chunk = 0; chunk < kChunks; ++chunk) cursor.store(chunk, (*this)[chunk]);
  }

 private:
  static SLIPWAY_INLINE char* slot(int chunk, int at) {
    return sharedMemory() + kOffset + ((4 * chunk + at) * kThreads + threadIdx.x) * 16;
  }
};

template <class T, int D>
constexpr bool kWideTf32 = !kIsBfloat16<T> && D > kWidestResident;

template <class T, int D>
using Made = std::conditional_t<kWideTf32<T, D> && kHasWarpgroups, HeldOnChip, Held<T, D>>;

// The shared memory of a kernel that has such rows.
template <class T, int D>
int bytesWithMade(const Launch& launch, int otherwise) {
  return kWideTf32<T, D> && launch.hopper ? HeldOnChip::kEnd : otherwise;
}

}  // namespace slipway::cuda::mlp
