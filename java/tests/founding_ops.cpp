// C++'s results, for the Java tests to compare theirs with. Usage: founding_ops COUNTS.npy FOLDER
#include <tandem.h>

int main(int count, char** arguments) {
  using namespace tandem;
  if (count != 3) return 2;
  const std::filesystem::path folder = arguments[2];
  const NDArray x = io::loadNpy(arguments[1]) + 0.5;
  const NDArray psi = ops::digamma(x);
  const auto [dx, dy] = ops::multiply_bp(x, x.slice({0}), psi);
  io::saveNpy(folder / "digamma.npy", psi);
  io::saveNpy(folder / "dx.npy", dx);
  io::saveNpy(folder / "dy.npy", dy);
}
