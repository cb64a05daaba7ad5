#include "cuda/basic/strided.cuh"

namespace slipway::cuda {
namespace {

// A block per matrix, a column at a time. It works in shared memory if the matrix fits, and else in the output.
template <class T>
__global__ void cholesky(const __grid_constant__ Matrices matrices, const __grid_constant__ Matrices factors,
                         const __grid_constant__ Operand status, bool staged) {
  extern __shared__ double shared[];
  const int64_t n = matrices.rows;
  const Matrix<T> a = matrixAt<T>(matrices, blockIdx.x), l = matrixAt<T>(factors, blockIdx.x);
  const Matrix<T> work = staged ? Matrix<T>{reinterpret_cast<T*>(shared), n | 1, 1} : l;
  for (int64_t at = threadIdx.x; at < n * n; at += blockDim.x)
    work(at / n, at % n) = at % n <= at / n ? a(at / n, at % n) : 0;
  int failed = 0;
  for (int j = 0; j < n; j++) {
    __syncthreads();
    for (int i = j + threadIdx.x; i < n; i += blockDim.x) {
      T rest = work(i, j);
#pragma unroll 4
      for (int p = 0; p < j; p++) rest -= work(i, p) * work(j, p);
      work(i, j) = rest;
    }
    __syncthreads();
    const T pivot = work(j, j), root = pivot > 0 ? sqrt(pivot) : NAN;
    if (!(pivot > 0) && !failed) failed = j + 1;
    __syncthreads();
    for (int i = j + threadIdx.x; i < n; i += blockDim.x) work(i, j) = i == j ? root : work(i, j) / root;
  }
  __syncthreads();
  for (int64_t at = threadIdx.x; staged && at < n * n; at += blockDim.x) l(at / n, at % n) = work(at / n, at % n);
  if (threadIdx.x == 0) static_cast<int32_t*>(status.data)[offsetOf(status, blockIdx.x)] = failed;
}

void recordCholesky(const Dispatch& dispatch, const Context& context) {
  const Matrices a(dispatch.inputs[0]), l(dispatch.outputs[0]);
  const int64_t n = a.rows, bytes = n * (n | 1) * bytesOf(a.batch.dtype);
  const bool staged = bytes <= context.sharedMemoryBytes;
  context.launch(anyFloat64(dispatch) ? cholesky<double> : cholesky<float>, gridOf(a.batch.size()),
                 std::clamp<int64_t>(roundUp(n, 32), 32, 512), staged ? bytes : 0, a, l, dispatch.outputs[1], staged);
}

struct Systems {
  Matrices t, b, x;
  int64_t columns;  // In the whole batch.
  bool lower;
  int sharers;  // A thread or a whole warp solves each column.
};

template <class T>
__global__ void triangularSolve(const __grid_constant__ Systems given) {
  const int64_t item = threadIndex() / given.sharers;
  if (item >= given.columns) return;
  const int64_t index = item / given.x.columns, column = item % given.x.columns;
  const int n = given.x.rows, sharer = threadIdx.x % given.sharers;
  const Matrix<T> t = matrixAt<T>(given.t, index), b = matrixAt<T>(given.b, index), x = matrixAt<T>(given.x, index);
  for (int done = 0; done < n; done++) {
    const int i = given.lower ? done : n - 1 - done, first = given.lower ? 0 : i + 1;
    T sum = 0;
#pragma unroll 4
    for (int p = first + sharer; p < first + done; p += given.sharers) sum += t(i, p) * x(p, column);
    for (int distance = given.sharers / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
    if (sharer == 0) x(i, column) = (b(i, column) - sum) / t(i, i);
    if (given.sharers > 1) __syncwarp();
  }
}

void recordSolve(const Dispatch& dispatch, const Context& context) {
  Systems given{Matrices(dispatch.inputs[0]),  Matrices(dispatch.inputs[1]),
                Matrices(dispatch.outputs[0]), 0,
                dispatch.flag("lower"),        1};
  given.columns = given.x.batch.size() * given.x.columns;
  if (given.x.rows >= 32 && given.columns < 16384) given.sharers = 32;
  context.launch(anyFloat64(dispatch) ? triangularSolve<double> : triangularSolve<float>,
                 blocksFor(given.columns * given.sharers), kThreads, 0, given);
}

SLIPWAY_CUDA_KERNEL(cholesky, recordCholesky)
SLIPWAY_CUDA_KERNEL(triangularSolve, recordSolve)

}  // namespace
}  // namespace slipway::cuda
