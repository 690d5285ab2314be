// Ops that make a series of numbers.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/elementwise.h>

#include <cmath>
#include <iomanip>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/helpers/tasks/series.h"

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
  if (std::abs(arguments.base) >= 0x1p53)
    fail(Status::BAD_PARAMS, "a base of 2^53 or more passes through a double, and cannot give exact integers");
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
  helpersOn(where).logspace(where, series, context.dArg(0), dataOf(where, out), out.dataType(),
                            out.strideAt(0) * sizeOf(out.dataType()));
}

OpDeclaration logspaceOp() {
  OpDeclaration op{
      .name = "logspace",
      .doc = "num powers of base, with exponents evenly spaced from start to stop.",
      .accuracy = {1, 1, "at the exact exponent"},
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

void checkFits(long double value, DataType type) {
  if (isFloat(type) || (value >= spanOf(type).least && value <= spanOf(type).greatest)) return;
  fail(Status::BAD_PARAMS, "the value ", std::setprecision(20), value, " does not fit in ", type);
}

DataType numericType(DataType type) {
  if (type == DataType::BOOL) fail(Status::BAD_DATA_TYPE, "the dtype must be a number, not bool");
  return type;
}

// A long double holds any integer or double exactly.
long double endOfLinSpace(const Context& context, int index) {
  if (context.inputCount() == 0) return context.tArg(index);
  if (context.inputCount() != 2 || !context.tArgs().empty() || context.input(index).lengthOf() != 1)
    fail(Status::BAD_ARGUMENTS, "takes start and stop as two inputs of one element, or as two tArgs");
  return spanOf(context.input(index)).least;
}

void linSpaceShape(Context& context) {
  if (context.iArg(0) < 0) fail(Status::BAD_PARAMS, "num must not be negative, but is ", context.iArg(0));
  const long double start = endOfLinSpace(context, 0);
  const long double stop = endOfLinSpace(context, 1);
  for (const long double end : {start, stop}) {
    if (!std::isfinite(end)) fail(Status::BAD_PARAMS, "start and stop must be finite, but one is ", end);
  }
  checkFits(std::floor(start), numericType(context.dArg(0)));
  checkFits(std::floor(context.bArg(0) ? stop : stop - (stop - start) / std::max<int64_t>(context.iArg(0), 1)),
            context.dArg(0));
  for (const double end : context.tArgs()) {
    if (std::abs(end) >= 0x1p53) checkArgumentFits(end, "start or stop", context.dArg(0));
  }
  context.declareOutput({context.iArg(0)}, context.dArg(0));
}

__extension__ using Int128 = __int128;

// start + j quotient + floor(j rest / steps), which wraps to the right value in 64 bits.
void spaceIntegers(Int128 start, Int128 stop, int64_t steps, const NDArray& out) {
  const Int128 rest = ((stop - start) % steps + steps) % steps;
  if (rest * steps > UINT64_MAX) fail(Status::BAD_PARAMS, "num must be below 2^32 for integers of 2^53 or more");
  const auto wrapped = [](Int128 value) { return NDArray(static_cast<uint64_t>(value)); };
  const NDArray j = ops::range(0, out.lengthOf(), 1, DataType::UINT64);
  castInto(out, j * wrapped((stop - start - rest) / steps) + ops::floordiv(j * wrapped(rest), steps) + wrapped(start));
}

void linSpace(const Context& context) {
  const NDArray& out = context.output(0);
  const long double first = endOfLinSpace(context, 0);
  const long double last = endOfLinSpace(context, 1);
  const int64_t stepCount = std::max<int64_t>(out.lengthOf() - (context.bArg(0) ? 1 : 0), 1);
  const long double largest = std::max(std::abs(first), std::abs(last));
  if (!isFloat(out.dataType()) && largest >= 0x1p53L && largest < 0x1p126L && first == std::floor(first) &&
      last == std::floor(last))
    return spaceIntegers(static_cast<Int128>(first), static_cast<Int128>(last), stepCount, out);
  const auto start = static_cast<double>(first);
  const auto stop = static_cast<double>(last);
  const double scale = std::max(std::abs(start), std::abs(stop)) > 0x1p900 ? 0x1p64 : 1;
  const auto steps = static_cast<double>(stepCount);
  writeDense(out, out.dataType() == DataType::FLOAT32 ? DataType::FLOAT32 : DataType::FLOAT64, [&](const NDArray& to) {
    onCurrentSide({&to}, {}, [&](const Side& side) {
      side.run(EvenlySpaced{{to.dataType()}, start / scale, stop / scale, scale, steps, 1 / steps, side.at(to)},
               {.j = to.lengthOf()});
    });
    if (scale != 1) {
      // Scaling has cost a tiny end its last bits.
      if (context.bArg(0)) to.slice({-1}).assign(stop);
      to.slice({0}).assign(start);
    }
    if (!isFloat(out.dataType())) ops::floor(to, to);
  });
}

// A long double holds iArgs and tArgs exactly.
struct Range {
  explicit Range(const Context& context) {
    if (context.iArgs().empty() == context.tArgs().empty()) fail(Status::BAD_ARGUMENTS, "takes either iArgs or tArgs");
    std::vector<long double> given(context.iArgs().begin(), context.iArgs().end());
    given.insert(given.end(), context.tArgs().begin(), context.tArgs().end());
    if (given.size() == 1) given.insert(given.begin(), 0);
    given.resize(3, 1);
    start = given[0];
    step = given[2];
    type = numericType(!context.dArgs().empty()  ? context.dArg(0)
                       : context.tArgs().empty() ? DataType::INT64
                                                 : DataType::FLOAT32);
    for (const long double value : given) {
      if (!std::isfinite(value)) fail(Status::BAD_PARAMS, "start, limit and step must be finite, but one is ", value);
    }
    if (step == 0) fail(Status::BAD_PARAMS, "step must not be 0");
    isWhole = context.tArgs().empty() || !isFloat(type);
    if (isWhole && (start != std::floor(start) || step != std::floor(step) || std::abs(step) >= 0x1p64L)) {
      fail(Status::BAD_PARAMS, "start ", start, " and step ", step, " must be 64-bit integers for ", type);
    }
    for (const double value : context.tArgs()) {
      if (std::abs(value) >= 0x1p53 && !isFloat(type))
        fail(Status::BAD_PARAMS,
             "a double of 2^53 or more cannot name an integer exactly: give start, limit and step as integers");
    }
    // Real ranges are counted in double, as NumPy counts them.
    const long double steps =
        isWhole ? (given[1] - start) / step : static_cast<double>(given[1] - start) / static_cast<double>(step);
    if (steps > 0x1p52L) fail(Status::BAD_SHAPE, "the range has ", steps, " elements, above the limit of 2^52");
    count = (given[1] - start) * step > 0 ? static_cast<int64_t>(std::max(std::ceil(steps), 1.0L)) : 0;
    if (count == 0) return;
    checkFits(start, type);
    checkFits(start + (count - 1) * step, type);
  }

  static uint64_t bitsOf(long double whole) {
    return whole < 0 ? 0 - static_cast<uint64_t>(-whole) : static_cast<uint64_t>(whole);
  }

  long double start;
  long double step;
  int64_t count;
  DataType type;
  bool isWhole;
};

void range(const Context& context) {
  using enum DataType;
  const Range range(context);
  const bool isDirect = sizeOf(range.type) >= 4 && range.isWhole != isFloat(range.type);
  const DataType type = isDirect ? range.type : range.isWhole ? INT64 : FLOAT64;
  writeDense(context.output(0), type, [&](const NDArray& to) {
    onCurrentSide({&to}, {}, [&](const Side& side) {
      side.run(Stepped{{!range.isWhole      ? type
                        : sizeOf(type) == 4 ? UINT32
                                            : UINT64},
                       static_cast<double>(range.start),
                       static_cast<double>(range.step),
                       range.isWhole ? Range::bitsOf(range.start) : 0,
                       range.isWhole ? Range::bitsOf(range.step) : 0,
                       side.at(to)},
               {.j = range.count});
    });
  });
}

template <class T>
std::vector<OpArgument<T>> rangeArguments() {
  return {{.name = "start", .arity = Arity::OPTIONAL},
          {.name = "limit", .arity = Arity::OPTIONAL},
          {.name = "step", .arity = Arity::OPTIONAL}};
}

}  // namespace

std::vector<OpDeclaration> seriesOps() {
  return {
      logspaceOp(),
      composite({.name = "lin_space",
                 .aliases = {"linspace"},
                 .doc = "num evenly spaced values from start to stop, or without endpoint, up to it. Both ends are "
                        "exact. Integers are floored.",
                 .accuracy = {1, 1},
                 .inputs = {{"start", TND_TYPE_SET(TND_ALL_TYPES), Arity::OPTIONAL, InputRole::PARAMETER},
                            {"stop", TND_TYPE_SET(TND_ALL_TYPES), Arity::OPTIONAL, InputRole::PARAMETER}},
                 .tArgs = {{.name = "start", .arity = Arity::OPTIONAL}, {.name = "stop", .arity = Arity::OPTIONAL}},
                 .iArgs = {{"num"}},
                 .bArgs = {{"endpoint", true}},
                 .dArgs = {{"dtype", DataType::FLOAT32}},
                 .forms = {"t.start t.stop i.num | d.dtype b.endpoint", "in.start in.stop i.num | d.dtype b.endpoint"},
                 .shape = linSpaceShape},
                linSpace),
      composite({.name = "range",
                 .aliases = {"arange"},
                 .doc = "start, start + step and so on, short of limit. One argument is the limit. With iArgs the "
                        "values are exact and int64, and with tArgs float32, unless a dtype is given.",
                 .accuracy = {1, 1},
                 .tArgs = rangeArguments<double>(),
                 .iArgs = rangeArguments<int64_t>(),
                 .dArgs = {{.name = "dtype", .arity = Arity::OPTIONAL}},
                 .forms = {"i.limit", "i.start i.limit | i.step d.dtype", "t.start t.limit | t.step d.dtype"},
                 .shape =
                     [](Context& call) {
                       const Range range(call);
                       call.declareOutput({range.count}, range.type);
                     }},
                range),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;

NDArray logspace(double start, double stop, int64_t num, double base, DataType type) {
  return internal::call(builtIn<"logspace">(), {}, {.t = {start, stop, base}, .i = {num}, .d = {type}});
}

void logspace(double start, double stop, int64_t num, double base, const NDArray& out) {
  internal::callInto(out, builtIn<"logspace">(), {}, {.t = {start, stop, base}, .i = {num}, .d = {out.dataType()}});
}

NDArray lin_space(const NDArray& start, const NDArray& stop, int64_t num, DataType type, bool endpoint, Out out) {
  return internal::call(builtIn<"lin_space">(), {&start, &stop}, {.i = {num}, .b = {endpoint}, .d = {type}}, out);
}

NDArray range(int64_t limit) { return range(0, limit); }

}  // namespace ops

NDArray detail::range(List<double> reals, List<int64_t> integers, DataType type, ops::Out out) {
  return internal::call(internal::builtIn<"range">(), {}, {.t = reals, .i = integers, .d = {type}}, out);
}

}  // namespace tandem
