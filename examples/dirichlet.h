// The maximum-likelihood fit of a Dirichlet-multinomial distribution to rows of counts.
#pragma once

#include <tandem.h>

#include <cmath>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace dirichlet {

using tandem::DataType;
using tandem::NDArray;
using tandem::NDArrayFactory;
namespace ops = tandem::ops;

inline double total(const NDArray& x) { return ops::reduce_sum(x).e<double>(); }

// 1 where x is positive and 0 where it is 0, for whole numbers.
inline NDArray indicator(const NDArray& x) { return x.cast(DataType::BOOL).cast(DataType::FLOAT64); }

// The likelihood of one matrix of counts. A category that never occurs has alpha = 0 and adds nothing, so it is held at
// the harmless value 1 and masked out.
class Likelihood {
 public:
  explicit Likelihood(const NDArray& counts)
      : counts_(counts), rowTotals_(ops::reduce_sum(counts, {1})), occurs_(indicator(ops::reduce_sum(counts, {0}))) {}

  // The categories' frequencies.
  NDArray start() const { return ops::reduce_sum(counts_, {0}) / ops::reduce_sum(counts_) + (1 - occurs_); }

  NDArray masked(const NDArray& alpha) const { return alpha * occurs_; }

  // Without the multinomial coefficients, which do not depend on alpha.
  NDArray logarithm(const NDArray& alpha) const {
    const NDArray sum = ops::reduce_sum(masked(alpha));
    return ops::reduce_sum(ops::lgamma(counts_ + alpha) - ops::lgamma(alpha)) -
           ops::reduce_sum(ops::lgamma(rowTotals_ + sum) - ops::lgamma(sum));
  }

  // The better of a Newton step, which converges fast near the maximum, and a fixed-point step, which never loses.
  NDArray improve(const NDArray& alpha) const {
    const NDArray sum = ops::reduce_sum(masked(alpha));
    const NDArray shifted = counts_ + alpha;
    const NDArray gain = ops::reduce_sum(ops::digamma(shifted) - ops::digamma(alpha), {0});
    const NDArray cost = ops::reduce_sum(ops::digamma(rowTotals_ + sum) - ops::digamma(sum));
    const NDArray fixedPoint = alpha * gain / cost + (1 - occurs_);

    // In log(alpha) the Hessian is diag(d) + z alpha alpha', which the Sherman-Morrison formula inverts.
    const NDArray curvature = ops::reduce_sum(ops::polygamma(1, shifted) - ops::polygamma(1, alpha), {0});
    const NDArray z = ops::reduce_sum(ops::polygamma(1, sum) - ops::polygamma(1, rowTotals_ + sum));
    const NDArray a = masked(alpha);
    const NDArray gradient = a * (gain - cost);
    const NDArray d = a * a * curvature + gradient - (1 - occurs_);
    const NDArray coupling = ops::reduce_sum(a * gradient / d) / (1 / z + ops::reduce_sum(a * a / d));
    const NDArray newton = alpha * ops::exp((a * coupling - gradient) / d);

    const NDArray safe = logarithm(fixedPoint);
    return ops::select(logarithm(newton) >= safe - 1e-13 * ops::abs(safe), newton, fixedPoint);
  }

 private:
  NDArray counts_;
  NDArray rowTotals_;
  NDArray occurs_;
};

inline NDArray checkedCounts(const NDArray& data) {
  if (data.rankOf() != 2) {
    throw std::invalid_argument("the counts must be a matrix, but have rank " + std::to_string(data.rankOf()));
  }
  NDArray counts = data.cast(DataType::FLOAT64);
  if (total(ops::abs(counts - ops::abs(ops::rint(counts)))) != 0) {
    throw std::invalid_argument("the counts must be whole numbers, and not negative");
  }
  if (total(indicator(counts)) == total(indicator(ops::reduce_sum(counts, {1})))) {
    throw std::invalid_argument("some row must have counts in two or more columns");
  }
  return counts;
}

struct Fit {
  NDArray alpha;
  double logLikelihood;
  int steps;
  int64_t bytesMovedInLoop;  // Between the host and a device.
};

inline Fit fit(const NDArray& data) {
  constexpr int kMaxSteps = 2000;
  const auto bytesMoved = [] { return tandem::counters().uploadedBytes + tandem::counters().downloadedBytes; };
  const Likelihood likelihood(checkedCounts(data));
  // Far beyond the counts, alpha no longer changes the likelihood, and small steps mean nothing.
  const double hopeless = 1e4 * total(data) / static_cast<double>(data.sizeAt(0));
  const int64_t movedBefore = bytesMoved();
  const auto improve = tandem::compile([&](const NDArray& alpha) {
    const NDArray next = likelihood.improve(alpha);
    return std::pair(next, ops::abs(next / alpha - 1).mean());
  });
  NDArray alpha = likelihood.start();
  for (int step = 1; step <= kMaxSteps && total(alpha) < hopeless; ++step) {
    const auto [next, change] = improve(alpha);
    alpha = next;
    if (change.e<double>() < 1e-10)
      return {likelihood.masked(alpha), likelihood.logarithm(alpha).e<double>(), step, bytesMoved() - movedBefore};
  }
  throw std::runtime_error("the likelihood has no maximum, as the rows vary no more than multinomial ones");
}

// Each draw makes its category likelier by one count, which is the Polya urn of this distribution.
inline NDArray drawCounts(const std::vector<double>& alpha, int64_t samples, int drawsPerSample) {
  std::mt19937_64 random(2026);
  std::vector<double> counts;
  for (int64_t sample = 0; sample < samples; ++sample) {
    std::vector<double> urn = alpha;
    for (int draw = 0; draw < drawsPerSample; ++draw)
      urn[std::discrete_distribution<size_t>(urn.begin(), urn.end())(random)] += 1;
    for (size_t k = 0; k < alpha.size(); ++k) counts.push_back(std::rint(urn[k] - alpha[k]));
  }
  return NDArrayFactory::create<double>({samples, std::ssize(alpha)}, counts);
}

}  // namespace dirichlet
