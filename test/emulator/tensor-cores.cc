#include "tensor-cores.h"

namespace emulator {
namespace {

// Lane 4g + t holds word t of both 16-byte halves of line g.
void placeWord(Lines& lines, int firstLine, int half, int lane, uint32_t word) {
  const int perWord = lines.depth / 8;
  for (int i = 0; i < perWord; i++) {
    lines(firstLine + lane / 4, (4 * half + lane % 4) * perWord + i) = factorAt(&word, i, perWord == 2);
  }
}

}  // namespace

Lines leftOperand(const Fragments* const* lanes, bool bfloat16) {
  Lines a(16, bfloat16);
  for (int lane = 0; lane < kLanes; lane++) {
    for (int i = 0; i < 4; i++) placeWord(a, i % 2 * 8, i / 2, lane, lanes[lane]->a[i]);
  }
  return a;
}

Result::Result(const Lines& a, const Lines& b) : values_(16 * b.count) {
  for (int row = 0; row < 16; row++) {
    for (int inner = 0; inner < a.depth; inner++) {
      const float factor = a.values[inner * 16 + row], *right = &b.values[inner * b.count];
      for (int column = 0; column < b.count; column++) values_[row * b.count + column] += factor * right[column];
    }
  }
}

// Of every 8 columns, lane 4g + t has 2t and 2t + 1, in row g and then in row g + 8.
void Result::addTo(float* const* sumsByLane) const {
  const int columns = values_.size() / 16;
  for (int lane = 0; lane < kLanes; lane++) {
    for (int i = 0; i < columns / 2; i++) {
      sumsByLane[lane][i] += values_[(lane / 4 + i / 2 % 2 * 8) * columns + i / 4 * 8 + lane % 4 * 2 + i % 2];
    }
  }
}

void multiplyWarp(Fragments** lanes, bool bfloat16) {
  Lines b(8, bfloat16);
  float* sums[kLanes];
  for (int lane = 0; lane < kLanes; lane++) {
    for (int half = 0; half < 2; half++) placeWord(b, 0, half, lane, lanes[lane]->b[half]);
    sums[lane] = lanes[lane]->sums;
  }
  Result(leftOperand(lanes, bfloat16), b).addTo(sums);
}

}  // namespace emulator
