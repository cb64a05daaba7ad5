// Eliminates chains of blocks of up to 8 rows. Three warps share each chain, one for each of U, X and F, and a thread
// keeps one column in registers. A team is the `width` neighbouring lanes of a warp that have one chain.
#include "cuda/solver/joined.cuh"

namespace slipway::cuda {
namespace {

enum Role { diagonalRole, couplingRole, fillRole };
constexpr int kCrew = 3 * kWarp;

// The padding puts the teams of a warp on different banks.
template <class T, int width>
struct alignas(16) Workspace {
  T blocks[3][width][width], padding[4];
};

__device__ __forceinline__ void syncCrew() { syncThreads<kCrew>(1 + threadIdx.x / kCrew); }

// A team without a chain passes one of length zero, since every thread must reach the barriers.
template <class T, int width>
__device__ __forceinline__ void eliminate(const Level<T>& level, const Chain<T>& chain, Workspace<T, width>& shared) {
  const int role = threadIdx.x / kWarp % 3, lane = threadIdx.x % width;
  const int size = level.size, area = size * size, rows = lane < size && chain.width ? size : 0;
  const bool fill = chain.behind, forward = chain.direction > 0;

  // The blocks that this thread's role takes in at `step`. They are fetched a step early, and added when needed.
  T fetched[2][width] = {};
  const bool diagonal = role == diagonalRole, across = !diagonal && forward;
  const int stride = across ? 1 : size, advance = chain.direction * (diagonal ? level.terms : 1) * area;
  // Neither the end of a chain that leaves only an update, nor the end of the whole system, has a block.
  const int available = chain.length + (diagonal ? forward && chain.ahead : chain.ahead ? 0 : -1);
  const T* from = (diagonal ? chain.input : chain.coupling) + (across ? lane * size : lane);
  const auto fetch = [&](int step) {
    loadStrided(fetched[0], from, stride, step < available ? rows : 0);
    if (diagonal && level.terms > 1) loadStrided(fetched[1], from + area, size, step < available ? rows : 0);
    from += advance;
  };
  T* factor = chain.factor + role * area + lane;
  T column[width], behind[width] = {};
  const auto takeFetched = [&] {
#pragma unroll
    for (int i = 0; i < width; i++)
      column[i] = role == diagonalRole && i == lane && i >= size ? 1 : fetched[0][i] + fetched[1][i];
  };

  if (role == fillRole) {
    // The last chain has no fill, and passes on the block that couples to whatever follows the system.
    loadStrided(column, chain.coupling - chain.direction * area + lane, size, chain.reducedLower ? rows : 0);
  } else {
    fetch(0);
    takeFetched();
  }

  const int steps = __reduce_max_sync(~0u, chain.length);
  for (int step = 0; step < steps; step++) {
    const bool active = step < chain.length && (role != fillRole || fill);
    if (active && role != fillRole) fetch(step + 1);
    if (role == diagonalRole) storeStrided(&shared.blocks[diagonalRole][0][lane], column, width);
    syncCrew();

    if (active) {
      factorAndSolve(shared.blocks[diagonalRole][0], width, column);
      if (role == diagonalRole) clearBelow(column, lane);
      if (role != diagonalRole) storeStrided(&shared.blocks[role][0][lane], column, width);
      storeStrided(factor, column, size, rows);
      factor += chain.width * area;
    }
    syncCrew();

    // The next diagonal block loses XᵀX, the separator behind loses FᵀF, and the next fill is -XᵀF.
    if (!active) continue;
    const auto& left = shared.blocks[role == couplingRole ? fillRole : couplingRole];
    const auto& right = shared.blocks[role == diagonalRole ? couplingRole : fillRole];
    T product[width] = {};
#pragma unroll
    for (int k = 0; k < width; k++) subtractRow(product, left[k], right[k][lane]);
    if (role != fillRole) takeFetched();
#pragma unroll
    for (int i = 0; i < width; i++) {
      if (role == couplingRole) behind[i] += product[i];
      if (role != couplingRole) column[i] = product[i] + (role == diagonalRole ? column[i] : 0);
    }
  }

  if (role == diagonalRole && chain.ahead) storeStrided(chain.ahead + lane, column, size, rows);
  if (role == couplingRole && fill) storeStrided(chain.behind + lane, behind, size, rows);
  if (role == fillRole && chain.reducedLower) storeStrided(chain.reducedLower + lane, column, size, rows);
}

template <class T, int width, int size>
__global__ void __launch_bounds__(kJoinedChains<width>* width * 3)
    factorKernel(const __grid_constant__ Joined<T> joined) {
  extern __shared__ __align__(16) char memory[];
  constexpr int perWarp = kWarp / width;
  const int team = threadIdx.x / kCrew * perWarp + threadIdx.x % kWarp / width;
  for (int index = 0; index < joined.count; index++) {
    Chain<T> chain{};
    int column;
    Level<T> level = joined.template levelAt<size>(index);
    level.columns = level.size;
    joined.find(level, team, blockDim.x / kCrew * perWarp, 1, chain, column);
    index > 0 ? __syncthreads() : awaitPreviousKernel();
    eliminate(level, chain, reinterpret_cast<Workspace<T, width>*>(memory)[team]);
  }
}

}  // namespace

template <class T>
void launchSmallFactor(const std::vector<Level<T>>& levels, const Context& context) {
  withTeam<kMaxSmallFactor>(levels, [&](const Joined<T>& joined, auto team) {
    constexpr int width = decltype(team)::width, size = decltype(team)::size;
    const int crews = joined.count > 1 ? ceilDiv(levels[0].chains() * width, kWarp) : 1, teams = crews * kWarp / width;
    launchEarly(context, factorKernel<T, width, size>, joined.gridSize(teams, 1), crews * kCrew,
                teams * sizeof(Workspace<T, width>), joined);
  });
}

template void launchSmallFactor(const std::vector<Level<float>>&, const Context&);
template void launchSmallFactor(const std::vector<Level<double>>&, const Context&);

}  // namespace slipway::cuda
