// Optimisers' steps, each in one pass over dense arrays. A rule is written once, for numbers and for whole arrays.
#pragma once

#include "ops/helpers/params/index.h"
#include "ops/helpers/typeLists.h"

namespace tandem::internal {

/// The constants of a step. Each rule reads those that it needs.
template <class T>
struct Rates {
  T rate;
  /// The gradient gains `decay` times the parameter, and the parameter is multiplied by `shrink`.
  T decay = 0, shrink = 1;
  /// A running average is `keep` times itself, plus `take` times the new term.
  T keep[2]{}, take[2]{1, 1};
  /// A step is divided by `correction` times the root of the mean square, plus `epsilon`.
  T correction = 1, epsilon = 0;
  bool isNesterov = false;
};

// Each rule updates its states from the gradient, and returns the direction of the step. `root` is the square root.

struct SgdRule {
  static constexpr int kStates = 1;

  template <class T, class V, class Root>
  TND_INLINE static V direction(const Rates<T>& r, const V& gradient, V* states, const Root& /*root*/) {
    states[0] = r.keep[0] * states[0] + gradient;
    return r.isNesterov ? gradient + r.keep[0] * states[0] : states[0];
  }
};

/// RMSProp, and AdaGrad, which keeps and takes all.
struct RootMeanSquareRule {
  static constexpr int kStates = 1;

  template <class T, class V, class Root>
  TND_INLINE static V direction(const Rates<T>& r, const V& gradient, V* states, const Root& root) {
    states[0] = r.keep[0] * states[0] + r.take[0] * gradient * gradient;
    return gradient / (root(states[0]) + r.epsilon);
  }
};

struct AdamRule {
  static constexpr int kStates = 2;

  template <class T, class V, class Root>
  TND_INLINE static V direction(const Rates<T>& r, const V& gradient, V* states, const Root& root) {
    states[0] = r.keep[0] * states[0] + r.take[0] * gradient;
    states[1] = r.keep[1] * states[1] + r.take[1] * gradient * gradient;
    return states[0] / (root(states[1]) * r.correction + r.epsilon);
  }
};

/// Returns the new parameter.
template <class Rule, class T, class V, class Root>
TND_INLINE V stepped(const Rates<T>& r, const V& parameter, const V& gradient, V* states, const Root& root) {
  const V decayed = r.decay != 0 ? gradient + r.decay * parameter : gradient;
  return r.shrink * parameter - r.rate * Rule::direction(r, decayed, states, root);
}

/// Point j updates element j. The states are in the compute type. An output may be any of the inputs.
template <class Rule>
struct Update : IndexKernel<4, float16, bfloat16, float, double> {
  Rates<float> single;
  Rates<double> wide;
  const std::byte* parameter;
  const std::byte* gradient;
  const std::byte* states[Rule::kStates];
  std::byte* newParameter;
  std::byte* newStates[Rule::kStates];

  template <class S>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    using T = ComputeType<S>;
    T own[Rule::kStates];
    TND_UNROLL
    for (int n = 0; n < Rule::kStates; ++n) own[n] = reinterpret_cast<const T*>(states[n])[j];
    const T result =
        stepped<Rule, T, T>(ratesIn<T>(), reinterpret_cast<const S*>(parameter)[j],
                            reinterpret_cast<const S*>(gradient)[j], own, [](T x) { return math::sqrt(x); });
    reinterpret_cast<S*>(newParameter)[j] = static_cast<S>(result);
    TND_UNROLL
    for (int n = 0; n < Rule::kStates; ++n) reinterpret_cast<T*>(newStates[n])[j] = own[n];
  }

  template <class T>
  TND_INLINE const Rates<T>& ratesIn() const {
    if constexpr (sizeof(T) == 4) {
      return single;
    } else {
      return wide;
    }
  }
};

struct SgdUpdate : Update<SgdRule> {};
struct RootMeanSquareUpdate : Update<RootMeanSquareRule> {};
struct AdamUpdate : Update<AdamRule> {};

}  // namespace tandem::internal
