// Stockham's transform, with a block per row and a thread per point.
#include "addon/radices.h"
#include "cuda/basic/strided.cuh"

namespace slipway::cuda {
namespace {

struct Transform {
  Operand signals;
  Matrices spectra;
  int64_t rows, stride;
  int length, passes, radices[32];
  double scale;
  bool inverse;
  void* scratch;  // For rows too long for shared memory: three times `length` points per block.
};

template <class T>
struct alignas(2 * sizeof(T)) Point {
  T re, im;

  __device__ Point operator+(Point other) const { return {re + other.re, im + other.im}; }
  __device__ Point operator*(Point other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
};

template <class T>
__global__ void __launch_bounds__(kThreads) transform(const __grid_constant__ Transform given) {
  extern __shared__ double2 shared[];
  const int n = given.length, modes = given.spectra.rows;
  const T scale = given.scale;
  Point<T>* const roots = given.scratch ? static_cast<Point<T>*>(given.scratch) + int64_t{3} * n * blockIdx.x
                                        : reinterpret_cast<Point<T>*>(shared);
  for (int j = threadIdx.x; j < n; j += blockDim.x) sincospi(T(-2) * j / n, &roots[j].im, &roots[j].re);

  for (int64_t row = blockIdx.x; row < given.rows; row += gridDim.x) {
    Point<T>*x = roots + n, *y = x + n;
    T* const signal = static_cast<T*>(given.signals.data) + offsetOf(given.signals, row);
    const Matrix<T> spectrum = matrixAt<T>(given.spectra, row);
    // The inverse's real part is that of the forward transform of the conjugate spectrum.
    for (int j = threadIdx.x; j < n; j += blockDim.x) {
      const T weight = j == 0 || 2 * j == n ? 1 : 2;
      if (!given.inverse) {
        x[j] = {signal[j * given.stride], 0};
      } else {
        x[j] = j < modes ? Point<T>{weight * spectrum(j, 0), weight == 1 ? 0 : -2 * spectrum(j, 1)} : Point<T>{};
      }
    }
    for (int pass = 0, stride = 1; pass < given.passes; stride *= given.radices[pass++]) {
      __syncthreads();
      const int radix = given.radices[pass], apart = n / radix;
      for (int point = threadIdx.x; point < n; point += blockDim.x) {
        const int k = point / apart, from = point - k * apart, q = from % stride, p = from - q;
        Point<T> sum = x[from];
        for (int j = 1, turn = k; j < radix; j++, turn += turn + k < radix ? k : k - radix) {
          sum = sum + x[from + j * apart] * roots[turn * apart];
        }
        y[radix * p + q + k * stride] = sum * roots[k * p];
      }
      Point<T>* const written = y;
      y = x;
      x = written;
    }
    __syncthreads();
    for (int j = threadIdx.x; j < (given.inverse ? n : modes); j += blockDim.x) {
      if (given.inverse) {
        signal[j * given.stride] = scale * x[j].re;
      } else {
        spectrum(j, 0) = scale * x[j].re;
        spectrum(j, 1) = scale * x[j].im;
      }
    }
    __syncthreads();
  }
}

// The scratch memory, if there is any, is [blocks, 3 · length, 2].
template <bool inverse>
void record(const Dispatch& dispatch, const Context& context) {
  const Operand& signal = inverse ? dispatch.outputs[0] : dispatch.inputs[0];
  if (signal.extent(-1) > INT32_MAX / 4) fail("A Fourier transform is too long for CUDA.");
  Transform given{};
  given.signals = leading(signal, signal.rank - 1);
  given.spectra = Matrices(inverse ? dispatch.inputs[0] : dispatch.outputs[0]);
  given.rows = given.signals.size();
  given.stride = signal.stride(-1);
  given.length = signal.extent(-1);
  for (int radix : radicesOf(given.length)) given.radices[given.passes++] = radix;
  given.scale = dispatch.number("scale");
  given.inverse = inverse;
  const bool spills = dispatch.outputs.size() > 1;
  if (spills) given.scratch = dispatch.outputs[1].data;
  const int64_t blocks =
      spills ? dispatch.outputs[1].shape[0] : std::min<int64_t>(given.rows, 16 * context.multiprocessors);
  context.launch(anyFloat64(dispatch) ? transform<double> : transform<float>, blocks,
                 std::min<int64_t>(kThreads, roundUp(given.length, 32)),
                 spills ? 0 : 6 * given.length * bytesOf(signal.dtype), given);
}

SLIPWAY_CUDA_KERNEL(rfft, record<false>)
SLIPWAY_CUDA_KERNEL(irfft, record<true>)

}  // namespace
}  // namespace slipway::cuda
