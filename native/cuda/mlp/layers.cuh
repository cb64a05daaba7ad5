// The steps of a block that the forward kernel takes and the backward kernels repeat.
#pragma once

#include "cuda/mlp/made.cuh"
#include "cuda/mlp/weights.cuh"

namespace slipway::cuda::mlp {

constexpr float kNormEpsilon = 1e-5f;

// The rows that a lane's rows of a tile gather. Found a tile ahead, which hides the indices' latency.
struct Gathered {
  RowPair rows[kMaxTerms];

  SLIPWAY_INLINE Gathered(const Block& block, RowPair own) {
    SLIPWAY_UNROLL(i, kMaxTerms) rows[i] = own.through(block.gathers[i].index);
  }

  template <class T>
  SLIPWAY_INLINE Cursor<T> cursor(const Block& block, int term) const {
    return {block.gathers[term].table, rows[term]};
  }

  template <class T, int D>
  SLIPWAY_INLINE void prefetch(const Block& block) const {
    SLIPWAY_UNROLL(term, kMaxTerms) prefetchRows<T, D>(block.gathers[term].table, rows[term]);
  }
};

// Brings each row to mean 0 and variance 1 over its `width` columns, and gives the factors that did so.
template <int D>
SLIPWAY_INLINE void standardise(Sums<D>& sums, int width, float (&scales)[2]) {
  const float share = fastReciprocal(width);
  SLIPWAY_UNROLL(row, 2) {
    float totals[2] = {}, squares[2] = {};
    SLIPWAY_UNROLL(chunk, D / kChunk) SLIPWAY_UNROLL(value, 8) totals[value % 2] += sums(chunk, row, value);
    const float mean = rowTotal(totals[0] + totals[1]) * share;
    SLIPWAY_UNROLL(chunk, D / kChunk) SLIPWAY_UNROLL(value, 8) {
      const float centred = sums(chunk, row, value) -= mean;
      squares[value % 2] += centred * centred;
    }
    // The columns past `width` were zero, and so have added mean^2 each.
    const float variance = (rowTotal(squares[0] + squares[1]) - (D - width) * mean * mean) * share;
    scales[row] = rsqrtf(fmaxf(variance, 0) + kNormEpsilon);
    SLIPWAY_UNROLL(chunk, D / kChunk) SLIPWAY_UNROLL(value, 8) sums(chunk, row, value) *= scales[row];
  }
}

// A block's parameters in shared memory.
template <class T, int D>
struct Layers {
  const Block& block;
  Vectors<D>& vectors;
  Weights<T, D> weights;

  SLIPWAY_INLINE Layers(const Block& block, Supply supply)
      : block(block),
        vectors(*reinterpret_cast<Vectors<D>*>(sharedMemory())),
        weights{sharedMemory() + sizeof(Vectors<D>), supply} {}

  SLIPWAY_INLINE void prepare(const Walk& walk) {
    vectors.request(block);
    weights.prepare([&](int slot) -> const Matrix& { return weightIn(slot); }, walk);
    awaitCopies<0>();
    publishShared();
  }

  SLIPWAY_INLINE const Matrix& weightIn(int slot) const { return slot ? block.weights[slot - 1] : block.outputWeight; }

  template <bool Back, class Rows>
  SLIPWAY_INLINE void multiply(Sums<D>& sums, const Rows& rows, int slot) {
    weights.template multiply<Back>(sums, rows, slot, weightIn(slot));
  }

  // Starts what `hidden` will read on its way to the L2 cache, where a tile is too long to hide that otherwise.
  SLIPWAY_INLINE void prefetch(const Walk& walk, int tile, const Gathered& gathered) const {
    if constexpr (D > kWidestResident && kHasWarpgroups) {
      prefetchTile<T>(block.inputs[0], walk, tile);
      gathered.prefetch<T, D>(block);
    }
  }

  // The hidden layer before its activation. Leaves the first input held in `first`.
  SLIPWAY_INLINE void hidden(Sums<D>& sums, const Gathered& gathered, Held<T, D>& first) {
    if (block.gathers[0].index) {
      first.fetchWide();
      const auto start = [&](int chunk, const Piece<T>& piece) { startFrom(sums, chunk, vectors.bias, piece); };
      addTables<T, D, 128>(gathered.cursor<T>(block, 0), gathered.cursor<T>(block, 1), start);
    } else {
      first.fetch();
      startFrom<T>(sums, vectors.bias);
    }
    multiply<false>(sums, first, 1);
    if (block.terms == 1) return;
    Held<T, D> second(block.inputs[1], first.rows);
    second.fetchWide();
    multiply<false>(sums, second, 2);
  }

  SLIPWAY_INLINE void output(Sums<D>& sums, const Made<T, D>& activations) {
    startFrom<T>(sums, vectors.outputBias);
    multiply<false>(sums, activations, 0);
  }
};

}  // namespace slipway::cuda::mlp
