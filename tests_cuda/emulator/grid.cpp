// The threads of a block are fibers. Each warp runs as far as it can before the next starts, and the order of warps,
// lanes and blocks keeps changing, so code that lacks a barrier reads values that are not yet written.
#include "tests_cuda/emulator/grid.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <span>
#include <vector>

namespace tandem::emulator {
namespace {

using boost::context::fiber;

constexpr unsigned kWarpLanes = 32;
constexpr size_t kStackBytes = 128 << 10;

enum class State : uint8_t { READY, AT_BARRIER, AT_SHUFFLE, DONE };

// A fiber is made once and then runs one thread after another.
struct Thread {
  fiber own;
  fiber scheduler;
  const std::function<void()>* body = nullptr;
  dim3 index;
  State state = State::DONE;
  unsigned mask = 0;
  int lane = 0;
  // At a shuffle: what it offers, whose word it wants, and then that word and the lanes that offered more than 0.
  uint64_t word = 0;
  int source = 0;
  uint64_t received = 0;
  unsigned votes = 0;

  void pause(State reason) {
    state = reason;
    scheduler = std::move(scheduler).resume();
  }

  void resume();
};

// Never destroyed: a fiber that is stuck in a kernel cannot be unwound.
std::vector<Thread>& threads = *new std::vector<Thread>(1024);
Thread* running = nullptr;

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
  own = std::move(own).resume();
}

// Every lane that a shuffle's mask names must be at it.
bool finishShuffle(std::span<Thread> warp) {
  unsigned waiting = 0;
  for (size_t lane = 0; lane < warp.size(); ++lane) waiting |= warp[lane].state == State::AT_SHUFFLE ? 1U << lane : 0;
  if (std::ranges::any_of(warp,
                          [&](const Thread& lane) { return lane.state == State::AT_SHUFFLE && lane.mask != waiting; }))
    return false;
  unsigned votes = 0;
  for (const Thread& thread : warp) votes |= thread.word != 0 ? 1U << thread.lane : 0;
  for (Thread& thread : warp) {
    if (thread.state != State::AT_SHUFFLE) continue;
    thread.received = thread.source >= 0 && thread.source < std::ssize(warp) ? warp[thread.source].word : thread.word;
    thread.votes = votes & waiting;
    thread.state = State::READY;
  }
  return waiting != 0;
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
      } while (finishShuffle(warp));
    }
    const State state = block[0].state;
    if (state == State::AT_SHUFFLE || std::ranges::count(block, state, &Thread::state) != std::ssize(block))
      return false;
    if (state == State::DONE) return true;
    for (Thread& thread : block) thread.state = State::READY;
  }
}

dim3 coordinatesOf(uint64_t number, dim3 size) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

}  // namespace

bool runGrid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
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
    if (!runBlock(block, backwards != (i % 2 == 1))) return false;
  }
  return true;
}

}  // namespace tandem::emulator

inline namespace emulated {

using tandem::emulator::running;
using tandem::emulator::State;

dim3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads() { running->pause(State::AT_BARRIER); }  // NOLINT(bugprone-reserved-identifier)

uint64_t shuffle(unsigned mask, uint64_t word, int source) {
  running->mask = mask;
  running->word = word;
  running->source = source;
  running->pause(State::AT_SHUFFLE);
  return running->received;
}

unsigned __ballot_sync(unsigned mask, bool vote) {  // NOLINT(bugprone-reserved-identifier)
  shuffle(mask, vote ? 1 : 0, 0);
  return running->votes;
}

int laneOfThread() { return running->lane; }

}  // namespace emulated
