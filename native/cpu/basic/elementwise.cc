#include "cpu/basic/strided.h"
#include "cpu/gemm.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// Operands are brought to contiguous runs of one type, so each formula is compiled for just that case.
constexpr int64_t kRun = 1024;

template <class T>
using Formula = void (*)(int64_t count, T* out, const T* const* in, T scale, T shift);

template <class T, auto formula>
void apply(int64_t count, T* out, const T* const* in, T scale, T shift) {
  const T *x = in[0], *y = in[1], *z = in[2];
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>)
    store(out + i, formula(load(x + i), load(y + i), load(z + i), scale, shift));
  if (const int rest = count - i) {
    const Vec<T> last = formula(loadFirst(x + i, rest), loadFirst(y + i, rest), loadFirst(z + i, rest), scale, shift);
    storeFirst(out + i, last, rest);
  }
}

// The output, and then the inputs, as a stack of rows. Short rows are taken several to a run.
struct Rows {
  std::vector<Operand> operands, outer;
  int64_t length, count;

  explicit Rows(const Dispatch& dispatch) : operands{dispatch.outputs[0]} {
    operands.insert(operands.end(), dispatch.inputs.begin(), dispatch.inputs.end());
    coalesce(operands, true);
    const int last = operands[0].rank - 1;
    // Stepping through a very short last dimension costs more than striding through the one before it.
    if (last > 0 && operands[0].shape[last] <= 4 && operands[0].shape[last - 1] > 4) {
      for (Operand& operand : operands) {
        std::swap(operand.shape[last], operand.shape[last - 1]);
        std::swap(operand.strides[last], operand.strides[last - 1]);
      }
    }
    for (const Operand& operand : operands) outer.push_back(leading(operand, last));
    length = operands[0].shape[last];
    count = outer[0].size();
  }
};

template <class T>
void recordAs(const Dispatch& dispatch, Recorder& recorder, Formula<T> formula, double nanosecondsEach) {
  const Rows rows(dispatch);
  const T scale = dispatch.has("scale") ? dispatch.number("scale") : 0;
  const T shift = dispatch.has("shift")   ? dispatch.number("shift")
                  : dispatch.has("value") ? dispatch.number("value")
                                          : 0;
  const double runCost = 15 + nanosecondsEach * sizeof(T) / 4 * std::min(rows.length, kRun);
  const int64_t runs = ceilDiv(rows.length, kRun) * rows.count;
  addRanges(recorder, runs, runCost, 4 * kRun * sizeof(T), [=](int64_t begin, int64_t end, const Worker& worker) {
    T* const buffers = static_cast<T*>(worker.scratch);
    const int64_t perRow = ceilDiv(rows.length, kRun);
    for (int64_t row = begin / perRow, start = begin % perRow * kRun; begin < end; begin++) {
      const int64_t count = std::min(kRun, rows.length - start);
      const auto at = [&](int i) { return offsetOf(rows.outer[i], row) + start * rows.operands[i].stride(-1); };
      const T* in[3] = {buffers, buffers, buffers};
      for (size_t i = 1; i < rows.operands.size(); i++) {
        in[i - 1] = readRun(rows.operands[i], at(i), rows.operands[i].stride(-1), count, buffers + i * kRun);
      }
      const Operand& out = rows.operands[0];
      const int64_t offset = at(0);
      T* const target = runTarget(out, offset, out.stride(-1), buffers);
      formula(count, target, in, scale, shift);
      if (target == buffers) writeRun(out, offset, out.stride(-1), count, target);
      if ((start += kRun) >= rows.length) start = 0, row++;
    }
  });
}

template <auto formula>
void record(const Dispatch& dispatch, Recorder& recorder) {
  // A double holds any int32.
  if (anyFloat64(dispatch) || dispatch.outputs[0].dtype == DType::int32) {
    recordAs<double>(dispatch, recorder, apply<double, formula>, 0.2);
  } else {
    recordAs<float>(dispatch, recorder, apply<float, formula>, 0.2);
  }
}

// Copies between views whose fastest dimensions differ, in squares that stay in the cache.
template <class T>
bool recordTransposition(const Dispatch& dispatch, Recorder& recorder) {
  std::vector<Operand> pair{dispatch.outputs[0], dispatch.inputs[0]};
  coalesce(pair, true);
  const int last = pair[0].rank - 1, across = std::find(pair[1].strides, pair[1].strides + last, 1) - pair[1].strides;
  if (pair[0].dtype != kDType<T> || pair[1].dtype != kDType<T> || across == last || pair[0].stride(-1) != 1)
    return false;
  const int64_t rows = pair[0].shape[across], columns = pair[0].shape[last], side = 64;
  if (std::min(rows, columns) < 8) return false;
  const Matrix<T> to{nullptr, pair[0].strides[across], 1};
  const Matrix<const T> from{nullptr, 1, pair[1].strides[last]};
  for (Operand& operand : pair) operand.shape[across] = operand.shape[last] = 1;
  const int64_t down = ceilDiv(rows, side), along = ceilDiv(columns, side);
  const double cost = 0.3 * std::min(rows, side) * std::min(columns, side);
  addRanges(recorder, pair[0].size() * down * along, cost, 0, [=](int64_t begin, int64_t end, const Worker&) {
    for (int64_t square = begin; square < end; square++) {
      const int64_t batch = square / (down * along), i = square / along % down * side, j = square % along * side;
      Matrix<T> target = to;
      Matrix<const T> source = from;
      target.data = pair[0].template as<T>() + offsetOf(pair[0], batch);
      source.data = pair[1].template as<T>() + offsetOf(pair[1], batch);
      copyMatrix(std::min(side, rows - i), std::min(side, columns - j), source.from(i, j), target.from(i, j));
    }
  });
  return true;
}

template <class V, class Function>
SLIPWAY_INLINE V eachLane(V x, Function function) {
  for (int lane = 0; lane < kLanes<LaneOf<V>>; lane++) x[lane] = function(x[lane]);
  return x;
}

SLIPWAY_INLINE Vec<float> power(Vec<float> x) { return exponential(x); }
SLIPWAY_INLINE Vec<double> power(Vec<double> x) {
  return eachLane(x, [](double lane) { return std::exp(lane); });
}

#define FORMULA(name, ...) \
  constexpr auto name##Formula = []<class V, class T>(V x, V y, V z, T scale, T shift) -> V { return __VA_ARGS__; };
#define ELEMENTWISE(name, ...) \
  FORMULA(name, __VA_ARGS__)   \
  SLIPWAY_CPU_KERNEL(name, record<name##Formula>)

ELEMENTWISE(fill, splat(shift))
ELEMENTWISE(affine, scale* x + shift)
ELEMENTWISE(neg, -x)
ELEMENTWISE(abs, x <= 0 ? 0 - x : x)
ELEMENTWISE(exp, power(x))
ELEMENTWISE(log, eachLane(x, [](T lane) { return std::log(lane); }))
ELEMENTWISE(sqrt, squareRoot(x))
ELEMENTWISE(rsqrt, 1 / squareRoot(x))
ELEMENTWISE(sigmoid, 1 / (1 + power(-x)))
ELEMENTWISE(silu, x / (1 + power(-x)))
ELEMENTWISE(add, x + y)
ELEMENTWISE(sub, x - y)
ELEMENTWISE(mul, (x * y))
ELEMENTWISE(div, x / y)
ELEMENTWISE(max, (x > y) | (x != x) ? x : y)
ELEMENTWISE(min, (x < y) | (x != x) ? x : y)
ELEMENTWISE(less, x < y ? splat<T>(1) : V{})
ELEMENTWISE(equal, x == y ? splat<T>(1) : V{})
ELEMENTWISE(fma, (x * y + z))
ELEMENTWISE(select, x != 0 ? y : z)
FORMULA(copy, x)

void recordCopy(const Dispatch& dispatch, Recorder& recorder) {
  if (recordTransposition<float>(dispatch, recorder) || recordTransposition<double>(dispatch, recorder)) return;
  record<copyFormula>(dispatch, recorder);
}

SLIPWAY_CPU_KERNEL(copy, recordCopy)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
