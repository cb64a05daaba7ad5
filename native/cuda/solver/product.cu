// A block-tridiagonal matrix times one vector, with a thread for each row.
#include "addon/solver-product.h"
#include "cuda/kernel.cuh"

namespace slipway::cuda {
namespace {

using solver::Product;

constexpr int kThreads = 256;

__device__ double dot(const double* entries, int64_t stride, const double* x, int64_t size, bool absolute) {
  double sum = 0;
  for (int64_t j = 0; j < size; j++) sum += (absolute ? fabs(entries[j * stride]) : entries[j * stride]) * x[j];
  return sum;
}

__global__ void multiplyRows(Product product, bool absolute) {
  const int64_t size = product.size, row = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (row >= product.systems * product.blocks * size) return;
  const int64_t at = row / size, i = row % size, system = at / product.blocks, block = at % product.blocks;
  const bool last = block == product.blocks - 1;
  const double *lower = product.lower + at * size * size, *x = product.x + at * size;
  double sum = dot(product.diagonal + row * size, 1, x, size, absolute);
  sum += dot(lower + i, size, last ? product.next + system * size : x + size, size, absolute);
  if (block > 0) sum += dot(lower + (i - size) * size, 1, x - size, size, absolute);
  product.out[row] = sum;
  if (last) product.spill[system * size + i] = dot(lower + i * size, 1, x, size, absolute);
}

void kernel(const Dispatch& dispatch, const Context& context) {
  const int64_t groups = ceilDiv(dispatch.outputs.at(0).size(), kThreads);
  context.launch(multiplyRows, groups, kThreads, 0, Product(dispatch), dispatch.flag("absolute"));
}

}  // namespace

SLIPWAY_CUDA_KERNEL(solverProduct, kernel)

}  // namespace slipway::cuda
