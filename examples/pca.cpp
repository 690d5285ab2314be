// The principal components of a matrix's rows, and a ridge regression of its column of greatest variance on the others.
// Usage: pca [DATA.npy [RESULTS_FOLDER]]
#include <tandem.h>

#include <filesystem>
#include <iostream>
#include <stdexcept>

using namespace tandem;

namespace {

// Three hidden factors and some noise.
NDArray drawData() {
  Generator random(1);
  const auto normal = [&](const Shape& extents) {
    return ops::random_normal(random.next(), 0, 1, extents, DataType::FLOAT64);
  };
  const NDArray factors = normal({500, 3});
  const NDArray signal = ops::matmul(factors, normal({3, 8}));
  return signal + 0.1 * normal({500, 8});
}

}  // namespace

int main(int count, char** arguments) try {
  constexpr double kPenalty = 10;
  const NDArray data = count > 1 ? io::loadNpy(arguments[1]).cast(DataType::FLOAT64) : drawData();
  if (data.rankOf() != 2 || data.sizeAt(0) < 2 || data.sizeAt(1) < 2)
    throw std::invalid_argument("the data must be a matrix with at least two rows and two columns");
  if (!ops::all(ops::isfinite(data)).e<bool>()) throw std::invalid_argument("the data must be finite");
  const NDArray x = data - ops::reduce_mean(data, {0});

  const auto [u, s, components] = ops::svd(x, false);
  const NDArray variances = ops::square(s) / (x.sizeAt(0) - 1);

  const auto target = ops::argmax(ops::reduce_variance(x, {0})).e<int64_t>();
  const NDArray y = x.slice({Slice{}, target});
  const NDArray others = ops::concat({x.slice({Slice{}, Slice{0, target}}), x.slice({Slice{}, Slice{target + 1}})}, 1);
  const NDArray gram = ops::matmul(others, others, {.transA = true});
  const NDArray weights = ops::solve(gram + kPenalty * ops::eye(gram.sizeAt(0)), ops::matmul(y, others));
  const NDArray errors = y - ops::matmul(others, weights);

  std::cout << "data: " << data.shape() << "\nshares of the variance in the first components: "
            << (variances / ops::reduce_sum(variances)).slice({Slice{0, 4}}) << "\nR^2 of column " << target
            << " from the others: " << 1 - ops::vecdot(errors, errors) / ops::vecdot(y, y) << '\n';
  if (count <= 2) return 0;
  const std::filesystem::path folder = arguments[2];
  io::saveNpy(folder / "variances.npy", variances);
  io::saveNpy(folder / "components.npy", components);
  io::saveNpy(folder / "weights.npy", weights);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
