// Calls by name, from C++.
#include <tandem/ops/DeclarableOp.h>

#include <new>

#include "array/fail.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/callWith.h"

namespace tandem {

using namespace internal;

namespace {

// The lists of a call may allocate before the call itself can name the op.
template <class Action>
auto reportingOutOfMemory(const DeclarableOp& op, const Action& action) try {
  return action();
} catch (const std::bad_alloc&) {
  fail(Status::OUT_OF_MEMORY, op.name(), ": out of host memory");
}

OwnedArguments matchByName(const DeclarableOp& op, List<NamedArgument> arguments) {
  return reportingOutOfMemory(op, [&] {
    OwnedArguments matched;
    for (const NamedArgument& argument : arguments) {
      const auto set = [&]<class T>(const T& values) {
        if constexpr (std::is_same_v<T, std::vector<double>> || std::is_same_v<T, std::vector<int64_t>>) {
          matched.setByName<typename T::value_type>(op.declaration(), argument.name, values);
        } else {
          matched.setByName<T>(op.declaration(), argument.name, std::span(&values, 1));
        }
      };
      std::visit(set, argument.values);
    }
    return matched;
  });
}

std::vector<NDArray> evaluateArrays(const DeclarableOp& op, List<NDArray> inputs, const Arguments& arguments,
                                    std::optional<LaunchContext> context) {
  return reportingOutOfMemory(op, [&] { return evaluateWith(op, listOf(pointersTo(inputs)), arguments, context); });
}

void executeArrays(const DeclarableOp& op, List<NDArray> inputs, List<NDArray> outputs, const Arguments& arguments,
                   std::optional<LaunchContext> context) {
  reportingOutOfMemory(
      op, [&] { Call(op, listOf(pointersTo(inputs)), arguments, listOf(pointersTo(outputs))).run(context); });
}

}  // namespace

std::vector<NDArray> internal::evaluateWith(const DeclarableOp& op, List<const NDArray*> inputs,
                                            const Arguments& arguments, std::optional<LaunchContext> context) {
  return reportingOutOfMemory(op, [&] {
    Call call(op, inputs, arguments);
    call.run(context);
    return call.takeResults();
  });
}

NDArray internal::evaluateOne(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments,
                              const LaunchContext& context) {
  return reportingOutOfMemory(op, [&] {
    Call call(op, inputs, arguments);
    call.run(context);
    return call.takeResult(0);
  });
}

void internal::executeWith(const DeclarableOp& op, List<const NDArray*> inputs, List<const NDArray*> outputs,
                           const Arguments& arguments, std::optional<LaunchContext> context) {
  reportingOutOfMemory(op, [&] { Call(op, inputs, arguments, outputs).run(context); });
}

std::vector<NDArray> DeclarableOp::evaluate(List<NDArray> inputs, List<double> tArgs, List<int64_t> iArgs,
                                            List<bool> bArgs, List<DataType> dArgs, List<std::string> sArgs,
                                            std::optional<LaunchContext> context) const {
  return evaluateArrays(*this, inputs, {{tArgs}, {iArgs}, {bArgs}, {dArgs}, {sArgs}}, context);
}

void DeclarableOp::execute(List<NDArray> inputs, List<NDArray> outputs, List<double> tArgs, List<int64_t> iArgs,
                           List<bool> bArgs, List<DataType> dArgs, List<std::string> sArgs,
                           std::optional<LaunchContext> context) const {
  executeArrays(*this, inputs, outputs, {{tArgs}, {iArgs}, {bArgs}, {dArgs}, {sArgs}}, context);
}

std::vector<ShapeInfo> DeclarableOp::outputShapes(List<NDArray> inputs, List<double> tArgs, List<int64_t> iArgs,
                                                  List<bool> bArgs, List<DataType> dArgs,
                                                  List<std::string> sArgs) const {
  return Call(*this, listOf(pointersTo(inputs)), {{tArgs}, {iArgs}, {bArgs}, {dArgs}, {sArgs}}).outputShapes();
}

std::vector<NDArray> DeclarableOp::evaluateNamed(List<NDArray> inputs, List<NamedArgument> arguments,
                                                 std::optional<LaunchContext> context) const {
  return evaluateArrays(*this, inputs, matchByName(*this, arguments).view(), context);
}

void DeclarableOp::executeNamed(List<NDArray> inputs, List<NDArray> outputs, List<NamedArgument> arguments,
                                std::optional<LaunchContext> context) const {
  executeArrays(*this, inputs, outputs, matchByName(*this, arguments).view(), context);
}

std::vector<ShapeInfo> DeclarableOp::outputShapesNamed(List<NDArray> inputs, List<NamedArgument> arguments) const {
  return Call(*this, listOf(pointersTo(inputs)), matchByName(*this, arguments).view()).outputShapes();
}

}  // namespace tandem
