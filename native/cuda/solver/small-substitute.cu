// Substitution along chains of blocks of up to 32 rows. Each chain and right-hand side has a team of `width`
// neighbouring lanes, one for each row.
#include "cuda/solver/joined.cuh"

namespace slipway::cuda {
namespace {

constexpr int kMaxThreads = 4 * kWarp;

// Lane j gets the sum over the team of values[j].
template <class T, int width>
__device__ __forceinline__ T sumAcross(T (&values)[width]) {
#pragma unroll
  for (int half = width / 2; half > 0; half /= 2) {
#pragma unroll
    for (int i = 0; i < width / 2; i++) {
      if (i >= half) break;
      const bool upper = threadIdx.x & half;
      const T kept = upper ? values[i + half] : values[i], given = upper ? values[i] : values[i + half];
      values[i] = kept + __shfl_xor_sync(~0u, given, half, width);
    }
  }
  return values[0];
}

// What a lane needs for one step: its column of X and F, its column or row of U, and its terms of the right-hand side.
template <class T, int width>
struct Step {
  T u[width], x[width], f[width], diagonal, terms[2];
};

// The whole warp calls this; a team without a chain passes one of length zero.
template <class T, int width, Pass pass>
__device__ __forceinline__ void walk(const Level<T>& level, const Chain<T>& chain, int column) {
  constexpr bool forward = pass == Pass::forward;
  const int size = level.size, square = size * size, lane = min(int(threadIdx.x % width), size - 1);
  const bool present = threadIdx.x % width < size && chain.width;
  const int64_t area = int64_t{size} * level.columns, own = int64_t{lane} * level.columns + column;
  const int64_t along = forward ? area * chain.direction : -area * chain.direction;
  const int record = forward ? chain.width * square : -chain.width * square, fillOffset = (chain.width - 1) * square;
  const int first = forward ? 0 : chain.length - 1;
  T* solution = chain.solution + first * area * chain.direction + own;
  const T* factor = chain.factor + int64_t{first} * chain.width * square + lane;
  const T* terms = forward ? chain.input + own : solution;
  T running = !present      ? 0
              : forward     ? sumTerms(terms, termsAt(level, chain, 0), area)
              : chain.ahead ? chain.ahead[own]
                            : 0;
  T behind = !forward && present && chain.behind ? chain.behind[own] : 0;
  const T separator = running;

  // Loads need no conditions: past the block they repeat its last row, without fill they repeat X, and zeros meet both.
  const auto fetch = [&](Step<T, width>& to, int done) {
    const T *const x = factor + square, *const f = factor + fillOffset, *const row = factor + lane * (size - 1);
    to.diagonal = row[lane];
#pragma unroll
    for (int i = 0; i < width; i++) {
      const int last = min(i, size - 1);
      to.u[i] = forward ? factor[last * size] : row[last];
      to.x[i] = x[last * size];
      to.f[i] = f[last * size];
    }
    if (forward) terms += along * level.terms;
    const int count = forward ? termsAt(level, chain, done + 1) : 1;
    to.terms[0] = count > 0 ? terms[0] : 0;
    to.terms[1] = count > 1 ? terms[area] : 0;
    if (!forward) terms += along;
    factor += record;
  };

  // Narrow teams have the registers to fetch a step early.
  constexpr bool early = width <= 8;
  Step<T, width> coming{};
  if (early && chain.length > 0) fetch(coming, 0);
  // Teams that are done go along with zeros, so that the shuffles need no masks.
  for (int done = 0, steps = __reduce_max_sync(~0u, chain.length); done < steps; done++) {
    const bool active = present && done < chain.length;
    if (!early) coming = {};
    if (!early && done < chain.length) fetch(coming, done);
    Step<T, width> now = coming;
    if (early && done + 1 < chain.length) fetch(coming, done + 1);
    if (!early && done + 1 < chain.length) prefetch(factor - lane, chain.width * square, threadIdx.x % width, width);
    const T reciprocal = active ? inverse(now.diagonal) : 0;
    T value;
    if constexpr (forward) {
      value = substitute<false>(now.u, reciprocal, running);
      if (active) running = now.terms[0] + now.terms[1];
#pragma unroll
      for (int k = 0; k < width; k++) {
        const T known = __shfl_sync(~0u, value, k, width);
        running -= now.x[k] * known;
        behind -= now.f[k] * known;
      }
    } else {
#pragma unroll
      for (int i = 0; i < width; i++) now.x[i] = now.x[i] * running + now.f[i] * behind;
      running = value = substitute<true>(now.u, reciprocal, now.terms[0] - sumAcross(now.x));
    }
    if (active) *solution = value;
    solution += along;
  }

  if (!present || !chain.ahead) return;
  if (forward) chain.ahead[own] = running;
  if (forward && chain.behind) chain.behind[own] = behind;
  if (!forward && chain.direction > 0) chain.solution[chain.length * area + own] = separator;
}

template <class T, int width, int size, Pass pass>
__global__ void __launch_bounds__(kMaxThreads, width < kWarp ? 3 : 2)
    substituteKernel(const __grid_constant__ Joined<T> joined) {
  for (int done = 0; done < joined.count; done++) {
    const int index = pass == Pass::forward ? done : joined.count - 1 - done;
    const Level<T> level = joined.template levelAt<size>(index);
    Chain<T> chain{};
    int column = 0;
    joined.find(level, threadIdx.x / width, blockDim.x / width, level.columns, chain, column);
    // While the kernel before this one runs, the first step's factor can already be on its way.
    const int record = chain.width * level.size * level.size, first = pass == Pass::forward ? 0 : chain.length - 1;
    if (done == 0 && chain.length > 0)
      prefetch(chain.factor + int64_t{first} * record, record, threadIdx.x % width, width);
    done > 0 ? __syncthreads() : awaitPreviousKernel();
    walk<T, width, pass>(level, chain, column);
  }
}

}  // namespace

template <class T>
void launchSmallSubstitution(Pass pass, const std::vector<Level<T>>& levels, const Context& context) {
  withTeam<kMaxSmallSubstitution>(levels, [&](const Joined<T>& joined, auto team) {
    constexpr int width = decltype(team)::width, size = decltype(team)::size;
    const int threads = joined.count > 1 ? roundUp(levels[0].chains() * width, kWarp) : width < 16 ? 2 * kWarp : kWarp;
    const auto kernel = pass == Pass::forward ? substituteKernel<T, width, size, Pass::forward>
                                              : substituteKernel<T, width, size, Pass::backward>;
    launchEarly(context, kernel, joined.gridSize(threads / width, levels[0].columns), threads, 0, joined);
  });
}

template void launchSmallSubstitution(Pass, const std::vector<Level<float>>&, const Context&);
template void launchSmallSubstitution(Pass, const std::vector<Level<double>>&, const Context&);

}  // namespace slipway::cuda
