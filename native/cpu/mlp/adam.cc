#include "cpu/kernel.h"
#include "cpu/simd.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

constexpr int64_t kTaskSize = 16384;

void recordAdam(const Dispatch& dispatch, Recorder& recorder) {
  const int64_t count = dispatch.inputs[0].size();
  const float *gradients = dispatch.inputs[0].as<float>(), *schedule = dispatch.inputs[1].as<float>();
  const auto& state = dispatch.outputs;
  float *parameters = state[0].as<float>(), *first = state[1].as<float>(), *second = state[2].as<float>();
  const float firstShare = 1 - dispatch.number("firstDecay"), secondShare = 1 - dispatch.number("secondDecay");
  const float epsilon = dispatch.number("epsilon");
  recorder.add({ceilDiv(count, kTaskSize), 0.5 * count}, [=](int64_t task, const Worker&) {
    const int64_t end = std::min(count, (task + 1) * kTaskSize);
    const float rate = schedule[0], correction = schedule[1];
#pragma GCC ivdep
    for (int64_t i = task * kTaskSize; i < end; i++) {
      first[i] += firstShare * (gradients[i] - first[i]);
      second[i] += secondShare * (gradients[i] * gradients[i] - second[i]);
      parameters[i] -= rate * first[i] / (std::sqrt(second[i] * correction) + epsilon);
    }
  });
}

SLIPWAY_CPU_KERNEL(adam, recordAdam)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
