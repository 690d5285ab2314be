// Gives each of a user's formulas its UserFormula. TND_TARGETS lists the tags of what has been built; see
// userFormulas.h.
#pragma once

#include <tandem/ops/UserFormula.h>

#include <tuple>
#include <utility>

#include "ops/helpers/KernelId.h"
#include "ops/helpers/userFormulas.h"
#include "ops/math/RowFormula.h"

namespace tandem::internal {

// A row that only shows what a formula returns.
struct AnyRow {
  using Lanes = double;

  static int64_t length() { return 0; }
  template <class Fold, class... Arguments>
  static double fold(const Arguments&... /*arguments*/) {
    return 0;
  }
  template <class... Arguments>
  static void write(const Arguments&... /*arguments*/) {}
};

template <class Formula, size_t... kInput>
constexpr detail::UserFormula::Kind kindOfFormula(std::index_sequence<kInput...> /*inputs*/) {
  using enum detail::UserFormula::Kind;
  if constexpr (kTakesRows<Formula>) {
    using Result = decltype(Formula::apply((std::ignore = kInput, AnyRow())...));
    return std::is_same_v<Result, math::rows::Written> ? ROW_TO_ROW : ROW_TO_NUMBER;
  } else {
    return ELEMENTWISE;
  }
}

template <class Formula, class... Targets>
const detail::UserFormula& linkFormula(const char* name) {
  static const KernelId kKernel(typeid(Formula), [](std::string_view target) {
    const void* found = nullptr;
    ((found = target == Targets::kName ? tndKernelsOf(static_cast<Formula*>(nullptr), Targets()) : found), ...);
    return found;
  });
  static const detail::UserFormula kFormula{
      name,
      kKernel,
      kindOfFormula<Formula>(std::make_index_sequence<Formula::kInputs>()),
      Formula::kInputs,
      Formula::kHasFloats,
      Formula::kHasIntegers,
      ((std::is_same_v<Targets, targets::cuda> || std::is_same_v<Targets, targets::emulator>) || ...)};
  return kFormula;
}

}  // namespace tandem::internal

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TND_BUILD_FORMULA(Name)                                                                 \
  TND_DECLARE_KERNELS_OF(Name);                                                                 \
  [[gnu::used]] inline const ::tandem::detail::UserFormula& tndBuiltByTandemAddKernels(Name*) { \
    return ::tandem::internal::linkFormula<Name, TND_TARGETS>(#Name);                           \
  }                                                                                             \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
