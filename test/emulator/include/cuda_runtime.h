// As much of CUDA as the kernels use.
#pragma once

#include <math.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "block.h"

#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __shared__ static
#define __builtin_assume(fact)

using cudaStream_t = void*;
using cudaError_t = int;

struct cudaFuncAttributes {
  int ptxVersion = EMULATED_CAPABILITY;
};
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, auto) { return 0; }

// The only attribute lets a kernel start early, which none does here.
enum { cudaLaunchAttributeProgrammaticStreamSerialization };
struct cudaLaunchAttribute {
  int id;
  struct {
    int programmaticStreamSerializationAllowed;
  } val;
};

struct cudaLaunchConfig_t {
  dim3 grid, block;
  size_t sharedBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attributes;
  unsigned attributeCount;
};

cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, auto kernel, auto argument) {
  emulator::launch(config->grid, config->block, config->sharedBytes, kernel, argument);
  return 0;
}

struct alignas(8) int2 {
  int x, y;
};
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
inline float __fdividef(float a, float b) { return a / b; }
inline float rsqrtf(float x) { return rsqrt(x); }
template <class T>
T cospi(T x) {
  return cos(M_PI * x);
}
void sincospi(auto x, auto* sine, auto* cosine) { *sine = sin(M_PI * x), *cosine = cos(M_PI * x); }
void __stcs(auto* target, auto value) { *target = value; }
auto __ldcg(const auto* source) { return *source; }
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t{a} * b >> 32; }
inline unsigned atomicInc(unsigned* at, unsigned most) { return std::exchange(*at, *at >= most ? 0 : *at + 1); }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= ((uint64_t{high} << 32 | low) >> 8 * (choice >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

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
T __shfl_sync(unsigned, T value, unsigned lane, unsigned width = 32) {
  struct Item {
    T sent;
    unsigned source;
    T received;
  };
  return emulator::acrossWarp(Item{value, emulator::thread % 32 / width * width + lane % width},
                              [](Item** lanes) {
                                for (int i = 0; i < 32; i++) lanes[i]->received = lanes[lanes[i]->source]->sent;
                              })
      .received;
}

auto __shfl_xor_sync(unsigned mask, auto value, int bits, int width = 32) {
  return __shfl_sync(mask, value, emulator::thread ^ bits, width);
}

inline int __reduce_max_sync(unsigned mask, int value) {
  for (int bits = 1; bits < 32; bits *= 2) value = max(value, __shfl_xor_sync(mask, value, bits));
  return value;
}

inline unsigned __ballot_sync(unsigned, bool vote) {
  return emulator::acrossWarp(unsigned{vote}, [](unsigned** lanes) {
    unsigned votes = 0;
    for (int i = 0; i < 32; i++) votes |= *lanes[i] << i;
    for (int i = 0; i < 32; i++) *lanes[i] = votes;
  });
}
