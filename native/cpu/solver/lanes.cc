// Blocks too small to fill a vector: each SIMD lane walks a chain of its own, so the arithmetic is that of scalars.
// Blocks keep their public layout in memory, and are transposed into lanes in registers.
#include <cstring>
#include <span>

#include "cpu/solver/chains.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// One address for each lane.
template <class T>
class Lanes {
 public:
  using Value = Vec<T>;
  static constexpr int kCount = kLanes<T>;

  template <class Pointer>
  Lanes(const Chain<T>* chains, Pointer Chain<T>::*member) {
    for (int lane = 0; lane < kLanes<T>; lane++) at_[lane] = const_cast<T*>(chains[lane].*member);
  }

  // Both work in whole squares, so `values` has room for `count` rounded up to the lanes.
  // They also ask for the memory that lies `ahead` values further on.
  __attribute__((noinline)) void gather(Vec<T>* values, int64_t offset, int count, int64_t ahead = 0) const {
    for (int done = 0; done < count; done += kLanes<T>) {
      Vec<T> square[kLanes<T>];
#pragma GCC unroll 16
      for (int lane = 0; lane < kLanes<T>; lane++) {
        prefetch(at_[lane], offset + done + ahead);
        square[lane] = loadUpTo(at_[lane] + offset + done, count - done);
      }
      transpose(square);
#pragma GCC unroll 16
      for (int k = 0; k < kLanes<T>; k++) values[done + k] = square[k];
    }
  }

  __attribute__((noinline)) void scatter(const Vec<T>* values, int64_t offset, int count, int64_t ahead = 0) const {
    for (int done = 0; done < count; done += kLanes<T>) {
      Vec<T> square[kLanes<T>];
#pragma GCC unroll 16
      for (int k = 0; k < kLanes<T>; k++) square[k] = values[done + k];
      transpose(square);
#pragma GCC unroll 16
      for (int lane = 0; lane < kLanes<T>; lane++) {
        prefetch(at_[lane], offset + done + ahead);
        storeUpTo(at_[lane] + offset + done, square[lane], count - done);
      }
    }
  }

  const Vec<T>* view(Vec<T>* copy, int64_t offset, int count, int64_t ahead) const {
    gather(copy, offset, count, ahead);
    return copy;
  }

 private:
  T* at_[kLanes<T>];
};

// In place of Lanes for a chain that has no others to share a vector with.
template <class T>
class Lone {
 public:
  using Value = T;
  static constexpr int kCount = 1;

  template <class Pointer>
  Lone(const Chain<T>* chain, Pointer Chain<T>::*member) : at_(const_cast<T*>(chain->*member)) {}

  SLIPWAY_INLINE void gather(T* values, int64_t offset, int count, int64_t = 0) const {
    std::memcpy(values, at_ + offset, count * sizeof(T));
  }
  SLIPWAY_INLINE void scatter(const T* values, int64_t offset, int count, int64_t = 0) const {
    std::memcpy(at_ + offset, values, count * sizeof(T));
  }

  const T* view(T*, int64_t offset, int, int64_t) const { return at_ + offset; }

 private:
  T* at_;
};

template <class V>
SLIPWAY_INLINE V rootOf(V value) {
  if constexpr (std::is_floating_point_v<V>)
    return std::sqrt(value);
  else
    return squareRoot(value);
}

template <class T, int n, class Access>
class LaneWalk {
 public:
  LaneWalk(const Level<T>& level, const Chain<T>* chains)
      : chains_(chains), chain_(chains[0]), terms_(level.terms), factor_(chains, &Chain<T>::factor) {}

  void factor() {
    const Access input(chains_, &Chain<T>::input), couplings(chains_, &Chain<T>::coupling);
    const bool forward = chain_.direction > 0, fill = chain_.behind;
    V s[room(2 * kArea)], coupling[room(kArea)], g[room(kArea)], behind[room(kArea)], row[2 * kArea + room(kArea)];
    V *const u = row, *const x = row + kArea, *const f = row + 2 * kArea;
    readTerms<kArea>(s, input, 0);
    if (fill) couplings.gather(g, -kArea, kArea), clear<kArea>(behind);

    for (int step = 0; step < chain_.length; step++) {
      if (step + 1 < chain_.length || chain_.ahead) {
        couplings.gather(coupling, along(step, kArea), kArea, along(kAheadSteps, kArea));
      } else {
        clear<kArea>(coupling);
      }
      V reciprocals[n];
#pragma GCC unroll 8
      for (int i = 0; i < n; i++) {
        V sums[n];
        for (int j = i; j < n; j++) sums[j] = s[i * n + j];
        for (int k = 0; k < i; k++) {
          for (int j = i; j < n; j++) sums[j] -= u[k * n + i] * u[k * n + j];
        }
        reciprocals[i] = rootOf(sums[i]) * (T{1} / sums[i]);
        for (int j = 0; j < n; j++) u[i * n + j] = j < i ? V{} : sums[j] * reciprocals[i];
      }
      solveColumns(x, u, reciprocals, coupling, forward ? 1 : n, forward ? n : 1);
      if (fill) solveColumns(f, u, reciprocals, g, n, 1);
      factor_.scatter(row, record(step), 2 * kArea, record(kAheadSteps));
      if (fill) factor_.scatter(f, record(step) + 2 * kArea, kArea, record(kAheadSteps));

      readTerms<kArea>(s, input, step + 1);
      subtractGram(s, x);
      if (!fill) continue;
      subtractGram(behind, f);
#pragma GCC unroll 1
      for (int j = 0; j < n; j++) {
        V sums[n] = {};
        for (int k = 0; k < n; k++) {
          for (int i = 0; i < n; i++) sums[i] -= x[k * n + i] * f[k * n + j];
        }
        for (int i = 0; i < n; i++) g[i * n + j] = sums[i];
      }
    }

    if (chain_.ahead) write(&Chain<T>::ahead, s, kArea);
    if (fill) write(&Chain<T>::behind, behind, kArea), write(&Chain<T>::reducedLower, g, kArea);
    if (forward) return;
    for (const Chain<T>& chain : std::span(chains_, Access::kCount))
      std::memcpy(chain.reducedLower, chain.coupling + kArea, kArea * sizeof(T));
  }

  void forward() {
    const Access input(chains_, &Chain<T>::input), solution(chains_, &Chain<T>::solution);
    V b[room(2 * n)], y[room(n)], behind[room(n)] = {}, rowCopy[room(3 * kArea)];
    readTerms<n>(b, input, 0);
    for (int step = 0; step < chain_.length; step++) {
      const V* const row = factor_.view(rowCopy, record(step), record(1), record(kAheadSteps));
      for (int i = 0; i < n; i++) {
        V sum = b[i];
        for (int k = 0; k < i; k++) sum -= row[k * n + i] * y[k];
        y[i] = sum * (T{1} / row[i * n + i]);
      }
      solution.scatter(y, along(step, n), n, along(8, n));
      readTerms<n>(b, input, step + 1);
      subtract(b, row + kArea, 1, n, y);
      if (chain_.behind) subtract(behind, row + 2 * kArea, 1, n, y);
    }
    if (chain_.ahead) write(&Chain<T>::ahead, b, n);
    if (chain_.behind) write(&Chain<T>::behind, behind, n);
  }

  void backward() {
    const Access solution(chains_, &Chain<T>::solution);
    V y[room(n)], x[room(n)] = {}, behind[room(n)], rowCopy[room(3 * kArea)];
    if (chain_.ahead) Access(chains_, &Chain<T>::ahead).gather(x, 0, n);
    if (chain_.behind) Access(chains_, &Chain<T>::behind).gather(behind, 0, n);
    if (chain_.ahead && chain_.direction > 0) solution.scatter(x, along(chain_.length, n), n);
    for (int step = chain_.length - 1; step >= 0; step--) {
      const V* const row = factor_.view(rowCopy, record(step), record(1), -record(kAheadSteps));
      solution.gather(y, along(step, n), n, -along(8, n));
      if (chain_.behind) subtract(y, row + 2 * kArea, n, 1, behind);
      subtract(y, row + kArea, n, 1, x);
      for (int i = n - 1; i >= 0; i--) {
        V sum = y[i];
        for (int k = n - 1; k > i; k--) sum -= row[i * n + k] * x[k];
        x[i] = sum * (T{1} / row[i * n + i]);
      }
      solution.scatter(x, along(step, n), n);
    }
  }

  void inverse() {
    const Access diagonal(chains_, &Chain<T>::solution), lower(chains_, &Chain<T>::coupling);
    const bool forward = chain_.direction > 0, fill = chain_.behind;
    V next[room(kArea)] = {}, back[room(kArea)], nextBack[room(kArea)], ownNext[room(kArea)], ownBack[room(kArea)];
    V rowCopy[room(3 * kArea)];
    if (chain_.ahead) Access(chains_, &Chain<T>::ahead).gather(next, 0, kArea);
    if (fill) Access(chains_, &Chain<T>::behind).gather(back, 0, kArea);
    if (fill) Access(chains_, &Chain<T>::reducedLower).gather(nextBack, 0, kArea);
    if (chain_.ahead && forward) diagonal.scatter(next, along(chain_.length, kArea), kArea);

    for (int step = chain_.length - 1; step >= 0; step--) {
      const V* const u = factor_.view(rowCopy, record(step), record(1), -record(kAheadSteps));
      const V *const x = u + kArea, *const f = u + 2 * kArea;
      V reciprocals[n];
      for (int i = 0; i < n; i++) reciprocals[i] = T{1} / u[i * n + i];
      clear<kArea>(ownNext);
      subtractProduct(ownNext, x, next, n, 1);
      if (fill) {
        subtractProduct(ownNext, f, nextBack, 1, n);
        clear<kArea>(ownBack);
        subtractProduct(ownBack, x, nextBack, n, 1);
        subtractProduct(ownBack, f, back, n, 1);
        solveUpper(nextBack, u, reciprocals, ownBack);
      }
      solveUpper(ownNext, u, reciprocals, ownNext);
      for (int i = 0; i < kArea; i++) ownBack[i] = V{} + T(i % (n + 1) == 0);
      solveColumns(next, u, reciprocals, ownBack, n, 1);
      subtractProduct(next, x, ownNext, 1, n);
      if (fill) subtractProduct(next, f, nextBack, 1, n);
      solveUpper(next, u, reciprocals, next);

      diagonal.scatter(next, along(step, kArea), kArea, -along(kAheadSteps, kArea));
      if (!chain_.coupling || !(step + 1 < chain_.length || chain_.ahead)) continue;
      for (int i = 0; i < kArea; i++) ownBack[i] = ownNext[forward ? i % n * n + i / n : i];
      lower.scatter(ownBack, along(step, kArea), kArea);
    }
    if (chain_.coupling && fill) lower.scatter(nextBack, -kArea, kArea);
  }

 private:
  using V = typename Access::Value;
  static constexpr int kArea = n * n, kAheadSteps = 1 + 32 / kArea;
  static constexpr int room(int count) { return roundUp(count, Access::kCount); }

  int64_t along(int64_t step, int values) const { return step * chain_.direction * values; }
  int64_t record(int64_t step) const { return step * chain_.width * kArea; }

  template <int count>
  static void clear(V* values) {
    for (int i = 0; i < count; i++) values[i] = V{};
  }

  template <int count>
  void readTerms(V* values, const Access& input, int step) const {
    if (step == chain_.length && !(chain_.direction > 0 && chain_.ahead)) return clear<count>(values);
    const int64_t offset = along(step, terms_ * count), ahead = along(1 + 32 / count, terms_ * count);
    if (terms_ == 1) return input.gather(values, offset, count, ahead);
    input.gather(values, offset, 2 * count, ahead);
    for (int i = 0; i < count; i++) values[i] += values[count + i];
  }

  SLIPWAY_INLINE void write(T* Chain<T>::*member, const V* values, int count) const {
    Access(chains_, member).scatter(values, 0, count);
  }

  // out = U⁻ᵀ b
  __attribute__((noinline)) static void solveColumns(V* out, const V* u, const V* reciprocals, const V* b,
                                                     int rowStride, int columnStride) {
#pragma GCC unroll 1
    for (int j = 0; j < n; j++) {
      V column[n];
#pragma GCC unroll 8
      for (int i = 0; i < n; i++) {
        V sum = b[i * rowStride + j * columnStride];
        for (int k = 0; k < i; k++) sum -= u[k * n + i] * column[k];
        out[i * n + j] = column[i] = sum * reciprocals[i];
      }
    }
  }

  // out = U⁻¹ b, which may be in place.
  __attribute__((noinline)) static void solveUpper(V* out, const V* u, const V* reciprocals, const V* b) {
#pragma GCC unroll 1
    for (int i = n - 1; i >= 0; i--) {
      V sums[n];
      for (int j = 0; j < n; j++) sums[j] = b[i * n + j];
      for (int k = n - 1; k > i; k--) {
        for (int j = 0; j < n; j++) sums[j] -= u[i * n + k] * out[k * n + j];
      }
      for (int j = 0; j < n; j++) out[i * n + j] = sums[j] * reciprocals[i];
    }
  }

  // s -= a b
  __attribute__((noinline)) static void subtractProduct(V* __restrict s, const V* a, const V* b, int rowStride,
                                                        int columnStride) {
#pragma GCC unroll 1
    for (int j = 0; j < n; j++) {
      V sums[n];
      for (int i = 0; i < n; i++) sums[i] = s[i * n + j];
#pragma GCC unroll 1
      for (int k = 0; k < n; k++) {
        for (int i = 0; i < n; i++) sums[i] -= a[i * n + k] * b[k * rowStride + j * columnStride];
      }
      for (int i = 0; i < n; i++) s[i * n + j] = sums[i];
    }
  }

  // The upper triangle of s -= aᵀ a.
  __attribute__((noinline)) static void subtractGram(V* __restrict s, const V* __restrict a) {
#pragma GCC unroll 8
    for (int i = 0; i < n; i++) {
      V sums[n];
      for (int j = i; j < n; j++) sums[j] = s[i * n + j];
#pragma GCC unroll 2
      for (int k = 0; k < n; k++) {
        for (int j = i; j < n; j++) sums[j] -= a[k * n + i] * a[k * n + j];
      }
      for (int j = i; j < n; j++) s[i * n + j] = sums[j];
    }
  }

  // v -= m x
  SLIPWAY_INLINE static void subtract(V* v, const V* m, int rowStride, int columnStride, const V* x) {
#pragma GCC unroll 1
    for (int i = 0; i < n; i++) {
      V sum = v[i];
      for (int k = 0; k < n; k++) sum -= m[i * rowStride + k * columnStride] * x[k];
      v[i] = sum;
    }
  }

  const Chain<T>* const chains_;
  const Chain<T>& chain_;
  const int terms_;
  const Access factor_;
};

template <class T, class Access, int largest, int n = 1>
void walkSized(Pass pass, const Level<T>& level, const Chain<T>* chains) {
  if constexpr (n < largest) {
    if (level.size > n) return walkSized<T, Access, largest, n + 1>(pass, level, chains);
  }
  LaneWalk<T, n, Access> walk(level, chains);
  switch (pass) {
    case Pass::factor:
      return walk.factor();
    case Pass::forward:
      return walk.forward();
    case Pass::backward:
      return walk.backward();
    case Pass::inverse:
      return walk.inverse();
  }
}

}  // namespace

template <class T>
void walkLanes(Pass pass, const Level<T>& level, const Chain<T>* chains) {
  walkSized<T, Lanes<T>, kMaxLaneSize>(pass, level, chains);
}

template <class T>
void walkScalars(Pass pass, const Level<T>& level, const Chain<T>& chain) {
  walkSized<T, Lone<T>, kMaxScalarSize>(pass, level, &chain);
}

template void walkLanes(Pass, const Level<float>&, const Chain<float>*);
template void walkLanes(Pass, const Level<double>&, const Chain<double>*);
template void walkScalars(Pass, const Level<float>&, const Chain<float>&);
template void walkScalars(Pass, const Level<double>&, const Chain<double>&);

}  // namespace slipway::cpu::SLIPWAY_ISA
