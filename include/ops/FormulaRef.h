// How a declaration names its formula. formula.h is what a formula is written with.
#pragma once

#include "../array/NDArray.h"
#include "UserFormula.h"

namespace tandem {

class Context;
class DeclarableOp;

/// The value of OpDeclaration::formula.
class FormulaRef {
 public:
  /// A built-in op may choose its formula by the call.
  constexpr FormulaRef(const internal::KernelId& (*choose)(const Context&) = nullptr) : choose_(choose) {}
  constexpr explicit FormulaRef(const detail::UserFormula& (*compiled)()) : compiled_(compiled) {}

  explicit operator bool() const { return choose_ != nullptr || compiled_ != nullptr; }
  /// Returns null for a built-in formula.
  const detail::UserFormula* user() const { return compiled_ != nullptr ? &compiled_() : nullptr; }
  const internal::KernelId& kernelFor(const Context& call) const {
    return choose_ != nullptr ? choose_(call) : compiled_().kernel;
  }

 private:
  const internal::KernelId& (*choose_)(const Context&) = nullptr;
  const detail::UserFormula& (*compiled_)() = nullptr;
};

namespace detail {

// TND_BUILD_FORMULA declares this function beside the formula, and tandem_add_kernels defines it.
template <class Formula>
const UserFormula& compiledFormula() {
  return tndBuiltByTandemAddKernels(static_cast<Formula*>(nullptr));
}

TND_API const DeclarableOp& opOfFormula(FormulaRef formula);
TND_API NDArray evaluateFormula(const DeclarableOp& op, List<NDArray> inputs);

}  // namespace detail

/// For a declaration: `.formula = formula<MyFormula>`.
template <class Formula>
inline constexpr FormulaRef formula{&detail::compiledFormula<Formula>};

/// Returns a formula of arrays and numbers, as an op without a gradient would. It suits a derivative in a gradient
/// rule.
template <class Formula>
NDArray applyFormula(List<NDArray> inputs) {
  static const DeclarableOp& op = detail::opOfFormula(formula<Formula>);
  return detail::evaluateFormula(op, inputs);
}

}  // namespace tandem
