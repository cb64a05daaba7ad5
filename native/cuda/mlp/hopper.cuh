// What the bfloat16 kernels for Hopper share: operands in shared memory, for a block of two warpgroups.
#pragma once

#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp::hopper {

using T = Bfloat16;
constexpr int D = 128, kChunks = D / kChunk, kThreads = 256;
using Square = Staged<T, D, D>;
constexpr int kCore = Square::kCoreBytes, kBand = Square::kBandBytes;

struct Stash;

// 16 rows from each warp, laid out as a staged weight is.
struct Tile {
  static constexpr int kRows = kThreads / 32 * kWarpRows;
  char bytes[kRows / 8 * kBand];

  SLIPWAY_INLINE char* slot(int chunk, int row) {
    const unsigned warp = threadIdx.x / 32;
    return bytes + (warp * 2 + row) * kBand + chunk * 4 * kCore + threadIdx.x % 32 * 16;
  }
  SLIPWAY_INLINE void put(int chunk, const Piece<T>& piece) {
    SLIPWAY_UNROLL(row, 2) storeMatrices(sharedAddress(slot(chunk, row)), piece.words[row]);
  }
  SLIPWAY_INLINE Piece<T> operator[](int chunk) {
    Piece<T> piece;
    SLIPWAY_UNROLL(row, 2) loadMatrices<false>(piece.words[row], sharedAddress(slot(chunk, row)));
    return piece;
  }

  // One step of 16 along the columns, or along the rows when `Transposed`, from band or core `first` of the others.
  template <bool Transposed>
  SLIPWAY_INLINE uint64_t operand(int step, int first = 0) const {
    constexpr int kInner = Transposed ? kBand : kCore, kOuter = Transposed ? kCore : kBand;
    return describeOperand(sharedAddress(bytes) + first * kOuter, kInner, kOuter) + 2 * step * kInner / 16;
  }

  // A warp's chunk has the same bytes in both forms, so it can be `put` where it was stashed, with no barrier.
  SLIPWAY_INLINE Stash& asStash() { return reinterpret_cast<Stash&>(*this); }
};

// Rows that are no operand, so each lane keeps its vectors whole and can have them copied in the background.
struct Stash {
  mutable Tile tile;

  SLIPWAY_INLINE void request(const Cursor<T>& cursor) {
    SLIPWAY_UNROLL(chunk, kChunks) SLIPWAY_UNROLL(row, 2) {
      copyAsync(sharedAddress(tile.slot(chunk, row)), cursor.start[row] + chunk * kChunk,
                chunk * kChunk < cursor.remaining[row]);
    }
    commitCopies();
  }
  SLIPWAY_INLINE void put(int chunk, const Piece<T>& piece) {
    SLIPWAY_UNROLL(row, 2) storeVector(tile.slot(chunk, row), piece.words[row]);
  }
  SLIPWAY_INLINE Piece<T> operator[](int chunk) const {
    Piece<T> piece;
    SLIPWAY_UNROLL(row, 2) loadVector(piece.words[row], tile.slot(chunk, row));
    return piece;
  }
};

template <int Pending, int Columns>
SLIPWAY_INLINE void finishProduct(Sums<Columns>& sums) {
  awaitProducts<Pending>();
  pin(sums.values);
}

// Right operands that sum a cotangent over its rows, into the even columns or the odd.
struct Ones {
  uint32_t words[2][2 * kCore / 4];

  SLIPWAY_INLINE void fill() {
    if (threadIdx.x < 128)
      words[threadIdx.x / 64][threadIdx.x % 64] = laneRow() % 2 == threadIdx.x / 64 ? packBfloat16(1, 1) : 0;
  }

  SLIPWAY_INLINE uint64_t operand(int odd) const { return describeOperand(sharedAddress(words[odd]), kCore, kCore); }
};

// A warpgroup's two slices of weight gradients, each of 64 outputs by D inputs, and those outputs' bias gradients.
struct WeightGradients {
  Sums<D> weights[2] = {};
  float biases[4] = {};

  // Adds the input's rows. Their cotangents begin at that core of the tile's columns.
  template <int Slice>
  SLIPWAY_INLINE void start(const Tile& cotangent, int firstCore, const Tile& input, const Ones& ones) {
    constexpr int kSteps = Tile::kRows / 16;
    const auto left = [&](int step) { return cotangent.operand<true>(step, firstCore); };
    beginProducts();
    SLIPWAY_UNROLL(step, kSteps) warpgroupMultiply<true, false>(biases, left(step), ones.operand(Slice));
    SLIPWAY_UNROLL(step, kSteps) {
      warpgroupMultiply<true, true>(weights[Slice].values, left(step), input.operand<true>(step));
    }
    commitProducts();
  }

  SLIPWAY_INLINE void settle() { pin(weights[0].values), pin(weights[1].values), pin(biases); }

  // Into a partial result of D x D weights and then D biases. The warp has two cores of outputs from `core`
  // on.
  SLIPWAY_INLINE void store(int slice, float* partial, int core) {
    SLIPWAY_UNROLL(row, 2) {
      const int output = columnInCore<T>(core + row, laneRow());
      SLIPWAY_UNROLL(chunk, kChunks) SLIPWAY_UNROLL(part, 2) {
        const auto at = [&](int value) { return weights[slice](chunk, row, 4 * part + value); };
        float* target = partial + output * D + chunk * kChunk + columnOf<T>(laneQuarter(), 4 * part);
        *reinterpret_cast<float4*>(target) = float4{at(0), at(1), at(2), at(3)};
      }
      if (laneQuarter() == 0) partial[D * D + output] = biases[2 * row + slice];
    }
  }
};

}  // namespace slipway::cuda::mlp::hopper
