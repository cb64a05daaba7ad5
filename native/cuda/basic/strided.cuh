// What the basic kernels share. Types are told apart at run time: the branch is uniform, and it keeps the build short.
#pragma once

#include <cuda_bf16.h>

#include <algorithm>

#include "cuda/instructions.cuh"
#include "cuda/kernel.cuh"

namespace slipway::cuda {

constexpr int kThreads = 256;

inline unsigned gridOf(int64_t blocks) {
  if (blocks > INT32_MAX) fail("A dispatch is too large for one CUDA launch.");
  return blocks;
}

inline unsigned blocksFor(int64_t threads) { return gridOf(ceilDiv(threads, kThreads)); }

__device__ inline int64_t threadIndex() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

// The distance from the first element to the one with this row-major index, in elements.
__device__ inline int64_t offsetOf(const Operand& operand, uint64_t index) {
  int64_t offset = 0;
#pragma unroll 1
  for (int dim = operand.rank - 1; dim > 0; dim--) {
    const uint64_t outer = index / operand.shape[dim];
    offset += (index - outer * operand.shape[dim]) * operand.strides[dim];
    index = outer;
  }
  return operand.rank > 0 ? offset + index * operand.strides[0] : 0;
}

// The first `rank` dimensions of an operand, joined where they can be.
inline Operand leading(const Operand& operand, int rank) {
  std::vector<Operand> part{operand.dims(0, rank)};
  coalesce(part, false);
  return part[0];
}

inline bool anyFloat64(const Dispatch& dispatch) {
  const auto wide = [](const Operand& operand) { return operand.dtype == DType::float64; };
  return std::any_of(dispatch.inputs.begin(), dispatch.inputs.end(), wide) || wide(dispatch.outputs[0]);
}

// Whether the operand can be accessed in aligned packs of `width` elements along a dimension.
inline bool packsAlong(const Operand& operand, int along, int width = 4) {
  bool fits = reinterpret_cast<uintptr_t>(operand.data) % (width * bytesOf(operand.dtype)) == 0;
  for (int dim = 0; dim < operand.rank; dim++) {
    fits &= dim == along ? operand.strides[dim] == 1 && operand.shape[dim] % width == 0
                         : operand.strides[dim] % width == 0 || operand.shape[dim] == 1;
  }
  return fits;
}

template <class Stored, int width>
__device__ Pack<Stored, width>& packAt(void* data, int64_t offset) {
  return *reinterpret_cast<Pack<Stored, width>*>(static_cast<Stored*>(data) + offset);
}

// Arithmetic is in double whenever an operand is float64 or int32, so float code meets only the other two types.
template <class T, int width = 1>
__device__ Pack<T, width> load(const Operand& operand, int64_t offset) {
  if constexpr (sizeof(T) == 8) {
    if (operand.dtype == DType::float64) return packAt<double, width>(operand.data, offset);
    if (operand.dtype == DType::int32) return Pack(packAt<int32_t, width>(operand.data, offset)).template as<T>();
  }
  if (operand.dtype == DType::float32) return Pack(packAt<float, width>(operand.data, offset)).template as<T>();
  return Pack(packAt<__nv_bfloat16, width>(operand.data, offset)).template as<float>().template as<T>();
}

template <class T, int width>
__device__ void store(const Operand& operand, int64_t offset, Pack<T, width> values) {
  if (operand.dtype == DType::float32) {
    packAt<float, width>(operand.data, offset) = values.template as<float>();
  } else if (sizeof(T) == 4 || operand.dtype == DType::bfloat16) {
    packAt<__nv_bfloat16, width>(operand.data, offset) = values.template as<float>().template as<__nv_bfloat16>();
  } else if (operand.dtype == DType::float64) {
    packAt<double, width>(operand.data, offset) = values.template as<double>();
  } else {
    packAt<int32_t, width>(operand.data, offset) = values.template as<int32_t>();
  }
}

// An operand as a batch of matrices.
struct Matrices {
  Operand batch;
  int64_t rows, columns, rowStride, columnStride;

  Matrices() = default;
  explicit Matrices(const Operand& operand)
      : batch(leading(operand, operand.rank - 2)),
        rows(operand.extent(-2)),
        columns(operand.extent(-1)),
        rowStride(operand.stride(-2)),
        columnStride(operand.stride(-1)) {}
};

template <class T>
struct Matrix {
  T* data;
  int64_t rowStride, columnStride;

  __device__ T& operator()(int64_t row, int64_t column) const { return data[row * rowStride + column * columnStride]; }
};

// T must be the operand's own type.
template <class T>
__device__ Matrix<T> matrixAt(const Matrices& all, int64_t index) {
  return {static_cast<T*>(all.batch.data) + offsetOf(all.batch, index), all.rowStride, all.columnStride};
}

}  // namespace slipway::cuda
