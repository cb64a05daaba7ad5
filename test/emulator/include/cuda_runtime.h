// As much of CUDA as the kernels use.
#pragma once

#include <math.h>

#include <algorithm>
#include <bit>

#include "block.h"

#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __shared__ static

using cudaStream_t = void*;
using cudaError_t = int;

struct cudaFuncAttributes {
  int ptxVersion = EMULATED_CAPABILITY;
};
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, auto) { return 0; }

struct alignas(8) uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

using std::max, std::min;

inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
// The only NaN that a GPU's arithmetic gives.
inline unsigned __float_as_uint(float value) { return value != value ? 0x7fffffff : std::bit_cast<unsigned>(value); }
auto rsqrt(auto x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return rsqrt(x); }
template <class T>
T cospi(T x) {
  return cos(M_PI * x);
}
void sincospi(auto x, auto* sine, auto* cosine) { *sine = sin(M_PI * x), *cosine = cos(M_PI * x); }
void __stcs(auto* target, auto value) { *target = value; }

inline void __trap() { emulator::fault("the kernel traps"); }

inline void __syncthreads(emulator::Site site = emulator::Site::current()) {
  if (!emulator::omitted(site)) emulator::barrier(0);
}

inline bool __syncthreads_or(bool vote) { return emulator::barrier(0, 0, vote); }

inline void __syncwarp(emulator::Site site = emulator::Site::current()) {
  if (!emulator::omitted(site)) emulator::meetWarp(nullptr, [](void**) {});
}

// Every mask in the kernels is the whole warp.
template <class T>
T __shfl_sync(unsigned, T value, unsigned lane) {
  struct Item {
    T sent;
    unsigned source;
    T received;
  };
  return emulator::acrossWarp(Item{value, lane % 32},
                              [](Item** lanes) {
                                for (int i = 0; i < 32; i++) lanes[i]->received = lanes[lanes[i]->source]->sent;
                              })
      .received;
}

auto __shfl_xor_sync(unsigned mask, auto value, int bits) { return __shfl_sync(mask, value, emulator::thread ^ bits); }

inline unsigned __ballot_sync(unsigned, bool vote) {
  return emulator::acrossWarp(unsigned{vote}, [](unsigned** lanes) {
    unsigned votes = 0;
    for (int i = 0; i < 32; i++) votes |= *lanes[i] << i;
    for (int i = 0; i < 32; i++) *lanes[i] = votes;
  });
}
