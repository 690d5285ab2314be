// Ops that copy an array, perhaps into another dtype.
#include <utility>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/valueChecks.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

struct Cast {
  std::optional<DataType> dtype;
  /// libnd4j's way to give it.
  std::optional<int64_t> dtypeCode;

  DataType target() const {
    if (dtype.has_value() == dtypeCode.has_value())
      fail(Status::BAD_ARGUMENTS, "takes its dtype as one dArg, or its code as one iArg");
    if (dtype) return *dtype;
    const int64_t code = dtypeCode.value_or(0);
    if (!std::in_range<int32_t>(code)) fail(Status::BAD_DATA_TYPE, code, " is not the code of a dtype");
    return rowOf(static_cast<DataType>(code)).type;
  }
};

OpDeclaration castOp() {
  return {
      .name = "cast",
      .aliases = {"astype"},
      .doc =
          "x in another dtype. Floats round once and integers wrap. A float saturates as an integer, and NaN becomes "
          "0. Throws if complex numbers would become real ones.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("dtypeCode", &Cast::dtypeCode)},
      .dArgs = {argument("dtype", &Cast::dtype)},
      .signatures = {"x dtype"},
      .inPlace = true,
      .convertsTypes = true,
      .shape =
          [](Context& call) {
            checkKeepsImaginaryPart(call.input(0).dataType(), call.args<Cast>().target());
            call.declareOutput(call.input(0).shape(), call.args<Cast>().target());
          },
      .kernel = [](const Context& call) { launchCopy(call.input(0), call.args<Cast>().target(), call.output(0)); },
      .gradient = vjps(Keep::NOTHING, {TND_VJP(v.dOut)}),
  };
}

void declareAssigned(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& y = call.input(1);
  // As in NumPy, y may have extra leading axes of extent 1.
  List<int64_t> extents = extentsOf(y);
  while (std::cmp_greater(extents.size(), x.rankOf()) && extents[0] == 1) extents = extents.subspan(1);
  if (!broadcastsTo(extents, extentsOf(x)))
    fail(Status::BAD_SHAPE, "y ", y.shape(), " does not broadcast to x ", x.shape());
  checkKeepsImaginaryPart(y.dataType(), x.dataType());
  checkWeakScalarFits(y, x.dataType());
  declareLikeInput(call);
}

OpDeclaration assignOp() {
  return {
      .name = "assign",
      .doc =
          "y, broadcast to x's shape and in its dtype. A fraction is dropped. Throws if a value is out of an integer "
          "dtype's range.",
      .inputs = {{.name = "x", .types = kAnyOrComplex, .role = InputRole::PARAMETER}, {"y", kAnyOrComplex}},
      .inPlace = true,
      .convertsTypes = true,
      .shape = declareAssigned,
      .checkValues =
          [](const Context& call) {
            if (!call.input(0).isEmpty()) checkValuesFit(call.input(1), call.input(0).dataType());
          },
      .kernel = [](const Context& call) { launchCopy(call.input(1), call.input(0).dataType(), call.output(0)); },
      .gradient = vjps(Keep::NOTHING, {zeroVjp, TND_VJP(v.dOut)}),
  };
}

OpDeclaration stopGradientOp() {
  return {
      .name = "stop_gradient",
      .doc = "A copy of x that a tape takes as a constant.",
      .family = "Gradients",
      .inputs = {{"x", kAnyOrComplex}},
      .inPlace = true,
      .convertsTypes = true,
      .shape = declareLikeInput,
      .kernel = [](const Context& call) { launchCopy(call.input(0), call.input(0).dataType(), call.output(0)); },
      .gradient = zeroGradient(),
  };
}

}  // namespace

void declareCopying(Declarations& family) {
  family.push_back(castOp());
  family.push_back(assignOp());
  family.push_back(stopGradientOp());
}

}  // namespace tandem::internal
