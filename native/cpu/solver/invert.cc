// Takahashi's recurrence along one chain, as products of whole blocks. inverse.ts has the formulas.
#include <algorithm>
#include <utility>

#include "cpu/gemm.h"
#include "cpu/solver/chains.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// Blocks in scratch memory, with rows of whole vectors.
constexpr int kWorkBlocks = 9;

// v = u⁻¹, row by row from the bottom.
template <class T>
void invertUpper(int64_t size, Matrix<const T> u, Matrix<T> v) {
  for (int64_t i = size - 1; i >= 0; i--) {
    std::fill_n(&v(i, 0), v.rowStride, 0);
    v(i, i) = 1;
    const T reciprocal = 1 / u(i, i);
    for (int64_t j = i / kLanes<T> * kLanes<T>; j < size; j += kLanes<T>) {
      Vec<T> sum = load(&v(i, j));
      for (int64_t k = std::min(size, j + kLanes<T>) - 1; k > i; k--) sum -= u(i, k) * load(&v(k, j));
      store(&v(i, j), sum * reciprocal);
    }
  }
}

}  // namespace

template <class T>
int64_t invertScratchBytes(int size) {
  return kGemmScratchBytes + kWorkBlocks * size * roundUp(size, kLanes<T>) * sizeof(T);
}

template <class T>
void invertChain(const Level<T>& level, const Chain<T>& chain, void* scratch) {
  const int64_t size = level.size, area = size * size, pitch = roundUp(size, kLanes<T>);
  T* const work = reinterpret_cast<T*>(static_cast<char*>(scratch) + kGemmScratchBytes);
  std::fill_n(work, kWorkBlocks * size * pitch, 0);
  const auto workBlock = [&](int index) { return Matrix<T>{work + index * size * pitch, pitch}; };
  const auto stored = [&](const T* block) { return Matrix<T>{const_cast<T*>(block), size}; };
  // With the padding of `b` and `out`, so that neither needs packing.
  const auto multiply = [&](T alpha, Matrix<const T> a, Matrix<T> b, T beta, Matrix<T> out) {
    gemm<T>(size, pitch, size, alpha, a, b, beta, out, scratch);
  };
  const auto copy = [&](Matrix<const T> from, Matrix<T> to) { copyMatrix<T>(size, size, from, to); };

  const Matrix<T> v = workBlock(0), sum = workBlock(1), next = workBlock(2), back = workBlock(3);
  const Matrix<T> ownNext = workBlock(4), turned = workBlock(5), backNext = workBlock(6);
  Matrix<T> nextBack = workBlock(7), ownBack = workBlock(8);
  if (chain.ahead) copy(stored(chain.ahead), next);
  if (chain.ahead && chain.direction > 0) copy(next, stored(chain.solution + chain.length * area));
  if (chain.behind) copy(stored(chain.behind), back), copy(stored(chain.reducedLower), nextBack);
  if (chain.behind) copy(nextBack.transposed(), backNext);

  for (int64_t step = chain.length - 1; step >= 0; step--) {
    const T* const record = chain.factor + step * chain.width * area;
    const Matrix<T> x = stored(record + area), f = stored(record + 2 * area);
    const auto row = [&](Matrix<T> fromNext, Matrix<T> fromBack, Matrix<T> out) {
      multiply(1, x, fromNext, 0, sum);
      if (chain.behind) multiply(1, f, fromBack, 1, sum);
      multiply(-1, v, sum, 0, out);
    };
    invertUpper<T>(size, stored(record), v);
    row(next, backNext, ownNext);
    if (chain.behind) row(nextBack, back, ownBack), copy(ownBack.transposed(), backNext);
    copy(ownNext.transposed(), turned);
    copy(v.transposed(), sum);
    multiply(-1, x, turned, 1, sum);
    if (chain.behind) multiply(-1, f, backNext, 1, sum);
    multiply(1, v, sum, 0, next);

    const int64_t at = step * chain.direction * area;
    copy(next, stored(chain.solution + at));
    const bool coupled = step + 1 < chain.length || chain.ahead;
    if (chain.coupling && coupled) copy(chain.direction > 0 ? turned : ownNext, stored(chain.coupling + at));
    std::swap(nextBack, ownBack);
  }
  if (chain.coupling && chain.behind) copy(nextBack, stored(chain.coupling - area));
}

template int64_t invertScratchBytes<float>(int);
template int64_t invertScratchBytes<double>(int);
template void invertChain(const Level<float>&, const Chain<float>&, void*);
template void invertChain(const Level<double>&, const Chain<double>&, void*);

}  // namespace slipway::cpu::SLIPWAY_ISA
