// A block's biases, gain and shift, in shared memory.
#pragma once

#include "cuda/mlp/fragments.cuh"

namespace slipway::cuda::mlp {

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

template <class T, int D>
SLIPWAY_INLINE void startFrom(Sums<D>& sums, int chunk, const float* vector, const Piece<T>& added) {
  const Broadcast<T> values(vector, chunk);
  SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) sums(chunk, row, value) = added(row, value) + values[value];
}

template <class T, int D>
SLIPWAY_INLINE void applyGain(Sums<D>& sums, int chunk, const Vectors<D>& vectors) {
  const Broadcast<T> gain(vectors.gain, chunk), shift(vectors.shift, chunk);
  SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) {
    sums(chunk, row, value) = fmaf(sums(chunk, row, value), gain[value], shift[value]);
  }
}

}  // namespace slipway::cuda::mlp
