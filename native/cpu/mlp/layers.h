// The steps of a block that the forward kernel takes and the backward kernel repeats.
#pragma once

#include "cpu/mlp/tiles.h"

namespace slipway::cpu::SLIPWAY_ISA::mlp {

struct Block {
  Array inputs[kMaxTerms], weights[kMaxTerms], tables[kMaxTerms];
  const int32_t* indices[kMaxTerms];
  Array bias, outputWeight, outputBias, gain, shift;
  const int32_t* sumIndex;
  bool residual;
  int rows, width, outputs, terms;

  explicit Block(const Dispatch& dispatch);

  // A rough time for one pass through the weights.
  double nanoseconds() const { return 0.03 * rows * width * width * (terms + 1); }
};

SLIPWAY_INLINE Floats sigmoid(Floats x) { return 1.f / (1.f + exponential(-x)); }

// A block's parameters, arranged for its products.
struct Layers {
  const Block& block;
  Rows weights[kMaxTerms], outputWeight;
  const float *bias, *outputBias, *gain, *shift;
  Lookahead ahead;

  Layers(const Block& block, Workspace& workspace);

  // The hidden layer before its activation.
  void hidden(int64_t first, int rows, Rows to);
  void output(int rows, ConstRows activations, Rows to);

  // Starts the queue afresh with what `hidden` gathers.
  void expectGathers(int64_t first, int rows);
  // Adds a later tile's inputs.
  void expectInputs(int64_t first);

  // Brings each row to mean 0 and variance 1, and gives the factors that did so.
  void standardise(int rows, Rows values, float* scales) const;
};

}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
