// A task is a loop body that both back ends run at every point of a TaskGrid, in any order. It is a plain struct with
//
//   using Types = ...; DataType type;   the element types that it is compiled for, and the one that is wanted
//   kCost                               its time against an addition's
//   at<T>(i, j, k)
#pragma once

#include <tandem/array/selectors.h>

#include "ops/helpers/jobs.h"
#include "ops/math/formulas.h"

namespace tandem::internal {

template <int kRelativeCost, class... Elements>
struct Task {
  using Types = detail::TypeList<void, Elements...>;
  static constexpr int kCost = kRelativeCost;

  DataType type;
};

// clang-format off
using AllTasks = math::Catalogue<struct Gather, struct GatherAlong, struct FillMasked, struct CountChunks, struct ListChunks, struct Search,
    struct EvenlySpaced, struct Stepped, struct UniformDraws, struct IntegerDraws, struct BernoulliDraws,
    struct GammaDraws, struct PoissonDraws, struct PlayPivots>;
// clang-format on

}  // namespace tandem::internal
