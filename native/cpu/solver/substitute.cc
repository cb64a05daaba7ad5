// Forward and backward substitution along one chain. Both read the factor in the order in which it lies in memory.
#include <algorithm>

#include "cpu/gemm.h"
#include "cpu/solver/chains.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

constexpr int kRows = 4;

// Calls `body(first, rows)` over `size` rows, in bands of kRows and then singly; or in the opposite order.
template <bool descending, class Body>
SLIPWAY_INLINE void eachBand(int size, Body body) {
  const int whole = size / kRows * kRows;
  constexpr std::integral_constant<int, kRows> band;
  constexpr std::integral_constant<int, 1> single;
  if constexpr (descending) {
    for (int row = size - 1; row >= whole; row--) body(row, single);
    for (int row = whole - kRows; row >= 0; row -= kRows) body(row, band);
  } else {
    for (int row = 0; row < whole; row += kRows) body(row, band);
    for (int row = whole; row < size; row++) body(row, single);
  }
}

// One right-hand side, with vectors along the rows of the factor. It is bound by memory, so it asks well ahead.
template <class T>
class OneColumn {
 public:
  explicit OneColumn(const Level<T>& level)
      : size_(level.size),
        stride_(level.columns),
        ahead_(std::max<int64_t>(kRows, kAheadBytes / sizeof(T) / size_) * size_) {}

  int64_t values() const { return roundUp(size_, kLanes<T>); }

  void read(T* to, const T* from, int terms) const {
    const int64_t second = size_ * stride_;
    for (int j = 0; j < size_; j += kLanes<T>) {
      Vec<T> sum{};
      for (int term = 0; term < terms; term++) {
        if (stride_ == 1) sum += loadUpTo(from + term * second + j, size_ - j);
        for (int k = 0; stride_ > 1 && k < kLanes<T> && j + k < size_; k++)
          sum[k] += from[term * second + (j + k) * stride_];
      }
      store(to + j, sum);
    }
  }

  void write(T* to, const T* from) const {
    for (int i = 0; i < size_; i++) to[i * stride_] = from[i];
  }

  // v = U⁻ᵀ v, by way of `spare`.
  void solveTransposed(const T* u, T*& v, T*& spare) const {
    eachBand<false>(size_, [&](int row, auto rows) {
      const T* const tile = u + row * (size_ + 1);
      T y[rows];
      for (int i = 0; i < rows; i++) {
        T sum = v[row + i];
        for (int k = 0; k < i; k++) sum -= tile[k * size_ + i] * y[k];
        spare[row + i] = y[i] = sum * (1 / tile[i * (size_ + 1)]);
      }
      subtractRows<rows>(v, u + row * size_, y, row / kLanes<T> * kLanes<T>);
    });
    std::swap(v, spare);
  }

  // v -= mᵀ y
  void subtractTransposed(T* v, const T* m, const T* y) const {
    eachBand<false>(size_, [&](int row, auto rows) { subtractRows<rows>(v, m + row * size_, y + row, 0); });
  }

  // v -= m x
  void subtract(T* v, const T* m, const T* x) const {
    eachBand<true>(size_, [&](int row, auto rows) {
      T sums[rows];
      multiplyRows<rows>(sums, m + row * size_, x, 0);
      for (int i = 0; i < rows; i++) v[row + i] -= sums[i];
    });
  }

  // x = U⁻¹ v
  void solve(const T* u, const T* v, T* x) const {
    read(x, nullptr, 0);
    eachBand<true>(size_, [&](int row, auto rows) {
      const T* const tile = u + row * (size_ + 1);
      T sums[rows];
      multiplyRows<rows>(sums, u + row * size_, x, row / kLanes<T> * kLanes<T>);
      for (int i = rows - 1; i >= 0; i--) {
        T sum = v[row + i] - sums[i];
        for (int k = rows - 1; k > i; k--) sum -= tile[i * size_ + k] * sums[k];
        x[row + i] = sums[i] = sum * (1 / tile[i * (size_ + 1)]);
      }
    });
  }

 private:
  static constexpr int64_t kAheadBytes = 4096;

  template <int rows>
  SLIPWAY_INLINE void subtractRows(T* v, const T* m, const T* y, int64_t from) const {
    const int64_t size = size_, ahead = ahead_;
    Vec<T> factors[rows];
    for (int i = 0; i < rows; i++) factors[i] = splat(y[i]);
    for (int64_t j = from; j < size; j += kLanes<T>) {
      Vec<T> sum{};
      for (int i = 0; i < rows; i++) {
        prefetch(m + i * size + j, ahead);
        sum += factors[i] * loadUpTo(m + i * size + j, size - j);
      }
      store(v + j, load(v + j) - sum);
    }
  }

  template <int rows>
  SLIPWAY_INLINE void multiplyRows(T* out, const T* m, const T* x, int64_t from) const {
    const int64_t size = size_, ahead = ahead_;
    Vec<T> sums[rows] = {};
    for (int64_t j = from; j < size; j += kLanes<T>) {
      for (int i = 0; i < rows; i++) {
        prefetch(m + i * size + j, -ahead);
        sums[i] += loadUpTo(m + i * size + j, size - j) * load(x + j);
      }
    }
    for (int i = 0; i < rows; i++) out[i] = sumOfLanes(sums[i]);
  }

  const int64_t size_, stride_, ahead_;
};

// A strip of right-hand sides, with vectors across them.
template <class T>
class Strip {
 public:
  Strip(const Level<T>& level, int column) : size_(level.size), stride_(level.columns), left_(level.columns - column) {}

  int64_t values() const { return size_ * kPitch; }

  void read(T* to, const T* from, int terms) const {
    for (int64_t i = 0; i < size_; i++) {
      for (int j = 0; j < kPitch; j += kLanes<T>) {
        Vec<T> sum{};
        for (int term = 0; term < terms && j < left_; term++)
          sum += loadUpTo(from + (term * size_ + i) * stride_ + j, left_ - j);
        store(to + i * kPitch + j, sum);
      }
    }
  }

  void write(T* to, const T* from) const {
    for (int64_t i = 0; i < size_; i++) {
      for (int j = 0; j < kPitch && j < left_; j += kLanes<T>)
        storeUpTo(to + i * stride_ + j, load(from + i * kPitch + j), left_ - j);
    }
  }

  void solveTransposed(const T* u, T*& v, T*&) const { solveTriangle<false>({u, 1, size_}, v, v); }
  void solve(const T* u, const T* v, T* x) const { solveTriangle<true>({u, size_, 1}, v, x); }
  void subtractTransposed(T* v, const T* m, const T* y) const { subtractProduct(v, {m, 1, size_}, y); }
  void subtract(T* v, const T* m, const T* x) const { subtractProduct(v, {m, size_, 1}, x); }

 private:
  static constexpr int kPitch = kStripColumns<T>;

  void subtractProduct(T* v, Matrix<const T> m, const T* x) const {
    eachBand<false>(size_, [&](int row, auto rows) {
      Vec<T> sums[rows][kStripVectors] = {};
      accumulateTile<T>(sums, size_, m.from(row, 0), x, kPitch);
      for (int i = 0; i < rows; i++) {
        for (int j = 0; j < kStripVectors; j++) {
          T* const place = v + (row + i) * kPitch + j * kLanes<T>;
          store(place, load(place) - sums[i][j]);
        }
      }
    });
  }

  template <bool upper>
  void solveTriangle(Matrix<const T> t, const T* v, T* x) const {
    eachBand<upper>(size_, [&](int row, auto rows) {
      Vec<T> sums[rows][kStripVectors] = {};
      const int64_t known = upper ? row + rows : 0, depth = upper ? size_ - known : row;
      if (depth > 0) accumulateTile<T>(sums, depth, t.from(row, known), x + known * kPitch, kPitch);
      for (int step = 0; step < rows; step++) {
        const int i = upper ? rows - 1 - step : step;
        const T reciprocal = 1 / t(row + i, row + i);
        for (int j = 0; j < kStripVectors; j++) {
          const int64_t at = (row + i) * kPitch + j * kLanes<T>;
          const Vec<T> value = (load(v + at) - sums[i][j]) * reciprocal;
          store(x + at, value);
          for (int k = upper ? 0 : i + 1; k < (upper ? i : rows); k++) sums[k][j] += t(row + k, row + i) * value;
        }
      }
    });
  }

  const int64_t size_, stride_, left_;
};

template <class T, class Columns>
void substitute(Pass pass, const Level<T>& level, const Chain<T>& chain, int column, const Columns& columns,
                T* scratch) {
  const int64_t square = int64_t{level.size} * level.size, area = int64_t{level.size} * level.columns;
  const auto solutionAt = [&](int step) { return chain.solution + step * area * chain.direction + column; };
  T *own = scratch, *next = own + columns.values(), *behind = next + columns.values();
  const bool reachesSeparator = chain.direction > 0 && chain.ahead;

  if (pass == Pass::forward) {
    const auto read = [&](T* to, int step) {
      const bool present = step < chain.length || reachesSeparator;
      columns.read(to, chain.input + step * area * chain.direction * level.terms + column, present ? level.terms : 0);
    };
    read(own, 0);
    columns.read(behind, nullptr, 0);
    for (int step = 0; step < chain.length; step++) {
      const T* const factor = chain.factor + step * square * chain.width;
      columns.solveTransposed(factor, own, next);
      columns.write(solutionAt(step), own);
      read(next, step + 1);
      columns.subtractTransposed(next, factor + square, own);
      if (chain.behind) columns.subtractTransposed(behind, factor + 2 * square, own);
      std::swap(own, next);
    }
    if (chain.ahead) columns.write(chain.ahead + column, own);
    if (chain.behind) columns.write(chain.behind + column, behind);
    return;
  }

  columns.read(next, chain.ahead ? chain.ahead + column : nullptr, chain.ahead != nullptr);
  if (chain.behind) columns.read(behind, chain.behind + column, 1);
  if (reachesSeparator) columns.write(solutionAt(chain.length), next);
  for (int step = chain.length - 1; step >= 0; step--) {
    const T* const factor = chain.factor + step * square * chain.width;
    columns.read(own, solutionAt(step), 1);
    if (chain.behind) columns.subtract(own, factor + 2 * square, behind);
    columns.subtract(own, factor + square, next);
    columns.solve(factor, own, next);
    columns.write(solutionAt(step), next);
  }
}

}  // namespace

template <class T>
void substituteChain(Pass pass, const Level<T>& level, const Chain<T>& chain, int column, bool wide, void* scratch) {
  T* const values = static_cast<T*>(scratch);
  if (wide) return substitute(pass, level, chain, column, Strip<T>(level, column), values);
  substitute(pass, level, chain, column, OneColumn<T>(level), values);
}

template void substituteChain(Pass, const Level<float>&, const Chain<float>&, int, bool, void*);
template void substituteChain(Pass, const Level<double>&, const Chain<double>&, int, bool, void*);

}  // namespace slipway::cpu::SLIPWAY_ISA
