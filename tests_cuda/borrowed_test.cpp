// Memory that is tracked by ranges: wrapped pairs, and immutable memory.
#include <sys/mman.h>
#include <tandem/native/tandem_c.h>

#include <numeric>
#include <random>
#include <thread>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

// Only the C interface makes a pair, and an op hands its array to C++.
NDArray pairOn(std::vector<int32_t>& memory) {
  static NDArray taken;
  [[maybe_unused]] static const DeclarableOp& op =
      OpRegistry::add({.name = "take_array", .inputs = {{"x"}}, .composite = [](const Context& call) {
                         return taken = call.input(0);
                       }});
  const ShapeInfo info(INT32, {std::ssize(memory)});
  tnd_array handles[2] = {};
  tnd_op take = 0;
  EXPECT_EQ(tnd_array_wrap_pair(memory.data(), nullptr, 4 * std::ssize(memory), 0, info.words(), 6, 0, 0, nullptr,
                                nullptr, handles) +
                tnd_op_find("take_array", &take) + tnd_op_execute(take, handles, 1, handles + 1, 1, nullptr) +
                tnd_array_release(handles[0]) + tnd_array_release(handles[1]),
            TND_OK);
  return std::exchange(taken, {});
}

TEST(Pair, AgreesWithAPlainModelUnderRandomUses) {
  constexpr int64_t kLength = 96;
  const Stream own;
  const LaunchContext sides[] = {LaunchContext::cpu(), LaunchContext::cuda(), own,
                                 LaunchContext::cuda(LaunchContext::deviceCount() - 1)};
  for (int seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    std::vector<int32_t> model(kLength);
    std::iota(model.begin(), model.end(), 0);
    std::vector<int32_t> memory = model;
    const NDArray arena = pairOn(memory);
    bool isMapped = false;
    for (int32_t step = 0; step < 60; ++step) {
      const int64_t stride = 1 + random() % 3;
      const int64_t first = random() % kLength;
      const int64_t end = first + 1 + random() % (kLength - first);
      const NDArray view = arena.slice({Slice{first, end, stride}});
      const LaunchContext::Scope scope(sides[random() % 4]);
      const auto change = [&](const auto& function) {
        for (int64_t i = first; i < end; i += stride) model[i] = function(model[i]);
      };
      switch (random() % 7) {
        case 0:
          view.assign(step);
          change([&](int32_t) { return step; });
          break;
        case 1:
          view += 1000;
          change([](int32_t value) { return value + 1000; });
          break;
        case 2:
          NDArray::preparePrimaryUse({&view}, {});
          memory[first] = model[first] = -step;
          NDArray::registerPrimaryUse({&view}, {});
          break;
        case 3:
          ops::scatter_upd(view, vectorOf<int64_t>({0}), vectorOf<int32_t>({7 * step}), view);
          model[first] = 7 * step;
          break;
        case 4:
          isMapped = !isMapped;
          isMapped ? static_cast<void>(arena.dataBuffer()->map(true)) : arena.dataBuffer()->unmap();
          if (isMapped) memory[first] = model[first] = 5;
          break;
        default:
          std::vector<int32_t> wanted;
          for (int64_t i = first; i < end; i += stride) wanted.push_back(model[i]);
          ASSERT_EQ(view.dup().toVector<int32_t>(), wanted) << "seed " << seed << ", step " << step;
      }
    }
    NDArray::preparePrimaryUse({}, {&arena});
    ASSERT_EQ(memory, model) << "seed " << seed;
    NDArray::registerPrimaryUse({}, {&arena});
  }
}

TEST(Pair, ServesThreadsThatWriteTheirOwnPartsOnAnySide) {
  std::vector<int32_t> memory(400);
  const NDArray arena = pairOn(memory);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int64_t part = 0; part < 4; ++part) {
    threads.emplace_back([&, part] {
      const NDArray own = arena.slice({Slice{100 * part, 100 * (part + 1)}});
      for (int64_t step = 0; step < 50; ++step)
        on((step + part) % 3 == 0 ? LaunchContext::cpu() : LaunchContext::cuda(), [&] { own += 1; });
    });
  }
  threads.clear();
  EXPECT_EQ(arena.toVector<int32_t>(), std::vector(400, 50));
}

TEST(Pair, RefusesTwoWritersOfOneRangeOnDifferentSides) {
  std::vector<int32_t> memory(8);
  const NDArray arena = pairOn(memory);
  const NDArray even = arena.slice({Slice{.step = 2}});
  NDArray::preparePrimaryUse({&even}, {});
  EXPECT_ERROR(BAD_OUTPUT, "is being written on another device",
               onDevice([&] { return arena.slice({Slice{1, 2}}).assign(1); }));
  memory[2] = 3;
  NDArray::registerPrimaryUse({&even}, {});
  EXPECT_TRUE(holds(onDevice([&] { return arena + 0; }), {0, 0, 3, 0, 0, 0, 0, 0}));
}

TEST(Immutable, IsUploadedOnceAndItsPagesAreNeverWritten) {
  auto* page = static_cast<int32_t*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::iota(page, page + 1024, 0);
  ASSERT_EQ(mprotect(page, 4096, PROT_READ), 0);
  const NDArray all(DataBuffer::wrapImmutable(page, 4096, [=] { munmap(page, 4096); }), ShapeInfo(INT32, {1024}));
  const NDArray x = all.slice({Slice{1, 4}});
  const int64_t before = counters().uploadedBytes;
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(holds(onDevice([&] { return x * 2; }), {2, 4, 6}));
    EXPECT_EQ(x.bufferAsT<int32_t>(), page + 1);
  }
  EXPECT_EQ(counters().uploadedBytes - before, 12);
  EXPECT_ERROR(BAD_OUTPUT, "read-only", x.assign(0));

  // Sharing it makes the device's copy the one that counts.
  const NDArray shared = io::fromDlpack(io::toDlpack(all, LaunchContext::cuda()));
  EXPECT_TRUE(holds(x + 1, {2, 3, 4}));
  EXPECT_EQ(on(LaunchContext::cuda(LaunchContext::deviceCount() - 1), [&] { return ops::reduce_sum(all); }).e<int>(),
            523776);
}

TEST(Immutable, MappedWeightsAreUploadedOnce) {
  const std::string path = ::testing::TempDir() + "tandem_weights_" + std::to_string(getpid()) + ".safetensors";
  io::saveSafetensors(path, {{"w", counting({100})}});
  const NDArray w = io::Archive::openSafetensors(path).map("w");
  std::filesystem::remove(path);
  const Transfers transfers;
  EXPECT_EQ(onDevice([&] { return ops::reduce_sum(w + w) + ops::reduce_sum(w); }).e<int>(), 14850);
  EXPECT_EQ(transfers.count(), Counts(1, 1));
}

}  // namespace
}  // namespace tandem::testing
