#include <tandem/ops/DeclarableOp.h>

#include <algorithm>
#include <new>
#include <utility>

#include "array/fail.h"
#include "ops/Invocation.h"
#include "ops/arguments.h"
#include "ops/forms.h"

namespace tandem {

using internal::fail;
using internal::Invocation;
using internal::listOf;
using internal::pointersTo;

namespace {

// Names become functions in other languages.
void checkName(const std::string& name) {
  const auto isLetter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto mayFollow = [&](char c) { return isLetter(c) || (c >= '0' && c <= '9') || c == '_'; };
  if (name.empty() || !isLetter(name[0]) || !std::ranges::all_of(name, mayFollow)) {
    fail(Status::BAD_ARGUMENTS, "the name '", name, "' must be a letter followed by letters, digits and underscores");
  }
}

void checkDeclaration(const OpDeclaration& op) {
  checkName(op.name);
  std::ranges::for_each(op.aliases, checkName);
  if (!op.shape || (!op.cpu && !op.givesResults))
    fail(Status::BAD_ARGUMENTS, "it needs a shape function and a CPU helper");
  if (op.outputs.empty()) fail(Status::BAD_ARGUMENTS, "it needs an output");
  if (op.anyOutputCount && op.outputs.size() > 1)
    fail(Status::BAD_ARGUMENTS, "with anyOutputCount it names one output");
  internal::checkEntryOrder(op.inputs, "inputs");
  internal::checkEntryOrder(op.tArgs, "tArgs");
  internal::checkEntryOrder(op.iArgs, "iArgs");
  internal::checkEntryOrder(op.bArgs, "bArgs");
  internal::checkEntryOrder(op.dArgs, "dArgs");
  internal::checkEntryOrder(op.sArgs, "sArgs");
  if (!op.forms.empty()) internal::formsOf(op);
}

}  // namespace

DeclarableOp::DeclarableOp(OpDeclaration declaration) : declaration_(std::move(declaration)) {
  try {
    checkDeclaration(declaration_);
  } catch (const Error& error) {
    fail(error.status(), "cannot register op '", name(), "': ", error.what());
  }
}

std::vector<NDArray> DeclarableOp::evaluate(List<NDArray> inputs, List<double> tArgs, List<int64_t> iArgs,
                                            List<bool> bArgs, List<DataType> dArgs, List<std::string> sArgs,
                                            std::optional<LaunchContext> context) const try {
  const internal::Arguments arguments{tArgs, iArgs, bArgs, dArgs, sArgs, context};
  Invocation call(*this, listOf(pointersTo(inputs)), arguments);
  call.run(std::nullopt);
  std::vector<NDArray> results;
  results.reserve(call.outputCount());
  for (int i = 0; i < call.outputCount(); ++i) results.push_back(call.takeResult(i));
  return results;
} catch (const std::bad_alloc&) {
  fail(Status::OUT_OF_MEMORY, name(), ": out of host memory");
}

std::vector<ShapeInfo> DeclarableOp::outputShapes(List<NDArray> inputs, List<double> tArgs, List<int64_t> iArgs,
                                                  List<bool> bArgs, List<DataType> dArgs,
                                                  List<std::string> sArgs) const {
  return Invocation(*this, listOf(pointersTo(inputs)), {tArgs, iArgs, bArgs, dArgs, sArgs}).inferShapes();
}

void DeclarableOp::execute(List<NDArray> inputs, List<NDArray> outputs, List<double> tArgs, List<int64_t> iArgs,
                           List<bool> bArgs, List<DataType> dArgs, List<std::string> sArgs,
                           std::optional<LaunchContext> context) const try {
  const internal::Arguments arguments{tArgs, iArgs, bArgs, dArgs, sArgs, context};
  Invocation(*this, listOf(pointersTo(inputs)), arguments).run(listOf(pointersTo(outputs)));
} catch (const std::bad_alloc&) {
  fail(Status::OUT_OF_MEMORY, name(), ": out of host memory");
}

}  // namespace tandem
