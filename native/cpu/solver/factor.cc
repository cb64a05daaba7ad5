// Eliminates one chain. A step turns the block row [S | coupling | fill] into [U | X | F] = U⁻ᵀ [S | coupling | fill],
// so that every product is of the form AᵀB on row-major blocks. The blocks are padded copies that stay in the cache.
#include <algorithm>
#include <cstring>

#include "cpu/gemm.h"
#include "cpu/solver/chains.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// Rows go in bands of kRows, of which the last may be a half.
constexpr int kRows = kVectorRegisters / 4, kHalf = kRows / 2, kVectors = 3;

template <class T>
constexpr int kPadding = std::max(kRows, kLanes<T>);

// U and X lie side by side, as do F and the next fill. Rows an odd number of cache lines apart use all of the cache's
// sets.
template <class T>
int64_t pitchOf(int size) {
  constexpr int64_t line = 64 / sizeof(T);
  return (ceilDiv(2 * roundUp(size, kPadding<T>), line) | 1) * line;
}

// A diagonal tile of U, with the reciprocals of its diagonal.
template <class T, int rows>
struct Triangle {
  T above[rows][rows], reciprocal[rows];

  // Square roots stay off the chain of dependent steps, which is a division and two multiplications for each row.
  SLIPWAY_INLINE Triangle(const T* tile, int64_t pitch) {
    T a[rows][rows];
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++) {
#pragma GCC unroll 8
      for (int j = i; j < rows; j++) a[i][j] = tile[i * pitch + j];
    }
#pragma GCC unroll 8
    for (int k = 0; k < rows; k++) {
      const T inverse = reciprocal[k] = 1 / a[k][k];
#pragma GCC unroll 8
      for (int i = k + 1; i < rows; i++) {
#pragma GCC unroll 8
        for (int j = i; j < rows; j++) a[i][j] -= a[k][i] * inverse * a[k][j];
      }
    }
#pragma GCC unroll 8
    for (int k = 0; k < rows; k++) {
      const T scale = reciprocal[k] *= std::sqrt(a[k][k]);
#pragma GCC unroll 8
      for (int j = k; j < rows; j++) above[k][j] = a[k][j] * scale;
    }
  }
};

// Asks for lines of memory a few at a time, between tiles, so that a later step's blocks arrive during this one.
template <class T>
class Lookahead {
 public:
  void aim(const T* diagonal, const T* coupling, const T* factor, int64_t area) {
    diagonal_ = diagonal, coupling_ = coupling, factor_ = factor;
    at_ = 0, end_ = area;
  }

  SLIPWAY_INLINE void advance(int lines) {
    for (const int64_t end = std::min(end_, at_ + lines * kLine); at_ < end; at_ += kLine) {
      __builtin_prefetch(diagonal_ + at_, 0, 2);
      __builtin_prefetch(coupling_ + at_, 0, 2);
      __builtin_prefetch(factor_ + at_, 0, 2);
      __builtin_prefetch(factor_ + end_ + at_, 0, 2);
    }
  }

 private:
  static constexpr int64_t kLine = 64 / sizeof(T);
  const T *diagonal_, *coupling_, *factor_;
  int64_t at_ = 0, end_ = 0;
};

template <class T>
class Elimination {
 public:
  Elimination(const Level<T>& level, void* scratch)
      : size_(level.size),
        terms_(level.terms),
        rows_(roundUp(size_, kHalf)),
        columns_(roundUp(size_, kPadding<T>)),
        pitch_(pitchOf<T>(size_)),
        area_(int64_t{size_} * size_) {
    u_ = static_cast<T*>(scratch), f_ = u_ + columns_ * pitch_, behind_ = f_ + columns_ * pitch_;
    x_ = u_ + columns_, spare_ = f_ + columns_;
  }

  void run(const Chain<T>& chain) {
    const bool forward = chain.direction > 0, fill = chain.behind;
    const auto diagonalAt = [&](int step) { return chain.input + int64_t{step} * chain.direction * terms_ * area_; };
    const auto couplingAt = [&](int step) { return chain.coupling + int64_t{step} * chain.direction * area_; };
    const auto hasDiagonal = [&](int step) { return step < chain.length || (forward && chain.ahead); };
    hasDiagonal(0) ? loadDiagonal(diagonalAt(0)) : clear(u_);
    if (fill) loadBlock(chain.coupling - area_, f_), clear(behind_);

    for (int step = 0; step < chain.length; step++) {
      T* const factor = chain.factor + step * chain.width * area_;
      const bool inside = step + 1 < chain.length;
      // A step on small blocks is over before memory could answer.
      if (const int lead = size_ <= 32 ? 2 : 1; step + lead < chain.length) {
        lookahead_.aim(diagonalAt(step + lead), couplingAt(step + lead), factor + lead * chain.width * area_, area_);
      }
      const bool coupled = inside || chain.ahead;
      if (coupled) forward ? loadTransposed(couplingAt(step), x_) : loadBlock(couplingAt(step), x_);
      eachBand([&](int row, auto rows) { factorBand<rows>(row, coupled, fill); });
      storeUpper(u_, factor);
      if (!coupled) return void(std::memset(factor + area_, 0, area_ * sizeof(T)));
      storeBlock(x_, factor + area_);
      hasDiagonal(step + 1) ? loadDiagonal(diagonalAt(step + 1)) : clear(u_);
      subtractProduct(u_, x_, x_, true);
      if (!fill) continue;
      storeBlock(f_, factor + 2 * area_);
      subtractProduct(behind_, f_, f_, true);
      clear(spare_);
      subtractProduct(spare_, x_, f_, false);
      std::swap(f_, spare_);
    }

    if (chain.ahead) storeUpper(u_, chain.ahead);
    if (fill) storeUpper(behind_, chain.behind), storeBlock(f_, chain.reducedLower);
    if (!forward) std::memcpy(chain.reducedLower, chain.coupling + area_, area_ * sizeof(T));
  }

 private:
  static constexpr int kWidth = kLanes<T>;

  template <class Body>
  SLIPWAY_INLINE void eachBand(Body body) const {
    for (int row = 0; row + kRows <= rows_; row += kRows) body(row, std::integral_constant<int, kRows>());
    if (rows_ % kRows) body(rows_ - kHalf, std::integral_constant<int, kHalf>());
  }

  // A tile of c -= aᵀ b, and then c = triangle⁻ᵀ c if there is one.
  template <int rows, int vectors>
  void updateTile(T* c, const T* a, const T* b, int depth, const Triangle<T, rows>* triangle) {
    const int64_t pitch = pitch_;
    lookahead_.advance(vectors * 2);
    Vec<T> sums[rows][vectors] = {};
    accumulateTile<T>(sums, depth, {a, 1, pitch}, b, pitch);
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++) {
#pragma GCC unroll 4
      for (int v = 0; v < vectors; v++) sums[i][v] = load(c + i * pitch + v * kWidth) - sums[i][v];
    }
    if (triangle) {
#pragma GCC unroll 8
      for (int k = 0; k < rows; k++) {
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) sums[k][v] *= triangle->reciprocal[k];
#pragma GCC unroll 8
        for (int i = k + 1; i < rows; i++) {
#pragma GCC unroll 4
          for (int v = 0; v < vectors; v++) sums[i][v] -= triangle->above[k][i] * sums[k][v];
        }
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++) {
#pragma GCC unroll 4
      for (int v = 0; v < vectors; v++) store(c + i * pitch + v * kWidth, sums[i][v]);
    }
  }

  // The band at `row`, from `column` up to `end`. Four vectors go as two pairs.
  template <int rows>
  void updateBand(T* c, const T* a, const T* b, int row, int column, int end, int depth,
                  const Triangle<T, rows>* triangle = nullptr) {
    for (int left = (end - column) / kWidth, vectors; left > 0; left -= vectors, column += vectors * kWidth) {
      vectors = left == 4 ? 2 : std::min(left, kVectors);
      T* const tile = c + row * pitch_ + column;
      if (vectors == 3) updateTile<rows, 3>(tile, a + row, b + column, depth, triangle);
      if (vectors == 2) updateTile<rows, 2>(tile, a + row, b + column, depth, triangle);
      if (vectors == 1) updateTile<rows, 1>(tile, a + row, b + column, depth, triangle);
    }
  }

  void subtractProduct(T* c, const T* a, const T* b, bool upper) {
    eachBand(
        [&](int row, auto rows) { updateBand<rows>(c, a, b, row, upper ? diagonalVector(row) : 0, columns_, size_); });
  }

  template <int rows>
  void factorBand(int row, bool coupled, bool fill) {
    const int first = diagonalVector(row), beyond = first + kPadding<T>;
    T* const tile = u_ + row * (pitch_ + 1);
    if (row > 0) updateBand<rows>(u_, u_, u_, row, first, beyond, row);
    for (int i = size_; i < row + rows; i++) u_[i * (pitch_ + 1)] = 1;
    const Triangle<T, rows> triangle(tile, pitch_);
    if (row + rows < std::min(beyond, size_)) updateBand<rows>(u_, u_, u_, row, first, beyond, 0, &triangle);
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++) {
#pragma GCC unroll 8
      for (int j = i; j < rows; j++) tile[i * pitch_ + j] = triangle.above[i][j];
    }
    updateBand<rows>(u_, u_, u_, row, beyond, coupled ? 2 * columns_ : columns_, row, &triangle);
    if (fill) updateBand<rows>(f_, u_, f_, row, 0, columns_, row, &triangle);
  }

  static int diagonalVector(int row) { return row / kWidth * kWidth; }

  void clear(T* block, int fromRow = 0) const {
    for (int64_t i = fromRow; i < rows_; i++) {
      for (int j = 0; j < columns_; j += kWidth) store(block + i * pitch_ + j, Vec<T>{});
    }
  }

  void loadDiagonal(const T* from) const {
    const int64_t size = size_, pitch = pitch_, second = terms_ > 1 ? area_ : 0;
    T* to = u_;
    for (int i = 0; i < size; i++, from += size, to += pitch) {
      for (int j = diagonalVector(i / kRows * kRows); j < size; j += kWidth) {
        const Vec<T> own = loadUpTo(from + j, size - j);
        store(to + j, second ? own + loadUpTo(from + second + j, size - j) : own);
      }
    }
    clear(u_, size);
  }

  void loadBlock(const T* from, T* to) const {
    const int64_t size = size_, pitch = pitch_;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j += kWidth) store(to + i * pitch + j, loadUpTo(from + i * size + j, size - j));
    }
    clear(to, size);
  }

  void loadTransposed(const T* from, T* to) const {
    const int64_t size = size_, pitch = pitch_;
    for (int i = 0; i < size; i += kWidth) {
      for (int j = 0; j < size; j += kWidth) {
        Vec<T> square[kWidth];
#pragma GCC unroll 16
        for (int k = 0; k < kWidth; k++)
          square[k] = i + k < size ? loadUpTo(from + (i + k) * size + j, size - j) : Vec<T>{};
        transpose(square);
#pragma GCC unroll 16
        for (int k = 0; k < kWidth; k++) store(to + (j + k) * pitch + i, square[k]);
      }
    }
    clear(to, roundUp(size, kWidth));
  }

  void storeBlock(const T* from, T* to) const {
    const int64_t size = size_, pitch = pitch_;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j += kWidth) storeUpTo(to + i * size + j, load(from + i * pitch + j), size - j);
    }
  }

  void storeUpper(const T* from, T* to) const {
    const int64_t size = size_, pitch = pitch_;
    Vec<T> lane;
    for (int k = 0; k < kWidth; k++) lane[k] = k;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j += kWidth) {
        storeUpTo(to + i * size + j, lane >= T(i - j) ? load(from + i * pitch + j) : Vec<T>{}, size - j);
      }
    }
  }

  const int size_, terms_, rows_, columns_;
  const int64_t pitch_, area_;
  T *u_, *x_, *f_, *spare_, *behind_;
  Lookahead<T> lookahead_;
};

}  // namespace

template <class T>
int64_t factorScratchBytes(int size) {
  return 3 * roundUp(size, kPadding<T>) * pitchOf<T>(size) * sizeof(T);
}

template <class T>
void factorChain(const Level<T>& level, const Chain<T>& chain, void* scratch) {
  Elimination<T>(level, scratch).run(chain);
}

template int64_t factorScratchBytes<float>(int);
template int64_t factorScratchBytes<double>(int);
template void factorChain(const Level<float>&, const Chain<float>&, void*);
template void factorChain(const Level<double>&, const Chain<double>&, void*);

}  // namespace slipway::cpu::SLIPWAY_ISA
