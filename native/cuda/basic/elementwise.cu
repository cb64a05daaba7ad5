#include "addon/philox.h"
#include "cuda/basic/strided.cuh"

namespace slipway::cuda {
namespace {

#define FORMULAS(FORMULA)               \
  FORMULA(fill, shift)                  \
  FORMULA(copy, x)                      \
  FORMULA(affine, (x * scale + shift))  \
  FORMULA(neg, -x)                      \
  FORMULA(abs, fabs(x))                 \
  FORMULA(exp, exp(x))                  \
  FORMULA(log, log(x))                  \
  FORMULA(sqrt, sqrt(x))                \
  FORMULA(rsqrt, rsqrt(x))              \
  FORMULA(sigmoid, 1 / (1 + exp(-x)))   \
  FORMULA(silu, x / (1 + exp(-x)))      \
  FORMULA(add, x + y)                   \
  FORMULA(sub, x - y)                   \
  FORMULA(mul, (x * y))                 \
  FORMULA(div, x / y)                   \
  FORMULA(max, x > y || x != x ? x : y) \
  FORMULA(min, x < y || x != x ? x : y) \
  FORMULA(less, x < y)                  \
  FORMULA(equal, x == y)                \
  FORMULA(fma, (x * y + z))             \
  FORMULA(select, x != 0 ? y : z)

#define NAME(name, formula) name,
enum class Formula { FORMULAS(NAME) };

struct Arguments {
  Formula formula;
  int inputCount;
  int64_t size;
  double scale, shift;
  Operand out, inputs[3];
};

// With a width of four, each operand is contiguous or broadcast along the last dimension.
template <class T, int width>
__global__ void __launch_bounds__(kThreads) elementwise(const __grid_constant__ Arguments arguments) {
  const int64_t index = threadIndex() * width;
  if (index >= arguments.size) return;
  Pack<T, width> in[3] = {}, out;
#pragma unroll
  for (int i = 0; i < 3; i++) {
    if (i >= arguments.inputCount) break;
    const Operand& input = arguments.inputs[i];
    const int64_t offset = offsetOf(input, index);
    if (width == 1 || input.strides[input.rank - 1] != 0) {
      in[i] = load<T, width>(input, offset);
    } else {
      const T value = load<T>(input, offset).at[0];
      for (T& lane : in[i].at) lane = value;
    }
  }
  const T scale = arguments.scale, shift = arguments.shift;
  switch (arguments.formula) {
#define CASE(name, formula)                                                       \
  case Formula::name:                                                             \
    _Pragma("unroll") for (int i = 0; i < width; i++) {                           \
      [[maybe_unused]] const T x = in[0].at[i], y = in[1].at[i], z = in[2].at[i]; \
      out.at[i] = formula;                                                        \
    }                                                                             \
    break;
    FORMULAS(CASE)
  }
  store(arguments.out, offsetOf(arguments.out, index), out);
}

// Copies the last two dimensions through a square of shared memory, so that reads and writes are both coalesced.
template <class T>
__global__ void transposition(const __grid_constant__ Matrices from, const __grid_constant__ Matrices to) {
  __shared__ T square[32][33];
  const unsigned along = ceilDiv(to.columns, 32), down = ceilDiv(to.rows, 32), index = blockIdx.x / (along * down);
  const int64_t top = int64_t{blockIdx.x % down} * 32, left = int64_t{blockIdx.x / down % along} * 32;
  const Matrix<T> source = matrixAt<T>(from, index), target = matrixAt<T>(to, index);
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8) {
    if (top + x < to.rows && left + y < to.columns) square[x][y] = source(top + x, left + y);
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) {
    if (top + y < to.rows && left + x < to.columns) target(top + y, left + x) = square[y][x];
  }
}

bool recordTransposition(Operand to, Operand from, const Context& context) {
  const int last = to.rank - 1, across = std::find(from.strides, from.strides + last, 1) - from.strides;
  const int bytes = bytesOf(to.dtype);
  if (across == last || from.dtype != to.dtype || bytes == 2 || std::min(to.shape[across], to.shape[last]) < 16)
    return false;
  for (Operand* each : {&to, &from}) {
    std::swap(each->shape[across], each->shape[last - 1]);
    std::swap(each->strides[across], each->strides[last - 1]);
  }
  const Matrices source(from), target(to);
  const int64_t squares = target.batch.size() * ceilDiv(target.rows, 32) * ceilDiv(target.columns, 32);
  context.launch(bytes == 8 ? transposition<uint64_t> : transposition<uint32_t>, gridOf(squares), dim3(32, 8), 0,
                 source, target);
  return true;
}

void record(Formula formula, const Dispatch& dispatch, const Context& context) {
  std::vector<Operand> operands{dispatch.outputs[0]};
  operands.insert(operands.end(), dispatch.inputs.begin(), dispatch.inputs.end());
  coalesce(operands, true);
  if (formula == Formula::copy && recordTransposition(operands[0], operands[1], context)) return;
  Arguments arguments{formula, static_cast<int>(dispatch.inputs.size()), operands[0].size(), 0, 0, operands[0], {}};
  std::copy(operands.begin() + 1, operands.end(), arguments.inputs);
  if (formula == Formula::affine)
    arguments.scale = dispatch.number("scale"), arguments.shift = dispatch.number("shift");
  if (formula == Formula::fill) arguments.shift = dispatch.number("value");

  const auto has = [&](auto property) { return std::any_of(operands.begin(), operands.end(), property); };
  const bool packs = !has([](const Operand& each) { return each.stride(-1) != 0 && !packsAlong(each, each.rank - 1); });
  const bool wide = anyFloat64(dispatch) || has([](const Operand& each) { return each.dtype == DType::int32; });
  const auto kernel = wide ? (packs ? elementwise<double, 4> : elementwise<double, 1>)
                           : (packs ? elementwise<float, 4> : elementwise<float, 1>);
  context.launch(kernel, blocksFor(arguments.size / (packs ? 4 : 1)), kThreads, 0, arguments);
}

#define REGISTER(name, formula) \
  SLIPWAY_CUDA_KERNEL(          \
      name, [](const Dispatch& dispatch, const Context& context) { record(Formula::name, dispatch, context); })
FORMULAS(REGISTER)

template <class T>
__global__ void randomNormal(const __grid_constant__ Operand out, int64_t size, const uint32_t* key, int64_t keyStride,
                             uint32_t stream) {
  const int64_t index = threadIndex();
  if (index >= size) return;
  const RandomWords words = philox(index, stream, key[0], key[keyStride]);
  const T value = sqrt(-2 * log(uniformFrom<T>(words.first))) * cospi(2 * uniformFrom<T>(words.second));
  store<T, 1>(out, offsetOf(out, index), {value});
}

void recordRandom(const Dispatch& dispatch, const Context& context) {
  const Operand &key = dispatch.inputs[0], out = leading(dispatch.outputs[0], dispatch.outputs[0].rank);
  context.launch(anyFloat64(dispatch) ? randomNormal<double> : randomNormal<float>, blocksFor(out.size()), kThreads, 0,
                 out, out.size(), key.as<uint32_t>(), key.stride(0), static_cast<uint32_t>(dispatch.integer("stream")));
}

SLIPWAY_CUDA_KERNEL(randomNormal, recordRandom)

}  // namespace
}  // namespace slipway::cuda
