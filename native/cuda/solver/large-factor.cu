// Eliminates chains of blocks too large for shared memory, in panels of 32 rows. The blocks are worked on where they
// will stay, in the factor. Every product is of the form AᵀB, for which the tensor cores' fragments are whole sectors
// of row-major blocks, so each warp reads them through the caches, with no staging and no barrier.
#include "cuda/solver/launch.cuh"
#include "cuda/solver/tiles.cuh"

namespace slipway::cuda {
namespace {

using Square = Tile<4>;
constexpr int kSide = Square::kSide, kPitch = kSide + kPitchPadding, kMaxThreads = 512;

// A diagonal tile of U, with the reciprocals of its diagonal.
template <class T>
struct alignas(16) Triangle {
  T rows[kSide][kPitch];
  T reciprocals[kSide];
};

// out = source - aᵀ b, over the first `depth` rows of a and b. The source is the sum of `terms` blocks.
template <class T>
struct Update {
  T* out;
  const T* source;
  int terms;
  const T *a, *b;
  int depth;
  bool transposed;
};

// A warp does one tile. Each fragment is fetched while the one before it is multiplied.
template <class T>
__device__ __forceinline__ void updateTile(const Update<T>& update, int row, int column, int size) {
  __builtin_assume(__isGlobal(update.out) && __isGlobal(update.source) && __isGlobal(update.a) && __isGlobal(update.b));
  Square tile{{}, row, column, size};
  tile.load(update.source, update.terms, update.transposed);
  int rows[4], columns[4];
#pragma unroll
  for (int p = 0; p < 4; p++) {
    rows[p] = min(row + 8 * p + tile.group, size - 1);
    columns[p] = min(column + 8 * p + tile.group, size - 1);
  }
  const auto fetch = [&](T(&left)[4], T(&right)[4], int k) {
    const int start = min(k + tile.member, update.depth - 1) * size;
#pragma unroll
    for (int p = 0; p < 4; p++) left[p] = update.a[start + rows[p]], right[p] = update.b[start + columns[p]];
  };
  const auto multiply = [&](T(&left)[4], T(&right)[4], int k) {
    clearBelow(right, k + tile.member < update.depth ? 4 : -1);
    tile.subtract(left, right);
  };
  T left[2][4], right[2][4];
  if (update.depth > 0) fetch(left[0], right[0], 0);
#pragma unroll 1
  for (int k = 0; k < update.depth; k += 8) {
    fetch(left[1], right[1], k + 4);
    multiply(left[0], right[0], k);
    fetch(left[0], right[0], k + 8);
    multiply(left[1], right[1], k + 4);
  }
  tile.store(update.out, size);
}

// The first warp factors a diagonal tile of `rows` rows in place.
template <class T>
__device__ __forceinline__ void factorTile(Triangle<T>& triangle, T* tile, int rows, int size) {
  const int lane = threadIdx.x;
  T* const panel = triangle.rows[0];
#pragma unroll
  for (int i = 0; i < kSide; i++) {
    const T entry = tile[min(i, rows - 1) * size + min(lane, rows - 1)];
    triangle.rows[i][lane] = i < rows && lane < rows ? entry : i == lane;
  }
#pragma unroll 1
  for (int row = 0; row < kSide; row += kBand) {
    __syncwarp();
    updateBand(panel, kPitch, row, kSide);
    __syncwarp();
    T values[kBand];
    loadStrided(values, panel + row * kPitch + lane, kPitch, kBand);
    factorAndSolve(panel + row * (kPitch + 1), kPitch, values);
    clearBelow(values, lane - row);
    __syncwarp();
    storeStrided(panel + row * kPitch + lane, values, kPitch);
    if (lane < rows) storeStrided(tile + row * size + lane, values, size, rows - row);
  }
  triangle.reciprocals[lane] = inverse(triangle.rows[lane][lane]);
}

template <class T>
__device__ __forceinline__ void solveColumn(const Triangle<T>& triangle, T* top, int rows, int size) {
  T column[kSide];
#pragma unroll
  for (int i = 0; i < kSide; i++) column[i] = top[min(i, rows - 1) * size];
#pragma unroll
  for (int k = 0; k < kSide; k++) {
    column[k] *= triangle.reciprocals[k];
    subtractRow(column, triangle.rows[k], column[k], k + 1);
  }
  storeStrided(top, column, size, rows);
}

// The rows from `row` of [U | X | F] = U⁻ᵀ [S | coupling | fill], where S and the fill are in the places of U and F.
template <class T>
__device__ __forceinline__ void factorPanel(Triangle<T>& triangle, T* u, Update<T> coupling, int row, int width,
                                            int size) {
  const int area = size * size, rows = min(kSide, size - row), across = (size + kSide - 1) / kSide;
  // The first warp has only the diagonal tile, which it goes on to factor.
  const int warp = threadIdx.x / kWarp, stride = warp == 0 ? 3 * across : blockDim.x / kWarp - 1;
#pragma unroll 1
  for (int index = row / kSide + warp; index < width * across; index += stride) {
    const int part = index / across;
    T* const block = u + part * area;
    if (row > 0 || part == 1) {
      updateTile(part == 1 ? coupling : Update<T>{block, block, 1, u, block, row}, row, index % across * kSide, size);
    }
  }
  if (warp == 0) {
    __syncwarp();
    factorTile(triangle, u + row * (size + 1), rows, size);
  }
  for (int i = warp - 1; warp > 0 && i < rows; i += stride) {
    for (int j = threadIdx.x % kWarp; j < row; j += kWarp) u[(row + i) * size + j] = 0;
  }
  __syncthreads();
#pragma unroll 1
  for (int column = row + rows + threadIdx.x; column < width * size; column += blockDim.x) {
    solveColumn(triangle, u + column / size * area + row * size + column % size, rows, size);
  }
  __syncthreads();
}

template <class T>
__global__ void __launch_bounds__(kMaxThreads) factorKernel(const __grid_constant__ Level<T> level) {
  __shared__ Triangle<T> triangle;
  // The plan of a step is kept in shared memory, since the tiles need nearly all registers.
  __shared__ Chain<T> chain;
  __shared__ Update<T> updates[3];
  if (threadIdx.x == 0) chain = level.chain(blockIdx.x / level.chains(), blockIdx.x % level.chains());
  __syncthreads();
  awaitPreviousKernel();
  const int size = level.size, across = (size + kSide - 1) / kSide;
  const int64_t area = size * size;

  // Step -1 has nothing to subtract, and only puts the first blocks in place.
  for (int step = -1; step < chain.length; step++) {
    const bool inside = step + 1 < chain.length, started = step >= 0;
    const auto couplingAt = [&] { return chain.coupling + step * area * chain.direction; };
    for (int row = 0; started && row < size; row += kSide) {
      T* const u = chain.factor + step * area * chain.width;
      const Update<T> coupling{u + area, couplingAt(), inside || chain.ahead, u, u + area, row, chain.direction > 0};
      factorPanel(triangle, u, coupling, row, chain.width, size);
    }

    // The next fill is -XᵀF, the next diagonal block loses XᵀX, and the separator behind loses FᵀF.
    if (threadIdx.x == 0) {
      T *const x = chain.factor + (step * chain.width + 1) * area, *const f = x + area,
               *const next = x + (chain.width - 1) * area;
      const T* const diagonal = chain.input + (step + 1) * area * chain.direction * level.terms;
      const int depth = started ? size : 0;
      T* const fill = chain.behind && inside     ? next + 2 * area
                      : chain.behind || !started ? chain.reducedLower
                                                 : nullptr;
      updates[0] = Update<T>{fill, couplingAt(), !started, x, f, depth};
      updates[1] = Update<T>{inside ? next : chain.ahead, diagonal, termsAt(level, chain, step + 1), x, x, depth};
      updates[2] = Update<T>{started || !inside ? chain.behind : nullptr, chain.behind, step > 0, f, f, depth};
    }
    __syncthreads();
    int index = threadIdx.x / kWarp;
#pragma unroll 1
    for (int part = 0; part < 3; part++) {
      const int count = !updates[part].out ? 0 : part == 0 ? across * across : upperCount(across);
#pragma unroll 1
      for (; index < count; index += blockDim.x / kWarp) {
        const int2 place = part == 0 ? int2{index % across, index / across} : upperPlace(index, across);
        updateTile(Update<T>(updates[part]), place.y * kSide, place.x * kSide, size);
      }
      index -= count;
    }
    __syncthreads();
  }
}

}  // namespace

template <class T>
void launchLargeFactor(const Level<T>& level, const Context& context) {
  const int64_t chains = int64_t{level.systems} * level.chains();
  // With chains to spare, two thread blocks let one chain's products hide the other's pivots.
  launchEarly(context, factorKernel<T>, chains, chains > context.multiprocessors ? kMaxThreads / 2 : kMaxThreads, 0,
              level);
}

template void launchLargeFactor(const Level<float>&, const Context&);
template void launchLargeFactor(const Level<double>&, const Context&);

}  // namespace slipway::cuda
