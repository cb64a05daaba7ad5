// How a warp holds 16 rows in registers.
//
// Lane 4g + t has rows g and g + 8, and 8 values of each per chunk of 32 columns. Those values are whole 16-byte
// vectors of the row in memory, and also the lane's share of a tensor-core operand or result: the weights are permuted
// to match when they are staged. So rows go from memory through a chain of products and back without any shuffling.
#pragma once

#include "cuda/instructions.cuh"
#include "cuda/mlp/launch.cuh"

#define SLIPWAY_UNROLL(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

namespace slipway::cuda::mlp {

constexpr int kChunk = 32;
constexpr unsigned kAllLanes = 0xffffffff;

// The shuffle shows the compiler that all lanes agree, so what follows from it can live in uniform registers.
SLIPWAY_INLINE int warpIndex() { return __shfl_sync(kAllLanes, threadIdx.x / 32, 0); }
SLIPWAY_INLINE int laneRow() { return threadIdx.x % 32 / 4; }
SLIPWAY_INLINE int laneQuarter() { return threadIdx.x % 4; }

// The column, within its chunk, of a lane's value.
template <class T>
SLIPWAY_INLINE int columnOf(int quarter, int value) {
  return kIsBfloat16<T> ? 8 * quarter + value : value / 4 * 16 + 4 * quarter + value % 4;
}

// The column of value `index` in a tensor-core operand's group of 8 columns number `core`.
template <class T>
SLIPWAY_INLINE int columnInCore(int core, int index) {
  return core / 4 * kChunk + columnOf<T>(index / 2, core % 4 * 2 + index % 2);
}

// Tensor cores drop the low 13 bits of a float32; this makes that a rounding to nearest. The GPU's NaN is
// 0x7fffffff, which the addition alone would carry over to -0. Hopper adds and compares in one instruction.
template <class T>
SLIPWAY_INLINE uint32_t roundOperand(uint32_t word) {
  return kIsBfloat16<T> ? word : max(int(word + 0x1000), int(word));
}

template <class T>
SLIPWAY_INLINE float sigmoid(float x) {
  if constexpr (kIsBfloat16<T>) return fmaf(fastTanh(0.5f * x), 0.5f, 0.5f);
  return fastReciprocal(1 + fastExp2(-1.44269504f * x));
}

template <class T>
SLIPWAY_INLINE float silu(float x) {
  return kIsBfloat16<T> ? fmaf(fastTanh(0.5f * x), 0.5f * x, 0.5f * x) : x * sigmoid<T>(x);
}

template <class T>
SLIPWAY_INLINE float unpackValue(const uint32_t* words, int value) {
  if constexpr (!kIsBfloat16<T>) return __uint_as_float(words[value]);
  return __uint_as_float(value % 2 ? words[value / 2] & 0xffff0000 : words[value / 2] << 16);
}

template <class T>
SLIPWAY_INLINE uint32_t packWord(const float* values, int word) {
  if constexpr (kIsBfloat16<T>) return packBfloat16(values[2 * word], values[2 * word + 1]);
  return __float_as_uint(values[word]);
}

SLIPWAY_INLINE void loadVector(uint32_t* words, const void* source) {
  const uint4 vector = *static_cast<const uint4*>(source);
  words[0] = vector.x, words[1] = vector.y, words[2] = vector.z, words[3] = vector.w;
}

SLIPWAY_INLINE void storeVector(void* target, const uint32_t* words) {
  *static_cast<uint4*>(target) = uint4{words[0], words[1], words[2], words[3]};
}

// For what this kernel will not read again: it leaves the cache first, and so spares the gathered tables.
template <int Words>
SLIPWAY_INLINE void storeStreaming(void* target, const uint32_t* words) {
  if constexpr (Words == 1)
    __stcs(static_cast<uint32_t*>(target), words[0]);
  else if constexpr (Words == 2)
    __stcs(static_cast<uint2*>(target), uint2{words[0], words[1]});
  else
    __stcs(static_cast<uint4*>(target), uint4{words[0], words[1], words[2], words[3]});
}

// One chunk of a lane's two rows, as stored.
template <class T>
struct Piece {
  static constexpr int kWords = 2 * sizeof(T);
  uint32_t words[2][kWords];

  SLIPWAY_INLINE float operator()(int row, int value) const { return unpackValue<T>(words[row], value); }

  SLIPWAY_INLINE Piece operator+(const Piece& other) const {
    Piece sum;
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(word, kWords) {
      const uint32_t a = words[row][word], b = other.words[row][word];
      sum.words[row][word] =
          kIsBfloat16<T> ? addBfloat16Pairs(a, b) : __float_as_uint(__uint_as_float(a) + __uint_as_float(b));
    }
    return sum;
  }

  template <class Function>
  static SLIPWAY_INLINE Piece of(Function valueAt) {
    Piece piece;
    SLIPWAY_UNROLL(row, 2) {
      float values[8];
      SLIPWAY_UNROLL(value, 8) values[value] = valueAt(row, value);
      SLIPWAY_UNROLL(word, kWords) piece.words[row][word] = packWord<T>(values, word);
    }
    return piece;
  }
};

// A lane's two rows of D float32 sums.
template <int D>
struct Sums {
  float values[D / 2];

  SLIPWAY_INLINE float& operator()(int chunk, int row, int value) {
    return values[16 * chunk + value / 2 * 4 + 2 * row + value % 2];
  }

  SLIPWAY_INLINE void clear() { SLIPWAY_UNROLL(i, D / 2) values[i] = 0; }

  template <class T>
  SLIPWAY_INLINE void set(int chunk, const Piece<T>& piece) {
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) (*this)(chunk, row, value) = piece(row, value);
  }

  template <class T>
  SLIPWAY_INLINE void add(int chunk, const Piece<T>& piece) {
    SLIPWAY_UNROLL(row, 2) SLIPWAY_UNROLL(value, 8) (*this)(chunk, row, value) += piece(row, value);
  }

  template <class T>
  SLIPWAY_INLINE Piece<T> piece(int chunk) {
    return Piece<T>::of([&](int row, int value) { return (*this)(chunk, row, value); });
  }
};

// The sum over the four lanes that share a row.
SLIPWAY_INLINE float rowTotal(float value) {
  value += __shfl_xor_sync(kAllLanes, value, 1);
  return value + __shfl_xor_sync(kAllLanes, value, 2);
}

// Adds each of 8 values over the 8 lanes that share its column. Lane 4g + t returns the total of value g.
SLIPWAY_INLINE float columnTotal(float (&values)[8]) {
  SLIPWAY_UNROLL(round, 3) {
    const int half = 4 >> round;
    const bool upper = laneRow() & half;
    SLIPWAY_UNROLL(i, half) {
      const float sent = upper ? values[i] : values[i + half], kept = upper ? values[i + half] : values[i];
      values[i] = kept + __shfl_xor_sync(kAllLanes, sent, 4 * half);
    }
  }
  return values[0];
}

// The same for 4 pairs of bfloat16, in which all sums but the last are rounded.
SLIPWAY_INLINE float columnTotal(uint32_t (&pairs)[4]) {
  SLIPWAY_UNROLL(round, 2) {
    const int half = 2 >> round;
    const bool upper = laneRow() & 2 * half;
    SLIPWAY_UNROLL(i, half) {
      const uint32_t sent = upper ? pairs[i] : pairs[i + half], kept = upper ? pairs[i + half] : pairs[i];
      pairs[i] = addBfloat16Pairs(kept, __shfl_xor_sync(kAllLanes, sent, 8 * half));
    }
  }
  const uint32_t other = __shfl_xor_sync(kAllLanes, pairs[0], 4), own = laneRow() % 2 ? 0x3244 : 0x1044;
  return __uint_as_float(__byte_perm(pairs[0], 0, own)) + __uint_as_float(__byte_perm(other, 0, own));
}

}  // namespace slipway::cuda::mlp
