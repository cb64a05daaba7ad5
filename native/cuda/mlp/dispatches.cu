// The kernels of `mlp`, `project` and their gradients: from a dispatch's operands to launches.
#include "addon/roles.h"
#include "cuda/mlp/launch.cuh"

namespace slipway::cuda::mlp {
namespace {

Table tableOf(const Operand* rows) { return rows ? Table{rows->data, int(rows->extent(1))} : Table{}; }

Matrix matrixOf(const Operand* operand) {
  if (!operand) return {};
  if (operand->rank == 1) return {operand->as<float>(), 1, int(operand->extent(0)), 0};
  return {operand->as<float>(), int(operand->extent(0)), int(operand->extent(1)), int(operand->stride(0))};
}

Segments segmentsOf(const Operand* sums, const Operand* offsets, const Operand* order) {
  return sums ? Segments{offsets->as<int>(), dataOf<int>(order), int(sums->extent(0)), tableOf(sums)} : Segments{};
}

__global__ void probe() {}

// A build for Ampere alone runs on Hopper too, but lacks its instructions.
bool runsHopperCode() {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, probe), "inspecting a kernel");
  return attributes.ptxVersion == 90;
}

Launch launchOf(const Dispatch& dispatch, const Context& context) {
  const Operand* scratch = Roles::results(dispatch).scratch(0);
  const size_t bytes = scratch ? scratch->size() * bytesOf(scratch->dtype) : 0;
  return {context, runsHopperCode(), dispatch.text("precision") == "bfloat16", dataOf<char>(scratch), bytes};
}

Block blockOf(const Dispatch& dispatch) {
  const Roles given = Roles::given(dispatch);
  Block block{int(given("x0")->extent(0)), int(given("bias")->size()), given("x1") ? 2 : 1};
  for (int term = 0; term < kMaxTerms; ++term) {
    block.inputs[term] = tableOf(given("x", term));
    block.weights[term] = matrixOf(given("weight", term));
    block.gathers[term] = {tableOf(given("table", term)), dataOf<int>(given("index", term))};
  }
  block.bias = matrixOf(given("bias"));
  block.outputWeight = matrixOf(given("outputWeight"));
  block.outputBias = matrixOf(given("outputBias"));
  block.gain = matrixOf(given("gain"));
  block.shift = matrixOf(given("shift"));
  block.residual = dispatch.flag("residual");
  return block;
}

void recordBlock(const Dispatch& dispatch, const Context& context) {
  const Roles given = Roles::given(dispatch), results = Roles::results(dispatch);
  Launch launch = launchOf(dispatch, context);
  blockForward(launch,
               {blockOf(dispatch), tableOf(results("rows")), segmentsOf(results("sums"), given("sumOffsets"), nullptr),
                dispatch.flag("evenSums") ? given("sumIndex")->as<int>() : nullptr});
}

void recordBlockGradient(const Dispatch& dispatch, const Context& context) {
  const Roles given = Roles::given(dispatch), results = Roles::results(dispatch);
  BlockBackward arguments{blockOf(dispatch), tableOf(given("rows"))};
  if (given("sums")) arguments.sumCotangent = {tableOf(given("sums")), given("sumIndex")->as<int>()};
  for (int term = 0; term < kMaxTerms; ++term) {
    arguments.inputGradients[term] = tableOf(results("x", term));
    arguments.tableGradients[term] = segmentsOf(results("table", term), given("offsets", term), given("order", term));
    arguments.weightGradients[term] = matrixOf(results("weight", term));
  }
  arguments.biasGradient = matrixOf(results("bias"));
  arguments.outputWeightGradient = matrixOf(results("outputWeight"));
  arguments.outputBiasGradient = matrixOf(results("outputBias"));
  arguments.gainGradient = matrixOf(results("gain"));
  arguments.shiftGradient = matrixOf(results("shift"));
  Launch launch = launchOf(dispatch, context);
  blockBackward(launch, arguments);
}

template <bool Back>
void recordProjection(const Dispatch& dispatch, const Context& context) {
  const Roles given = Roles::given(dispatch), results = Roles::results(dispatch);
  Projection arguments{int(given("x")->extent(0)), given("weight1") ? 2 : 1, tableOf(given("x"))};
  for (int term = 0; term < kMaxTerms; ++term) {
    arguments.weights[term] = matrixOf(given("weight", term));
    arguments.images[term] = tableOf((Back ? given : results)("image", term));
    arguments.weightGradients[term] = matrixOf(results("weight", term));
  }
  arguments.addend = tableOf(given("addend"));
  arguments.inputGradient = tableOf(results("x"));
  Launch launch = launchOf(dispatch, context);
  (Back ? projectBackward : projectForward)(launch, arguments);
}

SLIPWAY_CUDA_KERNEL(mlp, recordBlock)
SLIPWAY_CUDA_KERNEL(mlpGradient, recordBlockGradient)
SLIPWAY_CUDA_KERNEL(project, recordProjection<false>)
SLIPWAY_CUDA_KERNEL(projectGradient, recordProjection<true>)

}  // namespace

void* Launch::take(size_t bytes) {
  bytes = roundUp(bytes, 256);
  if (bytes > scratchBytes) fail("A perceptron kernel was given too little scratch memory.");
  scratchBytes -= bytes;
  return (scratch += bytes) - bytes;
}

}  // namespace slipway::cuda::mlp
