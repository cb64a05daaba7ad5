// Eliminates chains of blocks of more than 32 rows, in panels of 32. The blocks are worked on where they will stay, in
// the factor. Every product is of the form AᵀB, for which the tensor cores' fragments are whole sectors of row-major
// blocks, so each warp reads them through the caches, with no staging and no barrier.
#include "cuda/solver/columns.cuh"

namespace slipway::cuda {
namespace {

constexpr int kTile = 32, kMaxThreads = 512;

// Two 8 × 8 tiles, one above the other, += a (16 × 4) b (4 × 8).
__device__ __forceinline__ void multiplyAdd(double (&upper)[2], double (&lower)[2], double a0, double a1, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(a0), "d"(a1), "d"(b));
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
      : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
      : "d"(a0), "d"(a1), "d"(b));
#endif
}

// What a block starts from: the sum of up to two terms, perhaps transposed.
template <class T>
struct Source {
  const T* data;
  int terms;
  bool transposed = false;
};

// A warp sets one tile of `out` to that of source - aᵀ b, over the first `depth` rows of a and b.
template <class T>
__device__ __noinline__ void updateTile(T* out, Source<T> source, const T* a, const T* b, int depth, int row,
                                        int column, int size) {
  const int group = threadIdx.x % kWarp / 4, member = threadIdx.x % 4;
  const int rowStride = source.transposed ? 1 : size, columnStride = source.transposed ? size : 1;
  const auto eachElement = [&](auto visit) {
#pragma unroll
    for (int element = 0; element < 32; element++) {
      const int i = row + element / 8 * 8 + group, j = column + element / 2 % 4 * 8 + 2 * member + element % 2;
      if (i < size && j < size) visit(element / 8, element / 2 % 4, element % 2, i, j);
    }
  };

  // The sums hold the negated result, since the tensor cores only add.
  double sums[4][4][2] = {};
  for (int term = 0; term < source.terms; term++) {
    const T* const from = source.data + term * size * size;
    eachElement(
        [&](int p, int q, int half, int i, int j) { sums[p][q][half] -= from[i * rowStride + j * columnStride]; });
  }
  a += member * size + row + group;
  b += member * size + column + group;
  const int rowsLeft = size - row - group, columnsLeft = size - column - group;
#pragma unroll 2
  for (int k = 0; k < depth; k += 4, a += 4 * size, b += 4 * size) {
    double left[4], right[4];
#pragma unroll
    for (int p = 0; p < 4; p++) {
      left[p] = k + member < depth && 8 * p < rowsLeft ? a[8 * p] : 0;
      right[p] = k + member < depth && 8 * p < columnsLeft ? b[8 * p] : 0;
    }
#pragma unroll
    for (int q = 0; q < 4; q++) {
      multiplyAdd(sums[0][q], sums[1][q], left[0], left[1], right[q]);
      multiplyAdd(sums[2][q], sums[3][q], left[2], left[3], right[q]);
    }
  }
  eachElement([&](int p, int q, int half, int i, int j) { out[i * size + j] = -sums[p][q][half]; });
}

// Hands the tiles of one phase to the warps in turn.
class Turns {
 public:
  __device__ explicit Turns(int firstWarp)
      : warps_(blockDim.x / kWarp - firstWarp), wait_(int(threadIdx.x / kWarp) - firstWarp) {}

  __device__ __forceinline__ bool mine() {
    if (wait_-- != 0) return false;
    wait_ = warps_ - 1;
    return true;
  }

 private:
  int warps_, wait_;
};

template <class T>
__device__ __forceinline__ void updateBlock(Turns& turns, T* out, Source<T> source, const T* a, const T* b, int depth,
                                            bool upper, int size) {
  for (int row = 0; row < size; row += kTile) {
    for (int column = upper ? row : 0; column < size; column += kTile) {
      if (turns.mine()) updateTile(out, source, a, b, depth, row, column, size);
    }
  }
}

template <class T>
__device__ __noinline__ void factorTile(Triangle<T, kTile>& triangle, T* tile, int rows, int size) {
  const int lane = threadIdx.x;
  T column[kTile];
  loadStrided(column, tile + lane, size, lane < rows ? lane + 1 : 0);
  triangle.factor(column, lane, rows);
  storeStrided(tile + lane, column, size, lane < rows ? rows : 0);
}

template <class T>
__device__ __noinline__ void solveColumn(const Triangle<T, kTile>& triangle, T* top, int rows, int size) {
  T column[kTile];
  loadStrided(column, top, size, rows);
  triangle.solve(column, rows);
  storeStrided(top, column, size, rows);
}

// [U | X | F] = U⁻ᵀ [S | coupling | fill], where S and the fill are in the places of U and F.
template <class T>
__device__ __forceinline__ void factorRow(Triangle<T, kTile>& triangle, T* u, Source<T> coupling, int width, int size) {
  const int area = size * size;
  for (int row = 0; row < size; row += kTile) {
    const int rows = min(kTile, size - row), beyond = size - row - rows;
    if (threadIdx.x < kWarp) {
      if (row > 0) updateTile<T>(u, {u, 1}, u, u, row, row, row, size);
      __syncwarp();
      factorTile(triangle, u + row * (size + 1), rows, size);
    } else {
      Turns turns(1);
      for (int part = 0; part < width; part++) {
        T* const block = u + part * area;
        const Source<T> source = part == 1 ? coupling : Source<T>{block, 1};
        for (int column = part == 0 ? row + kTile : 0; column < size && (row > 0 || part == 1); column += kTile) {
          if (turns.mine()) updateTile(block, source, u, block, row, row, column, size);
        }
      }
      for (int at = threadIdx.x - kWarp; at < rows * row; at += blockDim.x - kWarp)
        u[(row + at / row) * size + at % row] = 0;
    }
    __syncthreads();
    for (int at = threadIdx.x; at < beyond + (width - 1) * size; at += blockDim.x) {
      const int column = row + rows + at;
      solveColumn(triangle, u + column / size * area + row * size + column % size, rows, size);
    }
    __syncthreads();
  }
}

template <class T>
__global__ void __launch_bounds__(kMaxThreads) factorKernel(const __grid_constant__ Level<T> level) {
  __shared__ Triangle<T, kTile> triangle;
  const Chain<T> chain = level.chain(blockIdx.x / level.chains(), blockIdx.x % level.chains());
  const int size = level.size;
  const int64_t area = size * size;
  const bool forward = chain.direction > 0, fill = chain.behind;

  // Step -1 has nothing to subtract, and only puts the first blocks in place.
  for (int step = -1; step < chain.length; step++) {
    T* const u = chain.factor + step * area * chain.width;
    const T *const x = u + area, *const f = u + 2 * area;
    const T* const coupling = chain.coupling + step * area * chain.direction;
    const T* const diagonal = chain.input + (step + 1) * area * chain.direction * level.terms;
    const bool inside = step + 1 < chain.length, started = step >= 0;
    const int depth = started ? size : 0, terms = termsAt(level, chain, step + 1);
    if (started && size <= 4 * kTile) prefetch(diagonal, terms * area, threadIdx.x, blockDim.x);
    if (started) factorRow<T>(triangle, u, {coupling, inside || chain.ahead, forward}, chain.width, size);

    Turns turns(0);
    T* const next = inside ? u + area * chain.width : chain.ahead;
    if (next) updateBlock<T>(turns, next, {diagonal, terms}, x, x, depth, true, size);
    if (fill) {
      updateBlock<T>(turns, inside ? next + 2 * area : chain.reducedLower, {coupling, !started}, x, f, depth, false,
                     size);
      if (started || !inside) updateBlock<T>(turns, chain.behind, {chain.behind, step > 0}, f, f, depth, true, size);
    }
    if (!forward && !started) updateBlock<T>(turns, chain.reducedLower, {coupling, 1}, x, x, 0, false, size);
    __syncthreads();
  }
}

}  // namespace

template <class T>
void launchLargeFactor(const Level<T>& level, const Context& context) {
  const int64_t chains = int64_t{level.systems} * level.chains();
  // With chains to spare, small thread blocks let one chain's products hide another's pivots.
  const int64_t resident = ceilDiv(chains, context.multiprocessors);
  const int threads = resident > 2 ? kMaxThreads / 4 : resident > 1 ? kMaxThreads / 2 : kMaxThreads;
  context.launch(factorKernel<T>, chains, threads, 0, level);
}

template void launchLargeFactor(const Level<float>&, const Context&);
template void launchLargeFactor(const Level<double>&, const Context&);

}  // namespace slipway::cuda
