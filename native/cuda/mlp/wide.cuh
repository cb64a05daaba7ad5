// What the kernels for 136 to 256 bfloat16 columns on Hopper share. A warpgroup has 64 whole rows, whose sums take half
// of its registers and whose operands a quarter. Weights stream, and each lane can set one more pair of rows aside.
#pragma once

#include "cuda/mlp/layers.cuh"
#include "cuda/mlp/tiles.cuh"
#include "cuda/mlp/wide-weights.cuh"

namespace slipway::cuda::mlp::wide {

// Each has kernels of its own, because registers are too short for a choice between them.
enum Kind { kNarrowInput, kOneInput, kTwoInputs };

inline Kind kindOf(const Block& block) {
  return block.inputs[0].width <= kNarrow ? kNarrowInput : block.terms == 1 ? kOneInput : kTwoInputs;
}

// A lane's place in two rows of any table that is as wide as the block. Unlike a `Cursor`, it needs no register for
// each vector's address, since the first half of a row is always there.
struct Place {
  RowPair rows;
  int width;

  // Absent rows, and those of an absent table, read as zero.
  SLIPWAY_INLINE const T* source(const Table& table, int row) const {
    return table.data && rows.at[row] >= 0 ? address(table, row) : reinterpret_cast<const T*>(zeroRow);
  }
  SLIPWAY_INLINE T* address(const Table& table, int row) const {
    return static_cast<T*>(table.data) + freshThread() % 4 * 8 + int64_t(rows.at[row]) * width;
  }
  SLIPWAY_INLINE bool has(int chunk) const { return chunk < kChunks / 2 || 8 * laneQuarter() < width - chunk * kChunk; }

  SLIPWAY_INLINE void load(Rows& target, const Table& table) const {
    const T* from[] = {source(table, 0), source(table, 1)};
    SLIPWAY_UNROLL(chunk, kChunks) SLIPWAY_UNROLL(row, 2) {
      loadVectorIf(has(chunk), target[chunk].words[row], from[row] + chunk * kChunk);
    }
  }

  // Gives a function that stores a chunk.
  template <bool ReadAgain>
  SLIPWAY_INLINE auto storer(const Table& table) const {
    return [*this, upper = address(table, 0), lower = address(table, 1)](int chunk, const Piece<T>& piece) {
      SLIPWAY_UNROLL(row, 2) {
        storeVectorIf<ReadAgain>(rows.at[row] >= 0 && has(chunk), (row ? lower : upper) + chunk * kChunk,
                                 piece.words[row]);
      }
    };
  }
};

// Shared memory has room for all of a lane's vectors but one, which stays in registers.
class Stash {
  static constexpr int kVectors = 2 * kChunks - 1, kWarpBytes = kVectors * 32 * 16;
  static constexpr int kOffset = sizeof(Vectors<D>) + Slabs::kBytes;

 public:
  static constexpr int kEnd = kOffset + kThreads / 32 * kWarpBytes;

  static SLIPWAY_INLINE char* ofWarp() { return sharedMemory() + kOffset + freshThread() / 32 * kWarpBytes; }

  // Copies in the background.
  SLIPWAY_INLINE void request(const Table& table, const Place& place) {
    const T* from[] = {place.source(table, 0), place.source(table, 1)};
    SLIPWAY_UNROLL(at, kVectors) copyAsync(sharedAddress(slot(at)), from[at % 2] + at / 2 * kChunk, place.has(at / 2));
    commitCopies();
    loadVectorIf(place.has(kChunks - 1), last_, from[1] + (kChunks - 1) * kChunk);
  }

  SLIPWAY_INLINE void put(int chunk, const Piece<T>& piece) {
    SLIPWAY_UNROLL(row, 2) storeVector(2 * chunk + row < kVectors ? slot(2 * chunk + row) : last_, piece.words[row]);
  }

  SLIPWAY_INLINE Piece<T> operator[](int chunk) const {
    Piece<T> piece;
    SLIPWAY_UNROLL(row, 2) loadVector(piece.words[row], 2 * chunk + row < kVectors ? slot(2 * chunk + row) : last_);
    return piece;
  }

 private:
  static SLIPWAY_INLINE uint32_t* slot(int at) {
    return reinterpret_cast<uint32_t*>(sharedMemory() + kOffset + threadIdx.x / 32 * kWarpBytes +
                                       (at * 32 + threadIdx.x % 32) * 16);
  }

  alignas(16) uint32_t last_[4] = {};
};

// The bias plus both gathered rows, of which the first is at hand.
template <class First>
SLIPWAY_INLINE void startGathered(Sums<D>& sums, const float* biases, const First& first, const Table& second,
                                  const Place& place) {
  Rows loaded;
  place.load(loaded, second);
  SLIPWAY_UNROLL(chunk, kChunks) loaded[chunk] = loaded[chunk] + first[chunk];
  SLIPWAY_UNROLL(chunk, kChunks) startFrom(sums, chunk, biases, loaded[chunk]);
}

template <Kind Inputs>
SLIPWAY_INLINE void loadFirstInput(Rows& target, const Block& block, RowPair rows) {
  if constexpr (Inputs == kNarrowInput)
    target[0] = loadNarrow<T>(block.inputs[0], rows);
  else
    Place{rows, block.width}.load(target, block.inputs[0]);
}

// The slabs of a tile's products: one for a narrow input, and four for any other weight.
inline std::vector<Use> sequenceOf(const Block& block) {
  std::vector<Use> sequence = hiddenSequence(block);
  sequence.push_back({block.outputWeight, false});
  for (Use& use : sequence) use.padded = use.weight.columns > kNarrow;
  return sequence;
}

}  // namespace slipway::cuda::mlp::wide
