#include "ops/dispatch/typedCall.h"

#include "array/fail.h"
#include "ops/dispatch/Call.h"

namespace tandem::internal {

NDArray callForNew(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments) {
  Call call(op, inputs, arguments);
  call.run();
  return call.takeResult(0);
}

void callInto(const NDArray& out, const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments) {
  const NDArray* const outs[] = {&out};
  Call(op, inputs, arguments, outs).run();
}

NDArray callForOne(ops::Out out, const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments) {
  if (out.array() == nullptr) return callForNew(op, inputs, arguments);
  callInto(*out.array(), op, inputs, arguments);
  return *out.array();
}

std::vector<NDArray> callForAll(List<ops::Out> outs, const DeclarableOp& op, List<const NDArray*> inputs,
                                const Arguments& arguments) {
  ArrayPointers given;
  for (const ops::Out out : outs) given.push_back(out.array());
  Call call(op, inputs, arguments, outs.empty() ? Outs() : listOf(given));
  call.run();
  return call.takeResults();
}

ArrayPointers withOptional(const DeclarableOp& op, ArrayPointers inputs, List<const std::optional<NDArray>*> optional) {
  size_t place = inputs.size();
  for (const std::optional<NDArray>* input : optional) {
    if (input->has_value()) {
      const std::vector<OpInput>& declared = op.declaration().inputs;
      if (inputs.size() != place)
        fail(Status::BAD_ARGUMENTS, op.name(), ": takes ", declared[place].name, " only with ",
             declared[inputs.size()].name);
      inputs.push_back(&input->value());
    }
    ++place;
  }
  return inputs;
}

}  // namespace tandem::internal
