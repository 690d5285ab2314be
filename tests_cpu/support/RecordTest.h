// Checks of the op records that run on whichever context is current.
#pragma once

#include "tests_cpu/support/records.h"

namespace tandem::testing {

std::vector<std::string> recordedNames(bool onlyMixing = false);
/// Those of the ops whose first input may be complex.
std::vector<std::string> complexNames();
/// Returns the call with imaginary parts, which `imagOf` makes from the real ones, in each input that takes them.
OpCall withImaginaryParts(const OpRecord& record, OpCall call, const std::function<NDArray(const NDArray&)>& imagOf);

/// Extents with about `length` elements, from very short axes to very long ones.
Shape randomShape(Random& random, int64_t length);
/// Runs a call into outputs of a random layout, and compares them with the record's reference.
void checkInAnyLayout(Random& random, const char* name, const OpCall& call);
/// Checks a broadcast, its gradient and a sum, on operands of random shapes, strides and dtypes.
void checkRandomBroadcast(Random& random, int64_t maxLength);

/// A test of the op that its parameter names.
class RecordTest : public ::testing::TestWithParam<std::string> {
 protected:
  void forEachCall(const std::vector<Shape>& shapes, List<DataType> types, const std::function<void(OpCall)>& test);
  void checkAliasing();
  /// With `ofComplex`, each float input that may be complex is.
  void checkGradient(bool ofComplex = false);
  /// For an op that takes complex numbers, checks its values, layouts, aliasing and replays on them.
  void checkComplex();
  /// `failing(nth, action)` runs the action with its nth allocation failing, and gives whether it made so many.
  /// `held()` is the memory in use, in any unit. Gives the number of calls that failed.
  using Failing = std::function<bool(int64_t nth, const std::function<void()>& action)>;
  int64_t checkAllocationFailures(const std::vector<Shape>& shapes, const Failing& failing,
                                  const std::function<int64_t()>& held);
  static std::vector<NDArray> outputsFor(const std::vector<Expected>& expected, Layout layout);
  Layout anyLayout() { return kLayouts[below(random_, std::size(kLayouts))]; }

  const OpRecord& record_ = recordOf(GetParam());
  Random random_{7};
};

}  // namespace tandem::testing
