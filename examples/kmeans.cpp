// Standardises the rows of a matrix and clusters them. Where TANDEM_DEVICE names a device, it also compares the result
// with the CPU's. Usage: kmeans [DATA.npy]
#include "kmeans.h"

#include <iomanip>
#include <iostream>

using namespace tandem;

int main(int count, char** arguments) try {
  constexpr int64_t kClusters = 10;
  const NDArray data = count > 1 ? io::loadNpy(arguments[1]) : kmeans::drawBlobs(2000, 16, kClusters);
  const kmeans::Clustering result = kmeans::cluster(data, kClusters);
  std::cout << "data: " << data.dataType() << ' ' << data.shape() << "\nsteps: " << result.steps
            << "\ninertia: " << std::setprecision(10) << result.inertia
            << "\nsizes: " << ops::bincount(result.labels, kClusters) << "\nlabels: " << result.labels << '\n';
  if (LaunchContext::current().isCpu()) return 0;

  const LaunchContext::Scope onHost(LaunchContext::cpu());
  const auto differing =
      ops::count_nonzero(ops::not_equals(kmeans::cluster(data, kClusters).labels, result.labels)).e<int64_t>();
  std::cout << "assignments that differ from the CPU's: " << differing << '\n';
  return differing == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
