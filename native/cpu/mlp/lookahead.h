// A product leaves the memory bus idle, and the steps around it wait for memory. So those steps queue the rows that
// they will touch, and products fetch them into the cache, a few lines at a time.
#pragma once

#include "cpu/simd.h"

namespace slipway::cpu::SLIPWAY_ISA::mlp {

class Lookahead {
 public:
  void clear() { queued_ = fetched_ = 0; }

  // What does not fit in the queue is left to be fetched when it is needed.
  void add(const float* values, int64_t count) {
    for (int64_t at = 0; at < count && queued_ < kCapacity; at += kPiece) pieces_[queued_++] = values + at;
  }

  SLIPWAY_INLINE void fetchSome() {
    if (fetched_ == queued_) return;
    const float* piece = pieces_[fetched_++];
    for (int at = 0; at < kPiece; at += kLine) __builtin_prefetch(piece + at, 0, 2);
  }

 private:
  static constexpr int kLine = 16, kPiece = 4 * kLine, kCapacity = 2048;

  const float* pieces_[kCapacity];
  int queued_ = 0, fetched_ = 0;
};

}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
