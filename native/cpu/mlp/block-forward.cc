// A whole block, forward: each row is read once and written once.
#include <algorithm>
#include <cstring>

#include "cpu/mlp/layers.h"

namespace slipway::cpu::SLIPWAY_ISA::mlp {
namespace {

struct Forward {
  Block block;
  Array output, sums;
  const int32_t* sumOffsets;

  // Widens a share to whole segments, which one task then sums in order, and clears their sums.
  Share claimSegments(Share share) const {
    const auto segmentAt = [&](int64_t row) {
      return row == 0 ? 0 : row == block.rows ? sums.rows : block.sumIndex[row];
    };
    const int begin = segmentAt(share.begin), end = segmentAt(share.end);
    std::memset(&sums(begin, 0), 0, sizeof(float) * (end - begin) * sums.columns);
    share.begin = sumOffsets[begin];
    share.end = sumOffsets[end];
    return share;
  }

  void finishRow(const Layers& layers, const float* values, int64_t row) const {
    const float *gain = block.gain.data ? layers.gain : nullptr, *shift = layers.shift;
    const float* residual = block.residual ? &block.inputs[0](row, 0) : nullptr;
    float* own = output.data ? &output(row, 0) : nullptr;
    float* sum = sums.data ? &sums(block.sumIndex[row], 0) : nullptr;
    forVectors(block.outputs, [&](int at, auto lanes) {
      Floats value = load(values + at);
      if (gain) value = value * load(gain + at) + load(shift + at);
      if (residual) value += loadLanes(residual + at, lanes);
      if (own) storeLanes(own + at, value, lanes);
      if (sum) storeLanes(sum + at, loadLanes(sum + at, lanes) + value, lanes);
    });
  }

  void run(Share share, const Worker& worker) const {
    if (sums.data) share = claimSegments(share);
    const int width = block.width;
    Workspace workspace(worker);
    Layers layers(block, workspace);
    const Rows hidden = workspace.tile(width), values = workspace.tile(width);
    share.forTiles([&](int64_t first, int rows) {
      layers.expectGathers(first, rows);
      output.expect(layers.ahead, first);
      layers.expectInputs(first + rows);
      layers.hidden(first, rows, hidden);
      for (int row = 0; row < rows; row++) {
        float* z = &hidden(row, 0);
        for (int at = 0; at < width; at += kFloats) store(z + at, load(z + at) * sigmoid(load(z + at)));
      }
      layers.output(rows, hidden, values);
      float scales[kRowsPerTile];
      if (block.gain.data) layers.standardise(rows, values, scales);
      for (int row = 0; row < rows; row++) finishRow(layers, &values(row, 0), first + row);
    });
  }
};

void recordBlock(const Dispatch& dispatch, Recorder& recorder) {
  const Roles results = Roles::results(dispatch);
  const Forward forward{Block(dispatch), results("rows"), results("sums"),
                        dataOf<int32_t>(Roles::given(dispatch)("sumOffsets"))};
  const Block& block = forward.block;
  const int64_t tasks = forwardTasks(block.rows, recorder.threads());
  recorder.add({tasks, block.nanoseconds(), Workspace::bytes(block.width, 3, 2)},
               [=](int64_t task, const Worker& worker) {
                 forward.run({forward.block.rows, task, tasks}, worker);
               });
}

SLIPWAY_CPU_KERNEL(mlp, recordBlock)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
