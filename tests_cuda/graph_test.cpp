// Ops on a stream that is capturing a CUDA graph.
#include <chrono>
#include <thread>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

class Graph {
 public:
  Graph(const LaunchContext& context, const std::function<void()>& work) : stream_(context.stream()) {
    testKernels().beginCapture(stream_);
    EXPECT_NO_THROW(on(context, work));
    graph_ = testKernels().endCapture(stream_);
    EXPECT_NE(graph_, nullptr);
  }
  ~Graph() {
    if (graph_ != nullptr) testKernels().destroyGraph(graph_);
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  void launch() const {
    if (graph_ != nullptr) testKernels().launchGraph(graph_, stream_);
  }

 private:
  void* stream_;
  void* graph_;
};

TEST(Graphs, EachLaunchReadsTheLatestInputsAndGivesFreshResults) {
  for (const int device : {0, LaunchContext::deviceCount() - 1}) {
    const Stream stream(device);
    const NDArray onHost = counting({100000});
    const NDArray pending = on(LaunchContext::cuda(device), [] { return counting({1}) + 2; });
    NDArray total;
    const Graph graph(stream, [&] { total = ops::reduce_sum(onHost * pending + 1); });
    graph.launch();
    EXPECT_TRUE(holds(total, {1e10}));
    pending.p(0, 4);
    graph.launch();
    EXPECT_TRUE(holds(total, {2e10 - 1e5}));
    for (const LaunchContext& context : {LaunchContext::cpu(), LaunchContext::cuda(), LaunchContext(stream)}) {
      on(context, [&] { onHost.assign(context.isCpu() ? 1 : 2), pending += 1; });
      graph.launch();
      EXPECT_TRUE(
          holds(on(context, [&] { return total + 0; }), {1e5 * (onHost.e<double>(0) * pending.e<double>() + 1)}));
    }
  }
}

TEST(Graphs, CaptureRunsNothingAndALaunchRepeatsAnUpdate) {
  const Stream stream;
  const NDArray x = counting({3}, INT32);
  const Graph graph(stream, [&] {
    x *= 2;
    incrementByHand(x, x);
  });
  EXPECT_TRUE(holds(x, {0, 1, 2}));
  for (int launch = 0; launch < 3; ++launch) graph.launch();
  EXPECT_TRUE(holds(x, {7, 15, 23}));
}

TEST(Graphs, ATrainingStepGivesTheEagerBits) {
  const NDArray data = ops::random_normal({1, 0}, 0, 1, {64, 48});
  const auto step = [&](const NDArray& weights) {
    Tape tape;
    tape.watch(weights);
    const NDArray hidden = ops::layer_norm(ops::gelu(ops::matmul(data, weights)), data.slice({0}), data.slice({1}));
    const NDArray gradient = tape.gradient(ops::reduce_mean(ops::cumsum(ops::log_softmax(hidden), 1)), {weights})[0];
    return gradient;
  };
  const NDArray eager = ops::random_normal({2, 0}, 0, 1, {48, 48});
  const NDArray captured = eager.dup();
  const Stream stream;
  const Graph graph(stream, [&] { captured -= step(captured) * 0.1; });
  for (int launch = 0; launch < 3; ++launch) {
    graph.launch();
    on(stream, [&] { eager -= step(eager) * 0.1; });
  }
  EXPECT_TRUE(identical(captured, eager));
}

TEST(Graphs, StreamsOfOneCaptureAreOrderedByTheirArrays) {
  const Stream origin;
  const Stream branch;
  const NDArray x = counting({3});
  const Graph graph(origin, [&] {
    testKernels().follow(LaunchContext(branch).stream(), LaunchContext(origin).stream());
    x += 1;
    on(branch, [&] { x *= 10; });
    x += 2;
  });
  graph.launch();
  EXPECT_TRUE(holds(x, {12, 22, 32}));
}

TEST(Graphs, ArraysLiveAsLongAsTheGraphAndThenAreTrackedAgain) {
  const Stream stream;
  const NDArray out = NDArrayFactory::empty({3}, FLOAT64);
  std::weak_ptr<DataBuffer> dropped;
  {
    const Graph graph(stream, [&] {
      const NDArray input = counting({3});
      dropped = input.dataBuffer();
      ops::add(input, 1, out);
    });
    onDevice([] { return counting({3}) * 7; });
    graph.launch();
    EXPECT_TRUE(holds(out, {1, 2, 3}) && out.dataBuffer()->isExposed() && !dropped.expired());
  }
  // CUDA reports a graph's end from a thread of its own, and the next op on a device acts on it.
  for (int tries = 0; tries < 5000 && (out.dataBuffer()->isExposed() || !dropped.expired()); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    onDevice([] { return counting({1}) + 1; }).e<int>();
  }
  EXPECT_TRUE(holds(out, {1, 2, 3}) && !out.dataBuffer()->isExposed() && dropped.expired());
}

TEST(Graphs, WhatALaunchCouldNotRepeatIsRefusedAndTheCaptureSurvives) {
  static const DeclarableOp& hostOp =
      OpRegistry::add({.name = "test_on_the_host",
                       .inputs = {{"x"}},
                       .shape = [](Context& call) { call.declareOutput({}, DataType::BOOL); },
                       .cpu = [](const Context& call) { *call.output(0).bufferAsT<bool>() = true; }});
  double memory[] = {1, 2};
  const NDArray x = counting({2});
  const Stream stream;
  const Graph graph(stream, [&] {
    x += 1;
    EXPECT_ERROR(DEVICE_ERROR, "cannot be captured", x.e<double>(0));
    EXPECT_ERROR(DEVICE_ERROR, "nonzero: the host cannot use", ops::nonzero(x));
    EXPECT_ERROR(DEVICE_ERROR, "it runs on the host", hostOp.evaluate({x}));
    EXPECT_ERROR(DEVICE_ERROR, "cuSOLVER", ops::cholesky(ops::eye(3)));
    EXPECT_ERROR(BAD_INPUT, "make a copy before", NDArrayFactory::wrap(memory, {2}) + 1);
    EXPECT_ERROR(DEVICE_ERROR, "share the array before", io::toDlpack(x, stream));
  });
  graph.launch();
  EXPECT_TRUE(holds(x, {1, 2}));
  const Graph refused(LaunchContext::cuda(), [&] { EXPECT_ERROR(DEVICE_ERROR, "a stream of your own", x + 1); });
}

TEST(Graphs, WorkOnOtherStreamsDoesNotSpoilACapture) {
  const Stream stream;
  const Graph graph(stream, [] { EXPECT_TRUE(holds(onDevice([] { return counting({2}) + 1; }), {1, 2})); });
}

}  // namespace
}  // namespace tandem::testing
