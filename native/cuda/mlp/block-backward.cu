// A whole block, backward. One kernel recomputes the rows and carries the cotangent back to the inputs; it leaves the
// operands of the weight gradients in scratch memory for a second.
#include "cuda/mlp/norm-gradient.cuh"
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

template <class T, int D>
constexpr Occupancy kOccupancy = D * sizeof(T) <= 128 ? Occupancy{256, 2} : Occupancy{256, 1};

// Wide rows take a launch for each stage, unless they stay in shared memory: together the stages would overflow the
// registers.
enum Stage { kHidden, kOutput, kInputs, kAll };

constexpr bool runs(Stage only, Stage stage) { return only == kAll || only == stage; }

struct Scratch {
  Table activations, hiddenCotangent, outputCotangent;
  // A narrow input, in the form of other rows.
  Table widenedInput;
  float* normPartials;
};

// The activation's slopes. Wide ones wait in the table that the hidden layer's cotangent will fill.
template <class T, int D>
struct Slopes : Held<T, D, (D <= kWidestResident)> {
  using Held<T, D, (D <= kWidestResident)>::Held;
};

// Here registers or bandwidth are short. A slope lies between -0.1 and 1.1, where float16 has the same precision as
// TF32, so a chunk's slopes fit in the first half of its piece.
template <int D>
requires(D >= 128) struct Slopes<float, D> {
  Cursor<float> cursor;
  Piece<float> pieces[D <= kWidestResident ? D / kChunk : 1];

  SLIPWAY_INLINE Slopes(const Table& table, RowPair rows) : cursor(table, rows) {}

  SLIPWAY_INLINE void hold(int chunk, const Piece<float>& piece) {
    Piece<float> packed{};
    SLIPWAY_UNROLL(row, 2)
    SLIPWAY_UNROLL(word, 4) packed.words[row][word] = packFloat16(piece(row, 2 * word), piece(row, 2 * word + 1));
    if constexpr (D <= kWidestResident)
      pieces[chunk] = packed;
    else
      cursor.store<true, 1>(chunk, packed);
  }

  SLIPWAY_INLINE Piece<float> operator[](int chunk) const {
    const Piece<float> packed = D <= kWidestResident ? pieces[D <= kWidestResident ? chunk : 0] : cursor.load<1>(chunk);
    return Piece<float>::of(
        [&](int row, int value) { return unpackFloat16(packed.words[row][value / 2] >> 16 * (value % 2)); });
  }
};

template <class T, int D, Stage Only>
SLIPWAY_INLINE void backwardTiles(const BlockBackward& arguments, const Scratch& scratch, Supply supply) {
  const Block& block = arguments.block;
  // Such a tile outlasts the cache, and the assembler would spill its registers.
  constexpr bool kLong = kWideTf32<T, D> && Only == kAll;
  Layers<T, D> layers(block, supply);
  const Walk walk = Walk::dealt(block.rows, layers.weights.inStep());
  Gathered gathered(block, walk.rowsAt(walk.first));
  layers.prepare(walk);
  NormGradient<T, D> norm;
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const RowPair rows = walk.rowsAt(tile), summedInto = rows.through(arguments.sumCotangent.index);
    // The rows' own cotangent, plus that of the sums they went into.
    const auto loadCotangent = [&](auto take) {
      addTables<T, D, 64>({arguments.rowCotangent, rows}, {arguments.sumCotangent.table, summedInto}, take);
    };
    Sums<D> sums;
    Slopes<T, D> slopes(scratch.hiddenCotangent, rows);

    if (runs(Only, kHidden)) {
      Held<T, D> input(block.inputs[0], rows);
      layers.hidden(sums, gathered, input);
      if (scratch.widenedInput.data)
        Cursor<T>(scratch.widenedInput, rows).store(0, loadNarrow<T>(block.inputs[0], rows));
    }
    Made<T, D> activations(scratch.activations, rows);
    if (runs(Only, kHidden)) {
      SLIPWAY_UNROLL(chunk, D / kChunk) {
        Piece<T> activation, slope;
        activate(sums, chunk, activation, slope);
        activations.hold(chunk, activation);
        slopes.hold(chunk, slope);
        if constexpr (kLong) separate();
      }
      activations.store();
      if constexpr (kLong) {
        prefetchTile<T>(arguments.rowCotangent, walk, tile);
        prefetchRows<T, D>(arguments.sumCotangent.table, summedInto);
      }
    }

    if (runs(Only, kOutput) && block.gain.data) {
      if constexpr (Only == kOutput) activations.fetchWide();
      layers.output(sums, activations);
    }
    Made<T, D> output(scratch.outputCotangent, rows);
    if (runs(Only, kOutput)) {
      const auto hold = [&](int chunk, const Piece<T>& piece) { output.hold(chunk, piece); };
      if (isNarrow(arguments.rowCotangent)) {
        Piece<T> narrow[1];
        loadPieces(narrow, arguments.rowCotangent, rows);
        SLIPWAY_UNROLL(chunk, D / kChunk) hold(chunk, chunk == 0 ? narrow[0] : Piece<T>{});
      } else {
        loadCotangent(hold);
      }
      if (block.gain.data) {
        float scales[2];
        standardise(sums, block.width, scales);
        norm.backward(sums, scales, output, layers.vectors.gain, block.width, [&](int chunk, const Piece<T>& piece) {
          if (runs(Only, kInputs)) hold(chunk, piece);
          output.cursor.store(chunk, piece);
          if constexpr (kLong) separate();
        });
      } else {
        output.store();
      }
    }

    Made<T, D> hidden(scratch.hiddenCotangent, rows);
    if (runs(Only, kInputs)) {
      if constexpr (Only == kInputs) output.fetchWide(), prefetchRows<T, D>(hidden.table, rows);
      sums.clear();
      layers.template multiply<true>(sums, output, 0);
      forPieces<T, D>(slopes, [&](int chunk, const Piece<T>& slope) {
        hidden.hold(chunk,
                    Piece<T>::of([&](int row, int value) { return sums(chunk, row, value) * slope(row, value); }));
      });
      if (kLong && block.residual) prefetchTile<T>(arguments.rowCotangent, walk, tile);
      hidden.store();
    }
    if (runs(Only, kHidden)) gathered = Gathered(block, walk.rowsAt(tile + walk.step));
#pragma unroll 1
    for (int term = 0; runs(Only, kInputs) && term < block.terms; ++term) {
      if (!arguments.inputGradients[term].data) continue;
      if (term == 0 && block.residual)
        loadCotangent([&](int chunk, const Piece<T>& piece) { sums.set(chunk, piece); });
      else
        sums.clear();
      layers.template multiply<true>(sums, hidden, term + 1);
      if (Only == kAll && term == 0) layers.prefetch(walk, tile + walk.step, gathered);
      storeSums<T>(arguments.inputGradients[term], rows, sums);
    }
  }
  if (runs(Only, kOutput)) norm.finish(scratch.normPartials + blockIdx.x * 2 * D);
}

template <class T, int D, Stage Only>
__global__ void __launch_bounds__(kOccupancy<T, D>.threads, kOccupancy<T, D>.blocks)
    backwardRows(const __grid_constant__ BlockBackward arguments, const __grid_constant__ Scratch scratch,
                 Supply supply) {
  if constexpr (!kWideTf32<T, D> || kHasWarpgroups == (Only == kAll))
    backwardTiles<T, D, Only>(arguments, scratch, supply);
  else
    __trap();
}

// The products that a stage streams, in order.
std::vector<Use> sequenceOf(const BlockBackward& arguments, Stage only) {
  const Block& block = arguments.block;
  std::vector<Use> sequence = runs(only, kHidden) ? hiddenSequence(block) : std::vector<Use>{};
  if (runs(only, kOutput) && block.gain.data) sequence.push_back({block.outputWeight, false});
  if (runs(only, kInputs)) sequence.push_back({block.outputWeight, true});
  for (int term = 0; runs(only, kInputs) && term < block.terms; ++term) {
    if (arguments.inputGradients[term].data) sequence.push_back({block.weights[term], true});
  }
  return sequence;
}

template <class T, int D, Stage First, Stage... Rest>
void launchStages(Launch& launch, int blocks, const BlockBackward& arguments, const Scratch& scratch) {
  const SharedPlan<T, D> plan(launch, arguments.block.terms + 1, sequenceOf(arguments, First), sizeof(Vectors<D>));
  launch.launch(backwardRows<T, D, First>, blocks, kOccupancy<T, D>.threads, bytesWithMade<T, D>(launch, plan.bytes),
                arguments, scratch, plan.supply);
  if constexpr (sizeof...(Rest) > 0) launchStages<T, D, Rest...>(launch, blocks, arguments, scratch);
}

}  // namespace

void blockBackward(Launch& launch, const BlockBackward& arguments) {
  const Block& block = arguments.block;
  if (suitsOnChip(launch, arguments)) return blockBackwardOnChip(launch, arguments);
  if (suitsWide(launch, arguments)) return blockBackwardWide(launch, arguments);
  const auto takeRows = [&](int width) { return launch.takeTable(block.rows, std::max(width, 8)); };
  const bool narrow = block.inputs[0].width <= kNarrow;
  Scratch scratch{takeRows(block.width), takeRows(block.width), takeRows(block.outputWeight.rows),
                  narrow ? takeRows(kNarrow) : Table{}};
  std::vector<Partials> norm(2);
  withInstance(launch, block.width, [&](auto instance) {
    using T = typename decltype(instance)::T;
    constexpr int D = decltype(instance)::D;
    const int blocks = blocksFor(launch, kOccupancy<T, D>, block.rows);
    scratch.normPartials = static_cast<float*>(launch.take(blocks * 2 * D * sizeof(float)));
    norm[0] = {scratch.normPartials, blocks, 2 * D, D, arguments.gainGradient};
    norm[1] = {scratch.normPartials + D, blocks, 2 * D, D, arguments.shiftGradient};
    if constexpr (D <= kWidestResident || !kIsBfloat16<T>) {
      if (D <= kWidestResident || launch.hopper) return launchStages<T, D, kAll>(launch, blocks, arguments, scratch);
    }
    if constexpr (D > kWidestResident)
      launchStages<T, D, kHidden, kOutput, kInputs>(launch, blocks, arguments, scratch);
  });
  const OuterProduct products[] = {
      {scratch.outputCotangent, scratch.activations, arguments.outputWeightGradient, arguments.outputBiasGradient},
      {scratch.hiddenCotangent, narrow ? scratch.widenedInput : block.inputs[0], arguments.weightGradients[0],
       arguments.biasGradient},
      {scratch.hiddenCotangent, block.inputs[1], arguments.weightGradients[1], {}},
  };
  weightGradients(launch, block.rows, products, block.terms + 1, norm);
  sumRows(launch, scratch.hiddenCotangent, arguments.tableGradients[0], arguments.tableGradients[1]);
}

}  // namespace slipway::cuda::mlp
