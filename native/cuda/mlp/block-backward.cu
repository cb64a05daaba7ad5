// A whole block, backward. One kernel recomputes the rows and carries the cotangent back to the inputs; it leaves the
// operands of the weight gradients in scratch memory for a second.
#include "cuda/mlp/norm-gradient.cuh"
#include "cuda/mlp/tiles.cuh"

namespace slipway::cuda::mlp {
namespace {

template <class T, int D>
constexpr Occupancy kOccupancy = D * sizeof(T) <= 128 ? Occupancy{256, 2} : Occupancy{256, 1};

// Wide rows take a launch for each stage: together they would overflow the registers and the instruction cache.
enum Stage { kHidden, kOutput, kInputs, kAll };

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

// Here registers are short. A slope lies between -0.1 and 1.1, where float16 has the same precision as TF32.
template <>
struct Slopes<float, 128> {
  uint32_t pairs[128 / kChunk][8];

  SLIPWAY_INLINE Slopes(const Table&, RowPair) {}

  SLIPWAY_INLINE void hold(int chunk, const Piece<float>& piece) {
    SLIPWAY_UNROLL(value, 8) pairs[chunk][value] = packFloat16(piece(0, value), piece(1, value));
  }
  SLIPWAY_INLINE Piece<float> operator[](int chunk) const {
    return Piece<float>::of([&](int row, int value) { return unpackFloat16(pairs[chunk][value] >> 16 * row); });
  }
};

template <class T, int D, Stage Only>
__global__ void __launch_bounds__(kOccupancy<T, D>.threads, kOccupancy<T, D>.blocks)
    backwardRows(const __grid_constant__ BlockBackward arguments, const __grid_constant__ Scratch scratch,
                 Supply supply) {
  const Block& block = arguments.block;
  const auto runs = [](Stage stage) { return Only == kAll || Only == stage; };
  Layers<T, D> layers(block, supply);
  const Walk walk = Walk::dealt(block.rows, layers.weights.inStep());
  Gathered gathered(block, walk.rowsAt(walk.first));
  layers.prepare();
  NormGradient<T, D> norm;
  for (int tile = walk.first; tile < walk.limit; tile += walk.step) {
    const RowPair rows = walk.rowsAt(tile), summedInto = rows.through(arguments.sumCotangent.index);
    // The rows' own cotangent, plus that of the sums they went into.
    const auto loadCotangent = [&](auto take) {
      addTables<T, D, 64>({arguments.rowCotangent, rows}, {arguments.sumCotangent.table, summedInto}, take);
    };
    Sums<D> sums;
    Slopes<T, D> slopes(scratch.hiddenCotangent, rows);

    if (runs(kHidden)) {
      Held<T, D> input(block.inputs[0], rows);
      layers.hidden(sums, gathered, input);
      if (scratch.widenedInput.data) {
        Piece<T> narrow[1];
        loadPieces(narrow, block.inputs[0], rows);
        Cursor<T>(scratch.widenedInput, rows).store(0, narrow[0]);
      }
    }
    Held<T, D> activations(scratch.activations, rows);
    if (runs(kHidden)) {
      SLIPWAY_UNROLL(chunk, D / kChunk) {
        Piece<T> activation, slope;
        activate(sums, chunk, activation, slope);
        activations.hold(chunk, activation);
        slopes.hold(chunk, slope);
      }
      activations.store();
    }

    if (runs(kOutput) && block.gain.data) {
      if (!runs(kHidden)) activations.fetchWide();
      layers.output(sums, activations);
    }
    Held<T, D> output(scratch.outputCotangent, rows);
    if (runs(kOutput)) {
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
          if (runs(kInputs)) hold(chunk, piece);
          output.cursor.store(chunk, piece);
        });
      } else {
        output.store();
      }
    }

    Held<T, D> hidden(scratch.hiddenCotangent, rows);
    if (runs(kInputs)) {
      if (!runs(kOutput)) output.fetchWide(), prefetchRows<T, D>(hidden.table, rows);
      sums.clear();
      layers.template multiply<true>(sums, output, 0);
      forPieces<T, D>(slopes, [&](int chunk, const Piece<T>& slope) {
        hidden.hold(chunk,
                    Piece<T>::of([&](int row, int value) { return sums(chunk, row, value) * slope(row, value); }));
      });
      hidden.store();
    }
    if (runs(kHidden)) gathered = Gathered(block, walk.rowsAt(tile + walk.step));
#pragma unroll 1
    for (int term = 0; runs(kInputs) && term < block.terms; ++term) {
      if (!arguments.inputGradients[term].data) continue;
      if (term == 0 && block.residual)
        loadCotangent([&](int chunk, const Piece<T>& piece) { sums.set(chunk, piece); });
      else
        sums.clear();
      layers.template multiply<true>(sums, hidden, term + 1);
      storeSums<T>(arguments.inputGradients[term], rows, sums);
    }
  }
  if (runs(kOutput)) norm.finish(scratch.normPartials);
}

// The products that a single stage streams, in order.
std::vector<Use> sequenceOf(const BlockBackward& arguments, Stage stage) {
  const Block& block = arguments.block;
  if (stage == kHidden) return hiddenSequence(block);
  std::vector<Use> sequence{{block.outputWeight, stage == kInputs}};
  for (int term = 0; stage == kInputs && term < block.terms; ++term) {
    if (arguments.inputGradients[term].data) sequence.push_back({block.weights[term], true});
  }
  return sequence;
}

template <class T, int D, Stage First, Stage... Rest>
void launchStages(Launch& launch, int blocks, const BlockBackward& arguments, const Scratch& scratch) {
  const SharedPlan<T, D> plan(launch, arguments.block.terms + 1, sequenceOf(arguments, First), sizeof(Vectors<D>));
  launch.launch(backwardRows<T, D, First>, blocks, kOccupancy<T, D>.threads, plan.bytes, arguments, scratch,
                plan.supply);
  if constexpr (sizeof...(Rest) > 0) launchStages<T, D, Rest...>(launch, blocks, arguments, scratch);
}

}  // namespace

void blockBackward(Launch& launch, const BlockBackward& arguments) {
  const Block& block = arguments.block;
  if (suitsHopper(launch, arguments)) {
    return (block.width <= kWidestResident ? blockBackwardOnChip : blockBackwardByLayer)(launch, arguments);
  }
  const auto takeRows = [&](int width) { return launch.takeTable(block.rows, std::max(width, 8)); };
  const bool narrow = block.inputs[0].width <= kNarrow;
  Scratch scratch{takeRows(block.width), takeRows(block.width), takeRows(block.outputWeight.rows),
                  narrow ? takeRows(kNarrow) : Table{}};
  Partials norm[2];
  withInstance(launch, block.width, [&](auto instance) {
    using T = typename decltype(instance)::T;
    constexpr int D = decltype(instance)::D;
    const int blocks = blocksFor(launch, kOccupancy<T, D>, block.rows);
    scratch.normPartials = static_cast<float*>(launch.take(blocks * 2 * D * sizeof(float)));
    norm[0] = {scratch.normPartials, blocks, 2 * D, D, arguments.gainGradient};
    norm[1] = {scratch.normPartials + D, blocks, 2 * D, D, arguments.shiftGradient};
    if constexpr (D <= kWidestResident)
      launchStages<T, D, kAll>(launch, blocks, arguments, scratch);
    else
      launchStages<T, D, kHidden, kOutput, kInputs>(launch, blocks, arguments, scratch);
  });
  const OuterProduct products[] = {
      {scratch.outputCotangent, scratch.activations, arguments.outputWeightGradient, arguments.outputBiasGradient},
      {scratch.hiddenCotangent, narrow ? scratch.widenedInput : block.inputs[0], arguments.weightGradients[0],
       arguments.biasGradient},
      {scratch.hiddenCotangent, block.inputs[1], arguments.weightGradients[1], {}},
  };
  weightGradients(launch, block.rows, products, block.terms + 1, norm, block.gain.data ? 2 : 0);
  sumRows(launch, scratch.hiddenCotangent, arguments.tableGradients[0], arguments.tableGradients[1]);
}

}  // namespace slipway::cuda::mlp
