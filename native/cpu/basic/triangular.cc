// Both kernels work on a padded copy, in panels: a product for what earlier panels contribute, then row operations.
#include "cpu/basic/matrices.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

constexpr int64_t kPanel = 24, kSolveColumns = 128;

// Row `i` of x, over whole vectors of `width` columns, less the multiples of rows `begin` up to `end`.
template <class T>
void eliminate(Matrix<T> x, int64_t i, int64_t width, Matrix<const T> multiples, int64_t begin, int64_t end) {
  for (int64_t j = 0; j < width; j += kLanes<T>) {
    Vec<T> rest = load(&x(i, j));
    for (int64_t p = begin; p < end; p++) rest -= multiples(i, p) * load(&x(p, j));
    store(&x(i, j), rest);
  }
}

template <class T>
void divide(T* row, int64_t width, T divisor) {
  for (int64_t j = 0; j < width; j += kLanes<T>) store(row + j, load(row + j) / divisor);
}

// Turns the upper triangle of u into Lᵀ, whose rows are contiguous, and returns the status.
template <class T>
int32_t factorUpper(Matrix<T> u, int64_t n, void* scratch) {
  int32_t failed = 0;
  for (int64_t top = 0; top < n; top += kPanel) {
    const int64_t end = std::min(n, top + kPanel);
    if (top > 0)
      gemm<T>(end - top, n - top, top, -1, u.from(0, top).transposed(), u.from(0, top), 1, u.from(top, top), scratch);
    for (int64_t i = top; i < end; i++) {
      const int64_t left = i / kLanes<T> * kLanes<T>;
      eliminate<T>(u.from(0, left), i, n - left, u.transposed(), top, i);
      const bool positive = u(i, i) > 0;
      if (!positive && !failed) failed = i + 1;
      const T root = positive ? std::sqrt(u(i, i)) : NAN;
      divide(&u(i, left), n - left, root);
      std::fill(&u(i, 0), &u(i, i), 0);
      u(i, i) = root;
    }
  }
  return failed;
}

template <class T>
Matrix<T> workspace(const Worker& worker, int64_t columns) {
  return {reinterpret_cast<T*>(static_cast<char*>(worker.scratch) + kGemmScratchBytes), roundUp(columns, kLanes<T>)};
}

// The padding takes part in the arithmetic, and must not hold subnormal numbers, which are slow.
template <class T>
void fillWorkspace(int64_t rows, int64_t columns, Matrix<const T> from, Matrix<T> to) {
  for (int64_t i = 0; i < rows; i++) store(&to(i, to.rowStride - kLanes<T>), Vec<T>{});
  copyMatrix(rows, columns, from, to);
}

template <class T>
void recordCholeskyAs(const Dispatch& dispatch, Recorder& recorder) {
  const Matrices a(dispatch.inputs[0]), l(dispatch.outputs[0]);
  const Operand& status = dispatch.outputs[1];
  const int64_t n = a.rows, scratch = kGemmScratchBytes + n * roundUp(n, kLanes<T>) * sizeof(T);
  addRanges(recorder, a.count(), n * (20 + n + 0.02 * n * n), scratch,
            [=](int64_t begin, int64_t end, const Worker& worker) {
              const Matrix<T> u = workspace<T>(worker, n);
              for (int64_t index = begin; index < end; index++) {
                fillWorkspace(n, n, a.at<const T>(index).transposed(), u);
                status.as<int32_t>()[offsetOf(status, index)] = factorUpper(u, n, worker.scratch);
                copyMatrix<T>(n, n, u.transposed(), l.at<T>(index));
              }
            });
}

template <class T>
void substitute(Matrix<const T> t, bool lower, Matrix<T> x, int64_t n, int64_t columns, void* scratch) {
  // An upper triangle is a lower one with its rows and columns taken backwards.
  if (!lower) {
    t = {&t(n - 1, n - 1), -t.rowStride, -t.columnStride};
    x = {&x(n - 1, 0), -x.rowStride};
  }
  for (int64_t top = 0; top < n; top += kPanel) {
    const int64_t end = std::min(n, top + kPanel);
    if (top > 0)
      gemm<T>(end - top, roundUp(columns, kLanes<T>), top, -1, t.from(top, 0), x, 1, x.from(top, 0), scratch);
    for (int64_t i = top; i < end; i++) {
      eliminate(x, i, columns, t, top, i);
      divide(&x(i, 0), columns, t(i, i));
    }
  }
}

template <class T>
void recordSolveAs(const Dispatch& dispatch, Recorder& recorder) {
  const Matrices t(dispatch.inputs[0]), b(dispatch.inputs[1]), out(dispatch.outputs[0]);
  const bool lower = dispatch.flag("lower");
  const int64_t n = out.rows, pieces = ceilDiv(out.columns, kSolveColumns);
  const int64_t width = roundUp(std::min(out.columns, kSolveColumns), kLanes<T>);
  const int64_t scratch = kGemmScratchBytes + n * width * sizeof(T);
  const double cost = n * (10 + width + 0.04 * n * width);
  addRanges(recorder, out.count() * pieces, cost, scratch, [=](int64_t begin, int64_t end, const Worker& worker) {
    for (int64_t item = begin; item < end; item++) {
      const int64_t index = item / pieces, left = item % pieces * kSolveColumns;
      const int64_t columns = std::min(kSolveColumns, out.columns - left);
      const Matrix<T> x = workspace<T>(worker, columns);
      fillWorkspace(n, columns, b.at<const T>(index, 0, left), x);
      substitute(t.at<const T>(index), lower, x, n, columns, worker.scratch);
      copyMatrix<T>(n, columns, x, out.at<T>(index, 0, left));
    }
  });
}

void recordCholesky(const Dispatch& dispatch, Recorder& recorder) {
  (anyFloat64(dispatch) ? recordCholeskyAs<double> : recordCholeskyAs<float>)(dispatch, recorder);
}

void recordSolve(const Dispatch& dispatch, Recorder& recorder) {
  (anyFloat64(dispatch) ? recordSolveAs<double> : recordSolveAs<float>)(dispatch, recorder);
}

SLIPWAY_CPU_KERNEL(cholesky, recordCholesky)
SLIPWAY_CPU_KERNEL(triangularSolve, recordSolve)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
