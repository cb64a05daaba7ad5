#include "cpu/mlp/layers.h"

namespace slipway::cpu::SLIPWAY_ISA::mlp {

constexpr float kNormEpsilon = 1e-5f;

Block::Block(const Dispatch& dispatch) {
  const Roles given = Roles::given(dispatch);
  for (int term = 0; term < kMaxTerms; term++) {
    inputs[term] = given("x", term);
    weights[term] = given("weight", term);
    tables[term] = given("table", term);
    indices[term] = dataOf<int32_t>(given("index", term));
  }
  bias = given("bias");
  outputWeight = given("outputWeight");
  outputBias = given("outputBias");
  gain = given("gain");
  shift = given("shift");
  sumIndex = dataOf<int32_t>(given("sumIndex"));
  residual = dispatch.flag("residual");
  rows = inputs[0].rows;
  width = bias.columns;
  outputs = outputBias.columns;
  terms = inputs[1].data ? 2 : 1;
}

Layers::Layers(const Block& block, Workspace& workspace)
    : block(block),
      weights{workspace.transposeOf(block.weights[0]), workspace.transposeOf(block.weights[1])},
      outputWeight(workspace.transposeOf(block.outputWeight)),
      bias(workspace.copyOf(block.bias).data),
      outputBias(workspace.copyOf(block.outputBias).data),
      gain(workspace.copyOf(block.gain).data),
      shift(workspace.copyOf(block.shift).data) {}

void Layers::hidden(int64_t first, int rows, Rows to) {
  const int width = block.width;
  for (int term = 0; term < block.terms; term++) {
    const Array& input = block.inputs[term];
    multiply(ahead, rows, width, input.columns, input.from(first, 0), weights[term], to,
             term ? to : ConstRows{bias, 0});
  }
  for (int term = 0; term < kMaxTerms && block.indices[term]; term++) {
    const Rows table = block.tables[term];
    const int32_t* index = block.indices[term] + first;
    for (int row = 0; row < rows; row++) addRow(&to(row, 0), &table(index[row], 0), width);
  }
}

void Layers::output(int rows, ConstRows activations, Rows to) {
  multiply(ahead, rows, block.outputs, block.width, activations, outputWeight, to, {outputBias, 0});
}

void Layers::expectGathers(int64_t first, int rows) {
  ahead.clear();
  for (int term = 0; term < kMaxTerms && block.indices[term]; term++) {
    block.tables[term].expect(ahead, block.indices[term] + first, rows);
  }
}

void Layers::expectInputs(int64_t first) {
  for (const Array& input : block.inputs) input.expect(ahead, first);
}

// Each pass goes over all rows, so that the latency of one row's sum overlaps with the next rows.
void Layers::standardise(int rows, Rows values, float* scales) const {
  const int width = block.width;
  const float share = 1.f / width;
  float means[kRowsPerTile];
  for (int row = 0; row < rows; row++) {
    Floats total{};
    for (int at = 0; at < width; at += kFloats) total += load(&values(row, 0) + at);
    means[row] = sumOfLanes(total) * share;
  }
  for (int row = 0; row < rows; row++) {
    float* value = &values(row, 0);
    const float mean = means[row];
    Floats squares{};
    forVectors(width, [&](int at, auto lanes) {
      storeLanes(value + at, load(value + at) - mean, lanes);
      squares += load(value + at) * load(value + at);
    });
    scales[row] = sumOfLanes(squares);
  }
  for (int row = 0; row < rows; row++) scales[row] = 1 / std::sqrt(scales[row] * share + kNormEpsilon);
  for (int row = 0; row < rows; row++) {
    float* value = &values(row, 0);
    const float scale = scales[row];
    for (int at = 0; at < width; at += kFloats) store(value + at, load(value + at) * scale);
  }
}

}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
