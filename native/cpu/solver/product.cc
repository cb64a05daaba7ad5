// A block-tridiagonal matrix times one vector, in one pass over the blocks.
#include <algorithm>

#include "addon/solver-product.h"
#include "cpu/kernel.h"
#include "cpu/solver/chains.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

using solver::Product;

constexpr int64_t kValuesPerTask = 32768;

template <bool absolute>
SLIPWAY_INLINE Vec<double> entries(const double* from, int64_t count) {
  const Vec<double> values = loadUpTo(from, count);
  return absolute ? (Vec<double>)((Vec<int64_t>)values & INT64_MAX) : values;
}

// The products of a row with x, to be summed over the lanes.
template <bool absolute>
SLIPWAY_INLINE Vec<double> terms(const double* row, const double* x, int64_t size) {
  Vec<double> sums{};
  for (int64_t j = 0; j < size; j += kLanes<double>)
    sums += entries<absolute>(row + j, size - j) * loadUpTo(x + j, size - j);
  return sums;
}

// Blocks are counted through all systems. `sums` is whole vectors long, so that no load waits for a masked store.
template <bool absolute>
void multiplyBlocks(const Product& product, int64_t begin, int64_t end, double* sums) {
  const int64_t size = product.size, area = size * size;
  for (int64_t at = begin, system = begin / product.blocks, block = begin % product.blocks; at < end; at++) {
    const bool first = block == 0, last = ++block == product.blocks;
    const double *diagonal = product.diagonal + at * area, *lower = product.lower + at * area;
    const double *x = product.x + at * size, *after = last ? product.next + system * size : x + size;
    for (int64_t j = 0; j < size; j += kLanes<double>)
      store(sums + j, entries<absolute>(lower + j, size - j) * after[0]);
    for (int64_t i = 1; i < size; i++) {
      for (int64_t j = 0; j < size; j += kLanes<double>) {
        store(sums + j, load(sums + j) + entries<absolute>(lower + i * size + j, size - j) * after[i]);
      }
    }
    for (int64_t i = 0; i < size; i++) {
      Vec<double> row = terms<absolute>(diagonal + i * size, x, size);
      if (!first) row += terms<absolute>(lower - area + i * size, x - size, size);
      product.out[at * size + i] = sums[i] + sumOfLanes(row);
      if (last) product.spill[system * size + i] = sumOfLanes(terms<absolute>(lower + i * size, x, size));
    }
    if (last) system++, block = 0;
  }
}

void kernel(const Dispatch& dispatch, Recorder& recorder) {
  const Product product(dispatch);
  const auto multiply = dispatch.flag("absolute") ? multiplyBlocks<true> : multiplyBlocks<false>;
  const int64_t padded = roundUp(product.size, kLanes<double>), values = product.size * padded;
  const int64_t blocks = product.systems * product.blocks, bundle = ceilDiv(kValuesPerTask, values);
  const Phase phase{ceilDiv(blocks, bundle), 0.4 * blocks * values, padded * int64_t{sizeof(double)}};
  recorder.add(phase, [=](int64_t task, const Worker& worker) {
    multiply(product, task * bundle, std::min(blocks, (task + 1) * bundle), static_cast<double*>(worker.scratch));
  });
}

}  // namespace

SLIPWAY_CPU_KERNEL(solverProduct, kernel)

}  // namespace slipway::cpu::SLIPWAY_ISA
