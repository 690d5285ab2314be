// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/series.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray lin_space(const NDArray& start, const NDArray& stop, int64_t num, DataType dtype, bool endpoint, Out out) {
  static const DeclarableOp& op = builtInOp("lin_space");
  return callForOne(out, op, {&start, &stop},
      {.i = {{num}}, .b = {{endpoint}}, .d = {{dtype}}, .isTyped = true});
}

}  // namespace tandem::ops
