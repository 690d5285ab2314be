// Fits a Dirichlet-multinomial distribution to rows of counts by maximum likelihood.
//
//   dirichlet_fit             fits counts drawn from known parameters
//   dirichlet_fit FILE.npy    fits a matrix with a row for each sample and a column for each category
#include <tandem.h>

#include <cinttypes>
#include <cstdio>
#include <exception>
#include <vector>

#include "dirichlet.h"

namespace {

std::vector<double> fitAndSummarise(const tandem::NDArray& counts) {
  const dirichlet::Fit fit = dirichlet::fit(counts);
  std::printf("%" PRId64 " samples of %" PRId64 " categories, fitted in %d steps\n", counts.sizeAt(0), counts.sizeAt(1),
              fit.steps);
  if (const auto context = tandem::LaunchContext::current(); !context.isCpu()) {
    std::printf("on cuda:%d, with %" PRId64 " bytes transferred in all those steps\n", context.device(),
                fit.bytesMovedInLoop);
  }
  std::printf("log-likelihood  %.6f\n", fit.logLikelihood);
  std::printf("sum of alpha    %.8f\n\n", dirichlet::total(fit.alpha));
  return fit.alpha.toVector<double>();
}

void fitDrawnCounts() {
  const std::vector<double> truth = tandem::ops::logspace(-1, 1, 8, 10, tandem::DataType::FLOAT64).toVector<double>();
  const std::vector<double> fitted = fitAndSummarise(dirichlet::drawCounts(truth, 20000, 100));
  std::printf("%10s %10s\n", "true", "fitted");
  for (size_t k = 0; k < truth.size(); ++k) std::printf("%10.4f %10.4f\n", truth[k], fitted[k]);
}

void fitFile(const char* path) {
  const std::vector<double> fitted = fitAndSummarise(tandem::io::loadNpy(path));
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
