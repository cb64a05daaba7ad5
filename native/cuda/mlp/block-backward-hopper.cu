// A block's whole backward pass in one kernel, for bfloat16 on Hopper.
//
// Both weight gradients stay in registers, half in each of two warpgroups, and their operands pass through shared
// memory only. An edge then costs four rows of memory traffic, where the general kernels need ten.
#include "cuda/mlp/norm-gradient.cuh"
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace hopper {

using T = Bfloat16;
constexpr int D = 128, kChunks = D / kChunk, kThreads = 256;
using Square = Staged<T, D, D>;
constexpr int kCore = Square::kCoreBytes, kBand = Square::kBandBytes;
// A block's partial results: each weight's gradient followed by its bias's.
constexpr int kPartialFloats = (D + 1) * D;

// 128 rows, laid out as a staged weight is.
struct Tile {
  char bytes[Square::kBytes];

  SLIPWAY_INLINE char* slot(int chunk, int row) {
    return bytes + (threadIdx.x / 32 * 2 + row) * kBand + chunk * 4 * kCore + threadIdx.x % 32 * 16;
  }
  SLIPWAY_INLINE void put(int chunk, const Piece<T>& piece) {
    SLIPWAY_UNROLL(row, 2) storeMatrices(sharedAddress(slot(chunk, row)), piece.words[row]);
  }
  SLIPWAY_INLINE Piece<T> operator[](int chunk) {
    Piece<T> piece;
    SLIPWAY_UNROLL(row, 2) loadMatrices<false>(piece.words[row], sharedAddress(slot(chunk, row)));
    return piece;
  }

  // One step of 16 along the columns, or along the rows when `Transposed`, from band or core `first` of the others.
  template <bool Transposed>
  SLIPWAY_INLINE uint64_t operand(int step, int first = 0) const {
    constexpr int kInner = Transposed ? kBand : kCore, kOuter = Transposed ? kCore : kBand;
    return describeOperand(sharedAddress(bytes) + first * kOuter, kInner, kOuter) + 2 * step * kInner / 16;
  }
};

// Rows that are no operand, so each lane keeps its vectors whole and can have them copied in the background.
struct Stash {
  mutable Tile tile;

  SLIPWAY_INLINE void request(const Table& table, RowPair rows) {
    const Cursor<T> cursor(table, rows);
    SLIPWAY_UNROLL(chunk, kChunks) SLIPWAY_UNROLL(row, 2) {
      copyAsync(sharedAddress(tile.slot(chunk, row)), cursor.start[row] + chunk * kChunk,
                chunk * kChunk < cursor.remaining[row]);
    }
    commitCopies();
  }
  SLIPWAY_INLINE void put(int chunk, const Piece<T>& piece) {
    SLIPWAY_UNROLL(row, 2) storeVector(tile.slot(chunk, row), piece.words[row]);
  }
  SLIPWAY_INLINE Piece<T> operator[](int chunk) const {
    Piece<T> piece;
    SLIPWAY_UNROLL(row, 2) loadVector(piece.words[row], tile.slot(chunk, row));
    return piece;
  }
};

struct Shared {
  Tile weight, outputWeight;
  // `hidden` holds the activation's slope until it holds the hidden layer's cotangent.
  Tile input, activations, output, hidden;
  Stash cotangent;
  Vectors<D> vectors;
  // Right operands that sum a cotangent over its rows, into the even columns or the odd.
  uint32_t ones[2][2 * kCore / 4];
};

template <bool Back, int Steps = D / 16>
SLIPWAY_INLINE void startProduct(Sums<D>& sums, const Tile& rows, const Tile& weight, int half) {
  pin(sums.values);
  beginProducts();
  SLIPWAY_UNROLL(step, Steps) {
    warpgroupMultiply<false, Back>(sums.values, rows.operand<false>(step, half), weight.operand<Back>(step));
  }
  commitProducts();
}

template <int Pending>
SLIPWAY_INLINE void finishProduct(Sums<D>& sums) {
  awaitProducts<Pending>();
  pin(sums.values);
}

// Starts a warp's tile of the input on its way to the L2 cache.
SLIPWAY_INLINE void prefetchInput(const Table& input, const Walk& walk, int tile) {
  const int count = min(kWarpRows, walk.end - tile), lane = threadIdx.x % 32;
  if (isNarrow(input)) {
    if (lane < count) prefetchSector(static_cast<float*>(input.data) + int64_t(tile + lane) * input.width);
  } else if (lane == 0 && count > 0) {
    prefetchBytes(static_cast<T*>(input.data) + int64_t(tile) * input.width, count * input.width * sizeof(T));
  }
}

// A warpgroup's 64 rows of the gradients of both layers' weights and biases.
struct LayerGradients {
  Sums<D> weights[2] = {};
  float biases[4] = {};

  template <int Layer>
  SLIPWAY_INLINE void start(const Tile& cotangent, const Tile& input, const Shared& shared, int half) {
    const uint64_t ones = describeOperand(sharedAddress(shared.ones[Layer]), kCore, kCore);
    beginProducts();
    SLIPWAY_UNROLL(step, D / 16) warpgroupMultiply<true, false>(biases, cotangent.operand<true>(step, half), ones);
    SLIPWAY_UNROLL(step, D / 16) {
      warpgroupMultiply<true, true>(weights[Layer].values, cotangent.operand<true>(step, half),
                                    input.operand<true>(step));
    }
    commitProducts();
  }

  SLIPWAY_INLINE void settle() { pin(weights[0].values), pin(weights[1].values), pin(biases); }

  SLIPWAY_INLINE void store(float* partials) {
    SLIPWAY_UNROLL(layer, 2) SLIPWAY_UNROLL(row, 2) {
      float* partial = partials + layer * kPartialFloats;
      const int output = columnInCore<T>(threadIdx.x / 32 * 2 + row, laneRow());
      SLIPWAY_UNROLL(chunk, kChunks) SLIPWAY_UNROLL(part, 2) {
        const auto at = [&](int value) { return weights[layer](chunk, row, 4 * part + value); };
        float* target = partial + output * D + chunk * kChunk + columnOf<T>(laneQuarter(), 4 * part);
        *reinterpret_cast<float4*>(target) = float4{at(0), at(1), at(2), at(3)};
      }
      if (laneQuarter() == 0) partial[D * D + output] = biases[2 * row + layer];
    }
  }
};

// An embedder's input is narrow and constant: it needs one step of the first product, and no cotangent.
template <bool Embedder>
SLIPWAY_INLINE void backwardTiles(const BlockBackward& arguments, const Table& hiddenCotangent, float* partials,
                                  float* normPartials) {
  const Block& block = arguments.block;
  Shared& shared = *reinterpret_cast<Shared*>(sharedMemory());
  const Walk walk = Walk::dealt(block.rows, true);

  // Between their uses, two of the tiles receive the rows that the next tile gathers.
  Stash &firstGather = reinterpret_cast<Stash&>(shared.activations), &spare = reinterpret_cast<Stash&>(shared.output);
  const auto request = [&](int tile, const Gathered& gathered) {
    if constexpr (Embedder) return;
    shared.cotangent.request(block.inputs[0], walk.rowsAt(tile));
    firstGather.request(block.gathers[0].table, gathered.rows[0]);
    spare.request(block.gathers[1].table, gathered.rows[1]);
  };
  request(walk.first, Gathered(block, walk.rowsAt(walk.first)));
  prefetchMatrix(block.outputWeight);
  shared.vectors.request(block);
  Square{shared.weight.bytes}.fill(block.weights[0]);
  Square{shared.outputWeight.bytes}.fill(block.outputWeight);
  awaitCopies<0>();
  if (threadIdx.x < 128)
    shared.ones[threadIdx.x / 64][threadIdx.x % 64] = laneRow() % 2 == threadIdx.x / 64 ? packBfloat16(1, 1) : 0;
  publishShared();

  // The first of the 8 bands or cores that belong to this warpgroup.
  const int half = warpIndex() / 4 * 8;
  LayerGradients gradients;
  NormGradient<T, D> norm;
  gradients.settle();
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const RowPair rows = walk.rowsAt(tile);
    Sums<D> sums;
    const RowPair summedInto = rows.through(arguments.sumCotangent.index);
    Piece<T> input[kChunks];
    startFrom<T>(sums, shared.vectors.bias);
    if constexpr (Embedder) {
      loadPieces(input, block.inputs[0], rows);
    } else {
      awaitCopies<0>();
      SLIPWAY_UNROLL(chunk, kChunks) sums.add(chunk, firstGather[chunk] + spare[chunk]);
      SLIPWAY_UNROLL(chunk, kChunks) input[chunk] = shared.cotangent[chunk];
    }
    // The last tile's weight gradients have been running until now.
    awaitProducts();
    __syncthreads();
    SLIPWAY_UNROLL(chunk, kChunks) shared.input.put(chunk, input[chunk]);
    publishToWarpgroup();
    startProduct<false, Embedder ? 1 : D / 16>(sums, shared.input, shared.weight, half);

    shared.cotangent.request(arguments.rowCotangent, rows);
    spare.request(arguments.sumCotangent.table, summedInto);
    finishProduct<0>(sums);

    SLIPWAY_UNROLL(chunk, kChunks) {
      Piece<T> activation, slope;
      activate(sums, chunk, activation, slope);
      shared.activations.put(chunk, activation);
      shared.hidden.put(chunk, slope);
    }

    startFrom<T>(sums, shared.vectors.outputBias);
    publishToWarpgroup();
    startProduct<false>(sums, shared.activations, shared.outputWeight, half);
    awaitCopies<0>();
    SLIPWAY_UNROLL(chunk, kChunks) shared.cotangent.put(chunk, shared.cotangent[chunk] + spare[chunk]);
    finishProduct<0>(sums);

    float scales[2];
    standardise(sums, block.width, scales);
    norm.backward(sums, scales, shared.cotangent, shared.vectors.gain, block.width,
                  [&](int chunk, const Piece<T>& piece) { shared.output.put(chunk, piece); });
    const Gathered next(block, walk.rowsAt(tile + walk.step));
    sums.clear();
    publishShared();
    startProduct<true>(sums, shared.output, shared.outputWeight, half);
    gradients.start<1>(shared.output, shared.activations, shared, half);
    prefetchInput(block.inputs[0], walk, tile + walk.step);
    finishProduct<1>(sums);

    const Cursor<T> kept(hiddenCotangent, rows);
    SLIPWAY_UNROLL(chunk, kChunks) {
      const Piece<T> slope = shared.hidden[chunk],
                     residual = !Embedder && block.residual ? shared.cotangent[chunk] : Piece<T>{};
      const auto piece = Piece<T>::of([&](int row, int value) { return sums(chunk, row, value) * slope(row, value); });
      shared.hidden.put(chunk, piece);
      kept.store(chunk, piece);
      sums.set(chunk, residual);
    }
    awaitProducts();
    publishShared();
    if constexpr (!Embedder) startProduct<true>(sums, shared.hidden, shared.weight, half);
    request(tile + walk.step, next);
    gradients.start<0>(shared.hidden, shared.input, shared, half);
    if constexpr (Embedder) continue;
    finishProduct<1>(sums);
    storeSums<T>(arguments.inputGradients[0], rows, sums);
  }
  awaitProducts();
  gradients.settle();
  gradients.store(partials + 2 * blockIdx.x * kPartialFloats);
  norm.finish(normPartials);
}

template <bool Embedder>
__global__ void __launch_bounds__(kThreads, 1)
    backwardOnChip(const __grid_constant__ BlockBackward arguments, const __grid_constant__ Table hiddenCotangent,
                   float* partials, float* normPartials) {
  if constexpr (kHasWarpgroups)
    backwardTiles<Embedder>(arguments, hiddenCotangent, partials, normPartials);
  else
    __trap();
}

// A build for Ampere alone runs on Hopper too, but lacks its instructions.
bool runsHopperCode() {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, backwardOnChip<false>), "inspecting a kernel");
  return attributes.ptxVersion == 90;
}

}  // namespace hopper

bool blockBackwardOnChip(Launch& launch, const BlockBackward& arguments) {
  using namespace hopper;
  const Block& block = arguments.block;
  const bool fits = block.terms == 1 && block.gain.data && block.width > D / 2 && block.width <= D;
  const bool embedder = block.inputs[0].width <= kNarrow;
  if (!launch.bfloat16 || !fits || (embedder && arguments.inputGradients[0].data) || !runsHopperCode()) return false;

  const int blocks = std::min<int>(ceilDiv(block.rows, kThreads / 2), launch.multiprocessors);
  const Table hiddenCotangent = block.gathers[0].index ? launch.takeTable(block.rows, block.width) : Table{};
  auto* partials = static_cast<float*>(launch.take(2 * blocks * kPartialFloats * sizeof(float)));
  auto* normPartials = static_cast<float*>(launch.take(2 * blocks * D * sizeof(float)));

  launch.launch(embedder ? backwardOnChip<true> : backwardOnChip<false>, blocks, kThreads, sizeof(Shared), arguments,
                hiddenCotangent, partials, normPartials);
  const auto partialsAt = [&](int offset, Matrix target) {
    return Partials{partials + offset, blocks, 2 * kPartialFloats, D, target};
  };
  const Partials list[] = {
      partialsAt(0, arguments.weightGradients[0]),
      partialsAt(D * D, arguments.biasGradient),
      partialsAt(kPartialFloats, arguments.outputWeightGradient),
      partialsAt(kPartialFloats + D * D, arguments.outputBiasGradient),
      {normPartials, blocks, 2 * D, D, arguments.gainGradient},
      {normPartials + D, blocks, 2 * D, D, arguments.shiftGradient},
  };
  addPartials(launch, list, std::size(list));
  sumRows(launch, hiddenCotangent, arguments.tableGradients[0], arguments.tableGradients[1]);
  return true;
}

}  // namespace slipway::cuda::mlp
