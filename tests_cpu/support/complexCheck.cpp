// What holds for every op that takes complex numbers. Their values off the real axis are checked in complexCases.cpp,
// and against NumPy.
#include <algorithm>
#include <set>

#include "tests_cpu/support/RecordTest.h"
#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/compiled.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Arrays = std::vector<NDArray>;

bool takesComplex(const OpDeclaration& op, size_t input) {
  return !op.inputs.empty() && op.inputs[std::min(input, op.inputs.size() - 1)].types.contains(COMPLEX128);
}

// Compares the places where the wanted value is finite, relative to the largest.
::testing::AssertionResult isClose(const NDArray& got, const NDArray& wanted, double tolerance) {
  if (got.shape() != wanted.shape() || !isInexact(got.dataType())) return identical(got, wanted);
  const NDArray isFinite = ops::isfinite(wanted);
  const NDArray error = ops::abs(ops::select(isFinite, got - wanted, 0));
  if (got.isEmpty() ||
      ops::all(error <= tolerance * (1 + ops::reduce_max(ops::abs(ops::select(isFinite, wanted, 0))))).e<bool>())
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << got << "\nis not\n" << wanted;
}

}  // namespace

std::vector<std::string> complexNames() {
  std::vector<std::string> names = recordedNames();
  std::erase_if(names, [](const std::string& name) { return !takesComplex(OpRegistry::get(name).declaration(), 0); });
  return names;
}

OpCall withImaginaryParts(const OpRecord& record, OpCall call, const std::function<NDArray(const NDArray&)>& imagOf) {
  const OpDeclaration& op = OpRegistry::get(record.name).declaration();
  const auto isComplexInput = [](const NDArray& x) { return isComplex(x.dataType()); };
  if (std::ranges::any_of(call.inputs, isComplexInput)) return call;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    NDArray& x = call.inputs[i];
    if (takesComplex(op, i) && isFloat(x.dataType()) && !x.isWeakScalar())
      x = ops::complex(x, imagOf(x).cast(x.dataType()));
  }
  // libnd4j's cast takes its dtype as an integer.
  if (record.name == "cast" && !call.i.empty()) call.d = {static_cast<DataType>(std::exchange(call.i, {})[0])};
  for (DataType& type : call.d) type = std::ranges::any_of(call.inputs, isComplexInput) ? complexTypeOf(type) : type;
  return call;
}

void RecordTest::checkComplex() {
  const std::set<std::string> hasArbitraryResults{"eig", "eigvals", "eigh", "qr", "svd"};
  const bool isUnique = !hasArbitraryResults.contains(record_.name);
  // The complex forms of these need a sine or an angle, which each back end takes from its own library.
  const std::set<std::string> usesLibm{"exp",  "expm1", "log",  "log2",  "log10", "log1p",
                                       "sinh", "cosh",  "tanh", "asinh", "acosh", "atanh"};
  const bool rounds = record_.sums || !record_.portable || usesLibm.contains(record_.name);
  const auto onCpu = [&](const OpCall& call) {
    const LaunchContext::Scope scope(LaunchContext::cpu());
    return record_.evaluate(call);
  };
  forEachCall({{}, {3, 0}, {35}, {2, 3, 19}}, {FLOAT32, FLOAT64}, [&](OpCall real) {
    if (real.inputs.empty()) return;
    for (NDArray& x : real.inputs) {
      if (isFloat(x.dataType()) && !x.isWeakScalar()) x = ops::select(ops::abs(x) < 100 && ops::abs(x) > 1e-20, x, 1);
    }
    const double tolerance = partTypeOf(real.inputs[0].dataType()) == FLOAT64 && real.d.empty() ? 1e-12 : 1e-4;
    const OpCall onAxis = withImaginaryParts(record_, real, [](const NDArray& x) { return ops::zeros_as(x); });
    // These choose their output's length or dtype by whether the input is real.
    if (isUnique && real.d.empty() && record_.name != "stft") {
      const Arrays wanted = record_.evaluate(real);
      for (size_t i = 0; const NDArray& got : record_.evaluate(onAxis))
        EXPECT_TRUE(isClose(got, wanted[i++], tolerance));
    }

    const auto anyParts = [&](const NDArray& x) { return randomArray(x.shape(), x.dataType(), random_, false) / 64; };
    const OpCall dense = withImaginaryParts(record_, real, anyParts);
    const Arrays wanted = onCpu(dense);
    for (const Layout layout : kLayouts) {
      OpCall call = dense;
      for (NDArray& x : call.inputs) x = inLayout(x, anyLayout());
      Arrays outputs;
      for (const NDArray& like : wanted) outputs.push_back(guarded(like.shape(), like.dataType(), layout));
      const bool isInPlace = layout == Layout::C && !call.inputs[0].isWeakScalar() &&
                             call.inputs[0].isSameShape(wanted[0]) && call.inputs[0].dataType() == wanted[0].dataType();
      if (isInPlace) outputs[0] = call.inputs[0];
      record_.execute(call, outputs);
      for (size_t i = 0; i < outputs.size(); ++i) {
        EXPECT_TRUE(guardsIntact(outputs[i]));
        const auto comparable = [&](const NDArray& x) {
          if (record_.name != "svd" || i == 1) return isUnique ? x : ops::abs(x);
          // The vectors past those of the singular values are any basis of what is left.
          const Slice determined{.stop = wanted[1].sizeAt(-1)};
          return ops::abs(x.slice({Index::ellipsis(), determined, determined}));
        };
        EXPECT_TRUE(rounds ? isClose(comparable(outputs[i]), comparable(wanted[i]), tolerance)
                           : identical(outputs[i], wanted[i]));
      }
    }
    if (dense.inputs[0].rankOf() < 3) return;
    for (const bool withGradients : {false, true})
      checkOpCompiled(record_, dense, withImaginaryParts(record_, real, anyParts), withGradients);
  });
}

}  // namespace tandem::testing
