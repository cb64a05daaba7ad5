#include <algorithm>

#include "cuda/runtime/recording.cuh"

namespace slipway::cuda {
namespace {

using Nodes = std::vector<cudaGraphNode_t>;
using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
using Executable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

// A stream being captured, whose next launch can be made to depend on any earlier nodes.
class Capture {
 public:
  explicit Capture(cudaStream_t stream) : stream_(stream) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "starting to record");
  }
  ~Capture() {
    if (graph_.handle) return;
    cudaStreamEndCapture(stream_, &graph_.handle);
    cudaGetLastError();
  }

  void follow(Nodes nodes) {
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
#if CUDART_VERSION >= 13000
    const auto update = cudaStreamUpdateCaptureDependencies;
#else
    const auto update = cudaStreamUpdateCaptureDependencies_v2;
#endif
    check(update(stream_, nodes.data(), nullptr, nodes.size(), cudaStreamSetCaptureDependencies), "adding edges");
  }

  // The nodes that the next launch would wait for.
  Nodes tail() {
#if CUDART_VERSION >= 13000
    const auto query = cudaStreamGetCaptureInfo;
#else
    const auto query = cudaStreamGetCaptureInfo_v3;
#endif
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t* nodes;
    const cudaGraphEdgeData* edges;
    size_t count;
    check(query(stream_, &status, nullptr, &growing_, &nodes, &edges, &count), "reading edges");
    return Nodes(nodes, nodes + count);
  }

  // One node that stands for all of these, so that a barrier needs few edges.
  Nodes join(Nodes nodes) {
    follow(std::move(nodes));
    nodes = tail();
    if (nodes.size() <= 1) return nodes;
    cudaGraphNode_t joint;
    check(cudaGraphAddEmptyNode(&joint, growing_, nodes.data(), nodes.size()), "adding a barrier");
    return {joint};
  }

  Executable finish(Nodes last) {
    follow(std::move(last));
    check(cudaStreamEndCapture(stream_, &graph_.handle), "recording");
    Executable executable;
    check(cudaGraphInstantiate(&executable.handle, graph_), "preparing the graph");
    return executable;
  }

 private:
  cudaStream_t stream_;
  cudaGraph_t growing_ = nullptr;
  Graph graph_;
};

void append(Nodes& to, const Nodes& more) { to.insert(to.end(), more.begin(), more.end()); }

class GraphRecording : public Recording {
 public:
  // The first launch uploads the graph. After an explicit cudaGraphUpload, driver 580 can stall for ever on a graph
  // with many branches, when other processes share the GPU.
  GraphRecording(const Schedule& schedule, const Context& context, int ordinal)
      : schedule_(schedule), context_(context), ordinal_(ordinal), executable_(capture()) {}

  void launch() override { start(executable_); }

  // A second graph, in single file with an event after each dispatch, keeps the host's launch costs out of the times.
  std::vector<double> profile() override {
    check(cudaSetDevice(ordinal_), "selecting the GPU");
    std::vector<Event> events(schedule_.dispatches.size() + 1);
    for (Event& event : events) check(cudaEventCreate(&event.handle), "creating an event");
    Capture capture(context_.stream);
    for (size_t index = 0; index < events.size(); index++) {
      if (index > 0) enqueue(schedule_.dispatches[index - 1]);
      check(cudaEventRecordWithFlags(events[index], context_.stream, cudaEventRecordExternal), "recording an event");
    }
    const Executable timed = capture.finish(capture.tail());
    check(cudaGraphUpload(timed, context_.stream), "uploading the graph");
    start(timed);
    check(cudaStreamSynchronize(context_.stream), "running the plan");
    std::vector<double> times;
    for (size_t index = 1; index < events.size(); index++) {
      float milliseconds;
      check(cudaEventElapsedTime(&milliseconds, events[index - 1], events[index]), "reading a time");
      times.push_back(milliseconds);
    }
    return times;
  }

 private:
  void start(cudaGraphExec_t executable) {
    check(cudaSetDevice(ordinal_), "selecting the GPU");
    check(cudaGraphLaunch(executable, context_.stream), "launching the plan");
  }

  void enqueue(const Dispatch& dispatch) {
    const auto kernel = kernels().find(dispatch.operation);
    if (kernel == kernels().end()) fail("CUDA has no kernel for " + dispatch.operation + ".");
    kernel->second(dispatch, context_);
    check(cudaGetLastError(), ("launching " + dispatch.operation).c_str());
  }

  Executable capture() {
    Capture capture(context_.stream);
    std::vector<Nodes> tails;
    Nodes barrier, all;
    for (size_t level = 0; level + 1 < schedule_.levelStarts.size(); level++) {
      Nodes ends;
      for (int index = schedule_.levelStarts[level]; index < schedule_.levelStarts[level + 1]; index++) {
        const Dispatch& dispatch = schedule_.dispatches[index];
        Nodes before = barrier;
        if (schedule_.edgesSuffice) {
          for (int earlier : dispatch.after) append(before, tails[earlier]);
        }
        capture.follow(std::move(before));
        enqueue(dispatch);
        append(ends, tails.emplace_back(capture.tail()));
      }
      if (!schedule_.edgesSuffice) ends = barrier = capture.join(std::move(ends));
      append(all, ends);
    }
    return capture.finish(std::move(all));
  }

  const Schedule& schedule_;
  Context context_;
  int ordinal_;
  Executable executable_;
};

}  // namespace

std::unique_ptr<Recording> recordGraph(const Schedule& schedule, const Context& context, int ordinal) {
  return std::make_unique<GraphRecording>(schedule, context, ordinal);
}

}  // namespace slipway::cuda
