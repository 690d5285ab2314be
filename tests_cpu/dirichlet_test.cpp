#include "examples/dirichlet.h"

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

TEST(DirichletExample, FindsTheMaximumNearTheTrueParameters) {
  const std::vector<double> truth{0.3, 0, 2, 5};
  const NDArray counts = dirichlet::drawCounts(truth, 4000, 40);
  const std::vector<double> alpha = dirichlet::fit(counts.cast(DataType::UINT8)).alpha.toVector<double>();
  const double sum = alpha[0] + alpha[2] + alpha[3];
  const auto digamma = [](double x) { return quick(Function::DIGAMMA, x); };
  EXPECT_EQ(alpha[1], 0);
  for (const int k : {0, 2, 3}) {
    EXPECT_NEAR(alpha[k] / truth[k], 1, 0.1);
    long double gradient = 0;
    for (int row = 0; row < 4000; ++row) {
      gradient += digamma(counts.e<double>(row, k) + alpha[k]) - digamma(alpha[k]) - digamma(40 + sum) + digamma(sum);
    }
    EXPECT_NEAR(static_cast<double>(gradient), 0, 1e-7);
  }
}

TEST(DirichletExample, RefusesCountsThatHaveNoFit) {
  const auto matrix = [](const std::vector<double>& values) { return NDArrayFactory::create<double>({2, 2}, values); };
  for (const NDArray& bad :
       {vectorOf({1.0, 2.0}), counting({0, 3}), matrix({1, 2, -3, 4}), matrix({1, 2, 3.5, 4}), matrix({1, kNaN, 3, 4}),
        matrix({1, kInf, 3, 4}), matrix({1, 0, 3, 0}), matrix({5, 0, 0, 5})}) {
    EXPECT_THROW(dirichlet::fit(bad), std::invalid_argument) << bad;
  }
  EXPECT_THROW(dirichlet::fit(matrix({5, 5, 5, 5})), std::runtime_error);
}

}  // namespace
}  // namespace tandem::testing
