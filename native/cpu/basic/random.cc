#include "addon/philox.h"
#include "cpu/basic/strided.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

template <class T>
void recordAs(const Dispatch& dispatch, Recorder& recorder) {
  const Operand &key = dispatch.inputs[0], out = leading(dispatch.outputs[0], dispatch.outputs[0].rank);
  const uint32_t stream = dispatch.integer("stream");
  addRanges(recorder, out.size(), 25, 0, [=](int64_t begin, int64_t end, const Worker&) {
    for (int64_t i = begin; i < end; i++) {
      const auto [first, second] = philox(i, stream, key.as<uint32_t>()[0], key.as<uint32_t>()[key.stride(0)]);
      const T value = std::sqrt(-2 * std::log(uniformFrom<T>(first))) * std::cos(T(2 * M_PI) * uniformFrom<T>(second));
      withElement(out, offsetOf(out, i), [&](auto* to) { *to = value; });
    }
  });
}

void record(const Dispatch& dispatch, Recorder& recorder) {
  (anyFloat64(dispatch) ? recordAs<double> : recordAs<float>)(dispatch, recorder);
}

SLIPWAY_CPU_KERNEL(randomNormal, record)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
