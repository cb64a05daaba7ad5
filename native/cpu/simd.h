// Vectors as wide as the instruction set being compiled. They take the usual operators, comparisons and `?:`, a scalar
// operand is broadcast, and `a * b + c` becomes one instruction where there is one.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define SLIPWAY_INLINE inline __attribute__((always_inline))

namespace slipway::cpu::SLIPWAY_ISA {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64, kVectorRegisters = 32;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32, kVectorRegisters = 16;
#else
constexpr int kVectorBytes = 16, kVectorRegisters = 16;
#endif

template <class T>
constexpr int kLanes = kVectorBytes / sizeof(T);

template <class T>
struct VectorOf {
  typedef T type __attribute__((vector_size(kVectorBytes)));
  typedef T unaligned __attribute__((vector_size(kVectorBytes), aligned(sizeof(T))));
};

template <class T>
using Vec = typename VectorOf<T>::type;

template <class V>
using LaneOf = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <class T>
SLIPWAY_INLINE Vec<T> splat(T value) {
  return value - Vec<T>{};
}

template <class T>
SLIPWAY_INLINE Vec<T> load(const T* from) {
  return *reinterpret_cast<const typename VectorOf<T>::unaligned*>(from);
}

template <class T>
SLIPWAY_INLINE void store(T* to, Vec<T> value) {
  *reinterpret_cast<typename VectorOf<T>::unaligned*>(to) = value;
}

#if defined(__AVX2__) && !defined(__AVX512F__)
SLIPWAY_INLINE __m256i firstWords(int count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
#endif

// The first `count` lanes, from 0 to all. The others are zero, and their memory is not touched.
template <class T>
SLIPWAY_INLINE Vec<T> loadFirst(const T* from, int count) {
#if defined(__AVX512F__)
  return (Vec<T>)_mm512_maskz_loadu_epi32((1u << count * (sizeof(T) / 4)) - 1, from);
#elif defined(__AVX2__)
  return (Vec<T>)_mm256_maskload_epi32(reinterpret_cast<const int*>(from), firstWords(count * (sizeof(T) / 4)));
#else
  Vec<T> value{};
  for (int lane = 0; lane < kLanes<T>; lane++) value[lane] = lane < count ? from[lane] : 0;
  return value;
#endif
}

template <class T>
SLIPWAY_INLINE void storeFirst(T* to, Vec<T> value, int count) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_epi32(to, (1u << count * (sizeof(T) / 4)) - 1, (__m512i)value);
#elif defined(__AVX2__)
  _mm256_maskstore_epi32(reinterpret_cast<int*>(to), firstWords(count * (sizeof(T) / 4)), (__m256i)value);
#else
  for (int lane = 0; lane < kLanes<T> && lane < count; lane++) to[lane] = value[lane];
#endif
}

// Lane i of the result is lane `pick(i)` of a and b laid end to end.
template <auto pick, class V>
SLIPWAY_INLINE V shuffle(V a, V b) {
  return [&]<size_t... i>(std::index_sequence<i...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(a, b, pick(i)...);
  }
  (std::make_index_sequence<kLanes<LaneOf<V>>>());
}

template <class V, int distance = kLanes<LaneOf<V>> / 2>
SLIPWAY_INLINE LaneOf<V> sumOfLanes(V value) {
  if constexpr (distance == 0) {
    return value[0];
  } else {
    return sumOfLanes<V, distance / 2>(value + shuffle<[](int i) { return i ^ distance; }>(value, value));
  }
}

// Transposes a square of as many vectors as they have lanes, by swapping ever smaller blocks across the diagonal.
template <class V, int lanes, int block = lanes / 2>
SLIPWAY_INLINE void transpose(V (&rows)[lanes]) {
  if constexpr (block > 0) {
#pragma GCC unroll 16
    for (int row = 0; row < lanes; row++) {
      if (row & block) continue;
      const V upper = rows[row], lower = rows[row + block];
      rows[row] = shuffle<[](int i) { return i & block ? lanes + i - block : i; }>(upper, lower);
      rows[row + block] = shuffle<[](int i) { return i & block ? lanes + i : i + block; }>(upper, lower);
    }
    transpose<V, lanes, block / 2>(rows);
  }
}

template <class V>
SLIPWAY_INLINE V squareRoot(V value) {
#if defined(__AVX512F__)
  if constexpr (sizeof(LaneOf<V>) == 4) return _mm512_sqrt_ps(value);
  if constexpr (sizeof(LaneOf<V>) == 8) return _mm512_sqrt_pd(value);
#elif defined(__AVX2__)
  if constexpr (sizeof(LaneOf<V>) == 4) return _mm256_sqrt_ps(value);
  if constexpr (sizeof(LaneOf<V>) == 8) return _mm256_sqrt_pd(value);
#else
  for (int lane = 0; lane < kLanes<LaneOf<V>>; lane++) value[lane] = std::sqrt(value[lane]);
  return value;
#endif
}

// e^x to about an ulp: x = n ln 2 + r, and Taylor's series for r. It overflows, underflows and passes NaN as it should.
SLIPWAY_INLINE Vec<float> exponential(Vec<float> x) {
  x = x > 89.f ? splat(89.f) : x;
  x = x < -104.f ? splat(-104.f) : x;
  const float shifter = 0x1.8p23f;  // Adding this leaves the nearest integer in the low bits.
  const Vec<float> shifted = x * 1.44269504f + shifter, n = shifted - shifter;
  const Vec<float> r = x - n * 0.693359375f + n * 2.12194440e-4f;
  Vec<float> series = splat(1.f / 5040);
  for (float term : {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 0.5f, 1.f, 1.f}) series = series * r + term;
#if defined(__AVX512F__)
  return _mm512_scalef_ps(series, n);
#else
  const auto power = (Vec<int32_t>)shifted - (Vec<int32_t>)splat(shifter), half = power >> 1;
  return series * (Vec<float>)((Vec<uint32_t>)(half + 127) << 23) *
         (Vec<float>)((Vec<uint32_t>)(power - half + 127) << 23);
#endif
}

struct Bfloat16 {
  uint16_t bits;

  Bfloat16() = default;
  // Rounds to nearest, ties to even.
  SLIPWAY_INLINE Bfloat16(float value) {
    const auto word = __builtin_bit_cast(uint32_t, value);
    bits = value != value ? 0x7fc0 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
  }
  SLIPWAY_INLINE operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
};

}  // namespace slipway::cpu::SLIPWAY_ISA
