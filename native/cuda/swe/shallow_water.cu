// A spherical step moves a few megabytes, all within L2, so it is bound by latency: three launches, each about one wave
// of blocks. The operations' `supports` check that the shared memory asked for here exists.
#include "cpu/swe/formulas.h"
#include "cuda/instructions.cuh"
#include "cuda/kernel.cuh"

namespace slipway::cuda {
namespace {

using namespace swe;

constexpr int kWarp = 32;
constexpr int kWideBlock = 896;  // One thread for each of the 10 rows of 87 degrees at T85.
constexpr int kFluxRows = 2 * kFluxFields;
constexpr int kLatitudes = 2;  // To a block of the fluxes.

// A block takes one order and a warp's width of rings; each of its warps takes a field.
template <class T>
__global__ void synthesise(Spectrum<T> spectrum, T* modes) {
  const int m = blockIdx.y, field = threadIdx.y, degrees = spectrum.degrees(), rings = spectrum.rings;
  auto* coefficients = sharedMemory<Pack<T, 2>>() + field * degrees;
  for (int l = m + threadIdx.x; l < degrees; l += kWarp) {
    coefficients[l] = {spectrum.coefficient(m, 0, field, l), spectrum.coefficient(m, 1, field, l)};
  }
  __syncwarp();
  const int ring = blockIdx.x * kWarp + threadIdx.x;
  if (ring >= rings) return;
  T sums[2][2]{};
#pragma unroll
  for (int parity = 0; parity < 2; parity++) {
#pragma unroll 16
    for (int l = m + parity; l < degrees; l += 2) {
      const T function = spectrum.legendre(m, l)[ring];
      const Pack<T, 2> coefficient = coefficients[l];
      for (int part = 0; part < 2; part++) sums[parity][part] += function * coefficient.at[part];
    }
  }
  const T scale = spectrum.scale(field >= 2, m)[ring];
  for (int part = 0; part < 2; part++) {
    T* north = modes + ((2 * m + part) * kGridFields + field) * 2 * rings + ring;
    north[0] = (sums[0][part] + sums[1][part]) * scale;
    north[rings] = (sums[0][part] - sums[1][part]) * scale;
  }
}

template <class T>
struct Fluxes {
  const T* modes;
  const Pack<T, 2>* basis;
  const T* coriolis;
  T* fluxes;
  int orders, quadrant, latitudes;
};

template <class T>
__global__ void __launch_bounds__(kWideBlock) multiplyOnGrid(Fluxes<T> work) {
  using Sums = T[4][kFluxFields];
  constexpr int kColumns = kGridFields * kLatitudes;
  const int orders = work.orders, first = blockIdx.x * kLatitudes;
  Sums* points = sharedMemory<Sums>();                                                // [longitude, latitude]
  auto* packed = reinterpret_cast<Pack<T, 2>*>(points + work.quadrant * kLatitudes);  // [m, field, latitude]

  for (int item = threadIdx.x; item < orders * kColumns; item += blockDim.x) {
    const int m = item / kColumns, field = item % kColumns / kLatitudes;
    const T* real = work.modes + (2 * m * kGridFields + field) * work.latitudes + first + item % kLatitudes;
    packed[item] = {real[0], real[kGridFields * work.latitudes]};
  }
  __syncthreads();

  for (int item = threadIdx.x; item < work.quadrant * kColumns; item += blockDim.x) {
    const int j = item / kColumns, column = item % kColumns;
#pragma unroll
    for (int parity = 0; parity < 2; parity++) {
      T sums[2]{};
#pragma unroll 8
      for (int m = parity; m < orders; m += 2) {
        const Pack<T, 2> wave = work.basis[j * orders + m], mode = packed[m * kColumns + column];
        for (int part = 0; part < 2; part++) sums[part] += wave.at[part] * mode.at[part];
      }
      Sums& point = points[j * kLatitudes + column % kLatitudes];
      for (int part = 0; part < 2; part++) point[2 * part + parity][column / kLatitudes] = sums[part];
    }
  }
  __syncthreads();

  for (int item = threadIdx.x; item < work.quadrant * kLatitudes; item += blockDim.x) {
    fluxesAt(points[item], work.coriolis[first + item % kLatitudes]);
  }
  __syncthreads();

  for (int item = threadIdx.x; item < orders * kFluxFields * kLatitudes; item += blockDim.x) {
    const int latitude = item % kLatitudes, field = item / kLatitudes % kFluxFields,
              m = item / kLatitudes / kFluxFields;
    T sums[2]{};
#pragma unroll 8
    for (int j = 0; j < work.quadrant; j++) {
      const Pack<T, 2> wave = work.basis[j * orders + m];
      const Sums& point = points[j * kLatitudes + latitude];
      for (int part = 0; part < 2; part++) sums[part] += wave.at[part] * point[2 * part + m % 2][field];
    }
    for (int part = 0; part < 2; part++) {
      work.fluxes[((2 * m + part) * kFluxFields + field) * work.latitudes + first + latitude] = sums[part];
    }
  }
}

// Rows of shared memory are one access longer than their data, which spreads them over the banks.
constexpr int paddedRings(int rings) { return rings + 4; }

// A block takes one order, and a thread one row of one degree.
template <class T>
__global__ void __launch_bounds__(kWideBlock) project(Spectrum<T> spectrum, const T* fluxes, T* tendency) {
  const int m = blockIdx.x, rings = spectrum.rings, pitch = paddedRings(rings);
  T* folded = sharedMemory<T>();  // [parity, row, ring]
  T* projected = folded + 2 * kFluxRows * pitch;

  for (int item = threadIdx.x; item < kFluxRows * rings; item += blockDim.x) {
    const int row = item / rings, ring = item % rings;
    const T* north = fluxes + (m * kFluxRows + row) * 2 * rings + ring;
    const T scale = spectrum.scale(row % kFluxFields < 4, m)[ring];
    folded[row * pitch + ring] = (north[0] + north[rings]) * scale;
    folded[(kFluxRows + row) * pitch + ring] = (north[0] - north[rings]) * scale;
  }
  __syncthreads();

  for (int item = m * kFluxRows + threadIdx.x; item < spectrum.degrees() * kFluxRows; item += blockDim.x) {
    const int l = item / kFluxRows, row = (l - m) % 2 * kFluxRows + item % kFluxRows;
    const auto* functions = reinterpret_cast<const Pack<T, 4>*>(spectrum.legendre(m, l));
    const auto* values = reinterpret_cast<const Pack<T, 4>*>(folded + row * pitch);
    T sums[4]{};
#pragma unroll 4
    for (int quad = 0; quad < rings / 4; quad++) {
      const Pack<T, 4> function = functions[quad], value = values[quad];
      for (int lane = 0; lane < 4; lane++) sums[lane] += function.at[lane] * value.at[lane];
    }
    projected[item] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  __syncthreads();

  for (int item = threadIdx.x; item < 2 * kStateFields * spectrum.orders; item += blockDim.x) {
    const int row = item / spectrum.orders, l = item % spectrum.orders;
    const int part = row / kStateFields, field = row % kStateFields;
    tendency[spectrum.stateIndex(m, part, field, l)] = spectrum.tendency(projected, m, part, field, l);
  }
}

template <class T>
__global__ void differences(Plane<T> plane) {
  const int x = blockIdx.x, y = blockIdx.y * blockDim.x + threadIdx.x;
  if (y >= plane.sides[1]) return;
  const auto read = [&](int field, int axis, int shift) {
    return plane.state[plane.index(field, axis == 0 ? x + shift : x, axis == 1 ? y + shift : y)];
  };
  T rates[3];
  plane.rates(read, rates);
  for (int field = 0; field < 3; field++) plane.tendency[plane.index(field, x, y)] = rates[field];
}

template <class T>
void synthesis(const Dispatch& dispatch, const Context& context) {
  const Spectrum<T> spectrum(dispatch);
  context.launch(synthesise<T>, dim3(ceilDiv(spectrum.rings, kWarp), spectrum.orders), dim3(kWarp, kGridFields),
                 2 * kGridFields * spectrum.degrees() * sizeof(T), spectrum, dispatch.outputs[0].as<T>());
}

template <class T>
void fluxes(const Dispatch& dispatch, const Context& context) {
  const auto& in = dispatch.inputs;
  const int orders = in[0].extent(0), quadrant = in[1].extent(0) / 4, latitudes = in[2].size();
  const Fluxes<T> work{
      in[0].as<T>(), in[1].as<Pack<T, 2>>(), in[2].as<T>(), dispatch.outputs[0].as<T>(), orders, quadrant, latitudes};
  const size_t elements = kLatitudes * (4 * kFluxFields * quadrant + 2 * kGridFields * orders);
  context.launch(multiplyOnGrid<T>, latitudes / kLatitudes, kWideBlock, elements * sizeof(T), work);
}

template <class T>
void tendency(const Dispatch& dispatch, const Context& context) {
  const Spectrum<T> spectrum(dispatch);
  const size_t elements = kFluxRows * (2 * paddedRings(spectrum.rings) + spectrum.degrees());
  context.launch(project<T>, spectrum.orders, kWideBlock, elements * sizeof(T), spectrum,
                 dispatch.inputs[4].as<const T>(), dispatch.outputs[0].as<T>());
}

template <class T>
void planar(const Dispatch& dispatch, const Context& context) {
  constexpr int kThreads = 128;
  const Plane<T> plane(dispatch);
  context.launch(differences<T>, dim3(plane.sides[0], ceilDiv(plane.sides[1], kThreads)), kThreads, 0, plane);
}

}  // namespace

SLIPWAY_CUDA_KERNEL(sweSynthesis, byPrecision<synthesis<float>, synthesis<double>, const Context>)
SLIPWAY_CUDA_KERNEL(sweFluxes, byPrecision<fluxes<float>, fluxes<double>, const Context>)
SLIPWAY_CUDA_KERNEL(sweTendency, byPrecision<tendency<float>, tendency<double>, const Context>)
SLIPWAY_CUDA_KERNEL(swePlanarTendency, byPrecision<planar<float>, planar<double>, const Context>)

}  // namespace slipway::cuda
