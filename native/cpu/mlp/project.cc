// Products of node rows with one or two weights, and their gradient.
#include "cpu/mlp/tiles.h"

namespace slipway::cpu::SLIPWAY_ISA::mlp {
namespace {

struct Projection {
  Array input, weights[kMaxTerms], images[kMaxTerms];
  int count, width;

  // Going backward, the images are given, and hold cotangents.
  Projection(const Roles& given, const Roles& withImages)
      : input(given("x")),
        weights{given("weight0"), given("weight1")},
        images{withImages("image0"), withImages("image1")},
        count(weights[1].data ? 2 : 1),
        width(input.columns) {}

  void expect(Lookahead& ahead, int64_t first) const {
    ahead.clear();
    for (const Array& rows : {input, images[0], images[1]}) rows.expect(ahead, first);
  }

  double nanoseconds() const { return 0.03 * input.rows * width * width * count; }
};

void recordProjection(const Dispatch& dispatch, Recorder& recorder) {
  const Projection projection(Roles::given(dispatch), Roles::results(dispatch));
  const int width = projection.width;
  const int64_t tasks = forwardTasks(projection.input.rows, recorder.threads());
  recorder.add({tasks, projection.nanoseconds(), Workspace::bytes(width, 2, 1)}, [=](int64_t task,
                                                                                     const Worker& worker) {
    Workspace workspace(worker);
    const Rows weights[] = {workspace.transposeOf(projection.weights[0]), workspace.transposeOf(projection.weights[1])};
    const Rows spare = workspace.tile(width);
    Lookahead ahead;
    Share(projection.input.rows, task, tasks).forTiles([&](int64_t first, int rows) {
      projection.expect(ahead, first + rows);
      for (int term = 0; term < projection.count; term++) {
        const Rows image = projection.images[term].from(first, 0);
        multiplyInto(ahead, rows, width, width, projection.input.from(first, 0), weights[term], image, spare);
      }
    });
  });
}

void recordProjectionGradient(const Dispatch& dispatch, Recorder& recorder) {
  const Roles given = Roles::given(dispatch), results = Roles::results(dispatch);
  const Projection projection(given, given);
  const int width = projection.width, count = projection.count;
  const Array addend = given("addend"), gradient = results("x"),
              weightGradients[] = {results("weight0"), results("weight1")};
  const Partials partials{results.scratch(0), padded(width), count};
  const int64_t tasks = partials.tasks.rows;
  recorder.add(
      {tasks, 2 * projection.nanoseconds(), Workspace::bytes(width, 2, 2)}, [=](int64_t task, const Worker& worker) {
        Workspace workspace(worker);
        const Rows weights[] = {workspace.copyOf(projection.weights[0]), workspace.copyOf(projection.weights[1])};
        const Rows input = workspace.tile(width), total = workspace.tile(width);
        partials.clear(task);
        Lookahead ahead;
        Share(projection.input.rows, task, tasks).forTiles([&](int64_t first, int rows) {
          projection.expect(ahead, first + rows);
          gradient.expect(ahead, first + rows);
          copyMatrix<float>(rows, width, projection.input.from(first, 0), input);
          if (addend.data) copyMatrix<float>(rows, width, addend.from(first, 0), total);
          for (int term = 0; term < count; term++) {
            const Rows cotangent = projection.images[term].from(first, 0), sum = partials.matrix(task, term);
            multiply(ahead, width, width, rows, cotangent.transposed(), input, sum, sum);
            if (gradient.data)
              multiply(ahead, rows, width, width, cotangent, weights[term], total,
                       term || addend.data ? total : ConstRows{});
          }
          if (gradient.data) copyMatrix<float>(rows, width, total, gradient.from(first, 0));
        });
      });
  recorder.add({count, 0.1 * tasks * count * width * width}, [=](int64_t term, const Worker&) {
    partials.finish(partials.matrix(0, term).data, weightGradients[term], false);
  });
}

SLIPWAY_CPU_KERNEL(project, recordProjection)
SLIPWAY_CPU_KERNEL(projectGradient, recordProjectionGradient)

}  // namespace
}  // namespace slipway::cpu::SLIPWAY_ISA::mlp
