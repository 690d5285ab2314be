// Runs the founding ops through the installed headers, and fails unless they are right.
#include <tandem.h>
#include <tandem/native/tandem_c.h>
#include <tandem/ops/helper.h>

#include <cmath>
#include <iostream>

int main() try {
  using namespace tandem;
  const NDArray x = ops::logspace(0, 2, 3);
  const auto [dx, dy] = ops::multiply_bp(x, NDArrayFactory::scalar(2.0F), 1);
  const bool isRight = std::abs(ops::digamma(x).e<double>(0) + 0.57721566) < 1e-7 && dy.e<int>() == 111 &&
                       ops::matmul(x, dx).e<int>() == 222 && tnd_abi_version() == TND_ABI_VERSION;
  std::cout << (isRight ? "The founding ops are right.\n" : "The founding ops are WRONG.\n");
  return isRight ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
