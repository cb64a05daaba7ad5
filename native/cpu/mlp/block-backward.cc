// A whole block, backward. Each task recomputes its tiles and sums partial gradients of the parameters. A second phase
// adds those, and sums the hidden layer's cotangent into the gathered tables' gradients.
#include <algorithm>
#include <cstring>

#include "cpu/mlp/layers.h"

namespace slipway::cpu::SLIPWAY_ISA::mlp {
namespace {

enum Vector { kBias, kOutputBias, kGain, kShift };

struct Backward {
  Block block;
  Array rowCotangent, sumCotangent, inputGradients[kMaxTerms];
  // Kept only for the tables' gradients.
  Array hiddenCotangent;
  // The output weight's gradient, and then the transposes of the others.
  Partials partials;
};

void addColumns(float* totals, int rows, int columns, ConstRows values) {
  for (int at = 0; at < columns; at += kFloats) {
    Floats total{};
    for (int row = 0; row < rows; row++) total += load(&values(row, at));
    store(totals + at, load(totals + at) + total);
  }
}

class BackwardTask : Backward {
 public:
  BackwardTask(const Backward& backward, int64_t task, Workspace workspace)
      : Backward(backward),
        task_(task),
        layers_(block, workspace),
        weights_{workspace.copyOf(block.weights[0]), workspace.copyOf(block.weights[1])},
        outputWeight_(workspace.copyOf(block.outputWeight)),
        slopes_(workspace.tile(block.width)),
        activations_(workspace.tile(block.width)),
        outer_(workspace.tile(block.width)),
        cotangent_(workspace.tile(block.width)) {
    partials.clear(task);
  }

  void tile(int64_t first, int rows) {
    const int width = block.width;
    expect(first, rows);
    layers_.hidden(first, rows, slopes_);
    activate(rows);
    gatherCotangent(first, rows);
    if (block.gain.data) throughNorm(rows);
    const Rows outer = block.gain.data ? outer_ : cotangent_;
    addColumns(partials.vector(task_, kOutputBias), rows, block.outputs, outer);
    addOuterProducts(0, rows, block.outputs, outer, activations_);

    const Rows inner = activations_;
    multiply(layers_.ahead, rows, width, block.outputs, outer, outputWeight_, inner);
    throughActivation(first, rows, inner);
    addColumns(partials.vector(task_, kBias), rows, width, inner);
    for (int term = 0; term < block.terms; term++) {
      const Array &input = block.inputs[term], &gradient = inputGradients[term];
      addOuterProducts(term + 1, rows, input.columns, input.from(first, 0), inner);
      if (!gradient.data) continue;
      const ConstRows start = term == 0 && block.residual ? cotangent_ : ConstRows{};
      multiplyInto(layers_.ahead, rows, input.columns, width, inner, weights_[term], gradient.from(first, 0), slopes_,
                   start);
    }
  }

 private:
  // In the order of need.
  void expect(int64_t first, int rows) {
    Lookahead& ahead = layers_.ahead;
    layers_.expectGathers(first, rows);
    rowCotangent.expect(ahead, first);
    if (sumCotangent.data) sumCotangent.expect(ahead, block.sumIndex + first, rows);
    hiddenCotangent.expect(ahead, first);
    for (const Array& gradient : inputGradients) gradient.expect(ahead, first);
    layers_.expectInputs(first + rows);
  }

  void activate(int rows) {
    const int width = block.width;
    for (int row = 0; row < rows; row++) {
      float *slope = &slopes_(row, 0), *activation = &activations_(row, 0);
      for (int at = 0; at < width; at += kFloats) {
        const Floats z = load(slope + at), gate = sigmoid(z), value = z * gate;
        store(activation + at, value);
        store(slope + at, gate + value * (1.f - gate));
      }
    }
  }

  // The rows' own cotangent, plus that of the sums they went into.
  void gatherCotangent(int64_t first, int rows) {
    for (int row = 0; row < rows; row++) {
      const float* own = rowCotangent.data ? &rowCotangent(first + row, 0) : nullptr;
      const float* shared = sumCotangent.data ? &sumCotangent(block.sumIndex[first + row], 0) : nullptr;
      float* to = &cotangent_(row, 0);
      forVectors(block.outputs, [&](int at, auto lanes) {
        store(to + at,
              (own ? loadLanes(own + at, lanes) : Floats{}) + (shared ? loadLanes(shared + at, lanes) : Floats{}));
      });
    }
  }

  void throughNorm(int rows) {
    const int width = block.width;
    const float *gain = layers_.gain, share = 1.f / width;
    float scales[kRowsPerTile], means[kRowsPerTile], slants[kRowsPerTile];
    layers_.output(rows, activations_, outer_);
    layers_.standardise(rows, outer_, scales);
    addColumns(partials.vector(task_, kShift), rows, width, cotangent_);
    float* gainGradient = partials.vector(task_, kGain);
    for (int row = 0; row < rows; row++) {
      const float *cotangent = &cotangent_(row, 0), *standard = &outer_(row, 0);
      Floats mean{}, slant{};
      for (int at = 0; at < width; at += kFloats) {
        const Floats product = load(cotangent + at) * load(standard + at);
        mean += load(cotangent + at) * load(gain + at);
        slant += product * load(gain + at);
        store(gainGradient + at, load(gainGradient + at) + product);
      }
      means[row] = sumOfLanes(mean) * share;
      slants[row] = sumOfLanes(slant) * share;
    }
    for (int row = 0; row < rows; row++) {
      const float *cotangent = &cotangent_(row, 0), scale = scales[row], mean = means[row], slant = slants[row];
      float* value = &outer_(row, 0);
      for (int at = 0; at < width; at += kFloats) {
        store(value + at, (load(cotangent + at) * load(gain + at) - mean - load(value + at) * slant) * scale);
      }
    }
  }

  void throughActivation(int64_t first, int rows, Rows inner) {
    for (int row = 0; row < rows; row++) {
      float *value = &inner(row, 0), *kept = hiddenCotangent.data ? &hiddenCotangent(first + row, 0) : nullptr;
      const float* slope = &slopes_(row, 0);
      forVectors(block.width, [&](int at, auto lanes) {
        const Floats product = load(value + at) * load(slope + at);
        store(value + at, product);
        if (kept) storeLanes(kept + at, product, lanes);
      });
    }
  }

  void addOuterProducts(int index, int rows, int leftColumns, ConstRows left, ConstRows right) {
    const Rows sum = partials.matrix(task_, index);
    multiply(layers_.ahead, leftColumns, block.width, rows, left.transposed(), right, sum, sum);
  }

  int64_t task_;
  Layers layers_;
  Rows weights_[kMaxTerms], outputWeight_;
  Rows slopes_, activations_, outer_, cotangent_;
};

SLIPWAY_INLINE void prefetchRow(const float* row, int columns) {
  for (int column = 0; column < columns; column += 16) __builtin_prefetch(row + column, 0, 2);
}

struct TableGradient {
  Array sums;
  const int32_t *offsets, *order;

  void run(const Array& rows, Share segments) const {
    constexpr int kLookAhead = 8;
    for (int64_t segment = segments.begin; segment < segments.end; segment++) {
      float* sum = &sums(segment, 0);
      std::memset(sum, 0, sizeof(float) * sums.columns);
      for (int at = offsets[segment]; at < offsets[segment + 1]; at++) {
        if (order && at + kLookAhead < rows.rows) prefetchRow(&rows(order[at + kLookAhead], 0), rows.columns);
        addRow(sum, &rows(order ? order[at] : at, 0), sums.columns);
      }
    }
  }
};

void recordBlockGradient(const Dispatch& dispatch, Recorder& recorder) {
  const Roles given = Roles::given(dispatch), results = Roles::results(dispatch);
  const Block block(dispatch);
  const Partials partials{results.scratch(0), padded(block.width), block.terms + 1};
  const Backward backward{block,   given("rows"), given("sums"), {results("x0"), results("x1")}, results.scratch(1),
                          partials};
  const int64_t tasks = partials.tasks.rows;
  recorder.add({tasks, 3 * block.nanoseconds(), Workspace::bytes(block.width, 6, 4)},
               [=](int64_t index, const Worker& worker) {
                 BackwardTask task(backward, index, Workspace(worker));
                 Share(block.rows, index, tasks).forTiles([&](int64_t first, int rows) { task.tile(first, rows); });
               });

  const Array weights[] = {results("outputWeight"), results("weight0"), results("weight1")};
  const Array vectors[] = {results("bias"), results("outputBias"), results("gain"), results("shift")};
  const auto tableOf = [&](int term) {
    return TableGradient{results("table", term), dataOf<int32_t>(given("offsets", term)),
                         dataOf<int32_t>(given("order", term))};
  };
  const TableGradient tables[] = {tableOf(0), tableOf(1)};
  const int64_t shares = backward.hiddenCotangent.data ? tasks : 0;
  recorder.add({shares + partials.matrices, 0.1 * block.nanoseconds()}, [=](int64_t task, const Worker&) {
    if (task < shares) {
      for (const TableGradient& table : tables) table.run(backward.hiddenCotangent, {table.sums.rows, task, shares});
      return;
    }
    const int index = task - shares;
    partials.finish(partials.matrix(0, index).data, weights[index], index > 0);
    for (int i = 0; i < 4 && index == 0; i++) partials.finish(partials.vector(0, i), vectors[i], false);
  });
}

SLIPWAY_CPU_KERNEL(mlpGradient, recordBlockGradient)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
