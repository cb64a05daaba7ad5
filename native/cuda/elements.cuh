// Elements as kernels store and move them.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#define SLIPWAY_INLINE __device__ __forceinline__

namespace slipway::cuda {

// Tensor cores take these, or float32 values as TF32.
struct Bfloat16 {
  uint16_t bits;
};

template <class T>
constexpr bool kIsBfloat16 = sizeof(T) == 2;

// Neighbouring elements, aligned so that they move in as few accesses as can be.
template <class T, int width>
struct alignas(sizeof(T) * width < 16 ? sizeof(T) * width : 16) Pack {
  T at[width];

  template <class To>
  __device__ Pack<To, width> as() const {
    Pack<To, width> result;
#pragma unroll
    for (int i = 0; i < width; i++) result.at[i] = static_cast<To>(at[i]);
    return result;
  }
};

}  // namespace slipway::cuda
