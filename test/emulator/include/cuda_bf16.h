#pragma once

#include <cuda_runtime.h>

struct __nv_bfloat16 {
  uint16_t bits;

  __nv_bfloat16() = default;
  // To the nearest, and on a tie to the even.
  __nv_bfloat16(float value) {
    const uint32_t word = __float_as_uint(value);
    bits = value != value ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
  }
  operator float() const { return __uint_as_float(uint32_t{bits} << 16); }
};

inline __nv_bfloat16 __ushort_as_bfloat16(uint16_t bits) { return std::bit_cast<__nv_bfloat16>(bits); }
inline float __bfloat162float(__nv_bfloat16 value) { return value; }
