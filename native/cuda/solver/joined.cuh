// Levels of small blocks as a kernel's argument. The limits are those of canJoin in main/compute/fused/solver.
#pragma once

#include <algorithm>

#include "cuda/solver/columns.cuh"

namespace slipway::cuda {

constexpr int kMaxJoinedLevels = 8;

// The chains that a thread block holds when it walks several levels.
template <int width>
constexpr int kJoinedChains = width == 4    ? 32
                              : width == 8  ? 16
                              : width == 16 ? 4
                                            : 1;

template <class T>
struct Joined {
  Level<T> levels[kMaxJoinedLevels];
  int count;

  // The chain and the right-hand side of a team, or false if it has none. One level spreads its teams over the grid.
  __device__ __forceinline__ bool find(int index, int team, int teams, int columns, Chain<T>& chain,
                                       int& column) const {
    const Level<T>& level = levels[index];
    const unsigned item = count > 1 ? blockIdx.x : blockIdx.x * teams + team, place = item / columns;
    const unsigned system = count > 1 ? place : place / level.chains();
    const unsigned own = count > 1 ? team : place % level.chains();
    if (system >= level.systems || own >= level.chains()) return false;
    chain = level.chain(system, own);
    column = item % columns;
    return true;
  }

  // Thread blocks of `teams` teams.
  unsigned gridSize(int teams, int columns) const {
    const int64_t items = int64_t{levels[0].systems} * columns * (count > 1 ? 1 : levels[0].chains());
    if (items >= INT32_MAX) fail("The solver has too many chains and right-hand sides for one launch.");
    return count > 1 ? items : ceilDiv(items, teams);
  }
};

// Calls `launch(joined, width)`, where `width` is the team's as a constant.
template <class T, class Launch>
void withTeamWidth(const std::vector<Level<T>>& levels, Launch launch) {
  const auto sized = [&](auto width) {
    const auto fits = [&](const Level<T>& level) { return level.chains() <= kJoinedChains<decltype(width)::value>; };
    if (levels.size() > kMaxJoinedLevels || (levels.size() > 1 && !std::all_of(levels.begin(), levels.end(), fits))) {
      fail("These levels of the solver do not fit one thread block.");
    }
    Joined<T> joined{};
    joined.count = levels.size();
    std::copy(levels.begin(), levels.end(), joined.levels);
    launch(joined, width);
  };
  const int size = levels[0].size;
  if (size <= 4) return sized(std::integral_constant<int, 4>());
  if (size <= 8) return sized(std::integral_constant<int, 8>());
  if (size <= 16) return sized(std::integral_constant<int, 16>());
  sized(std::integral_constant<int, 32>());
}

}  // namespace slipway::cuda
