#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/random.h>

#include "ops/compiler/hostSteps.h"

namespace tandem {
namespace {

Draw advance(Draw& state) { return {state.seed, __atomic_fetch_add(&state.counter, 1, __ATOMIC_RELAXED)}; }

}  // namespace

Generator::Generator(int64_t seed, int64_t counter) : state_(std::make_shared<Draw>(Draw{seed, counter})) {
  internal::forbidReplay("it makes a Generator");
}

Generator::Generator(const Generator& other) : state_(std::make_shared<Draw>(other.state())) {}

Generator& Generator::operator=(const Generator& other) {
  if (this != &other) *state_ = other.state();
  return *this;
}

Draw Generator::next() {
  if (!internal::isTracing()) return advance(*state_);
  internal::replayWhileAlive(state_);
  return internal::drawAtEachCall([known = std::weak_ptr(state_), last = *state_] {
    const std::shared_ptr<Draw> state = known.lock();
    return state != nullptr ? advance(*state) : last;
  });
}

Draw Generator::state() const {
  internal::forbidReplay("it reads a Generator's state");
  return {state_->seed, __atomic_load_n(&state_->counter, __ATOMIC_RELAXED)};
}

Generator Generator::split() {
  const LaunchContext::Scope onHost(LaunchContext::cpu());
  return Generator(ops::random_integers(next(), INT64_MIN, INT64_MAX).e<int64_t>());
}

}  // namespace tandem
