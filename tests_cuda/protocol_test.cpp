#include <cfenv>
#include <thread>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

class Protocol : public ::testing::Test {
 protected:
  const LaunchContext::Scope scope_{LaunchContext::cuda()};
  const Transfers transfers_;
};

TEST_F(Protocol, AChainOfOpsTransfersOnlyItsInputAndItsResult) {
  const NDArray x = counting({100});
  const Counters before = counters();
  const NDArray result = ops::reduce_sum(ops::abs(x * 2 - 1).slice({Slice{1}}) + ops::logspace(0, 0, 99));
  EXPECT_EQ(transfers_.count(), Counts(1, 0));
  EXPECT_EQ(counters().waits, before.waits);
  EXPECT_FALSE(result.dataBuffer()->isPrimaryCurrent());
  EXPECT_TRUE(x.dataBuffer()->isPrimaryCurrent() && x.dataBuffer()->isSpecialCurrent(0));
  EXPECT_EQ(result.e<int>(), 9900);
  EXPECT_EQ(result.e<int>(), 9900);
  EXPECT_EQ(transfers_.count(), Counts(1, 1));
  EXPECT_EQ(std::tuple(counters().uploadedBytes, counters().downloadedBytes, counters().waits),
            std::tuple(before.uploadedBytes + 800, before.downloadedBytes + 8, before.waits + 1));
}

TEST_F(Protocol, ADeviceWriteToOneRowKeepsTheHostsOtherRows) {
  const NDArray a = NDArrayFactory::zeros({3, 2}, INT32).assign(9);
  a.p(0, 0, 1);
  a.slice({1}).assign(5);
  EXPECT_TRUE(holds(a, {1, 9, 5, 5, 9, 9}));
}

TEST_F(Protocol, AWriteOfTheWholeBufferUploadsNothingAndIsSeenEachTime) {
  const NDArray a = counting({2, 2});
  EXPECT_TRUE(holds(a.transpose().assign(1), {1, 1, 1, 1}));
  EXPECT_TRUE(holds(a.assign(2), {2, 2, 2, 2}));
  EXPECT_EQ(transfers_.count(), Counts(0, 2));
  a.assign(3);
  on(LaunchContext::cpu(), [&] { a.assign(4); });
  EXPECT_TRUE(holds(a, {4, 4, 4, 4}));
  EXPECT_EQ(transfers_.count(), Counts(0, 2));
}

TEST_F(Protocol, RawHostAccessAndFilesSeeTheDevicesValues) {
  const NDArray a = counting({3}) + 1;
  EXPECT_EQ(a.bufferAsT<double>()[2], 3);
  EXPECT_EQ((a * 2).toString(), "[2. 4. 6.]");
  EXPECT_EQ((a * 3).slice({Slice{.step = -1}}).toVector<int>(), std::vector({9, 6, 3}));
  const std::string path = ::testing::TempDir() + "tandem-" + std::to_string(getpid()) + ".npy";
  io::saveNpy(path, (a * 4).slice({Slice{.step = 2}}));
  EXPECT_TRUE(holds(io::loadNpy(path), {4, 12}));
  EXPECT_EQ(std::remove(path.c_str()), 0);
}

TEST_F(Protocol, AScalarThatIsWrittenStaysOnTheDeviceInItsOwnDtype) {
  const NDArray x = counting({3}, FLOAT32);
  const NDArray sum = 0x1p24 + 1;
  for (int i = 0; i < 3; ++i) sum += ops::reduce_sum(x);
  EXPECT_EQ(transfers_.count(), Counts(2, 0));
  EXPECT_TRUE(holds(sum, {0x1p24 + 10}));
}

TEST_F(Protocol, AScalarIsRoundedAlikeWhateverTheCallersRoundingMode) {
  const NDArray one = NDArrayFactory::ones({1});
  std::fesetround(FE_DOWNWARD);
  const NDArray tenth = one * 0.1;
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(holds(tenth, {0.1F}));
}

TEST_F(Protocol, ReadingOnTheHostMovesNothingUpAndSurvivesAnAbandonedPrepare) {
  const NDArray x = counting({2}, FLOAT32);
  EXPECT_EQ(x.toVector<int>(), std::vector({0, 1}));
  EXPECT_EQ(transfers_.count(), Counts(0, 0));
  x += 1;
  NDArray::preparePrimaryUse({&x}, {});
  EXPECT_EQ(x.toVector<float>(), std::vector({1.0F, 2.0F}));
}

TEST_F(Protocol, TwoWrappersOfOneMemoryBothGetTheirOutputs) {
  double data[4] = {};
  const auto row = [&](int i) { return NDArrayFactory::wrap(data, {2, 2}).slice({i}); };
  ops::multiply_bp(vectorOf({2.0, 3.0}), vectorOf({5.0, 7.0}), vectorOf({1.0, 10.0}), row(0), row(1));
  EXPECT_EQ(std::vector(data, data + 4), std::vector({5.0, 70.0, 2.0, 30.0}));
}

TEST_F(Protocol, TheShapeInfoOfAnEmptyArrayOutlivesItsKernel) {
  const Stream stream;
  on(stream, [] { incrementByHand(counting({0}, INT32), counting({0}, INT32)); });
  LaunchContext::cuda().synchronize();
  EXPECT_NO_THROW(LaunchContext(stream).synchronize());
}

TEST_F(Protocol, AKernelLaunchedByHandGetsViewsAndTheirShapeInfos) {
  const NDArray from = counting({2, 3}, INT32);
  const NDArray to = NDArrayFactory::zeros({4, 2}, INT32);
  incrementByHand(from.transpose(), to.slice({Slice{3, 0, -1}}));
  EXPECT_TRUE(holds(to, {0, 0, 3, 6, 2, 5, 1, 4}));
  // So many shapes that the buffer lets earlier ones go while their kernels are still queued.
  const NDArray line = NDArrayFactory::zeros({200}, INT32);
  for (int length = 1; length <= 200; ++length)
    incrementByHand(line.slice({Slice{0, length}}), line.slice({Slice{0, length}}));
  EXPECT_TRUE(identical(line, 200 - counting({200}, INT32)));
}

TEST_F(Protocol, StreamsAreOrderedAfterWritesAfterReadsAndBeforeFrees) {
  const Stream first;
  const Stream second;
  NDArray x = on(first, [] { return counting({4}) + 1; });
  const NDArray doubled = on(second, [&] { return x * 2; });
  x.assign(7);
  const NDArray tripled = on(first, [&] { return x * 3; });
  x = NDArray();
  LaunchContext::cuda().synchronize();
  EXPECT_TRUE(holds(tripled, {21, 21, 21, 21}));
  EXPECT_TRUE(holds(doubled, {2, 4, 6, 8}));
  EXPECT_EQ(transfers_.count(), Counts(1, 2));
}

TEST_F(Protocol, AnArrayOutlivesTheManyStreamsThatUsedIt) {
  const NDArray x = on(Stream(), [] { return counting({3}) + 1; });
  std::vector<NDArray> multiples(40);
  for (int i = 0; i < 40; ++i)
    multiples[i] = OpRegistry::get("multiply").evaluate({x, i}, {}, {}, {}, {}, {}, Stream())[0];
  EXPECT_TRUE(holds(x.assign(0), {0, 0, 0}));
  for (int i = 0; i < 40; ++i) EXPECT_EQ(multiples[i].e<int>(2), 3 * i);
}

TEST_F(Protocol, ALargeUploadKeepsTheValuesThatTheHostHadThen) {
  const NDArray x = NDArrayFactory::full({10 << 20}, 1.0F);
  const NDArray sample = x.slice({Slice{.step = 1 << 16}}).dup();
  on(LaunchContext::cpu(), [&] { x.assign(2); });
  EXPECT_TRUE(holds(sample, std::vector<long double>(160, 1)));
}

TEST_F(Protocol, ManyThreadsReadOneArrayWithOneTransfer) {
  const NDArray onHost = counting({1000});
  const NDArray fromDevice = counting({1000}) + 0;
  const NDArray rows = NDArrayFactory::empty({8, 1000}, FLOAT64).assign(0);
  const Transfers transfers;
  {
    std::vector<std::jthread> threads(8);
    for (int row = 0; row < 8; ++row) {
      threads[row] = std::jthread([&, row] {
        EXPECT_EQ(fromDevice.e<int>(row), row);
        on(Stream(), [&] { ops::multiply(onHost, row, rows.slice({row})); });
      });
    }
  }
  EXPECT_EQ(transfers.count(), Counts(1, 1));
  EXPECT_TRUE(identical(rows, counting({8, 1}) * onHost));
}

TEST_F(Protocol, EachDeviceHasItsOwnCopy) {
  if (LaunchContext::deviceCount() < 2) GTEST_SKIP() << "it needs two devices";
  const NDArray x = counting({3});
  x += 1;
  on(LaunchContext::cuda(1), [&] { x.slice({0}) += 10; });
  EXPECT_TRUE(x.dataBuffer()->isSpecialCurrent(1) && !x.dataBuffer()->isSpecialCurrent(0));
  EXPECT_TRUE(holds(x * 2, {22, 4, 6}));
  EXPECT_TRUE(x.dataBuffer()->isSpecialCurrent(1) && x.dataBuffer()->isSpecialCurrent(0));
}

TEST_F(Protocol, BorrowedMemoryIsUploadedEveryTimeAndWrittenBackAtOnce) {
  int32_t data[] = {1, 2, 3};
  const NDArray x = NDArrayFactory::wrap(data, {3});
  const NDArray first = x * 2;
  data[0] = 10;
  const NDArray second = x * 2;
  x.slice({1}).assign(-1);
  EXPECT_EQ(std::tuple(data[0], data[1], data[2]), std::tuple(10, -1, 3));
  EXPECT_EQ(transfers_.count(), Counts(2, 1));
  EXPECT_TRUE(holds(first, {2, 4, 6}) && holds(second, {20, 4, 6}));
  EXPECT_FALSE(x.dup().dataBuffer()->isExposed());
}

TEST_F(Protocol, MappedMemoryIsExposedUntilItIsUnmapped) {
  const NDArray x = counting({2}, INT32) + 1;
  auto* data = static_cast<int32_t*>(x.dataBuffer()->map(true));
  x += 1;
  EXPECT_EQ(data[1], 3);
  data[0] = 20;
  x.dataBuffer()->unmap();
  const Transfers transfers;
  (x += 1) += 1;
  EXPECT_EQ(transfers.count(), Counts(1, 0));
  EXPECT_TRUE(holds(x, {22, 5}));
  const uint64_t writes = x.dataBuffer()->writeCount();
  x.dataBuffer()->map(false);
  x.dataBuffer()->unmap();
  EXPECT_TRUE(x.dataBuffer()->isSpecialCurrent(0) && x.dataBuffer()->writeCount() == writes);
  EXPECT_ERROR(BAD_INPUT, "not mapped", x.dataBuffer()->unmap());
}

OpDeclaration copyingOp(std::string name) {
  return {.name = std::move(name),
          .inputs = {{"x"}},
          .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), call.input(0).dataType()); },
          .cpu = [](const Context& call) { setElements(call.output(0), elementsOf(call.input(0))); }};
}

TEST_F(Protocol, AnOpWithoutACudaHelperFallsBackAndIsCounted) {
  const int64_t before = counters().hostFallbacks;
  EXPECT_TRUE(holds(OpRegistry::add(copyingOp("test_host_only")).evaluate({counting({2}) + 1})[0] * 2, {2, 4}));
  EXPECT_EQ(counters().hostFallbacks, before + 1);
}

TEST_F(Protocol, ACudaHelperMayCallAnOpThatFallsBackToTheHost) {
  OpDeclaration op = copyingOp("test_calls_host_only");
  const DeclarableOp& hostOnly = OpRegistry::add(copyingOp("test_inner_host_only"));
  op.cpu = op.cuda = [&](const Context& call) {
    hostOnly.execute({call.input(0) * 2}, {call.output(0)});
    ops::add(call.output(0), 1, call.output(0));
    ops::svdvals(ops::expand_dims(call.output(0), {1, 2}), ops::expand_dims(call.output(0), {1}));
  };
  const DeclarableOp& outer = OpRegistry::add(op);
  const NDArray x = counting({3}, FLOAT64) + 0;
  const NDArray wanted = vectorOf({1.0, 3.0, 5.0});
  EXPECT_TRUE(identical(outer.evaluate({x})[0] + 0, wanted));
  const NDArray columns = NDArrayFactory::zeros({3, 2}, FLOAT64) + 7;
  outer.execute({x}, {columns.slice({Slice{}, 1})});
  EXPECT_TRUE(identical(columns.slice({Slice{}, 1}), wanted) && holds(columns.slice({Slice{}, 0}), {7, 7, 7}));
}

TEST_F(Protocol, AFailedLaunchNamesTheOpAndTheHostsDataSurvives) {
  OpDeclaration op = copyingOp("test_bad_launch");
  op.cuda = [](const Context& call) {
    testKernels().writeOne(call.output(0).specialBuffer(), 0);
    throw Error(Status::KERNEL_FAILURE, testKernels().launchTooMany());
  };
  const DeclarableOp& failing = OpRegistry::add(op);
  const NDArray out = counting({3}, INT32, 5);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_ERROR(KERNEL_FAILURE, "test_bad_launch: invalid", failing.execute({counting({3}, INT32)}, {out}));
    EXPECT_TRUE(holds(out, {5, 6, 7}) && holds(out + 1, {6, 7, 8}));
  }
}

TEST_F(Protocol, RunningOutOfDeviceMemoryNamesTheOpAndLosesNothing) {
  const NDArray x = counting({4});
  const int64_t live = counters().liveBuffers;
  EXPECT_ERROR(OUT_OF_MEMORY, "exp: cannot allocate 35184372088832 bytes on cuda:0",
               ops::exp(x.broadcastTo({int64_t{1} << 40, 4})));
  EXPECT_EQ(counters().liveBuffers, live);
  EXPECT_TRUE(holds(x, {0, 1, 2, 3}) && holds(x + 1, {1, 2, 3, 4}));
}

TEST_F(Protocol, AskingForWhatIsMissingSaysWhy) {
  EXPECT_ERROR(DEVICE_ERROR, "there is no CUDA device 99", LaunchContext::cuda(99));
  EXPECT_ERROR(DEVICE_ERROR, "there is no CUDA device -1", LaunchContext::cuda(-1));
  EXPECT_ERROR(DEVICE_ERROR, "the current one is the CPU",
               on(LaunchContext::cpu(), [] { return counting({1}).specialBuffer(); }));
}

}  // namespace
}  // namespace tandem::testing
