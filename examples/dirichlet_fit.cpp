// Fits a Dirichlet-multinomial distribution to rows of counts by maximum likelihood.
//
//   dirichlet_fit             fits counts drawn from known parameters
//   dirichlet_fit FILE.npy    fits a matrix with a row for each sample and a column for each category
#include <tandem.h>

#include <cmath>
#include <cstdio>
#include <exception>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using tandem::DataType;
using tandem::NDArray;
using tandem::NDArrayFactory;
namespace ops = tandem::ops;

double total(const NDArray& x) { return ops::reduce_sum(x).e<double>(); }

// 1 where x is positive and 0 where it is 0, for whole numbers.
NDArray indicator(const NDArray& x) { return x.cast(DataType::BOOL).cast(DataType::FLOAT64); }

// The likelihood of one matrix of counts. A category that never occurs has alpha = 0 and adds nothing, so it is held at
// the harmless value 1 and masked out.
class Likelihood {
 public:
  explicit Likelihood(const NDArray& counts)
      : counts_(counts), rowTotals_(ops::reduce_sum(counts, {1})), occurs_(indicator(ops::reduce_sum(counts, {0}))) {}

  // The categories' frequencies, which are the mean of alpha's distribution.
  NDArray start() const { return ops::reduce_sum(counts_, {0}) / ops::reduce_sum(counts_) + (1 - occurs_); }

  NDArray masked(const NDArray& alpha) const { return alpha * occurs_; }

  // Without the multinomial coefficients, which do not depend on alpha.
  double logarithm(const NDArray& alpha) const {
    const NDArray sum = ops::reduce_sum(masked(alpha));
    return total(ops::lgamma(counts_ + alpha) - ops::lgamma(alpha)) - total(ops::lgamma(rowTotals_ + sum) - ops::lgamma(sum));
  }

  // The better of a Newton step, which converges fast near the maximum, and a fixed-point step, which never loses.
  NDArray improve(const NDArray& alpha) const {
    const NDArray sum = ops::reduce_sum(masked(alpha));
    const NDArray shifted = counts_ + alpha;
    const NDArray gain = ops::reduce_sum(ops::digamma(shifted) - ops::digamma(alpha), {0});
    const NDArray cost = ops::reduce_sum(ops::digamma(rowTotals_ + sum) - ops::digamma(sum));
    NDArray fixedPoint = alpha * gain / cost + (1 - occurs_);

    // In log(alpha) the Hessian is diag(d) + z alpha alpha', which the Sherman-Morrison formula inverts.
    const NDArray curvature = ops::reduce_sum(ops::polygamma(1, shifted) - ops::polygamma(1, alpha), {0});
    const NDArray z = ops::reduce_sum(ops::polygamma(1, sum) - ops::polygamma(1, rowTotals_ + sum));
    const NDArray a = masked(alpha);
    const NDArray gradient = a * (gain - cost);
    const NDArray d = a * a * curvature + gradient - (1 - occurs_);
    const NDArray coupling = ops::reduce_sum(a * gradient / d) / (1 / z + ops::reduce_sum(a * a / d));
    NDArray newton = alpha * ops::exp((a * coupling - gradient) / d);

    const double safe = logarithm(fixedPoint);
    return logarithm(newton) >= safe - 1e-13 * std::abs(safe) ? newton : fixedPoint;
  }

 private:
  NDArray counts_;
  NDArray rowTotals_;
  NDArray occurs_;
};

NDArray checkedCounts(const NDArray& data) {
  if (data.rankOf() != 2) {
    throw std::invalid_argument("the counts must be a matrix, but have rank " + std::to_string(data.rankOf()));
  }
  NDArray counts = data.cast(DataType::FLOAT64);
  if (total(ops::abs(counts - ops::abs(ops::rint(counts)))) != 0) {
    throw std::invalid_argument("the counts must be whole numbers, and not negative");
  }
  if (total(indicator(ops::reduce_sum(counts, {0}))) < 2) {
    throw std::invalid_argument("at least two columns must have a count above 0");
  }
  return counts;
}

// Prints the fit's summary and gives alpha.
NDArray fit(const NDArray& data) {
  constexpr int kMaxSteps = 2000;
  const Likelihood likelihood(checkedCounts(data));
  NDArray alpha = likelihood.start();
  for (int step = 1; step <= kMaxSteps; ++step) {
    const NDArray next = likelihood.improve(alpha);
    const double change = total(ops::abs(next / alpha - 1)) / static_cast<double>(alpha.lengthOf());
    alpha = next;
    // Far beyond the counts, alpha no longer changes the likelihood, and small steps mean nothing.
    if (!(total(alpha) < 1e4 * total(data) / static_cast<double>(data.sizeAt(0)))) break;
    if (change < 1e-10) {
      std::printf("%lld samples of %lld categories, fitted in %d steps\n", static_cast<long long>(data.sizeAt(0)),
                  static_cast<long long>(data.sizeAt(1)), step);
      std::printf("log-likelihood  %.6f\n", likelihood.logarithm(alpha));
      std::printf("sum of alpha    %.8f\n", total(likelihood.masked(alpha)));
      return likelihood.masked(alpha);
    }
  }
  throw std::runtime_error("the likelihood has no maximum: the rows vary no more than multinomial ones, or each has one category");
}

// Each draw makes its category likelier by one count, which is the Polya urn of this distribution.
NDArray drawCounts(const std::vector<double>& alpha, int64_t samples, int drawsPerSample) {
  std::mt19937_64 random(2026);  // NOLINT(bugprone-random-generator-seed): the example should repeat itself
  std::vector<double> counts;
  for (int64_t sample = 0; sample < samples; ++sample) {
    std::vector<double> urn = alpha;
    for (int draw = 0; draw < drawsPerSample; ++draw) urn[std::discrete_distribution<size_t>(urn.begin(), urn.end())(random)] += 1;
    for (size_t k = 0; k < alpha.size(); ++k) counts.push_back(std::rint(urn[k] - alpha[k]));
  }
  return NDArrayFactory::create<double>({samples, std::ssize(alpha)}, counts);
}

void fitDrawnCounts() {
  const std::vector<double> truth = ops::logspace(-1, 1, 8, 10, DataType::FLOAT64).toVector<double>();
  const std::vector<double> fitted = fit(drawCounts(truth, 20000, 100)).toVector<double>();
  std::printf("\n%10s %10s\n", "true", "fitted");
  for (size_t k = 0; k < truth.size(); ++k) std::printf("%10.4f %10.4f\n", truth[k], fitted[k]);
}

void fitFile(const char* path) {
  const std::vector<double> fitted = fit(tandem::io::loadNpy(path)).toVector<double>();
  std::printf("\n");
  for (size_t k = 0; k < fitted.size(); ++k) std::printf("alpha[%zu] = %.8f\n", k, fitted[k]);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) {
    std::fprintf(stderr, "usage: dirichlet_fit [COUNTS.npy]\n");
    return 2;
  }
  try {
    argc == 2 ? fitFile(argv[1]) : fitDrawnCounts();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dirichlet_fit: %s\n", error.what());
    return 1;
  }
}
