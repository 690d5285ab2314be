#include <tandem/ops/copying.h>

#include <utility>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/elementwise.h"
#include "ops/promotion.h"

namespace tandem {
namespace internal {
namespace {

DataType castTarget(const Context& context) {
  if (context.dArgs().size() + context.iArgs().size() != 1) {
    fail(Status::BAD_ARGUMENTS, "takes its dtype as one dArg, or its code as one iArg");
  }
  if (context.iArgs().empty()) return context.dArg(0);
  if (!std::in_range<int32_t>(context.iArg(0)))
    fail(Status::BAD_DATA_TYPE, context.iArg(0), " is not the code of a dtype");
  return static_cast<DataType>(context.iArg(0));
}

OpDeclaration castOp() {
  return withHelper(
      {
          .name = "cast",
          .aliases = {"astype"},
          .doc = "x in another dtype. Integers wrap, floats saturate as integers, and NaN gives 0.",
          .inputs = {{"x"}},
          .iArgs = {{.name = "dtypeCode", .arity = Arity::OPTIONAL}},
          .dArgs = {{.name = "dtype", .arity = Arity::OPTIONAL}},
          .forms = {"in.x d.dtype"},
          .inPlace = true,
          .shape = [](Context& context) { context.declareOutput(context.input(0).shape(), castTarget(context)); },
      },
      [](const Context& context) { copyArray(context, context.input(0), castTarget(context), context.output(0)); });
}

void assignShape(Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& y = context.input(1);
  // As in NumPy, y may have extra leading axes of extent 1.
  List<int64_t> extents = extentsOf(y);
  while (std::cmp_greater(extents.size(), x.rankOf()) && extents[0] == 1) extents = extents.subspan(1);
  if (!broadcastsTo(extents, extentsOf(x)))
    fail(Status::BAD_SHAPE, "y ", y.shape(), " does not broadcast to x ", x.shape());
  checkWeakScalarFits(y, x.dataType());
  if (!x.isEmpty()) checkValuesFit(y, x.dataType());
  context.declareOutput(x.shape(), x.dataType());
}

OpDeclaration assignOp() {
  return withHelper(
      {
          .name = "assign",
          .doc = "y, broadcast to x's shape and in its dtype. A fraction is dropped, but a value that is out of an "
                 "integer's range is an error.",
          .inputs = {{.name = "x", .role = InputRole::PARAMETER}, {"y"}},
          .inPlace = true,
          .shape = assignShape,
      },
      [](const Context& context) {
        copyArray(context, context.input(1), context.input(0).dataType(), context.output(0));
      });
}

}  // namespace

std::vector<OpDeclaration> copyingOps() {
  return {withPartials(castOp(), Keep::NOTHING, {TND_PARTIAL(p.g)}),
          withPartials(assignOp(), Keep::NOTHING, {noSlope, TND_PARTIAL(p.g)})};
}

}  // namespace internal

namespace ops {

using internal::builtIn;

NDArray cast(const NDArray& x, DataType type) { return internal::call(builtIn<"cast">(), {&x}, {.d = {type}}); }

void cast(const NDArray& x, DataType type, const NDArray& out) {
  internal::callInto(out, builtIn<"cast">(), {&x}, {.d = {type}});
}

TND_DEFINE_BINARY(assign, x, y);

}  // namespace ops
}  // namespace tandem
