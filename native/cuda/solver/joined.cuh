// Levels of small blocks as a kernel's argument. The limits are those of canJoin in main/compute/fused/solver.
#pragma once

#include <algorithm>
#include <bit>

#include "cuda/solver/launch.cuh"

namespace slipway::cuda {

constexpr int kMaxJoinedLevels = 8;

// The chains that a thread block holds when it walks several levels.
template <int width>
constexpr int kJoinedChains = width <= kMaxSmallFactor ? 4 * kWarp / width : 0;

template <class T>
struct Joined {
  Level<T> levels[kMaxJoinedLevels];
  int count;

  // With a `size` other than zero, that of the blocks is a constant.
  template <int size>
  __device__ __forceinline__ Level<T> levelAt(int index) const {
    Level<T> level = levels[index];
    if (size > 0) level.size = size;
    return level;
  }

  // The chain and the right-hand side of a team, which stay as they are if it has none.
  // A lone level spreads its teams over the grid.
  __device__ __forceinline__ void find(const Level<T>& level, int team, int teams, int columns, Chain<T>& chain,
                                       int& column) const {
    const unsigned item = count > 1 ? blockIdx.x : blockIdx.x * teams + team,
                   place = columns > 1 ? item / columns : item;
    const unsigned system = count > 1 ? place : place / level.chains();
    const unsigned own = count > 1 ? team : place - system * level.chains();
    if (system >= level.systems || own >= level.chains()) return;
    chain = level.chain(system, own);
    column = item - place * columns;
  }

  // Thread blocks of `teams` teams.
  int64_t gridSize(int teams, int columns) const {
    const int64_t items = int64_t{levels[0].systems} * columns * (count > 1 ? 1 : levels[0].chains());
    return count > 1 || items >= INT32_MAX ? items : ceilDiv(items, teams);
  }
};

// The lanes of a team, and the size of its blocks where a kernel is compiled for just one.
template <int widthOfTeam, int fixedSize>
struct Team {
  static constexpr int width = widthOfTeam, size = fixedSize;
};

// Calls `launch(joined, team)`. The smallest blocks in float64 get kernels of their own size, which have half the
// instructions: there, a step is so short that finding addresses is most of it.
template <int widest, int size = 1, class T, class Launch>
void withTeam(const std::vector<Level<T>>& levels, Launch launch) {
  constexpr bool fixed = sizeof(T) == 8 && size <= kMaxSmallFactor;
  constexpr int width = std::max(4u, std::bit_ceil(unsigned{size})), largest = fixed ? size : width;
  if constexpr (largest < widest) {
    if (levels[0].size > largest) return withTeam<widest, largest + 1>(levels, launch);
  }
  const auto fits = [](const Level<T>& level) { return level.chains() <= kJoinedChains<width>; };
  if (levels.size() > kMaxJoinedLevels || (levels.size() > 1 && !std::all_of(levels.begin(), levels.end(), fits))) {
    fail("These levels of the solver do not fit one thread block.");
  }
  Joined<T> joined{};
  joined.count = levels.size();
  std::copy(levels.begin(), levels.end(), joined.levels);
  launch(joined, Team < width, fixed ? size : 0 > ());
}

}  // namespace slipway::cuda
