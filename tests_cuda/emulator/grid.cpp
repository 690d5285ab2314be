// The threads of a block are fibers. Each warp runs as far as it can before the next starts, and the order of warps,
// lanes and blocks keeps changing, so code that lacks a barrier reads values that are not yet written.
#include "tests_cuda/emulator/grid.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <csignal>
#include <span>
#include <vector>

#include "tests_cuda/emulator/meter.h"
#include "tests_cuda/emulator/signals.h"

namespace tandem::emulator {
namespace {

using boost::context::fiber;

constexpr unsigned kWarpLanes = 32;
constexpr size_t kStackBytes = 128 << 10;

enum class State : uint8_t { READY, AT_BARRIER, AT_SHUFFLE, AT_ACTIVEMASK, DONE };

// A fiber is made once and then runs one thread after another.
struct Thread {
  fiber own;
  fiber scheduler;
  const std::function<void()>* body = nullptr;
  dim3 index;
  State state = State::DONE;
  // The lanes that it waits for, and then those that it has met.
  unsigned mask = 0;
  int lane = 0;
  // What it offers at a shuffle, its vote at a barrier, or its line at __activemask.
  uint64_t word = 0;

  void pause(State reason) {
    state = reason;
    scheduler = std::move(scheduler).resume();
  }

  void resume();
};

// Never destroyed: a fiber that is stuck in a kernel cannot be unwound.
std::vector<Thread>& threads = *new std::vector<Thread>(1024);
Thread* running = nullptr;
// What the lanes of the running warp offered when they last met, and the votes at the block's last barrier.
uint64_t warpWords[kWarpLanes];
int barrierVotes = 0;

// The static shared variables that the running block has declared.
std::vector<const volatile void*>& declaredShared = *new std::vector<const volatile void*>;
size_t staticSharedBytes = 0;

constexpr size_t kSharedGuardBytes = 256;
constexpr unsigned char kSharedGuard = 0xfb;
alignas(1024) unsigned char dynamicShared[kMostSharedBytes + kSharedGuardBytes];

void Thread::resume() {
  if (!own) {
    own = fiber(std::allocator_arg, boost::context::protected_fixedsize_stack(kStackBytes),
                [this](fiber&& caller) -> fiber {
                  scheduler = std::move(caller);
                  for (;;) {
                    (*body)();
                    pause(State::DONE);
                  }
                });
  }
  running = this;
  threadIdx = index;
  watchLane(lane);
  own = std::move(own).resume();
  watchLane(-1);
  running = nullptr;
}

template <class Test>
unsigned lanesWhere(std::span<const Thread> warp, const Test& test) {
  unsigned lanes = 0;
  for (const Thread& thread : warp) lanes |= test(thread) ? 1U << thread.lane : 0;
  return lanes;
}

void release(std::span<Thread> warp, unsigned lanes) {
  for (Thread& thread : warp) {
    if ((lanes >> thread.lane & 1U) == 0) continue;
    warpWords[thread.lane] = thread.word;
    thread.mask = lanes;
    thread.state = State::READY;
  }
}

// Lets lanes go on that have met: at a shuffle, all that its mask names and that have not exited.
bool releaseMeetings(std::span<Thread> warp) {
  const unsigned alive = lanesWhere(warp, [](const Thread& thread) { return thread.state != State::DONE; });
  for (const State state : {State::AT_SHUFFLE, State::AT_ACTIVEMASK}) {
    bool hasReleased = false;
    for (const Thread& first : warp) {
      if (first.state != state) continue;
      const unsigned met = lanesWhere(warp, [&](const Thread& other) {
        return other.state == state &&
               (state == State::AT_SHUFFLE ? other.mask == first.mask : other.word == first.word);
      });
      if (state == State::AT_SHUFFLE && met != (first.mask & alive)) continue;
      release(warp, met);
      hasReleased = true;
    }
    if (hasReleased) return true;
  }
  return false;
}

bool runBlock(std::span<Thread> block, bool backwards) {
  const auto nth = [&](size_t i, size_t count) { return backwards ? count - 1 - i : i; };
  const size_t warps = (block.size() + kWarpLanes - 1) / kWarpLanes;
  for (Thread& thread : block) thread.state = State::READY;
  for (;;) {
    for (size_t i = 0; i < warps; ++i) {
      const size_t first = nth(i, warps) * kWarpLanes;
      const std::span warp = block.subspan(first, std::min<size_t>(kWarpLanes, block.size() - first));
      do {
        for (size_t lane = 0; lane < warp.size(); ++lane) {
          if (Thread& thread = warp[nth(lane, warp.size())]; thread.state == State::READY) thread.resume();
        }
        endRoundOfWarp();
      } while (releaseMeetings(warp));
    }
    const State state = block[0].state;
    if (state == State::AT_SHUFFLE || std::ranges::count(block, state, &Thread::state) != std::ssize(block))
      return false;
    if (state == State::DONE) return true;
    barrierVotes = static_cast<int>(std::ranges::count(block, uint64_t{1}, &Thread::word));
    for (Thread& thread : block) thread.state = State::READY;
  }
}

dim3 coordinatesOf(uint64_t number, dim3 size) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

const char* runBlocks(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  static bool backwards = false;
  backwards = !backwards;
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  const std::span block = std::span(threads).first(size_t{blockDim.x} * blockDim.y * blockDim.z);
  for (size_t i = 0; i < block.size(); ++i) {
    block[i].body = &thread;
    block[i].lane = static_cast<int>(i % kWarpLanes);
    block[i].index = coordinatesOf(i, blockDim);
  }
  const uint64_t blocks = uint64_t{gridDim.x} * gridDim.y * gridDim.z;
  for (uint64_t i = 0; i < blocks; ++i) {
    blockIdx = coordinatesOf(backwards ? blocks - 1 - i : i, gridDim);
    const std::span guard(dynamicShared + config.dynamicSmemBytes, kSharedGuardBytes);
    startBlock();
    declaredShared.clear();
    staticSharedBytes = 0;
    std::fill_n(dynamicShared, config.dynamicSmemBytes, 0xff);
    std::ranges::fill(guard, kSharedGuard);
    if (!runBlock(block, backwards != (i % 2 == 1))) return "has threads that did not all reach a barrier or a shuffle";
    if (takeBadRead()) return "read out of bounds";
    if (staticSharedBytes > kUsualSharedBytes) return "has more than 48 KiB of static shared memory";
    if (std::ranges::count(guard, kSharedGuard) != std::ssize(guard)) return "wrote past its dynamic shared memory";
  }
  return nullptr;
}

}  // namespace

const char* runGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread, bool catchesSignals) {
  if (!catchesSignals) return runBlocks(config, thread);
  const char* fault = nullptr;
  const int signal = signalOf([&] { fault = runBlocks(config, thread); });
  watchLane(-1);
  switch (signal) {
    case 0:
      return fault;
    case SIGFPE:
      return "divided an integer by zero";
    case SIGILL:
    case SIGTRAP:
      return "made a misaligned access or called __trap";
    default:
      return "used an invalid address, or more than 128 KiB of stack";
  }
}

}  // namespace tandem::emulator

inline namespace emulated {

using tandem::emulator::running;
using tandem::emulator::State;

dim3 threadIdx, blockIdx, blockDim, gridDim;

int meetBlock(bool vote) {
  running->word = vote ? 1 : 0;
  running->pause(State::AT_BARRIER);
  return tandem::emulator::barrierVotes;
}

WarpWords meetWarp(unsigned mask, uint64_t word) {
  running->mask = mask;
  running->word = word;
  running->pause(State::AT_SHUFFLE);
  return {tandem::emulator::warpWords, running->mask};
}

unsigned convergedLanes(int line) {
  running->word = line;
  running->pause(State::AT_ACTIVEMASK);
  return running->mask;
}

int laneOfThread() { return running->lane; }

bool declareShared(const volatile void* variable, size_t bytes) {
  using namespace tandem::emulator;
  // A variable at namespace scope is declared as the program starts.
  if (running == nullptr || std::ranges::count(declaredShared, variable) > 0) return false;
  declaredShared.push_back(variable);
  staticSharedBytes += bytes;
  std::memset(const_cast<void*>(variable), 0xff, bytes);
  return true;
}

void* dynamicSharedMemory() { return tandem::emulator::dynamicShared; }

}  // namespace emulated
