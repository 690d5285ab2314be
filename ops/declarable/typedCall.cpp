#include "ops/declarable/typedCall.h"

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

}  // namespace tandem::internal
