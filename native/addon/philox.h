// The generator behind randomNormal, as in main/compute/reference/philox.ts, for the CPU and CUDA.
#pragma once

#include <cstdint>

namespace slipway {

struct RandomWords {
  uint32_t first, second;
};

constexpr RandomWords philox(uint64_t index, uint32_t stream, uint32_t key0, uint32_t key1) {
  uint32_t c0 = index, c1 = index >> 32, c2 = stream, c3 = 0;
  for (int round = 0; round < 10; round++, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
    const uint64_t low = uint64_t{0xd2511f53} * c0, high = uint64_t{0xcd9e8d57} * c2;
    c0 = high >> 32 ^ c1 ^ key0;
    c1 = high;
    c2 = low >> 32 ^ c3 ^ key1;
    c3 = low;
  }
  return {c0, c1};
}

// Strictly between 0 and 1, and exact in float32.
template <class T>
constexpr T uniformFrom(uint32_t word) {
  return ((word >> 9) + T(0.5)) * T(0x1p-23);
}

}  // namespace slipway
