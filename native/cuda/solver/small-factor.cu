// Eliminates chains of blocks of up to 32 rows. Three warps share each chain, one for each of U, X and F, and a thread
// keeps one column in registers. While one warp factors, the others fetch their next blocks.
#include "cuda/solver/joined.cuh"

namespace slipway::cuda {
namespace {

enum Role { diagonalRole, couplingRole, fillRole };
constexpr int kCrew = 3 * kWarp;

template <class T, int width>
struct Workspace {
  Triangle<T, width> u;
  T x[width][width], f[width][width], behind[width][width];
};

__device__ __forceinline__ void syncCrew() {
  asm volatile("barrier.sync %0, %1;" ::"r"(1 + threadIdx.x / kCrew), "n"(kCrew) : "memory");
}

// A team without a chain passes one of length zero, since every thread must reach the barriers.
template <class T, int width>
__device__ __forceinline__ void eliminate(const Level<T>& level, const Chain<T>& chain, Workspace<T, width>& shared) {
  const int role = threadIdx.x / kWarp % 3, lane = threadIdx.x % width;
  const int size = level.size, area = size * size, rows = lane < size && chain.width ? size : 0;
  const bool fill = chain.behind;
  T column[width];

  const auto loadDiagonal = [&](int step) {
    const T* const from = chain.input + int64_t{step} * chain.direction * level.terms * area + lane;
    const int terms = termsAt(level, chain, step), upper = min(rows, lane + 1);
    loadStrided(column, from, size, terms > 0 ? upper : 0);
    if (terms < 2) return;
#pragma unroll
    for (int i = 0; i < width; i++) column[i] += i < upper ? from[area + i * size] : 0;
  };

  if (role == diagonalRole) loadDiagonal(0);
  if (role == fillRole) loadStrided(column, chain.coupling - area + lane, size, fill ? rows : 0);
  if (role == couplingRole) {
#pragma unroll
    for (int i = 0; i < width; i++) shared.behind[i][lane] = 0;
  }

  const int steps = __reduce_max_sync(~0u, chain.length);
  for (int step = 0; step < steps; step++) {
    const bool active = step < chain.length;
    T* const factor = chain.factor + (int64_t{step} * chain.width + role) * area + lane;
    const T* const coupling = chain.coupling + int64_t{step} * chain.direction * area;
    if (active && role == diagonalRole) shared.u.factor(column, lane, size);
    if (active && role == couplingRole) {
      const bool forward = chain.direction > 0, coupled = step + 1 < chain.length || chain.ahead;
      loadStrided(column, coupling + (forward ? lane * size : lane), forward ? 1 : size, coupled ? rows : 0);
    }
    if (active && role == fillRole && termsAt(level, chain, step + 1)) {
      prefetch(chain.input + int64_t{step + 1} * chain.direction * level.terms * area, level.terms * area, lane, width);
      if (step + 1 < chain.length) prefetch(coupling + chain.direction * area, area, lane, width);
    }
    syncCrew();

    if (active && (role != fillRole || fill)) {
      if (role != diagonalRole) {
        shared.u.solve(column, size);
        storeStrided(&(role == couplingRole ? shared.x : shared.f)[0][lane], column, width, width);
      }
      storeStrided(factor, column, size, rows);
      if (role == diagonalRole) loadDiagonal(step + 1);
    }
    syncCrew();

    // The next diagonal block loses XᵀX, the separator behind loses FᵀF, and the next fill is -XᵀF.
    if (active && (role == diagonalRole || fill)) {
      if (role != diagonalRole) loadStrided(column, &shared.behind[0][lane], width, role == couplingRole ? width : 0);
      const auto &left = role == couplingRole ? shared.f : shared.x,
                 &right = role == diagonalRole ? shared.x : shared.f;
#pragma unroll 4
      for (int k = 0; k < size; k++) subtractRow(column, left[k], right[k][lane]);
      if (role == couplingRole) storeStrided(&shared.behind[0][lane], column, width, width);
    }
  }

  T* const out = role == diagonalRole ? chain.ahead : role == couplingRole ? chain.behind : chain.reducedLower;
  if (!out) return;
  if (role == couplingRole) loadStrided(column, &shared.behind[0][lane], width, width);
  if (role == fillRole && !fill) loadStrided(column, chain.coupling + area + lane, size, rows);
  storeStrided(out + lane, column, size, rows);
}

template <class T, int width>
__global__ void __launch_bounds__(kJoinedChains<width>* width * 3, width == 32   ? 5
                                                                   : width == 16 ? 3
                                                                                 : 2)
    factorKernel(const __grid_constant__ Joined<T> joined) {
  extern __shared__ __align__(16) char memory[];
  constexpr int perWarp = kWarp / width;
  const int team = threadIdx.x / kCrew * perWarp + threadIdx.x % kWarp / width;
  for (int index = 0; index < joined.count; index++) {
    Chain<T> chain{};
    int column;
    joined.find(index, team, blockDim.x / kCrew * perWarp, 1, chain, column);
    if (index > 0) __syncthreads();
    eliminate(joined.levels[index], chain, reinterpret_cast<Workspace<T, width>*>(memory)[team]);
  }
}

}  // namespace

template <class T>
void launchSmallFactor(const std::vector<Level<T>>& levels, const Context& context) {
  withTeamWidth(levels, [&](const Joined<T>& joined, auto constant) {
    constexpr int width = decltype(constant)::value;
    const int crews = joined.count > 1 ? ceilDiv(levels[0].chains() * width, kWarp) : 1, teams = crews * kWarp / width;
    context.launch(factorKernel<T, width>, joined.gridSize(teams, 1), crews * kCrew,
                   teams * sizeof(Workspace<T, width>), joined);
  });
}

template void launchSmallFactor(const std::vector<Level<float>>&, const Context&);
template void launchSmallFactor(const std::vector<Level<double>>&, const Context&);

}  // namespace slipway::cuda
