// The planar tendency, a row to a task.
#include <algorithm>

#include "cpu/kernel.h"
#include "cpu/simd.h"
#include "cpu/swe/formulas.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

using namespace swe;

constexpr int kHalo = 2;

// `padded` takes the row's fields with their periodic ends.
template <class T>
void planarRow(const Plane<T>& plane, int x, T* padded) {
  const int width = plane.sides[1], pitch = width + 2 * kHalo;
  const T* rows[3][2 * kHalo + 1];
  for (int field = 0; field < 3; field++) {
    for (int shift = -kHalo; shift <= kHalo; shift++)
      rows[field][kHalo + shift] = plane.state + plane.index(field, x + shift, 0);
    const T* row = rows[field][kHalo];
    std::copy_n(row, kHalo, std::copy_n(row, width, std::copy_n(row + width - kHalo, kHalo, padded + field * pitch)));
  }
  for (int y = 0; y < width; y += kLanes<T>) {
    const int count = std::min(kLanes<T>, width - y);
    const auto read = [&](int field, int axis, int shift) {
      return loadFirst((axis == 0 ? rows[field][kHalo + shift] : padded + field * pitch + kHalo + shift) + y, count);
    };
    Vec<T> rates[3];
    plane.rates(read, rates);
    for (int field = 0; field < 3; field++) storeFirst(plane.tendency + plane.index(field, x, y), rates[field], count);
  }
}

template <class T>
void planar(const Dispatch& dispatch, Recorder& recorder) {
  const Plane<T> plane(dispatch);
  const auto [height, width] = plane.sides;
  recorder.add({height, 3.0 * height * width, 3 * (width + 2 * kHalo) * int64_t{sizeof(T)}},
               [=](int64_t x, const Worker& worker) { planarRow(plane, x, static_cast<T*>(worker.scratch)); });
}

}  // namespace

SLIPWAY_CPU_KERNEL(swePlanarTendency, byPrecision<planar<float>, planar<double>, Recorder>)

}  // namespace slipway::cpu::SLIPWAY_ISA
