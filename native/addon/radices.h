#pragma once

#include <cstdint>
#include <vector>

namespace slipway {

// The passes of a Fourier transform: fours, and then primes. A large prime costs as much as a plain sum over it.
inline std::vector<int> radicesOf(int64_t length) {
  std::vector<int> radices;
  for (; length % 4 == 0; length /= 4) radices.push_back(4);
  for (int prime = 2; length > 1; prime++) {
    for (; length % prime == 0; length /= prime) radices.push_back(prime);
  }
  return radices;
}

}  // namespace slipway
