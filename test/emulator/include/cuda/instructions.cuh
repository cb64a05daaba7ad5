// The host's twin of native/cuda/instructions.cuh, after the PTX manual.
#pragma once

#include <cuda_bf16.h>

#include "background.h"
#include "cuda/elements.cuh"

namespace slipway::cuda {

using emulator::beginProducts, emulator::commitCopies, emulator::commitProducts, emulator::Site;

constexpr bool kHasWarpgroups = EMULATED_CAPABILITY == 90;

template <class T = char>
T* sharedMemory() {
  return reinterpret_cast<T*>(emulator::shared);
}

inline uint32_t freshThread() { return threadIdx.x; }
inline uint32_t sharedAddress(const void* pointer) { return static_cast<const char*>(pointer) - emulator::shared; }
void pin(auto&) {}
inline void separate() {}
inline void reconverge() {}

inline uint32_t packBfloat16(float low, float high) {
  return __nv_bfloat16(low).bits | uint32_t{__nv_bfloat16(high).bits} << 16;
}

inline uint32_t packFloat16(float low, float high) {
  return std::bit_cast<uint16_t>(_Float16(low)) | uint32_t{std::bit_cast<uint16_t>(_Float16(high))} << 16;
}

inline float unpackFloat16(uint16_t bits) { return std::bit_cast<_Float16>(bits); }

inline uint32_t addBfloat16Pairs(uint32_t a, uint32_t b) {
  const auto sum = [&](int i) { return emulator::factorAt(&a, i, true) + emulator::factorAt(&b, i, true); };
  return packBfloat16(sum(0), sum(1));
}

inline uint32_t multiplyBfloat16Pairs(uint32_t a, uint32_t b, uint32_t c = 0x80008000) {
  const auto at = [](uint32_t pair, int i) { return emulator::factorAt(&pair, i, true); };
  return packBfloat16(at(a, 0) * at(b, 0) + at(c, 0), at(a, 1) * at(b, 1) + at(c, 1));
}

inline float roundToTf32(float x) { return x != x ? x : __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu); }
inline float fastTanh(float x) { return tanhf(x); }
inline float fastExp2(float x) { return exp2f(x); }
inline float fastReciprocal(float x) { return 1 / x; }

// The low word of the result is zero.
inline double highWord(double x) { return std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 32 << 32); }
inline double roughReciprocal(double x) { return highWord(1 / highWord(x)); }
inline double roughInverseRoot(double x) { return highWord(rsqrt(highWord(x))); }

inline void awaitPreviousKernel() {}
inline void prefetchSector(const void*) {}

inline void prefetchBytes(const void* address, int bytes) {
  if ((reinterpret_cast<uintptr_t>(address) | bytes) % 16 || bytes <= 0) emulator::fault("a prefetch is misaligned");
}

inline void loadVectorIf(bool wanted, uint32_t (&words)[4], const void* source) {
  const uint4 vector = wanted ? *static_cast<const uint4*>(source) : uint4{};
  words[0] = vector.x, words[1] = vector.y, words[2] = vector.z, words[3] = vector.w;
}

template <bool ReadAgain>
void storeVectorIf(bool wanted, void* target, const uint32_t (&words)[4]) {
  if (wanted) *static_cast<uint4*>(target) = {words[0], words[1], words[2], words[3]};
}

inline void addPair(float2* target, float x, float y) { target->x += x, target->y += y; }

inline void copyAsync(uint32_t target, const void* source, bool valid) {
  emulator::startCopy(target, valid ? source : nullptr, 16);
}

inline void copyWordAsync(uint32_t target, const void* source, bool valid) {
  emulator::startCopy(target, valid ? source : nullptr, 4);
}

template <int Pending>
void awaitCopies(Site site = Site::current()) {
  if (!emulator::omitted(site)) emulator::awaitCopies(Pending);
}

// Lane 8i + r has the address of row r of matrix i. Lane 4g + t has values 2t and 2t + 1 of row g of each.
template <bool Load, bool Transposed>
void moveMatrices(uint32_t* words, uint32_t address) {
  struct Item {
    uint16_t *values, *row;
  };
  const Item own{reinterpret_cast<uint16_t*>(words), reinterpret_cast<uint16_t*>(emulator::sharedAt(address, 16))};
  emulator::acrossWarp(own, [](Item** lanes) {
    for (int at = 0; at < 32 * 8; at++) {
      const int lane = at / 8, matrix = at % 8 / 2, row = lane / 4, column = lane % 4 * 2 + at % 2;
      uint16_t& stored = Transposed ? lanes[8 * matrix + column]->row[row] : lanes[8 * matrix + row]->row[column];
      uint16_t& held = lanes[lane]->values[at % 8];
      Load ? held = stored : stored = held;
    }
  });
}

template <bool Transposed>
void loadMatrices(uint32_t (&m)[4], uint32_t address) {
  moveMatrices<true, Transposed>(m, address);
}

inline void storeMatrices(uint32_t address, const uint32_t (&m)[4]) {
  moveMatrices<false, false>(const_cast<uint32_t*>(m), address);
}

template <class T>
void warpMultiply(float* d, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
  emulator::acrossWarp(emulator::Fragments{d, {a[0], a[1], a[2], a[3]}, {b0, b1}},
                       [](emulator::Fragments** lanes) { emulator::multiplyWarp(lanes, kIsBfloat16<T>); });
}

// Lane 4g + t has a(g, t), b(t, g), and columns 2t and 2t + 1 of row g of the sums.
inline void warpMultiply(double (&d)[2], double a, double b) {
  struct Item {
    double *d, a, b;
  };
  emulator::acrossWarp(Item{d, a, b}, [](Item** lanes) {
    for (int at = 0; at < 64; at++) {
      for (int k = 0; k < 4; k++) lanes[at / 2]->d[at % 2] += lanes[at / 8 * 4 + k]->a * lanes[at % 8 * 4 + k]->b;
    }
  });
}

inline void warpMultiply(double (&upper)[2], double (&lower)[2], double a0, double a1, double b) {
  warpMultiply(upper, a0, b), warpMultiply(lower, a1, b);
}

template <class T, bool Transposed>
void warpgroupMultiply(float* d, const uint32_t (&a)[4], uint64_t b) {
  emulator::startProduct({{d, {a[0], a[1], a[2], a[3]}}, 64, kIsBfloat16<T>, false, Transposed, true, 0, b});
}

inline void warpgroupMultiplyWide(float (&d)[128], const uint32_t (&a)[4], uint64_t b) {
  emulator::startProduct({{d, {a[0], a[1], a[2], a[3]}}, 256, true, false, false, true, 0, b});
}

template <bool TransposedA, bool TransposedB, int Values>
void warpgroupMultiply(float (&d)[Values], uint64_t a, uint64_t b) {
  emulator::startProduct({{d}, 2 * Values, true, TransposedA, TransposedB, false, a, b});
}

template <int Pending = 0>
void awaitProducts(Site site = Site::current()) {
  if (!emulator::omitted(site)) emulator::awaitProducts(Pending);
}

template <int Count>
void syncThreads(int barrier) {
  emulator::barrier(barrier, Count);
}

inline void publishShared(Site site = Site::current()) {
  if (kHasWarpgroups && !emulator::omitted(site)) emulator::fenceProxy();
  __syncthreads(site);
}

inline void publishToWarpgroup(Site site = Site::current()) {
  if (emulator::omitted(site)) return;
  emulator::fenceProxy();
  emulator::barrier(1 + threadIdx.x / 128, 128);
}

}  // namespace slipway::cuda
