// The arithmetic of mma and wgmma, and how their operands are spread over a warp's lanes.
#pragma once

#include <vector>

#include "block.h"

namespace emulator {

// Value `index` of packed factors. Tensor cores ignore the low 13 bits of a TF32 one.
inline float factorAt(const void* values, int index, bool bfloat16) {
  return __builtin_bit_cast(float, bfloat16 ? uint32_t{static_cast<const uint16_t*>(values)[index]} << 16
                                            : static_cast<const uint32_t*>(values)[index] & ~0x1fffu);
}

// The rows of a left operand or the columns of a right one, over 32 bytes of the inner dimension.
struct Lines {
  int count, depth;
  std::vector<float> values;

  Lines(int count, bool bfloat16) : count(count), depth(bfloat16 ? 16 : 8), values(count * depth) {}
  float& operator()(int line, int inner) { return values[inner * count + line]; }
};

// A lane's registers.
struct Fragments {
  float* sums;
  uint32_t a[4], b[2];
};

Lines leftOperand(const Fragments* const* lanes, bool bfloat16);

// The 16 rows of a product.
class Result {
 public:
  Result() = default;
  Result(const Lines& a, const Lines& b);
  void addTo(float* const* sumsByLane) const;

 private:
  std::vector<float> values_;
};

// mma.sync, m16n8k16 or m16n8k8.
void multiplyWarp(Fragments** lanes, bool bfloat16);

}  // namespace emulator
