// Fits a Dirichlet-multinomial distribution to rows of counts by maximum likelihood.
#include <tandem.h>

#include <cinttypes>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <string_view>
#include <vector>

#include "dirichlet.h"

namespace {

constexpr const char* kUsage =
    "usage: dirichlet_fit [COUNTS]\n\n"
    "Fits a Dirichlet-multinomial distribution by maximum likelihood. COUNTS is a .npy file or a CSV file, with a row\n"
    "for each sample and a column for each category. Without it, the counts are drawn from known parameters.\n";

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

void fitFile(const std::filesystem::path& path) {
  const tandem::io::Table table =
      path.extension() == ".npy" ? tandem::io::Table{tandem::io::loadNpy(path), {}} : tandem::io::loadCsv(path);
  const std::vector<double> fitted = fitAndSummarise(table.values);
  for (size_t k = 0; k < fitted.size(); ++k)
    std::printf("alpha[%s] = %.8f\n", (table.names.empty() ? std::to_string(k) : table.names[k]).c_str(), fitted[k]);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  const bool wantsHelp = first == "--help" || first == "-h";
  if (wantsHelp || argc > 2 || first.starts_with('-')) {
    std::fputs(kUsage, wantsHelp ? stdout : stderr);
    return wantsHelp ? 0 : 2;
  }
  try {
    argc == 2 ? fitFile(argv[1]) : fitDrawnCounts();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dirichlet_fit: %s\n", error.what());
    return 1;
  }
}
