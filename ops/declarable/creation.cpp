#include <tandem/ops/creation.h>

#include <cmath>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/declarable/building.h"
#include "ops/declarable/families.h"
#include "ops/declarable/typedCall.h"

namespace tandem {
namespace internal {
namespace {

constexpr const char* kLogspaceInputs[] = {"start", "stop", "num", "base"};

struct LogspaceArguments {
  double start;
  double stop;
  int64_t num;
  double base;

  math::Logspace series() const { return math::Logspace::of(start, stop, num, base); }
};

LogspaceArguments logspaceArguments(const Context& context) {
  if (context.inputCount() == 0) return {context.tArg(0), context.tArg(1), context.iArg(0), context.tArg(2)};
  if (context.inputCount() != 4 || !context.tArgs().empty() || !context.iArgs().empty()) {
    fail(Status::BAD_ARGUMENTS, "takes either all four inputs (start, stop, num, base), or tArgs and an iArg");
  }
  for (int i = 0; i < 4; ++i) {
    if (context.input(i).lengthOf() != 1) {
      fail(Status::BAD_SHAPE, kLogspaceInputs[i], " must have one element, but has shape ", context.input(i).shape());
    }
  }
  const auto num = context.input(2).e<double>();
  if (num != std::trunc(num)) fail(Status::BAD_PARAMS, "num must be an integer, not ", num);
  return {context.input(0).e<double>(), context.input(1).e<double>(), convert<int64_t>(num),
          context.input(3).e<double>()};
}

// The magnitudes are monotonic, and with a negative base the second exponent is whole only if all are.
void checkIntegersFit(const LogspaceArguments& arguments, DataType type) {
  const math::Logspace series = arguments.series();
  const double limit = type == DataType::INT32 ? 0x1p31 : 0x1p63;
  for (const double i : {0.0, std::min(1.0, series.last), std::max(series.last - 1, 0.0), series.last}) {
    const math::Pair<double> value = series.at(i);
    if ((value.high - limit) + value.low < 0 && (value.high + limit) + value.low > -1) continue;
    fail(Status::BAD_PARAMS, "element ", i, " is ", value.high, ", which does not fit in ", type);
  }
}

void logspaceShape(Context& context) {
  const LogspaceArguments arguments = logspaceArguments(context);
  const DataType type = context.dArg(0);
  if (!isFloat(type) && !TND_TYPE_SET(TND_INDEXING_TYPES).contains(type)) {
    fail(Status::BAD_DATA_TYPE, "the dtype must be a float, int32 or int64, not ", type);
  }
  if (arguments.num < 1) fail(Status::BAD_PARAMS, "num must be at least 1, not ", arguments.num);
  if (!isFloat(type)) checkIntegersFit(arguments, type);
  context.declareOutput({arguments.num}, type);
}

void logspace(const Context& context) {
  const math::Logspace series = logspaceArguments(context).series();
  const LaunchContext& where = context.launchContext();
  const NDArray& out = context.output(0);
  helpersFor(context).logspace(where, series, context.dArg(0), dataOf(where, out), out.dataType(),
                               out.strideAt(0) * sizeOf(out.dataType()));
}

OpDeclaration logspaceOp() {
  OpDeclaration op{
      .name = "logspace",
      .doc = "num powers of base, with exponents evenly spaced from start to stop.",
      .tArgs = {{.name = "start", .arity = Arity::OPTIONAL},
                {.name = "stop", .arity = Arity::OPTIONAL},
                {"base", 10.0}},
      .iArgs = {{.name = "num", .arity = Arity::OPTIONAL}},
      .dArgs = {{"dtype", DataType::FLOAT32}},
      .forms = {"t.start t.stop i.num | t.base d.dtype", "in.start in.stop in.num in.base | d.dtype"},
      .shape = logspaceShape,
  };
  for (const char* name : kLogspaceInputs) {
    op.inputs.push_back({name, TND_TYPE_SET(TND_NUMERIC_TYPES), Arity::OPTIONAL, InputRole::PARAMETER});
  }
  return withHelper(std::move(op), logspace);
}

}  // namespace

std::vector<OpDeclaration> creationOps() { return {logspaceOp()}; }

}  // namespace internal

namespace ops {

using internal::builtIn;

NDArray logspace(double start, double stop, int64_t num, double base, DataType type) {
  return internal::call(builtIn<"logspace">(), {}, {.t = {start, stop, base}, .i = {num}, .d = {type}});
}

void logspace(double start, double stop, int64_t num, double base, const NDArray& out) {
  internal::callInto(out, builtIn<"logspace">(), {}, {.t = {start, stop, base}, .i = {num}, .d = {out.dataType()}});
}

}  // namespace ops
}  // namespace tandem
