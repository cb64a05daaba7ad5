// From Fourier modes to the grid, through the products and back, for one vector of latitudes to a task. The transforms
// are matrix products over one quadrant: at these lengths they cost little more than an FFT, and take any length.
#include "cpu/kernel.h"
#include "cpu/simd.h"
#include "cpu/swe/formulas.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

using namespace swe;

// Longitudes or orders whose sums stay in registers together. A quadrant's length is a multiple of it.
constexpr int kBlock = kVectorRegisters / 8;

// sums[b][field] = Σ over k < count of waves[b][k · waveStride] · values[k · valueStride + field].
template <int fields, class T>
SLIPWAY_INLINE void multiply(const T* const (&waves)[kBlock], int waveStride, const Vec<T>* values, int valueStride,
                             int count, Vec<T> (&sums)[kBlock][fields]) {
  for (auto& row : sums) {
    for (auto& sum : row) sum = Vec<T>{};
  }
  for (int64_t k = 0; k < count; k++) {
#pragma GCC unroll 4
    for (int b = 0; b < kBlock; b++) {
      const Vec<T> wave = splat(waves[b][k * waveStride]);
#pragma GCC unroll 5
      for (int field = 0; field < fields; field++) sums[b][field] += wave * values[k * valueStride + field];
    }
  }
}

template <class T>
struct Fluxes {
  using Sums = Vec<T>[4][kFluxFields];

  const T *modes, *basis, *coriolis;
  T* fluxes;
  int orders, quadrant, latitudes;

  void run(int latitude, void* scratch) const {
    auto* points = static_cast<Sums*>(scratch);
    auto* packed = reinterpret_cast<Vec<T>*>(points + quadrant);
    for (int64_t row = 0; row < 2 * kGridFields * orders; row++) packed[row] = load(modes + row * latitudes + latitude);
    for (int kind = 0; kind < 4; kind++) toGrid(packed, kind / 2, kind % 2, points);
    for (int j = 0; j < quadrant; j++) fluxesAt(points[j], load(coriolis + latitude));
    for (int kind = 0; kind < 4; kind++) toModes(points, kind / 2, kind % 2, fluxes + latitude);
  }

  void toGrid(const Vec<T>* packed, int part, int parity, Sums* points) const {
    const int first = 2 * parity + part;
    for (int j = 0; j < quadrant; j += kBlock) {
      const T* waves[kBlock];
      for (int b = 0; b < kBlock; b++) waves[b] = basis + (j + b) * 2 * orders + first;
      Vec<T> sums[kBlock][kGridFields];
      multiply(waves, 4, packed + first * kGridFields, 4 * kGridFields, (orders + 1 - parity) / 2, sums);
#pragma GCC unroll 4
      for (int b = 0; b < kBlock; b++) {
        for (int field = 0; field < kGridFields; field++) points[j + b][2 * part + parity][field] = sums[b][field];
      }
    }
  }

  void toModes(const Sums* points, int part, int parity, T* out) const {
    for (int m = parity; m < orders; m += 2 * kBlock) {
      // Past the last order, a block repeats its first.
      const auto rowOf = [&](int b) -> int64_t { return 2 * (m + 2 * b < orders ? m + 2 * b : m) + part; };
      const T* waves[kBlock];
      for (int b = 0; b < kBlock; b++) waves[b] = basis + rowOf(b);
      Vec<T> sums[kBlock][kFluxFields];
      multiply(waves, 2 * orders, &points[0][2 * part + parity][0], 4 * kFluxFields, quadrant, sums);
#pragma GCC unroll 4
      for (int b = 0; b < kBlock; b++) {
        for (int field = 0; field < kFluxFields; field++) {
          store(out + (rowOf(b) * kFluxFields + field) * latitudes, sums[b][field]);
        }
      }
    }
  }
};

template <class T>
void fluxes(const Dispatch& dispatch, Recorder& recorder) {
  const auto& in = dispatch.inputs;
  const Fluxes<T> work{in[0].as<T>(),        in[1].as<T>(),
                       in[2].as<T>(),        dispatch.outputs[0].as<T>(),
                       int(in[0].extent(0)), int(in[1].extent(0) / 4),
                       int(in[2].size())};
  const int64_t tasks = work.latitudes / kLanes<T>;
  const int64_t vectors = 4 * kFluxFields * work.quadrant + 2 * kGridFields * work.orders;
  recorder.add({tasks, 3.0 * tasks * work.quadrant * work.orders, vectors * kVectorBytes},
               [=](int64_t task, const Worker& worker) { work.run(task * kLanes<T>, worker.scratch); });
}

}  // namespace

SLIPWAY_CPU_KERNEL(sweFluxes, byPrecision<fluxes<float>, fluxes<double>, Recorder>)

}  // namespace slipway::cpu::SLIPWAY_ISA
