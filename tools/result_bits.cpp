// Prints a hash of the results of each op that needs only arrays, so that builds for different processors can be
// compared. The ops that run on the host alone use long double, whose width differs.
#include <tandem.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <set>

namespace {

using namespace tandem;

// Values of every size, and then those where functions vary most.
NDArray inputOf(DataType type, Generator& generator) {
  // The rows end in part of a vector, and glu needs an even length.
  const Shape extents{7, 2054};
  const auto normal = [&](double deviation) { return ops::random_normal(generator.next(), 0, deviation, extents); };
  const NDArray sizes = ops::exp2(normal(isFloat(type) ? 10.0 * sizeOf(type) : 4).cast(DataType::FLOAT64));
  return ops::concat({sizes * normal(1), normal(1), normal(30), ops::rint(normal(3))}).cast(type);
}

// FNV-1a over whole elements. All NaNs count as one.
uint64_t hashOf(const NDArray& array) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const double value : array.toVector<double>())
    hash = std::rotl((hash ^ (std::isnan(value) ? 1 : std::bit_cast<uint64_t>(value))) * 0x100000001b3, 29);
  return hash;
}

}  // namespace

int main() try {
  using enum DataType;
  const std::set<std::string> families{"Activations", "Arithmetic", "Comparisons and bits", "Elementary functions",
                                       "Reductions",  "Scans",      "Special functions"};
  std::cerr << "The instruction set is " << simdTargets().back() << ".\n";
  for (const DataType type : {FLOAT16, BFLOAT16, FLOAT32, FLOAT64, INT8, INT32, UINT64}) {
    Generator generator(1);
    const std::vector inputs{inputOf(type, generator), inputOf(type, generator), inputOf(type, generator)};
    // Integers cannot be divided by 0, or raised to a negative power.
    const std::vector positive{inputs[0], ops::maximum(inputs[1], 1), inputs[2]};
    // Each of the matrix engine's methods, with b in both layouts.
    const NDArray values = ops::random_normal(generator.next(), 0, 9, {70, 2200}).cast(type);
    for (const auto& [m, k, n] : {std::tuple(5, 7, 3), {6, 2200, 1}, {3, 2200, 70}, {11, 2200, 70}, {41, 530, 67}}) {
      const NDArray a = values.slice({Slice{0, m}, Slice{0, k}});
      const NDArray b = values.slice({Slice{0, n}, Slice{0, k}}).transpose();
      std::cout << "matmul " << type << ' ' << std::hex << hashOf(ops::matmul(a, b)) << ' '
                << hashOf(ops::matmul(a, b.dup('c'))) << '\n';
    }
    for (const DeclarableOp* op : OpRegistry::list()) {
      const OpDeclaration& declared = op->declaration();
      if (!families.contains(declared.family) || !op->runsOnDevice()) continue;
      const size_t count = std::ranges::count(declared.inputs, Arity::ONE, &OpInput::arity);
      const bool takesAxes = declared.family == "Reductions";
      std::vector given = isFloat(type) ? inputs : positive;
      if (op->name() == "prelu") given[1] = given[1].slice({0}).dup();
      try {
        const uint64_t hash =
            hashOf(op->evaluate(std::span(given).first(count), {}, std::vector<int64_t>(takesAxes ? 1 : 0, 1))[0]);
        std::cout << op->name() << ' ' << type << ' ' << std::hex << hash << '\n';
      } catch (const Error& error) {
        if (error.status() != Status::BAD_DATA_TYPE && error.status() != Status::BAD_ARGUMENTS) throw;
      }
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
