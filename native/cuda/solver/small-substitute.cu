// Substitution along chains of blocks of up to 32 rows: a team for each chain and right-hand side, a thread for each
// row.
#include "cuda/solver/joined.cuh"

namespace slipway::cuda {
namespace {

constexpr int kThreads = 128;

// Lane j gets the sum over the team of values[j].
template <class T, int width>
__device__ __forceinline__ T sumAcross(T (&values)[width], int lane) {
#pragma unroll
  for (int half = width / 2; half > 0; half /= 2) {
#pragma unroll
    for (int i = 0; i < width / 2; i++) {
      if (i >= half) break;
      const T kept = lane & half ? values[i + half] : values[i], given = lane & half ? values[i] : values[i + half];
      values[i] = kept + __shfl_xor_sync(teamMask<width>(), given, half, width);
    }
  }
  return values[0];
}

template <class T, int width>
__device__ __forceinline__ void forward(const Level<T>& level, const Chain<T>& chain, int column) {
  const int lane = threadIdx.x % width, size = level.size, square = size * size, rows = lane < size ? size : 0;
  const int64_t area = int64_t{size} * level.columns, own = int64_t{lane} * level.columns + column;
  const auto rhs = [&](int step) {
    const T* const from = chain.input + step * area * chain.direction * level.terms + own;
    return sumTerms(from, rows ? termsAt(level, chain, step) : 0, area);
  };
  T b = rhs(0), behind = 0;
  for (int step = 0; step < chain.length; step++) {
    const T* const factor = chain.factor + int64_t{step} * chain.width * square;
    T u[width], x[width], f[width];
    loadStrided(u, factor + lane, size, min(rows, lane));
    const T diagonal = rows ? factor[lane * (size + 1)] : 1;
    loadStrided(x, factor + square + lane, size, rows);
    loadStrided(f, factor + 2 * square + lane, size, chain.behind ? rows : 0);
    T next = rhs(step + 1);
    if (width < kWarp && step + 1 < chain.length)
      prefetch(factor + chain.width * square, chain.width * square, lane, width);
    const T y = substitute<false>(u, diagonal, b, lane, size);
    if (rows) chain.solution[step * area * chain.direction + own] = y;
#pragma unroll
    for (int k = 0; k < width; k++) {
      const T known = __shfl_sync(teamMask<width>(), y, k, width);
      next -= x[k] * known;
      behind -= f[k] * known;
    }
    b = next;
  }
  if (rows && chain.ahead) chain.ahead[own] = b;
  if (rows && chain.behind) chain.behind[own] = behind;
}

template <class T, int width>
__device__ __forceinline__ void backward(const Level<T>& level, const Chain<T>& chain, int column) {
  const int lane = threadIdx.x % width, size = level.size, square = size * size, rows = lane < size ? size : 0;
  const int64_t area = int64_t{size} * level.columns, own = int64_t{lane} * level.columns + column;
  T next = rows && chain.ahead ? chain.ahead[own] : 0;
  const T separator = next, behind = rows && chain.behind ? chain.behind[own] : 0;
  for (int step = chain.length - 1; step >= 0; step--) {
    const T* const factor = chain.factor + int64_t{step} * chain.width * square;
    T* const solution = chain.solution + step * area * chain.direction + own;
    T u[width], x[width], f[width];
    loadStrided(x, factor + square + lane, size, rows);
    loadStrided(f, factor + 2 * square + lane, size, chain.behind ? rows : 0);
#pragma unroll
    for (int k = 0; k < width; k++) u[k] = k > lane && k < size ? factor[lane * size + k] : 0;
    const T diagonal = rows ? factor[lane * (size + 1)] : 1, y = rows ? *solution : 0;
    if (width < kWarp && step > 0) prefetch(factor - chain.width * square, chain.width * square, lane, width);
#pragma unroll
    for (int i = 0; i < width; i++) x[i] = x[i] * next + f[i] * behind;
    next = substitute<true>(u, diagonal, y - sumAcross(x, lane), lane, size);
    if (rows) *solution = next;
  }
  if (rows && chain.ahead && chain.direction > 0) chain.solution[chain.length * area + own] = separator;
}

template <class T, int width, Pass pass>
__global__ void __launch_bounds__(kThreads) substituteKernel(const __grid_constant__ Joined<T> joined) {
  for (int done = 0; done < joined.count; done++) {
    const int index = pass == Pass::forward ? done : joined.count - 1 - done;
    const Level<T>& level = joined.levels[index];
    Chain<T> chain;
    int column;
    const bool found = joined.find(index, threadIdx.x / width, blockDim.x / width, level.columns, chain, column);
    if (done > 0) __syncthreads();
    if (found && pass == Pass::forward) forward<T, width>(level, chain, column);
    if (found && pass == Pass::backward) backward<T, width>(level, chain, column);
  }
}

}  // namespace

template <class T>
void launchSmallSubstitution(Pass pass, const std::vector<Level<T>>& levels, const Context& context) {
  withTeamWidth(levels, [&](const Joined<T>& joined, auto constant) {
    constexpr int width = decltype(constant)::value;
    const int threads = joined.count > 1 ? roundUp(levels[0].chains() * width, kWarp) : width < 16 ? 2 * kWarp : kWarp;
    const auto kernel =
        pass == Pass::forward ? substituteKernel<T, width, Pass::forward> : substituteKernel<T, width, Pass::backward>;
    context.launch(kernel, joined.gridSize(threads / width, levels[0].columns), threads, 0, joined);
  });
}

template void launchSmallSubstitution(Pass, const std::vector<Level<float>>&, const Context&);
template void launchSmallSubstitution(Pass, const std::vector<Level<double>>&, const Context&);

}  // namespace slipway::cuda
