// Gradients of weights: sums of outer products over all rows. Each block sums a fixed set of rows, and the blocks'
// results are added in a fixed order, so the outcome repeats bit for bit.
#include <vector>

#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

constexpr int kStages = 5;

struct Products {
  OuterProduct items[kMaxTerms + 1];
  // Per product and block: `width` rows of the weight's gradient, then one of the bias's.
  float* partials;
  int rows, width;
};

// The rows of both operands that one stage of the pipeline holds. The padding spreads rows over the banks.
template <class T, int Side>
struct Stage {
  static constexpr int kRows = 64 / sizeof(T), kStepRows = kRows / 2, kVector = 16 / sizeof(T);
  using Operand = T[kRows][Side + 8];
  Operand cotangent, input;

  static SLIPWAY_INLINE void request(Operand& target, const Table& table, int firstRow, int rows, int firstColumn) {
    SLIPWAY_UNROLL(pass, 2) {
      const int vector = threadIdx.x + pass * 2 * Side;
      const int row = vector / (Side / kVector), column = vector % (Side / kVector) * kVector;
      const bool valid = firstRow + row < rows && firstColumn + column < table.width;
      const int64_t offset = valid ? int64_t(firstRow + row) * table.width + firstColumn + column : 0;
      copyAsync(sharedAddress(&target[row][column]), static_cast<const T*>(table.data) + offset, valid);
    }
  }

  // Columns [column, column + 16) of one step's rows, transposed: as a left operand, or two right ones {0, 2}, {1, 3}.
  static SLIPWAY_INLINE void load(uint32_t (&words)[4], const Operand& source, int step, int column) {
    const int lane = threadIdx.x % 32;
    if constexpr (kIsBfloat16<T>) {
      const int row = step * kStepRows + lane % 8 + lane / 16 * 8;
      loadMatrices<true>(words, sharedAddress(&source[row][column + lane / 8 % 2 * 8]));
    } else {
      SLIPWAY_UNROLL(i, 4) {
        const float value = source[step * kStepRows + laneQuarter() + i / 2 * 4][column + laneRow() + i % 2 * 8];
        words[i] = roundOperand<T>(__float_as_uint(value));
      }
    }
  }
};

// A block sums one Side x Side square of one product; a warp takes half of its rows and 32 of its columns.
template <class T, int Side>
__global__ void __launch_bounds__(2 * Side, 2) sumOuterProducts(const __grid_constant__ Products products) {
  using Rows = Stage<T, Side>;
  constexpr int kTiles = Side / 32;
  constexpr uint32_t kOnes = kIsBfloat16<T> ? 0x3f803f80 : 0x3f800000;
  const int across = products.width / Side, item = blockIdx.x / (across * across);
  const int top = blockIdx.x / across % across * Side, left = blockIdx.x % across * Side;
  const int warp = threadIdx.x / 32, warpTop = warp % 2 * Side / 2, warpLeft = warp / 2 * 32;
  const OuterProduct& product = products.items[item];
  auto* stages = reinterpret_cast<Rows*>(sharedMemory());

  // From the last rows to the first: the kernel before wrote the last ones most recently, so they are in the cache.
  const int batches = ((products.rows + Rows::kRows - 1) / Rows::kRows - blockIdx.y + gridDim.y - 1) / gridDim.y;
  const auto request = [&](int batch) {
    if (batch < batches) {
      const int first = ((batches - 1 - batch) * gridDim.y + blockIdx.y) * Rows::kRows;
      Rows::request(stages[batch % kStages].cotangent, product.cotangent, first, products.rows, top);
      Rows::request(stages[batch % kStages].input, product.input, first, products.rows, left);
    }
    commitCopies();
  };
  for (int batch = 0; batch < kStages - 1; ++batch) request(batch);

  float sums[kTiles][4][4] = {}, biasSums[4] = {};
  for (int batch = 0; batch < batches; ++batch) {
    awaitCopies<kStages - 2>();
    __syncthreads();
    request(batch + kStages - 1);
    const Rows& stage = stages[batch % kStages];
    SLIPWAY_UNROLL(step, 2) {
      uint32_t inputs[2][4], cotangent[4];
      SLIPWAY_UNROLL(pair, 2) Rows::load(inputs[pair], stage.input, step, warpLeft + 16 * pair);
      SLIPWAY_UNROLL(tile, kTiles) {
        Rows::load(cotangent, stage.cotangent, step, warpTop + 16 * tile);
        SLIPWAY_UNROLL(i, 4) {
          warpMultiply<T>(sums[tile][i], cotangent, inputs[i / 2][i % 2], inputs[i / 2][i % 2 + 2]);
        }
        if (tile == warp / 2) warpMultiply<T>(biasSums, cotangent, kOnes, kOnes);
      }
    }
  }

  const int width = products.width;
  float* partial = products.partials + size_t(item * gridDim.y + blockIdx.y) * (width + 1) * width;
  SLIPWAY_UNROLL(half, 2) {
    const int row = top + warpTop + laneRow() + 8 * half, column = left + warpLeft + 2 * laneQuarter();
    SLIPWAY_UNROLL(tile, kTiles) SLIPWAY_UNROLL(i, 4) {
      *reinterpret_cast<float2*>(partial + (row + 16 * tile) * width + column + 8 * i) =
          float2{sums[tile][i][2 * half], sums[tile][i][2 * half + 1]};
    }
    if (left == 0 && laneQuarter() == 0) partial[width * width + row + warp / 2 * 16] = biasSums[2 * half];
  }
}

struct PartialList {
  Partials items[2 * (kMaxTerms + 2)];
};

constexpr int kSlices = 16, kSliceLanes = 16;

// A block finishes 64 values: each slice of its threads adds every 16th partial result.
__global__ void __launch_bounds__(kSlices* kSliceLanes) finishSums(const __grid_constant__ PartialList list) {
  const Partials& partials = list.items[blockIdx.y];
  const int first = blockIdx.x * 4 * kSliceLanes, slice = threadIdx.x / kSliceLanes, lane = threadIdx.x % kSliceLanes;
  const int size = partials.target.rows * partials.stride;
  if (first >= size) return;
  float4 total{};
  if (first + 4 * lane < size) {
#pragma unroll 4
    for (int i = slice; i < partials.count; i += kSlices) {
      const float4 part = *reinterpret_cast<const float4*>(partials.data + i * partials.pitch + first + 4 * lane);
      total.x += part.x, total.y += part.y, total.z += part.z, total.w += part.w;
    }
  }
  reinterpret_cast<float4*>(sharedMemory())[threadIdx.x] = total;
  __syncthreads();
  const int row = (first + threadIdx.x) / partials.stride, column = (first + threadIdx.x) % partials.stride;
  if (threadIdx.x >= 4 * kSliceLanes || row >= partials.target.rows || column >= partials.target.columns) return;
  float value = 0;
  SLIPWAY_UNROLL(i, kSlices) value += reinterpret_cast<float*>(sharedMemory())[i * 4 * kSliceLanes + threadIdx.x];
  partials.target.data[row * partials.target.stride + column] = value;
}

template <class T, int Side>
void startProducts(Launch& launch, const Products& products, dim3 blocks) {
  launch.launch(sumOuterProducts<T, Side>, blocks, 2 * Side, kStages * sizeof(Stage<T, Side>), products);
}

}  // namespace

void addPartials(Launch& launch, const Partials* partials, int count) {
  PartialList list{};
  int used = 0, largest = 0;
  for (int i = 0; i < count; ++i) {
    if (!partials[i].target.data) continue;
    list.items[used++] = partials[i];
    largest = std::max(largest, partials[i].target.rows * partials[i].stride);
  }
  constexpr int kThreads = kSlices * kSliceLanes;
  launch.launch(finishSums, dim3(ceilDiv(largest, 4 * kSliceLanes), used), kThreads, kThreads * sizeof(float4), list);
}

void weightGradients(Launch& launch, int rows, const OuterProduct* items, int count, std::vector<Partials> partials) {
  const int widest = std::max(items[0].cotangent.width, items[0].input.width);
  if (launch.hopper && launch.bfloat16 && widest > kWidestResident) {
    return wideGradients(launch, rows, items, count, partials);
  }
  const int side = widest <= 64 ? 64 : 128, across = ceilDiv(widest, side), squares = count * across * across;
  // A second block per multiprocessor hides latency, but doubles the partial results: worth it only on many rows.
  const int perMultiprocessor = (side == 64 ? 2 : 1) * (rows * squares > 1024 * launch.multiprocessors ? 2 : 1);
  const int splits = std::clamp<int>(launch.multiprocessors * perMultiprocessor / squares, 1, ceilDiv(rows, 128));
  Products products{{}, nullptr, rows, across * side};
  const int width = products.width, pitch = (width + 1) * width;
  products.partials = static_cast<float*>(launch.take(size_t(count) * splits * pitch * sizeof(float)));
  for (int i = 0; i < count; ++i) {
    products.items[i] = items[i];
    const float* first = products.partials + size_t(i) * splits * pitch;
    partials.push_back({first, splits, pitch, width, items[i].weight});
    partials.push_back({first + width * width, splits, pitch, width, items[i].bias});
  }
  const auto narrow = launch.bfloat16 ? startProducts<Bfloat16, 64> : startProducts<float, 64>;
  const auto wide = launch.bfloat16 ? startProducts<Bfloat16, 128> : startProducts<float, 128>;
  (side == 64 ? narrow : wide)(launch, products, dim3(squares, splits));
  addPartials(launch, partials.data(), partials.size());
}

}  // namespace slipway::cuda::mlp
