// The Legendre transforms, an order to a task. Degrees of either parity are summed apart, which serves both
// hemispheres.
#include "cpu/kernel.h"
#include "cpu/simd.h"
#include "cpu/swe/formulas.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

using namespace swe;

// Long and short orders alternate, so that any run of tasks has the same work.
int orderOf(int64_t task, int orders) { return task % 2 ? orders - 1 - task / 2 : task / 2; }

template <class T>
Phase perOrder(const Spectrum<T>& spectrum, int64_t scratchElements) {
  return {spectrum.orders, spectrum.orders * spectrum.orders * (10 + 0.1 * spectrum.rings),
          scratchElements * int64_t{sizeof(T)}};
}

template <class T>
void synthesiseOrder(const Spectrum<T>& spectrum, int m, T* coefficients, T* modes) {
  const int degrees = spectrum.degrees(), rings = spectrum.rings;
  for (int l = m; l < degrees; l++) {
#pragma GCC unroll 8
    for (int row = 0; row < 2 * kGridFields; row++) {
      coefficients[2 * kGridFields * l + row] = spectrum.coefficient(m, row / kGridFields, row % kGridFields, l);
    }
  }
  for (int ring = 0; ring < rings; ring += kLanes<T>) {
    Vec<T> sums[2][2 * kGridFields];
    for (int parity = 0; parity < 2; parity++) {
      Vec<T> sum[2 * kGridFields]{};
      for (int l = m + parity; l < degrees; l += 2) {
        const Vec<T> function = load(spectrum.legendre(m, l) + ring);
        for (int row = 0; row < 2 * kGridFields; row++) sum[row] += function * coefficients[2 * kGridFields * l + row];
      }
      for (int row = 0; row < 2 * kGridFields; row++) sums[parity][row] = sum[row];
    }
    for (int row = 0; row < 2 * kGridFields; row++) {
      const Vec<T> scale = load(spectrum.scale(row % kGridFields >= 2, m) + ring);
      T* north = modes + (int64_t{m} * 2 * kGridFields + row) * 2 * rings + ring;
      store(north, (sums[0][row] + sums[1][row]) * scale);
      store(north + rings, (sums[0][row] - sums[1][row]) * scale);
    }
  }
}

template <class T>
void synthesis(const Dispatch& dispatch, Recorder& recorder) {
  const Spectrum<T> spectrum(dispatch);
  T* modes = dispatch.outputs[0].as<T>();
  recorder.add(perOrder(spectrum, 2 * kGridFields * spectrum.degrees()), [=](int64_t task, const Worker& worker) {
    synthesiseOrder(spectrum, orderOf(task, spectrum.orders), static_cast<T*>(worker.scratch), modes);
  });
}

constexpr int kFluxRows = 2 * kFluxFields;

template <class T>
void tendencyOfOrder(const Spectrum<T>& spectrum, int m, const T* fluxes, T* scratch, T* tendency) {
  const int rings = spectrum.rings;
  T* folded = scratch;  // [parity, row, ring]
  T* projected = scratch + 2 * kFluxRows * rings;
  for (int row = 0; row < kFluxRows; row++) {
    const T* modes = fluxes + (int64_t{m} * kFluxRows + row) * 2 * rings;
    for (int ring = 0; ring < rings; ring += kLanes<T>) {
      const Vec<T> scale = load(spectrum.scale(row % kFluxFields < 4, m) + ring);
      const Vec<T> north = load(modes + ring), south = load(modes + rings + ring);
      store(folded + row * rings + ring, (north + south) * scale);
      store(folded + (kFluxRows + row) * rings + ring, (north - south) * scale);
    }
  }
  for (int l = m; l < spectrum.degrees(); l++) {
    const T* rows = folded + (l - m) % 2 * kFluxRows * rings;
    Vec<T> sum[kFluxRows]{};
    for (int ring = 0; ring < rings; ring += kLanes<T>) {
      const Vec<T> function = load(spectrum.legendre(m, l) + ring);
      for (int row = 0; row < kFluxRows; row++) sum[row] += function * load(rows + row * rings + ring);
    }
#pragma GCC unroll 10
    for (int row = 0; row < kFluxRows; row++) projected[l * kFluxRows + row] = sumOfLanes(sum[row]);
  }
#pragma GCC unroll 6
  for (int row = 0; row < 2 * kStateFields; row++) {
    const int part = row / kStateFields, field = row % kStateFields;
    for (int l = 0; l < spectrum.orders; l++) {
      tendency[spectrum.stateIndex(m, part, field, l)] = spectrum.tendency(projected, m, part, field, l);
    }
  }
}

template <class T>
void tendency(const Dispatch& dispatch, Recorder& recorder) {
  const Spectrum<T> spectrum(dispatch);
  const T* fluxes = dispatch.inputs[4].as<T>();
  T* out = dispatch.outputs[0].as<T>();
  const Phase phase = perOrder(spectrum, kFluxRows * (2 * spectrum.rings + spectrum.degrees()));
  recorder.add(phase, [=](int64_t task, const Worker& worker) {
    tendencyOfOrder(spectrum, orderOf(task, spectrum.orders), fluxes, static_cast<T*>(worker.scratch), out);
  });
}

}  // namespace

SLIPWAY_CPU_KERNEL(sweSynthesis, byPrecision<synthesis<float>, synthesis<double>, Recorder>)
SLIPWAY_CPU_KERNEL(sweTendency, byPrecision<tendency<float>, tendency<double>, Recorder>)

}  // namespace slipway::cpu::SLIPWAY_ISA
