// Divides a level of the solver into tasks.
#include <algorithm>

#include "cpu/kernel.h"
#include "cpu/solver/chains.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace slipway::cpu::SLIPWAY_ISA {
namespace {

// Fill decays along a chain and away from the diagonal, and subnormal numbers would slow some processors a hundredfold.
class FlushToZero {
#ifdef __x86_64__
 public:
  explicit FlushToZero(bool wanted) : saved_(wanted ? _mm_getcsr() : 0) {
    if (saved_) _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON);
  }
  ~FlushToZero() {
    if (saved_) _mm_setcsr(saved_);
  }

 private:
  unsigned saved_;
#else
 public:
  explicit FlushToZero(bool) {}
#endif
};

// Neighbouring chains of one length and kind, in every system. A task takes one or, in lanes, a vector's worth.
struct Group {
  int first, count;
  bool lanes;
  int64_t tasks;
};

// One task has at least about this many values of the factor to go through, so that handing it out costs little.
constexpr int64_t kValuesPerTask = 16384;

template <class T>
void recordLevel(Pass pass, const Level<T>& level, Recorder& recorder) {
  const bool substitutes = pass == Pass::forward || pass == Pass::backward;
  const int size = level.size, columns = substitutes ? level.columns : 1;
  const bool wide = columns > 2;
  const int strip = wide ? kStripColumns<T> : 1;
  const int64_t strips = ceilDiv(columns, strip);

  std::vector<Group> groups;
  const auto add = [&](int first, int count) {
    const int64_t chains = int64_t{level.systems} * count;
    const bool lanes = columns == 1 && size <= kMaxLaneSize && chains >= kLanes<T> / 2;
    if (count > 0) groups.push_back({first, count, lanes, lanes ? ceilDiv(chains, kLanes<T>) : chains * strips});
  };
  add(0, 1);
  if (level.separators > 0) {
    const int whole = (level.last - level.first) / level.stride;
    add(1, whole);
    add(whole + 1, level.separators - 1 - whole);
    add(level.separators, 1);
  }

  const auto walk = [=](const Group& group, int64_t task, void* scratch) {
    const auto chainAt = [&](int64_t item) {
      return level.chain(item / group.count, group.first + item % group.count);
    };
    const FlushToZero flush(pass == Pass::factor);
    if (group.lanes) {
      Chain<T> chains[kLanes<T>];
      const int64_t left = int64_t{level.systems} * group.count - task * kLanes<T>;
      for (int lane = 0; lane < kLanes<T>; lane++)
        chains[lane] = lane < left ? chainAt(task * kLanes<T> + lane) : chains[0];
      walkLanes(pass, level, chains);
    } else if (columns == 1 && size <= kMaxScalarSize) {
      walkScalars(pass, level, chainAt(task));
    } else if (pass == Pass::factor) {
      factorChain(level, chainAt(task), scratch);
    } else if (pass == Pass::inverse) {
      invertChain(level, chainAt(task), scratch);
    } else {
      substituteChain(pass, level, chainAt(task / strips), task % strips * strip, wide, scratch);
    }
  };

  int64_t tasks = 0;
  for (const Group& group : groups) tasks += group.tasks;
  const double values = 1.0 * level.systems * level.slots * size * size * strips;
  const int64_t bundle = std::max<int64_t>(1, std::min<int64_t>(kValuesPerTask * tasks / values, tasks / 8));
  const double nanoseconds = values * (!substitutes ? 0.3 + size / 80.0 : wide ? 0.5 : 0.15);
  const int64_t scratchBytes = substitutes            ? substituteScratchBytes(size)
                               : pass == Pass::factor ? factorScratchBytes<T>(size)
                                                      : invertScratchBytes<T>(size);
  recorder.add({ceilDiv(tasks, bundle), nanoseconds, scratchBytes}, [=](int64_t index, const Worker& worker) {
    for (int64_t task = index * bundle; task < std::min(tasks, (index + 1) * bundle); task++) {
      const Group* group = groups.data();
      int64_t own = task;
      while (own >= group->tasks) own -= group++->tasks;
      walk(*group, own, worker.scratch);
    }
  });
}

template <class T>
void recordLevels(Pass pass, const Dispatch& dispatch, Recorder& recorder) {
  auto levels = solver::readLevels<T>(dispatch, pass);
  if (pass == Pass::backward) std::reverse(levels.begin(), levels.end());
  for (const Level<T>& level : levels) recordLevel(pass, level, recorder);
}

template <Pass pass>
void kernel(const Dispatch& dispatch, Recorder& recorder) {
  const bool wide = dispatch.outputs.at(0).dtype == DType::float64;
  (wide ? recordLevels<double> : recordLevels<float>)(pass, dispatch, recorder);
}

}  // namespace

SLIPWAY_CPU_KERNEL(solverFactor, kernel<Pass::factor>)
SLIPWAY_CPU_KERNEL(solverForward, kernel<Pass::forward>)
SLIPWAY_CPU_KERNEL(solverBackward, kernel<Pass::backward>)
SLIPWAY_CPU_KERNEL(solverInverse, kernel<Pass::inverse>)

}  // namespace slipway::cpu::SLIPWAY_ISA
