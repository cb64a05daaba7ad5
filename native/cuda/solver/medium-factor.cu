// Eliminates chains whose block row [U | X | F] fits in shared memory, with a thread for each of its columns.
#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "cuda/solver/launch.cuh"
#include "cuda/solver/tiles.cuh"

namespace slipway::cuda {
namespace {

// A warp holds its tiles of the next fill in registers until the others are done with F.
constexpr int kMaxSize = 96, kHeldTiles = 4, kMaxThreads = 512;
using Square = Tile<2>;

template <class T>
class Elimination {
 public:
  __device__ Elimination(const Level<T>& level, T* panel)
      : level_(level),
        chain_(level.chain(blockIdx.x / level.chains(), blockIdx.x % level.chains())),
        size_(level.size),
        padded_((size_ + kBand - 1) / kBand * kBand),
        pitch_(3 * padded_ + kPitchPadding),
        area_(size_ * size_),
        u_(panel),
        x_(panel + padded_),
        f_(panel + 2 * padded_) {}

  __device__ __forceinline__ void run() {
    for (int at = threadIdx.x; size_ < padded_ && at < padded_ * pitch_; at += blockDim.x) u_[at] = 0;
    __syncthreads();
    if (size_ + threadIdx.x < padded_) u_[(size_ + threadIdx.x) * (pitch_ + 1)] = 1;
    awaitPreviousKernel();

    // Step -1 has nothing to subtract, and only puts the first blocks in place.
    if (chain_.behind) fetch(f_, couplingAt(-1), false);
    for (int step = -1; step < chain_.length; step++) {
      if (step >= 0) {
        prefetch(diagonalAt(step + 1), termsAt(level_, chain_, step + 1) * area_, threadIdx.x, blockDim.x);
        if (step + 1 < chain_.length) prefetch(couplingAt(step + 1), area_, threadIdx.x, blockDim.x);
        factorRow(chain_.factor + int64_t{step} * chain_.width * area_);
      } else {
        fetchCoupling(0);
      }
      updateDiagonals(step);
      if (step >= 0) {
        updateFill();
        fetchCoupling(step + 1);
      }
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __syncthreads();
    }

    eachElement([&](int i, int j) {
      if (chain_.ahead) chain_.ahead[i * size_ + j] = u_[i * pitch_ + j];
      if (chain_.behind) chain_.reducedLower[i * size_ + j] = f_[i * pitch_ + j];
      if (chain_.direction < 0) chain_.reducedLower[i * size_ + j] = couplingAt(-1)[i * size_ + j];
    });
  }

 private:
  __device__ const T* couplingAt(int64_t step) const { return chain_.coupling + step * chain_.direction * area_; }
  __device__ const T* diagonalAt(int64_t step) const {
    return chain_.input + step * chain_.direction * level_.terms * area_;
  }

  template <class Visit>
  __device__ __forceinline__ void eachElement(Visit visit) const {
    const int lanes = size_ > 16 ? kWarp : 16;
#pragma unroll 1
    for (int j = threadIdx.x % lanes; j < size_; j += lanes) {
#pragma unroll 4
      for (int i = threadIdx.x / lanes; i < size_; i += blockDim.x / lanes) visit(i, j);
    }
  }

  __device__ __forceinline__ void fetch(T* to, const T* from, bool transposed) const {
    const int rowStride = transposed ? 1 : pitch_, columnStride = transposed ? pitch_ : 1;
    eachElement([&](int i, int j) {
      __pipeline_memcpy_async(to + i * rowStride + j * columnStride, from + i * size_ + j, sizeof(T));
    });
  }

  __device__ __forceinline__ void fetchCoupling(int step) const {
    if (step >= chain_.length) return;
    if (step + 1 < chain_.length || chain_.ahead) return fetch(x_, couplingAt(step), chain_.direction > 0);
    eachElement([&](int i, int j) { x_[i * pitch_ + j] = 0; });
  }

  // [U | X | F] = U⁻ᵀ [S | coupling | fill]. The diagonal tiles go only to `factor`, since others are still reading
  // them.
  __device__ __forceinline__ void factorRow(T* factor) const {
    const int column = threadIdx.x, columns = chain_.width * padded_, inBlock = column % padded_;
    T* const out = factor + column / padded_ * area_ + inBlock;
    for (int row = 0; row < padded_; row += kBand) {
      if (row > 0) {
        updateBand(u_, pitch_, row, columns);
        __syncthreads();
      }
      T values[kBand] = {};
      if (column >= row && column < columns) {
        loadStrided(values, u_ + row * pitch_ + column, pitch_, kBand);
        factorAndSolve(u_ + row * (pitch_ + 1), pitch_, values);
        if (column >= row + kBand) storeStrided(u_ + row * pitch_ + column, values, pitch_);
      }
      __syncthreads();
      clearBelow(values, column - row);
      if (column < columns && inBlock < size_) storeStrided(out + row * size_, values, size_, size_ - row);
    }
  }

  // tile -= aᵀ b
  __device__ __forceinline__ void subtractProduct(Square& tile, const T* a, const T* b, int depth) const {
    a += tile.member * pitch_ + tile.row + tile.group;
    b += tile.member * pitch_ + tile.column + tile.group;
#pragma unroll 2
    for (int k = 0; k < depth; k += 4, a += 4 * pitch_, b += 4 * pitch_) tile.subtract<T>({a[0], a[8]}, {b[0], b[8]});
  }

  // The next diagonal block loses XᵀX, and the separator behind loses FᵀF.
  __device__ __forceinline__ void updateDiagonals(int step) const {
    const int parts = chain_.behind && (step >= 0 || chain_.length == 0) ? 2 : 1, across = tilesAcross();
    const int count = upperCount(across);
    for (int index = threadIdx.x / kWarp; index < parts * count; index += blockDim.x / kWarp) {
      const bool behind = index >= count;
      const int2 place = upperPlace(behind ? index - count : index, across);
      Square tile{{}, place.y * Square::kSide, place.x * Square::kSide, size_};
      tile.load(behind ? chain_.behind : diagonalAt(step + 1), behind ? step > 0 : termsAt(level_, chain_, step + 1));
      subtractProduct(tile, behind ? f_ : x_, behind ? f_ : x_, step >= 0 ? size_ : 0);
      if (behind) tile.store(chain_.behind, size_);
      if (!behind) tile.store(u_, pitch_);
    }
  }

  // The next fill is -XᵀF. The last warps go first, having had the fewest diagonal tiles.
  __device__ __forceinline__ void updateFill() const {
    const int across = tilesAcross(), warps = blockDim.x / kWarp, count = chain_.behind ? across * across : 0;
    Square tiles[kHeldTiles] = {};
#pragma unroll
    for (int held = 0; held < kHeldTiles; held++) {
      const int index = (held + 1) * warps - 1 - threadIdx.x / kWarp;
      if (index >= count) break;
      tiles[held].row = index / across * Square::kSide;
      tiles[held].column = index % across * Square::kSide;
      tiles[held].size = size_;
      subtractProduct(tiles[held], x_, f_, size_);
    }
    __syncthreads();
#pragma unroll
    for (Square& tile : tiles) {
      if (tile.size > 0) tile.store(f_, pitch_);
    }
  }

  __device__ int tilesAcross() const { return (size_ + Square::kSide - 1) / Square::kSide; }

  const Level<T>& level_;
  const Chain<T> chain_;
  const int size_, padded_, pitch_, area_;
  T *const u_, *const x_, *const f_;
};

template <class T>
__global__ void __launch_bounds__(kMaxThreads) factorKernel(const __grid_constant__ Level<T> level) {
  extern __shared__ __align__(16) char memory[];
  Elimination<T>(level, reinterpret_cast<T*>(memory)).run();
}

}  // namespace

template <class T>
bool launchMediumFactor(const Level<T>& level, const Context& context) {
  const int64_t padded = roundUp(level.size, kBand), chains = int64_t{level.systems} * level.chains();
  // Fragments that hang over the edge read up to a warp's width past the last row.
  const int64_t bytes = (padded * (3 * padded + kPitchPadding) + kWarp) * sizeof(T);
  if (level.size > kMaxSize || bytes > context.sharedMemoryBytes) return false;
  // Where a multiprocessor has threads to spare, more warps share the products.
  const int64_t resident = std::min(ceilDiv(chains, context.multiprocessors), context.sharedMemoryBytes / bytes);
  const int least = roundUp(3 * padded, kWarp), spare = kMaxThreads / resident / kWarp * kWarp;
  launchEarly(context, factorKernel<T>, chains, std::clamp(spare, least, 3 * least), bytes, level);
  return true;
}

template bool launchMediumFactor(const Level<float>&, const Context&);
template bool launchMediumFactor(const Level<double>&, const Context&);

}  // namespace slipway::cuda
