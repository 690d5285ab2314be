// One record for each op says how to call it and what it must give. The tests cross the records with everything else.
#pragma once

#include <gtest/gtest.h>
#include <tandem.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "tests_cpu/support/layouts.h"

namespace tandem::testing {

struct OpCall {
  std::vector<NDArray> inputs{};
  std::vector<double> t{};
  std::vector<int64_t> i{};
  std::vector<bool> b{};
  std::vector<DataType> d{};
  std::vector<std::string> s{};
};

/// A call in the form that the registry takes. An op that needs some arguments by name gets them all so.
class PreparedCall {
 public:
  PreparedCall(const DeclarableOp& op, OpCall call);

  /// These allocate nothing of their own.
  std::vector<NDArray> evaluate() const;
  void execute(const std::vector<NDArray>& outputs) const;
  std::vector<ShapeInfo> outputShapes() const;

  const std::vector<NDArray>& inputs() const { return call_.inputs; }

 private:
  List<bool> bools() const { return std::span(bools_).first(call_.b.size()); }

  const DeclarableOp& op_;
  OpCall call_;
  std::array<bool, 8> bools_{};
  std::vector<NamedArgument> named_;
};

struct Expected {
  Shape extents;
  DataType type;
  std::vector<long double> values;
  /// The allowed error, in units in the last place of the value or of its scale, whichever is larger. 0 asks for the
  /// exactly rounded value.
  double ulps = 0;
  std::vector<long double> scales{};
  /// On the first output, in place of all the values: for results that are not unique, such as eigenvectors.
  std::function<::testing::AssertionResult(const std::vector<NDArray>&)> property{};
};

struct OpRecord {
  std::string name;
  /// Calls whose largest array has about this shape, and whose inputs have this dtype.
  std::function<std::vector<OpCall>(const Shape&, DataType, Random&)> calls;
  /// The outputs, by a plain loop.
  std::function<std::vector<Expected>(const OpCall&)> reference;
  /// The dtypes to make calls for.
  DataTypeSet types = TND_TYPE_SET(TND_ALL_TYPES);
  /// Sums may round differently in another layout, or on a device.
  bool sums = false;
  /// The second input may have any other dtype.
  bool mixes = false;
  /// Every instruction set and device gives the same bits, where other libraries' functions only meet their bounds.
  bool portable = true;

  std::vector<NDArray> evaluate(const OpCall& call) const;
  void execute(const OpCall& call, const std::vector<NDArray>& outputs) const;
};

const std::vector<OpRecord>& opRecords();
const OpRecord& recordOf(std::string_view name);

/// Values of every size and sign, and in a float type sometimes a special one.
NDArray randomArray(const Shape& extents, DataType type, Random& random, bool withSpecials = true);

::testing::AssertionResult matches(const std::vector<NDArray>& got, const std::vector<Expected>& expected);
std::string describe(const OpCall& call);

}  // namespace tandem::testing
