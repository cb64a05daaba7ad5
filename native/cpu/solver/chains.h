// The ways in which the CPU walks chains. kernels.cc chooses among them.
#pragma once

#include "addon/solver-levels.h"
#include "cpu/simd.h"

namespace slipway::cpu::SLIPWAY_ISA {

using solver::Chain;
using solver::Level;
using solver::Pass;

// One chain, with vectors along the rows of its blocks.
template <class T>
void factorChain(const Level<T>& level, const Chain<T>& chain, void* scratch);
template <class T>
int64_t factorScratchBytes(int size);

// One chain, for right-hand sides from `column` on: one of them, or with `wide` a strip of up to kStripColumns.
template <class T>
void substituteChain(Pass pass, const Level<T>& level, const Chain<T>& chain, int column, bool wide, void* scratch);
constexpr int kStripVectors = 2;
template <class T>
constexpr int kStripColumns = kStripVectors* kLanes<T>;
constexpr int64_t substituteScratchBytes(int size) { return 3 * (int64_t{size} + 1) * kStripVectors * kVectorBytes; }

// One chain's blocks of the inverse.
template <class T>
void invertChain(const Level<T>& level, const Chain<T>& chain, void* scratch);
template <class T>
int64_t invertScratchBytes(int size);

// A chain in each SIMD lane. They have one length and direction, and may repeat. A solve has one right-hand side.
constexpr int kMaxLaneSize = 8;
template <class T>
void walkLanes(Pass pass, const Level<T>& level, const Chain<T>* chains);

// The same arithmetic for one chain.
constexpr int kMaxScalarSize = 6;
template <class T>
void walkScalars(Pass pass, const Level<T>& level, const Chain<T>& chain);

template <class T>
SLIPWAY_INLINE Vec<T> loadUpTo(const T* from, int64_t count) {
  return count >= kLanes<T> ? load(from) : loadFirst(from, count);
}

template <class T>
SLIPWAY_INLINE void storeUpTo(T* to, Vec<T> value, int64_t count) {
  count >= kLanes<T> ? store(to, value) : storeFirst(to, value, count);
}

// The address may lie outside any array.
template <class T>
SLIPWAY_INLINE void prefetch(const T* base, int64_t offset) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + offset * sizeof(T)));
}

}  // namespace slipway::cpu::SLIPWAY_ISA
