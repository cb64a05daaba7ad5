// Substitution along chains of blocks of more than 32 rows: a thread block for each chain and right-hand side.
// Shared memory holds three vectors end to end, which line up with the columns of the block row [U | X | F].
#include <algorithm>

#include "cuda/solver/launch.cuh"

namespace slipway::cuda {
namespace {

constexpr int kPanel = 32, kForwardThreads = 512, kRowsPerWarp = 4, kSweeps = 2,
              kBackwardThreads = kPanel / kRowsPerWarp * kWarp;

template <class T>
struct Walk {
  Chain<T> chain;
  int size, column;
  int64_t square, area;
  T *own, *next, *behind;

  __device__ explicit Walk(const Level<T>& level) : size(level.size), column(blockIdx.x % level.columns) {
    extern __shared__ __align__(16) char memory[];
    const unsigned place = blockIdx.x / level.columns;
    chain = level.chain(place / level.chains(), place % level.chains());
    square = size * size;
    area = int64_t{size} * level.columns;
    own = reinterpret_cast<T*>(memory), next = own + size, behind = next + size;
    if (chain.length == 1 && size <= 4 * kPanel) prefetchPanel(chain.factor, size);
    awaitPreviousKernel();
  }

  // Calls `visit(row, offset)` for this thread's rows of a block of the right-hand side.
  template <class Visit>
  __device__ __forceinline__ void eachRow(int columns, Visit visit) const {
    for (int row = threadIdx.x; row < size; row += blockDim.x) visit(row, int64_t{row} * columns + column);
  }

  // Asks for a panel's rows of U, X and F, given the first of U.
  __device__ __forceinline__ void prefetchPanel(const T* first, int rows) const {
    for (int part = 0; part < chain.width; part++)
      prefetch(first + part * square, rows * size, threadIdx.x, blockDim.x);
  }
};

template <class T>
__global__ void __launch_bounds__(kForwardThreads) forwardKernel(const __grid_constant__ Level<T> level) {
  const Walk<T> walk(level);
  const Chain<T>& chain = walk.chain;
  const int size = walk.size;
  const auto rhs = [&](int step, int64_t offset) {
    const T* const from = chain.input + step * walk.area * chain.direction * level.terms + offset;
    return sumTerms(from, termsAt(level, chain, step), walk.area);
  };
  walk.eachRow(level.columns, [&](int row, int64_t offset) { walk.next[row] = rhs(0, offset), walk.behind[row] = 0; });

  for (int step = 0; step < chain.length; step++) {
    const T* const factor = chain.factor + step * walk.square * chain.width;
    walk.eachRow(level.columns, [&](int row, int64_t offset) {
      walk.own[row] = walk.next[row];
      walk.next[row] = rhs(step + 1, offset);
    });
    for (int row = 0; row < size; row += kPanel) {
      const int rows = min(kPanel, size - row), end = chain.width * size;
      const auto top = [&](int column) { return factor + column / size * walk.square + row * size + column % size; };
      // The first warp has the diagonal tile. The others fetch their columns while it solves.
      int column = threadIdx.x < kWarp ? row + threadIdx.x : row + rows + threadIdx.x - kWarp;
      const bool present = threadIdx.x < kWarp ? threadIdx.x < rows : column < end;
      T values[kPanel];
      loadStrided(values, top(column), size, present ? rows : 0);
      const T diagonal = threadIdx.x < rows ? factor[column * (size + 1)] : 1;
      __syncthreads();
      if (threadIdx.x < kWarp) {
        const T y = substitute<false>(values, inverse(diagonal), present ? walk.own[column] : 0);
        if (present) walk.own[column] = y;
      }
      __syncthreads();
      while (threadIdx.x >= kWarp && column < end) {
        T sum = 0;
#pragma unroll
        for (int k = 0; k < kPanel; k++) sum += values[k] * walk.own[row + min(k, rows - 1)];
        walk.own[column] -= sum;
        column += blockDim.x - kWarp;
        if (column < end) loadStrided(values, top(column), size, rows);
      }
    }
    __syncthreads();
    walk.eachRow(level.columns, [&](int row, int64_t offset) {
      chain.solution[step * walk.area * chain.direction + offset] = walk.own[row];
    });
  }
  walk.eachRow(level.columns, [&](int row, int64_t offset) {
    if (chain.ahead) chain.ahead[offset] = walk.next[row];
    if (chain.behind) chain.behind[offset] = walk.behind[row];
  });
}

template <class T>
__global__ void __launch_bounds__(kBackwardThreads, 2) backwardKernel(const __grid_constant__ Level<T> level) {
  const Walk<T> walk(level);
  const Chain<T>& chain = walk.chain;
  const int size = walk.size, lane = threadIdx.x % kWarp;
  __shared__ T tile[kPanel][kPanel + 1];
  walk.eachRow(level.columns, [&](int row, int64_t offset) {
    walk.own[row] = chain.ahead ? chain.ahead[offset] : 0;
    walk.behind[row] = chain.behind ? chain.behind[offset] : 0;
    if (chain.ahead && chain.direction > 0) chain.solution[chain.length * walk.area + offset] = walk.own[row];
  });

  for (int step = chain.length - 1; step >= 0; step--) {
    const T* const factor = chain.factor + step * walk.square * chain.width;
    T* const solution = chain.solution + step * walk.area * chain.direction;
    const int lastPanel = (size - 1) / kPanel * kPanel;
    walk.prefetchPanel(factor + lastPanel * size, size - lastPanel);
    walk.eachRow(level.columns,
                 [&](int row, int64_t offset) { walk.next[row] = walk.own[row], walk.own[row] = solution[offset]; });
    __syncthreads();
    for (int row = lastPanel; row >= 0; row -= kPanel) {
      const int rows = min(kPanel, size - row), first = row + threadIdx.x / kWarp * kRowsPerWarp;
      if (row > 0) walk.prefetchPanel(factor + (row - kPanel) * size, kPanel);
      // Past the edges, loads repeat the last row or column: unconditional loads are all in flight at once.
      T sums[kRowsPerWarp] = {};
      for (int start = 0; start < size; start += kSweeps * kWarp) {
        T entries[kSweeps][kRowsPerWarp][3];
#pragma unroll
        for (int at = 0; at < kSweeps * kRowsPerWarp; at++) {
          const int sweep = at / kRowsPerWarp, i = at % kRowsPerWarp, j = min(start + sweep * kWarp + lane, size - 1);
          const T* const entry = factor + min(first + i, size - 1) * size;
          entries[sweep][i][0] = entry[max(j, row)];
          entries[sweep][i][1] = entry[walk.square + j];
          entries[sweep][i][2] = entry[(chain.width - 1) * walk.square + j];
        }
#pragma unroll
        for (int sweep = 0; sweep < kSweeps; sweep++) {
          const int j = start + sweep * kWarp + lane;
          const T own = j >= row + rows && j < size ? walk.own[j] : 0;
          const T next = j < size ? walk.next[j] : 0, behind = j < size ? walk.behind[j] : 0;
#pragma unroll
          for (int i = 0; i < kRowsPerWarp; i++) {
            sums[i] += entries[sweep][i][0] * own + entries[sweep][i][1] * next + entries[sweep][i][2] * behind;
            if (j - lane == row)
              tile[first - row + i][lane] = j < size && first + i < size ? entries[sweep][i][0] : first + i == j;
          }
        }
      }
#pragma unroll
      for (int i = 0; i < kRowsPerWarp; i++) {
        for (int half = kWarp / 2; half > 0; half /= 2) sums[i] += __shfl_xor_sync(~0u, sums[i], half);
        if (lane == 0 && first + i < size) walk.own[first + i] -= sums[i];
      }
      __syncthreads();
      if (threadIdx.x < kWarp) {
        T u[kPanel];
        loadStrided(u, tile[lane], 1, kPanel);
        const T x = substitute<true>(u, inverse(tile[lane][lane]), lane < rows ? walk.own[row + lane] : 0);
        if (lane < rows) walk.own[row + lane] = x;
      }
      __syncthreads();
    }
    walk.eachRow(level.columns, [&](int row, int64_t offset) { solution[offset] = walk.own[row]; });
  }
}

}  // namespace

template <class T>
void launchLargeSubstitution(Pass pass, const Level<T>& level, const Context& context) {
  const int64_t items = int64_t{level.systems} * level.chains() * level.columns;
  const size_t bytes = 3 * level.size * sizeof(T);
  if (pass == Pass::backward) return launchEarly(context, backwardKernel<T>, items, kBackwardThreads, bytes, level);
  launchEarly(context, forwardKernel<T>, items, std::min<int>(kForwardThreads, roundUp(3 * level.size, kWarp)), bytes,
              level);
}

template void launchLargeSubstitution(Pass, const Level<float>&, const Context&);
template void launchLargeSubstitution(Pass, const Level<double>&, const Context&);

}  // namespace slipway::cuda
