// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/series.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray lin_space(const NDArray& start, const NDArray& stop, int64_t num, DataType dtype, bool endpoint, Out out) {
  static const DeclarableOp& op = builtInOp("lin_space");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, num);
  arguments.set<DataType>(0, dtype);
  arguments.set<bool>(0, endpoint);
  return callForOne(out, op, {&start, &stop}, arguments.view());
}

}  // namespace tandem::ops
