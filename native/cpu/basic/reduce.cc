#include <memory>

#include "cpu/basic/strided.h"

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

constexpr int64_t kRun = 512;

// A long reduction is cut into at most this many parts, by its shape alone, so threads do not change the result.
constexpr int64_t kMostParts = 64, kPartElements = 16384;

struct Sum {
  static constexpr double identity = 0;
  template <class V>
  static V combine(V a, V b) {
    return a + b;
  }
};

struct Max {
  static constexpr double identity = -INFINITY;
  template <class V>
  static V combine(V a, V b) {
    return (a > b) | (a != a) ? a : b;
  }
};

// Reduces elements `begin` up to `end` of one result, a vector of them at a time.
template <class T, class Op>
T reduceAlong(const Operand& reduced, int64_t base, int64_t begin, int64_t end, T* buffer) {
  T total = Op::identity;
  for (int64_t count; begin < end; begin += count) {
    count = std::min({kRun, end - begin, reduced.extent(-1) - (reduced.rank > 1 ? begin % reduced.extent(-1) : begin)});
    const T* values = readRun(reduced, base + offsetOf(reduced, begin), reduced.stride(-1), count, buffer);
    int64_t i = 0;
    T run = Op::identity;
    if (count >= kLanes<T>) {
      Vec<T> lanes = splat(run);
      for (; i + kLanes<T> <= count; i += kLanes<T>) lanes = Op::combine(lanes, load(values + i));
      if constexpr (std::is_same_v<Op, Sum>) {
        run = sumOfLanes(lanes);
      } else {
        for (int lane = 0; lane < kLanes<T>; lane++) run = Op::combine(run, lanes[lane]);
      }
    }
    for (; i < count; i++) run = Op::combine(run, values[i]);
    total = Op::combine(total, run);
  }
  return total;
}

// Reduces the same elements of `width` neighbouring results at once. Blocks of terms keep rounding errors small.
template <class T, class Op>
void reduceAcross(const Operand& reduced, int64_t base, int64_t stride, int64_t width, int64_t begin, int64_t end,
                  T* totals, T* buffer) {
  T* const block = buffer + kRun;
  std::fill_n(totals, width, Op::identity);
  while (begin < end) {
    std::fill_n(block, width, Op::identity);
    for (const int64_t stop = std::min(end, begin + 128); begin < stop; begin++) {
      const T* values = readRun(reduced, base + offsetOf(reduced, begin), stride, width, buffer);
      for (int64_t i = 0; i < width; i++) block[i] = Op::combine(block[i], values[i]);
    }
    for (int64_t i = 0; i < width; i++) totals[i] = Op::combine(totals[i], block[i]);
  }
}

template <class T, class Op>
void recordAs(const Dispatch& dispatch, Recorder& recorder) {
  const Operand& x = dispatch.inputs[0];
  std::vector<Operand> kept{x.dims(0, dispatch.outputs[0].rank), dispatch.outputs[0]};
  std::vector<Operand> rest{x.dims(dispatch.outputs[0].rank, x.rank)};
  coalesce(kept, true);
  coalesce(rest, true);
  const Operand from = kept[0], to = kept[1], reduced = rest[0];
  const int64_t terms = reduced.size(), row = from.extent(-1);
  // A group is the results that are computed together: a run of them if they lie closer than their terms do.
  const bool across = row >= 8 && (from.stride(-1) < reduced.stride(-1) || terms < 8);
  const int64_t width = across ? std::min(row, kRun) : 1, perRow = ceilDiv(row, width),
                groups = to.size() / row * perRow;
  const int64_t parts = std::clamp<int64_t>(terms * width / kPartElements, 1, ceilDiv(kMostParts, groups));
  const auto partials = std::make_shared<std::vector<T>>(parts > 1 ? groups * parts * width : 0);

  const auto firstOf = [=](int64_t group) { return group / perRow * row + group % perRow * width; };
  const auto widthOf = [=](int64_t group) { return std::min(width, row - group % perRow * width); };
  const double cost = 15 + terms / parts * (across ? 4 + 0.1 * width : 0.2);
  addRanges(
      recorder, groups * parts, cost, 3 * kRun * sizeof(T), [=](int64_t begin, int64_t end, const Worker& worker) {
        T* const scratch = static_cast<T*>(worker.scratch);
        for (int64_t item = begin; item < end; item++) {
          const int64_t group = item / parts, part = item % parts, first = firstOf(group), base = offsetOf(from, first);
          const int64_t low = terms * part / parts, high = terms * (part + 1) / parts;
          if (across) {
            reduceAcross<T, Op>(reduced, base, from.stride(-1), widthOf(group), low, high, scratch, scratch + kRun);
          } else {
            *scratch = reduceAlong<T, Op>(reduced, base, low, high, scratch + kRun);
          }
          if (parts > 1) {
            std::copy_n(scratch, widthOf(group), partials->data() + item * width);
          } else {
            writeRun(to, offsetOf(to, first), to.stride(-1), widthOf(group), scratch);
          }
        }
      });
  if (parts == 1) return;
  addRanges(recorder, groups, 0.3 * parts * width, 0, [=](int64_t begin, int64_t end, const Worker&) {
    for (int64_t group = begin; group < end; group++) {
      T* const totals = partials->data() + group * parts * width;
      for (int64_t part = 1; part < parts; part++) {
        for (int64_t i = 0; i < width; i++) totals[i] = Op::combine(totals[i], totals[part * width + i]);
      }
      writeRun(to, offsetOf(to, firstOf(group)), to.stride(-1), widthOf(group), totals);
    }
  });
}

template <class Op>
void record(const Dispatch& dispatch, Recorder& recorder) {
  (anyFloat64(dispatch) ? recordAs<double, Op> : recordAs<float, Op>)(dispatch, recorder);
}

SLIPWAY_CPU_KERNEL(reduceSum, record<Sum>)
SLIPWAY_CPU_KERNEL(reduceMax, record<Max>)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA
