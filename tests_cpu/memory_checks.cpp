// A program of its own, as it replaces malloc to count allocations and to make them fail.
#include <dlfcn.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <thread>

#include "tests_cpu/support/RecordTest.h"
#include "tests_cpu/support/checks.h"

namespace {

std::atomic<int64_t> allocations = 0;
std::atomic<int64_t> liveBlocks = 0;
constexpr int64_t kNever = INT64_MAX;
std::atomic<int64_t> failFrom = kNever;
size_t failedSize = 0;

// OpenBLAS does not check what malloc returns, so Tandem tries for the room first. A failure that is injected between
// the two could not be survived, so OpenBLAS's own requests are not counted and never fail.
bool isInOpenBlas(void* code) {
  dl_find_object library;
  return _dl_find_object(code, &library) == 0 && std::strstr(library.dlfo_link_map->l_name, "openblas") != nullptr;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names
extern "C" void* __libc_malloc(size_t size);
extern "C" void __libc_free(void* block);

// The same request fails twice, as the library tries again after it has emptied its cache.
extern "C" TND_API void* malloc(size_t size) noexcept {
  if (!isInOpenBlas(__builtin_return_address(0))) {
    const int64_t since = allocations++ - failFrom;
    if (since == 0) failedSize = size;
    if (since == 0 || (since == 1 && size == failedSize)) return nullptr;
  }
  ++liveBlocks;
  return __libc_malloc(size);
}

extern "C" TND_API void free(void* ptr) noexcept {
  liveBlocks -= ptr != nullptr ? 1 : 0;
  __libc_free(ptr);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace tandem::testing {
namespace {

using enum DataType;

int64_t allocationsOf(const std::function<void()>& action) {
  action();
  const int64_t before = allocations;
  action();
  return allocations - before;
}

int64_t mappedBytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// Leaves the process this much address space beyond what it has.
class AddressLimit {
 public:
  explicit AddressLimit(rlim_t bytes) {
    getrlimit(RLIMIT_AS, &old_);
    const rlimit limit{mappedBytes() + bytes, old_.rlim_max};
    setrlimit(RLIMIT_AS, &limit);
  }
  ~AddressLimit() { setrlimit(RLIMIT_AS, &old_); }

 private:
  rlimit old_{};
};

// A request that cannot succeed empties the cache of freed blocks.
void dropCachedBlocks() { EXPECT_ERROR(OUT_OF_MEMORY, "cannot allocate", NDArrayFactory::zeros({int64_t{1} << 57})); }

TEST(Memory, ASmallCallIntoAGivenOutputAllocatesNothing) {
  const NDArray x = counting({2, 4}, FLOAT32, 1);
  const NDArray row = counting({4}, INT8);
  const NDArray out = x.dup();
  const NDArray sums = counting({4}, FLOAT32);
  const DeclarableOp& op = OpRegistry::get("multiply");
  EXPECT_GT(allocationsOf([&] { ops::add(x, x); }), 0);
  EXPECT_EQ(allocationsOf([&] {
              ops::add(x, x, out);
              ops::add(x, row, out);
              ops::digamma(out, out);
              op.execute({x, x}, {out});
              out.assign(row);
              ops::reduce_sum(x, {0}, false, sums);
              ops::multiply_bp(x, row, x, out, sums);
              ops::logspace(0, 1, 4, 10, sums);
            }),
            0);
}

TEST(Memory, NoOpTakesMemoryInProportionToItsInput) {
  constexpr int64_t kSide = 4096;
  const NDArray x = NDArrayFactory::ones({kSide, kSide});
  const NDArray bytes = NDArrayFactory::ones({kSide, kSide}, UINT8);
  const NDArray out = x.dup();
  const NDArray halves = x.cast(FLOAT16);
  const NDArray row = NDArrayFactory::ones({1, kSide});
  const NDArray column = NDArrayFactory::ones({kSide, 1});
  const NDArray pairs = x.reshape({-1, 2, 2});
  const NDArray pairsOut = out.reshape({2, -1, 2, 1});
  dropCachedBlocks();
  const AddressLimit limit(12 << 20);
  EXPECT_ERROR(OUT_OF_MEMORY, "add: cannot allocate 16777216 bytes", bytes + bytes);
  ops::add(bytes.transpose(), x, halves);
  ops::digamma(halves, out);
  out -= out.slice({0});
  ops::reduce_sum(bytes, {0}, true, row);
  for (const char* name : {"reduce_variance", "reduce_logsumexp", "argmax", "any"})
    OpRegistry::get(name).evaluate({bytes}, {}, {0});
  ops::less(x, halves, halves);
  ops::reduce_sum(out, {1}, false, out.slice({0}));
  ops::multiply_bp(x, row, out, out, row.dup());
  ops::multiply_bp(column, row, halves, column.dup(), row.dup());
  const NDArray firsts = pairs.slice({Slice{}, Slice{}, Slice{0, 1}});
  ops::multiply_bp(firsts, firsts.permute({0, 2, 1}), pairs, pairsOut.slice({0}),
                   pairsOut.slice({1}).permute({0, 2, 1}));
  EXPECT_EQ(ops::reduce_sum(out).e<double>(), 2 * kSide * kSide);
}

TEST(Memory, NarrowElementsAreNotWidenedToBeSummedSearchedOrCounted) {
  constexpr int64_t kLength = 1 << 24;
  const NDArray bytes = NDArrayFactory::ones({kLength}, INT8);
  dropCachedBlocks();
  const AddressLimit limit(12 << 20);
  EXPECT_EQ(OpRegistry::get("reduce_sum").evaluateNamed({bytes}, {{"dtype", FLOAT64}})[0].e<int64_t>(), kLength);
  EXPECT_EQ(ops::searchsorted(bytes, 1.5).e<int64_t>(), kLength);
  EXPECT_TRUE(holds(ops::unique_values(bytes), {1}));
  EXPECT_EQ(bytes.reshape({4096, 4096}).transpose().get(Index::parse("[1, 2], [3, 4]")).sum().e<int64_t>(), 2);
}

TEST(Memory, AProductIntoAGivenOutputAllocatesNothing) {
  const NDArray x = NDArrayFactory::ones({2, 48, 48});
  const NDArray out = x.dup();
  const auto layoutsOf = [](const NDArray& a) {
    const NDArray padded = a.slice({Index::ellipsis(), Slice{0, 30}, Slice{0, 30}});
    const NDArray dense = a.reshape({-1}).slice({Slice{0, 900}}).reshape({30, 30});
    return std::vector{dense, dense.transpose(), padded.slice({1}), padded.slice({1}).transpose()};
  };
  const std::vector<NDArray> operands = layoutsOf(x);
  const std::vector<NDArray> outputs = layoutsOf(out);
  const auto allocationsFor = [](const NDArray& a, const NDArray& b, const NDArray& c) {
    return allocationsOf([&] { ops::matmul(a, b, c); });
  };
  allocationsFor(x, x, out);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(allocationsFor(operands[i % 4], operands[i / 4 % 4], outputs[i / 16]), 0) << i;
  EXPECT_EQ(allocationsFor(x.slice({0}), x, out), 0);
  EXPECT_EQ(allocationsFor(x.slice({0}), x.slice({1, Slice{}, 3}), out.slice({0, Slice{}, 5})), 0);
  EXPECT_EQ(allocationsFor(ops::reverse(x), x.cast(FLOAT16), out), 0);
}

TEST(Memory, AProductCopiesNoOperand) {
  const NDArray weights = NDArrayFactory::ones({4096, 4096}, BFLOAT16);
  const NDArray x = NDArrayFactory::ones({40, 4096});
  const NDArray out = x.dup();
  ops::matmul(x, weights, out);
  dropCachedBlocks();
  const AddressLimit limit((4 + 2 * rlim_t{1} * threadCount()) << 20);
  for (const NDArray& b : {weights, weights.transpose(), ops::reverse(weights)}) {
    for (const Slice rows : {Slice{0, 1}, Slice{}}) {
      ops::matmul(x.slice({rows}), b, out.assign(0).slice({rows}));
      EXPECT_EQ(ops::reduce_min(out.slice({rows})).e<double>(), 4096);
    }
  }
}

TEST(Memory, PackedWeightsAreCachedWithinABoundAndDroppedWithTheirSource) {
  const NDArray x = NDArrayFactory::ones({40, 1024});
  std::vector<NDArray> layers(30);
  for (NDArray& weights : layers) weights = NDArrayFactory::ones({1024, 1024});
  const auto growthAfter = [&, before = (ops::linear(x, x), dropCachedBlocks(), mappedBytes())](int passes) {
    for (int pass = 0; pass < passes; ++pass) {
      for (const NDArray& weights : layers) ops::linear(x, weights);
    }
    dropCachedBlocks();
    return static_cast<double>(mappedBytes() - before) / (1 << 20);
  };
  EXPECT_NEAR(growthAfter(1), 0, 3);
  EXPECT_NEAR(growthAfter(2), 64, 3);
  layers.erase(layers.begin(), layers.end() - 1);
  EXPECT_NEAR(growthAfter(1), -29 * 4 + 4, 3);
}

// CMake runs this suite with TANDEM_MATMUL=blas.
TEST(MemoryWithBlas, ASmallProductThrowsIfBlasHasNoRoomForItsScratch) {
  for (const DataType type : {FLOAT32, FLOAT64}) {
    const NDArray a = NDArrayFactory::ones({4, 60000}, type);
    const NDArray b = NDArrayFactory::ones({60000, 4}, type);
    const NDArray out = ops::matmul(a, b);
    out.assign(7);
    dropCachedBlocks();
    {
      std::vector<std::unique_ptr<void, void (*)(void*)>> heap;
      heap.reserve(1 << 16);
      const AddressLimit limit(0);
      while (heap.emplace_back(std::malloc(256 << 10), std::free) != nullptr) {
      }
      // This leaves room for the message.
      if (heap.size() > 1) heap.front().reset();
      EXPECT_ERROR(OUT_OF_MEMORY, "BLAS needs", ops::matmul(a, b, out));
    }
    EXPECT_EQ(ops::reduce_max(out).e<double>(), 7);
    EXPECT_EQ(ops::reduce_min(ops::matmul(a, b, out)).e<double>(), 60000);
  }
}

TEST(Memory, FreedBlocksAreReusedButNotHoarded) {
  for (const int64_t length : {2100, 16384, 500'000, 524'287, 1 << 22}) {
    const NDArray x = NDArrayFactory::ones({length});
    const auto faultsOfALoop = [&] {
      rusage before{};
      rusage after{};
      getrusage(RUSAGE_SELF, &before);
      for (int i = 0; i < 20; ++i) std::ignore = (x * x + x) * (x - 2) + x;
      getrusage(RUSAGE_SELF, &after);
      return after.ru_minflt - before.ru_minflt;
    };
    faultsOfALoop();
    EXPECT_LT(faultsOfALoop(), 20) << length;
  }
  dropCachedBlocks();
  const int64_t blocks = liveBlocks;
  {
    std::vector<NDArray> arrays(600);
    for (NDArray& array : arrays) (array = NDArrayFactory::empty({1 << 20}, UINT8)).buffer();
  }
  EXPECT_NEAR(static_cast<double>(liveBlocks - blocks), 256, 2);
  dropCachedBlocks();
  const int64_t before = mappedBytes();
  for (int64_t mebibytes = 30; mebibytes < 300; mebibytes += 2)
    NDArrayFactory::empty({mebibytes << 20}, UINT8).buffer();
  EXPECT_LE(mappedBytes() - before, int64_t{257} << 20);
}

TEST(Memory, ABlockThatAnotherThreadFreedIsReused) {
  dropCachedBlocks();
  NDArray array = NDArrayFactory::empty({100000});
  const void* address = array.buffer();
  std::jthread([&] { array = NDArray(); }).join();
  const int64_t blocks = liveBlocks;
  EXPECT_EQ(NDArrayFactory::empty({99000}).buffer(), address);
  EXPECT_EQ(liveBlocks, blocks);
}

class EveryOpShortOfMemory : public RecordTest {};

TEST_P(EveryOpShortOfMemory, SurvivesTheFailureOfAnyHostAllocation) {
  const auto failing = [](int64_t nth, const std::function<void()>& action) {
    failFrom = allocations + nth;
    action();
    return failFrom.exchange(kNever) < allocations;
  };
  // The last has views whose shapeInfo is on the heap.
  const std::vector<Shape> shapes{{3, 5}, {2, 3, 4}, {9, 130}, {2, 1, 2, 1, 2, 1, 3}};
  const auto blocksInUse = [] {
    dropCachedBlocks();
    return liveBlocks.load();
  };
  EXPECT_GT(checkAllocationFailures(shapes, failing, blocksInUse), 0);
}

INSTANTIATE_TEST_SUITE_P(Records, EveryOpShortOfMemory, ::testing::ValuesIn(recordedNames()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace tandem::testing
