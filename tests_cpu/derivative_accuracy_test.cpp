// The first derivative of every elementwise op, over its whole domain. Each test prints the largest errors that it saw.
// TANDEM_TEST_SAMPLES multiplies the sample sizes.
#include "tests_cpu/support/derivatives.h"

namespace tandem::testing {
namespace {

class DerivativeAccuracy : public ::testing::TestWithParam<Derivative> {};

TEST_P(DerivativeAccuracy, IsWithinItsBound) { checkDerivative(GetParam(), true); }

INSTANTIATE_TEST_SUITE_P(All, DerivativeAccuracy, ::testing::ValuesIn(derivatives()),
                         [](const auto& test) { return test.param.op + std::string(test.param.variant); });

TEST(Derivatives, EveryElementwiseOpWithAGradientHasARow) {
  for (const DeclarableOp* op : OpRegistry::list()) {
    const OpDeclaration& declaration = op->declaration();
    const bool isElementwise =
        declaration.formula || (declaration.inPlace && declaration.convertsTypes && declaration.outputs.size() < 2);
    if (!isElementwise || !op->hasGradient() || op->name().starts_with("test_")) continue;
    EXPECT_GT(std::ranges::count(derivatives(), op->name(), &Derivative::op), 0)
        << "add " << op->name() << " to support/derivativesOracle.cpp";
  }
}

}  // namespace
}  // namespace tandem::testing
