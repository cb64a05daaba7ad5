// The steps of a block that the forward kernel takes and the backward kernels repeat.
#pragma once

#include "cuda/mlp/weights.cuh"

namespace slipway::cuda::mlp {

constexpr float kNormEpsilon = 1e-5f;

// A lane's 8 values of one chunk of a vector in shared memory.
template <class T>
struct Broadcast {
  float values[8];

  SLIPWAY_INLINE Broadcast(const float* vector, int chunk) {
    SLIPWAY_UNROLL(part, 2) {
      const int column = chunk * kChunk + columnOf<T>(laneQuarter(), 4 * part);
      const float4 loaded = *reinterpret_cast<const float4*>(vector + column);
      float* target = values + 4 * part;
      target[0] = loaded.x, target[1] = loaded.y, target[2] = loaded.z, target[3] = loaded.w;
    }
  }

  SLIPWAY_INLINE float operator[](int value) const { return values[value]; }
};

template <int D>
struct Vectors {
  float bias[D], outputBias[D], gain[D], shift[D];

  // Copies in the background.
  SLIPWAY_INLINE void request(const Block& block) {
    const int column = threadIdx.x;
    const auto copy = [&](float* target, const Matrix& vector) {
      const bool inside = column < vector.columns;
      if (column < D)
        copyWordAsync(sharedAddress(target + column), inside ? vector.data + column : block.bias.data, inside);
    };
    copy(bias, block.bias), copy(outputBias, block.outputBias), copy(gain, block.gain), copy(shift, block.shift);
    commitCopies();
  }
};

template <class T, int D>
SLIPWAY_INLINE void startFrom(Sums<D>& sums, const float* vector) {
  SLIPWAY_UNROLL(chunk, D / kChunk) {
    const Broadcast<T> values(vector, chunk);
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) sums(chunk, row, value) = values[value];
  }
}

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
};

// Sums over a row that one warp holds. Rows that several warps share have a type of their own like this.
struct WholeRow {
  static constexpr int kParts = 1;

  SLIPWAY_INLINE float total(float value) const { return rowTotal(value); }
};

// Brings each row to mean 0 and variance 1 over its `width` columns, and gives the factors that did so.
template <int D, class Row = WholeRow>
SLIPWAY_INLINE void standardise(Sums<D>& sums, int width, float (&scales)[2], Row across = {}) {
  const float share = fastReciprocal(width);
  SLIPWAY_UNROLL(row, 2) {
    float totals[2] = {}, squares[2] = {};
    SLIPWAY_UNROLL(chunk, D / kChunk) SLIPWAY_UNROLL(value, 8) totals[value % 2] += sums(chunk, row, value);
    const float mean = across.total(totals[0] + totals[1]) * share;
    SLIPWAY_UNROLL(chunk, D / kChunk) SLIPWAY_UNROLL(value, 8) {
      const float centred = sums(chunk, row, value) -= mean;
      squares[value % 2] += centred * centred;
    }
    // The columns past `width` were zero, and so have added mean^2 each.
    const float variance = (across.total(squares[0] + squares[1]) - (Row::kParts * D - width) * mean * mean) * share;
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

  SLIPWAY_INLINE void prepare() {
    vectors.request(block);
    weights.prepare([&](int slot) -> const Matrix& { return weightIn(slot); });
    awaitCopies<0>();
    publishShared();
  }

  SLIPWAY_INLINE const Matrix& weightIn(int slot) const { return slot ? block.weights[slot - 1] : block.outputWeight; }

  template <bool Back>
  SLIPWAY_INLINE void multiply(Sums<D>& sums, const Held<T, D>& rows, int slot) {
    weights.template multiply<Back>(sums, rows, slot, weightIn(slot));
  }

  // The hidden layer before its activation. Leaves the first input held in `first`.
  SLIPWAY_INLINE void hidden(Sums<D>& sums, const Gathered& gathered, Held<T, D>& first) {
    if (block.gathers[0].index) {
      first.fetchWide();
      const auto start = [&](int chunk, const Piece<T>& piece) {
        const Broadcast<T> bias(vectors.bias, chunk);
        SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) sums(chunk, row, value) = piece(row, value) + bias[value];
      };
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

  SLIPWAY_INLINE void output(Sums<D>& sums, const Held<T, D>& activations) {
    startFrom<T>(sums, vectors.outputBias);
    multiply<false>(sums, activations, 0);
  }
};

}  // namespace slipway::cuda::mlp
