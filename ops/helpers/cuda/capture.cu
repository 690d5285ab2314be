// CUDA graphs of the steps of compiled functions.
#include <map>
#include <mutex>

#include "array/cuda/runtime.h"
#include "ops/helpers/params/deviceGraph.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cuda {
namespace {

class CapturedGraph final : public DeviceGraph {
 public:
  explicit CapturedGraph(cudaGraph_t graph) {
    const cudaError_t result = cudaGraphInstantiate(&executable_, graph);
    cudaGraphDestroy(graph);
    check(result, "instantiate a graph");
  }
  // CUDA lets any launches that are under way finish.
  ~CapturedGraph() override { cudaGraphExecDestroy(executable_); }
  CapturedGraph(const CapturedGraph&) = delete;
  CapturedGraph& operator=(const CapturedGraph&) = delete;

  void launch(const LaunchContext& context) const override {
    check(cudaGraphLaunch(executable_, streamOf(context)), "launch a graph", Status::KERNEL_FAILURE);
    detail::countLaunch();
  }

 private:
  cudaGraphExec_t executable_ = nullptr;
};

// The caller's stream may be shared with other threads, whose work a capture on it would swallow.
void captureGraph(const LaunchContext& context, const CaptureParams& params) {
  static std::mutex mutex;
  static auto* const streams = new std::map<int, cudaStream_t>;
  const std::scoped_lock lock(mutex);
  const DeviceScope scope(context.device());
  cudaStream_t& stream = (*streams)[context.device()];
  if (stream == nullptr) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "begin a graph");
  cudaGraph_t graph = nullptr;
  try {
    params.work(LaunchContext::cuda(context.device(), stream));
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph), "end a graph");
  params.graph = std::make_unique<CapturedGraph>(graph);
}

}  // namespace

TND_REGISTER_KERNEL(CaptureParams, captureGraph);

}  // namespace tandem::internal::cuda
