#include "tests_cpu/support/records.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

// Returns the arguments by name if one of them needs that, and there is none too many.
std::vector<NamedArgument> namesFor(const OpDeclaration& op, const OpCall& call) {
  std::vector<NamedArgument> named;
  bool needsNames = false;
  bool hasSurplus = false;
  const auto add = [&]<class T>(const std::vector<OpArgument<T>>& declared, const std::vector<T>& values) {
    hasSurplus |= values.size() > declared.size() && (declared.empty() || declared.back().arity != Arity::ANY);
    for (size_t at = 0; at < std::min(declared.size(), values.size()); ++at) {
      needsNames |= declared[at].positionalLimit != SIZE_MAX;
      named.emplace_back(declared[at].name, T(values[at]));
      if constexpr (std::is_same_v<T, int64_t>) {
        const size_t count =
            declared[at].arity == Arity::ANY ? values.size() : std::max<size_t>(declared[at].maxCount, 1);
        const size_t end = std::min(at + count, values.size());
        named.back().values = std::vector(values.begin() + at, values.begin() + end);
        at = end - 1;
      }
    }
  };
  add(op.tArgs, call.t);
  add(op.iArgs, call.i);
  add(op.bArgs, call.b);
  add(op.dArgs, call.d);
  add(op.sArgs, call.s);
  return needsNames && !hasSurplus ? named : std::vector<NamedArgument>();
}

::testing::AssertionResult matchesOne(const NDArray& got, const Expected& expected) {
  const NDArray rounded = NDArrayFactory::empty(expected.extents, expected.type);
  setElements(rounded, expected.values);
  if (expected.ulps == 0 || !isInexact(expected.type) || got.dataType() != expected.type ||
      got.shape() != expected.extents) {
    return identical(got, rounded);
  }
  const std::vector<long double> values = elementsOf(got);
  for (size_t i = 0; i < values.size(); ++i) {
    const double error = ulpError(static_cast<double>(values[i]), expected.values[i], partTypeOf(expected.type),
                                  expected.scales.empty() ? 0 : expected.scales[i]);
    if (error > expected.ulps) {
      return ::testing::AssertionFailure()
             << "element " << i << " is " << values[i] << ", not " << expected.values[i] << ": " << error << " ULP";
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace

PreparedCall::PreparedCall(const DeclarableOp& op, OpCall call)
    : op_(op), call_(std::move(call)), named_(namesFor(op.declaration(), call_)) {
  std::ranges::copy(call_.b, bools_.begin());
}

std::vector<NDArray> PreparedCall::evaluate() const {
  return named_.empty() ? op_.evaluate(inputs(), call_.t, call_.i, bools(), call_.d, call_.s)
                        : op_.evaluateNamed(inputs(), named_);
}

void PreparedCall::execute(const std::vector<NDArray>& outputs) const {
  named_.empty() ? op_.execute(inputs(), outputs, call_.t, call_.i, bools(), call_.d, call_.s)
                 : op_.executeNamed(inputs(), outputs, named_);
}

std::vector<ShapeInfo> PreparedCall::outputShapes() const {
  return named_.empty() ? op_.outputShapes(inputs(), call_.t, call_.i, bools(), call_.d, call_.s)
                        : op_.outputShapesNamed(inputs(), named_);
}

std::vector<NDArray> OpRecord::evaluate(const OpCall& call) const {
  return PreparedCall(OpRegistry::get(name), call).evaluate();
}

void OpRecord::execute(const OpCall& call, const std::vector<NDArray>& outputs) const {
  PreparedCall(OpRegistry::get(name), call).execute(outputs);
}

const OpRecord& recordOf(std::string_view name) {
  return opRecords().at(std::ranges::find(opRecords(), name, &OpRecord::name) - opRecords().begin());
}

NDArray randomArray(const Shape& extents, DataType type, Random& random, bool withSpecials) {
  constexpr double kSpecials[] = {0.0, -0.0, kInf, -kInf, kNaN, -kNaN, 0.5, -2.5, 1, -7, 1e-40, 1e-310, 3e38, -1e300};
  NDArray array = NDArrayFactory::empty(extents, type);
  std::vector<long double> values(array.lengthOf() * (isComplex(type) ? 2 : 1));
  for (long double& value : values) {
    const bool special = withSpecials && below(random, 16) == 0;
    if (isInexact(type)) {
      value = special ? kSpecials[below(random, std::size(kSpecials))]
                      : std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random),
                                   static_cast<int>(below(random, 7)) - 2);
    } else {
      value = type == DataType::BOOL ? below(random, 2)
              : special              ? static_cast<int64_t>(random())
                                     : below(random, 41) - 20;
    }
  }
  setElements(array, values);
  return array;
}

::testing::AssertionResult matches(const std::vector<NDArray>& got, const std::vector<Expected>& expected) {
  if (got.size() != expected.size())
    return ::testing::AssertionFailure() << got.size() << " outputs, not " << expected.size();
  const bool byProperty = !expected.empty() && expected[0].property;
  for (size_t i = 0; i < got.size(); ++i) {
    if (byProperty && got[i].shape() == expected[i].extents && got[i].dataType() == expected[i].type) continue;
    if (auto result = matchesOne(got[i], expected[i]); !result) return result << " (output " << i << ")";
  }
  return byProperty ? expected[0].property(got) : ::testing::AssertionSuccess();
}

std::string describe(const OpCall& call) {
  std::ostringstream text;
  for (const NDArray& input : call.inputs)
    text << input.dataType() << input.shape() << " by " << input.strides() << "; ";
  text << "T " << ::testing::PrintToString(call.t) << " I " << ::testing::PrintToString(call.i) << " B "
       << ::testing::PrintToString(call.b);
  for (const DataType type : call.d) text << " D " << type;
  for (const std::string& word : call.s) text << " S " << word;
  return text.str();
}

}  // namespace tandem::testing
