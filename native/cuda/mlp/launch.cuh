// What the perceptron kernels take, and the host functions that launch them.
#pragma once

#include <vector>

#include "cuda/kernel.cuh"

namespace slipway::cuda::mlp {

// Rows of at most this many columns are float32 in either precision. Wider ones hold a multiple of 8 columns.
constexpr int kNarrow = 4;
constexpr int kMaxTerms = 2;

// Contiguous rows of activations; absent when `data` is null.
struct Table {
  void* data;
  int width;
};

// A float32 parameter or its gradient, as [outputs, inputs]. A vector has one row.
struct Matrix {
  float* data;
  int rows, columns, stride;
};

struct Gather {
  Table table;
  const int* index;
};

// Segment s adds the rows order[offsets[s] .. offsets[s + 1]); a null `order` is the identity.
struct Segments {
  const int* offsets;
  const int* order;
  int count;
  Table sums;
};

struct Block {
  int rows, width, terms;
  Table inputs[kMaxTerms];
  Matrix weights[kMaxTerms];
  Gather gathers[kMaxTerms];
  Matrix bias, outputWeight, outputBias, gain, shift;
  bool residual;
};

struct BlockForward {
  Block block;
  Table output;
  Segments segments;
  // Each row's segment. Given only when no segment is empty or long, so that runs of them share out evenly.
  const int* sumIndex;
};

struct BlockBackward {
  Block block;
  Table rowCotangent;
  Gather sumCotangent;
  Table inputGradients[kMaxTerms];
  Segments tableGradients[kMaxTerms];
  Matrix weightGradients[kMaxTerms];
  Matrix biasGradient, outputWeightGradient, outputBiasGradient, gainGradient, shiftGradient;
};

// Forward, images[i] = input weights[i]^T. Backward, `images` holds their cotangents.
struct Projection {
  int rows, count;
  Table input;
  Matrix weights[kMaxTerms];
  Table images[kMaxTerms];
  Table addend, inputGradient;
  Matrix weightGradients[kMaxTerms];
};

struct Launch : Context {
  // Whether the kernels were built with Hopper's instructions.
  bool hopper;
  bool bfloat16;
  char* scratch;
  size_t scratchBytes;

  // Takes the next piece of the dispatch's scratch memory.
  void* take(size_t bytes);
  Table takeTable(int rows, int width) { return {take(size_t(rows) * width * (bfloat16 ? 2 : 4)), width}; }
};

void blockForward(Launch& launch, BlockForward arguments);
void blockBackward(Launch& launch, const BlockBackward& arguments);
// Faster forms for the blocks that suit Hopper's instructions: up to 128 columns, and above.
bool suitsOnChip(const Launch& launch, const BlockBackward& arguments);
void blockBackwardOnChip(Launch& launch, const BlockBackward& arguments);
bool suitsWide(const Launch& launch, const Block& block);
bool suitsWide(const Launch& launch, const BlockBackward& arguments);
void blockForwardWide(Launch& launch, BlockForward arguments);
void blockBackwardWide(Launch& launch, const BlockBackward& arguments);
void projectForward(Launch& launch, const Projection& arguments);
void projectBackward(Launch& launch, const Projection& arguments);

// Sums `rows` by one or two groupings at once.
void sumRows(Launch& launch, Table rows, Segments first, Segments second = {});

// weight = cotangent^T input, and bias = the column sums of the cotangent.
struct OuterProduct {
  Table cotangent, input;
  Matrix weight, bias;
};

// `count` partial results of `target`, `pitch` floats apart, whose rows are `stride` floats apart.
struct Partials {
  const float* data;
  int count, pitch, stride;
  Matrix target;
};

// Sums the products over all rows, and finishes the partial results `others` of an earlier kernel with them.
void weightGradients(Launch& launch, int rows, const OuterProduct* products, int count,
                     std::vector<Partials> others = {});
// The same for wide bfloat16 rows on Hopper.
void wideGradients(Launch& launch, int rows, const OuterProduct* products, int count, std::vector<Partials> others);
void addPartials(Launch& launch, const Partials* partials, int count);

}  // namespace slipway::cuda::mlp
