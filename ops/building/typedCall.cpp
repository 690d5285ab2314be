#include "ops/building/typedCall.h"

namespace tandem::internal {

NDArray call(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments) {
  Invocation invocation(op, inputs, arguments);
  invocation.run(std::nullopt);
  return invocation.takeResult(0);
}

void callInto(const NDArray& out, const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments) {
  const NDArray* const outputs[] = {&out};
  Invocation(op, inputs, arguments).run(outputs);
}

NDArray call(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments, ops::Out out) {
  if (out.array() == nullptr) return call(op, inputs, arguments);
  callInto(*out.array(), op, inputs, arguments);
  return *out.array();
}

std::vector<NDArray> callForAll(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments,
                                List<ops::Out> outs) {
  ArrayPointers given;
  for (const ops::Out out : outs) given.push_back(out.array());
  Invocation invocation(op, inputs, arguments);
  invocation.run(listOf(given));
  std::vector<NDArray> results;
  for (const NDArray* out : given)
    results.push_back(out != nullptr ? *out : invocation.takeResult(static_cast<int>(results.size())));
  return results;
}

std::vector<int64_t> joined(List<int64_t> first, List<int64_t> rest) {
  std::vector<int64_t> all(first.begin(), first.end());
  all.insert(all.end(), rest.begin(), rest.end());
  return all;
}

}  // namespace tandem::internal
