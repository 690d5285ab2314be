#pragma once

#include <cstdint>
#include <utility>

#include "Out.h"

namespace tandem {

/// Names one call's random numbers. The same Draw gives the same values on any thread count and device, and two calls
/// that should be independent need different ones.
struct Draw {
  int64_t seed;
  int64_t counter;
};

/// A seed, and a counter that advances. Threads that share one never get the same Draw, but in no fixed order: for
/// repeatable results give each a split of its own.
class TND_API Generator {
 public:
  explicit Generator(int64_t seed, int64_t counter = 0) : state_{seed, counter} {}

  Draw next() { return {state_.seed, __atomic_fetch_add(&state_.counter, 1, __ATOMIC_RELAXED)}; }
  /// What next() will give. A Generator made from it carries on from here.
  Draw state() const { return {state_.seed, __atomic_load_n(&state_.counter, __ATOMIC_RELAXED)}; }
  /// An independent generator, whose seed is this one's next draw.
  Generator split();

 private:
  Draw state_;
};

/// The parameters broadcast to `extents`, or if that is empty, with each other.
namespace ops {

TND_API NDArray random_uniform(Draw draw, const NDArray& low, const NDArray& high, const Shape& extents = {},
                               DataType type = DataType::FLOAT32, Out out = {});
TND_API NDArray random_normal(Draw draw, const NDArray& mean, const NDArray& deviation, const Shape& extents = {},
                              DataType type = DataType::FLOAT32, Out out = {});
TND_API NDArray random_gamma(Draw draw, const NDArray& alpha, const NDArray& scale, const Shape& extents = {},
                             DataType type = DataType::FLOAT32, Out out = {});
TND_API NDArray random_integers(Draw draw, const NDArray& low, const NDArray& high, const Shape& extents = {},
                                DataType type = DataType::INT64, Out out = {});
TND_API NDArray random_bernoulli(Draw draw, const NDArray& p, const Shape& extents = {}, Out out = {});
TND_API NDArray random_poisson(Draw draw, const NDArray& rate, const Shape& extents = {}, Out out = {});
/// Here `extents` is the shape of each row's draws.
TND_API NDArray random_categorical(Draw draw, const NDArray& logits, const Shape& extents = {}, Out out = {});
TND_API NDArray random_permutation(Draw draw, int64_t n, Out out = {});

}  // namespace ops
}  // namespace tandem
