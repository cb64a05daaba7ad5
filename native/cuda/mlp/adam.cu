#include "cuda/kernel.cuh"

namespace slipway::cuda {
namespace {

constexpr int kThreads = 256;

// The shares are one minus each decay, taken in float64.
__global__ void updateParameters(int64_t count, const float* gradients, const float* schedule, float* parameters,
                                 float* first, float* second, float firstShare, float secondShare, float epsilon) {
  const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= count) return;
  const float gradient = gradients[i];
  const float mean = first[i] + firstShare * (gradient - first[i]);
  const float square = second[i] + secondShare * (gradient * gradient - second[i]);
  parameters[i] -= schedule[0] * mean / (sqrtf(square * schedule[1]) + epsilon);
  first[i] = mean;
  second[i] = square;
}

void recordAdam(const Dispatch& dispatch, const Context& context) {
  const auto &in = dispatch.inputs, &out = dispatch.outputs;
  context.launch(updateParameters, ceilDiv(in[0].size(), kThreads), kThreads, 0, in[0].size(), in[0].as<float>(),
                 in[1].as<float>(), out[0].as<float>(), out[1].as<float>(), out[2].as<float>(),
                 float(1 - dispatch.number("firstDecay")), float(1 - dispatch.number("secondDecay")),
                 float(dispatch.number("epsilon")));
}

SLIPWAY_CUDA_KERNEL(adam, recordAdam)

}  // namespace
}  // namespace slipway::cuda
