#include "cpu/basic/strided.h"

namespace slipway::cpu::SLIPWAY_ISA {

template <class T>
const T* readRun(const Operand& operand, int64_t offset, int64_t stride, int64_t count, T* buffer) {
  if (operand.dtype == kDType<T> && stride == 1) return operand.as<T>() + offset;
  withElement(operand, offset, [&](const auto* from) {
    if (stride == 0 && count > 0) {
      std::fill_n(buffer, count, static_cast<T>(*from));
    } else if (stride == 1) {
      for (int64_t i = 0; i < count; i++) buffer[i] = from[i];
    } else {
      for (int64_t i = 0; i < count; i++) buffer[i] = from[i * stride];
    }
  });
  return buffer;
}

template <class T>
void writeRun(const Operand& operand, int64_t offset, int64_t stride, int64_t count, const T* values) {
  withElement(operand, offset, [&](auto* to) {
    if (stride != 1) {
      for (int64_t i = 0; i < count; i++) to[i * stride] = values[i];
    } else if (static_cast<const void*>(to) != values) {
      for (int64_t i = 0; i < count; i++) to[i] = values[i];
    }
  });
}

template const float* readRun(const Operand&, int64_t, int64_t, int64_t, float*);
template const double* readRun(const Operand&, int64_t, int64_t, int64_t, double*);
template void writeRun(const Operand&, int64_t, int64_t, int64_t, const float*);
template void writeRun(const Operand&, int64_t, int64_t, int64_t, const double*);

}  // namespace slipway::cpu::SLIPWAY_ISA
