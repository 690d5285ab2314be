// Ops that make a series of numbers.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/complexNumbers.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/series.h>
#include <tandem/ops/specialForms.h>

#include <cmath>
#include <iomanip>

#include "ops/declarable/common.h"
#include "ops/helpers/index/series.h"
#include "ops/helpers/params/logspace.h"
#include "ops/launchers/arrays.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

constexpr const char* kLogspaceInputs[] = {"start", "stop", "num", "base"};

struct Logspace {
  std::optional<double> start;
  std::optional<double> stop;
  std::optional<int64_t> num;
  std::optional<double> base;
  DataType dtype = DataType::FLOAT32;
};

// The same numbers, whether they came as arguments or as inputs.
struct Powers {
  double start;
  double stop;
  int64_t num;
  double base;

  math::Logspace series() const { return math::Logspace::of(start, stop, num, base); }
};

Powers powersOf(const Context& call) {
  const auto& [start, stop, count, base, dtype] = call.args<Logspace>();
  if (call.inputCount() == 0 && start && stop && count) return {*start, *stop, *count, base.value_or(10)};
  if (call.inputCount() != 4 || start || stop || count || base)
    fail(Status::BAD_ARGUMENTS, "needs start, stop and num: either as arguments, or with base as four inputs");
  for (int i = 0; i < 4; ++i) {
    if (call.input(i).lengthOf() != 1) {
      fail(Status::BAD_SHAPE, kLogspaceInputs[i], " must have one element, but has shape ", call.input(i).shape());
    }
  }
  const auto num = call.input(2).e<double>();
  if (num != std::trunc(num)) fail(Status::BAD_PARAMS, "num must be an integer, not ", num);
  return {call.input(0).e<double>(), call.input(1).e<double>(), convert<int64_t>(num), call.input(3).e<double>()};
}

// The magnitudes are monotonic, and with a negative base the second exponent is whole only if all are.
void checkIntegersFit(const Powers& arguments, DataType type) {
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

void declareLogspace(Context& call) {
  const Powers arguments = powersOf(call);
  const DataType type = call.args<Logspace>().dtype;
  if (!isFloat(type) && !TND_TYPE_SET(TND_INDEXING_TYPES).contains(type)) {
    fail(Status::BAD_DATA_TYPE, "the dtype must be a float, int32 or int64, not ", type);
  }
  if (arguments.num < 1) fail(Status::BAD_PARAMS, "num must be at least 1, not ", arguments.num);
  if (!isFloat(type)) checkIntegersFit(arguments, type);
  call.declareOutput({arguments.num}, type);
}

void logspace(const Context& call) {
  const math::Logspace series = powersOf(call).series();
  const NDArray& out = call.output(0);
  launch({&out}, {}, [&](const Launch& kernels) {
    kernels.run(LogspaceParams{series, call.args<Logspace>().dtype, kernels.data(out), out.dataType(),
                               out.strideAt(0) * sizeOf(out.dataType())});
  });
}

OpDeclaration logspaceOp() {
  OpDeclaration op{
      .name = "logspace",
      .doc =
          "num powers of base, which is 10 by default, with exponents evenly spaced from start to stop. The dtype is a "
          "float, int32 or int64. Throws if an integer does not fit.",
      .accuracy = {1, 1, "That is against the power at the exact exponent."},
      .tArgs = {argument("start", &Logspace::start), argument("stop", &Logspace::stop),
                argument("base", &Logspace::base)},
      .iArgs = {argument("num", &Logspace::num)},
      .dArgs = {argument("dtype", &Logspace::dtype)},
      .signatures = {"tArg:start tArg:stop iArg:num | tArg:base dtype",
                     "input:start input:stop input:num input:base | dtype"},
      .convertsTypes = true,
      .valueDependentShape = true,
      .shape = declareLogspace,
      .kernel = logspace,
  };
  for (const char* name : kLogspaceInputs) op.inputs.push_back({name, kNumbers, Arity::OPTIONAL, InputRole::PARAMETER});
  return op;
}

void checkFits(long double value, DataType type) {
  if (isFloat(type) || (value >= rangeOf(type).least && value <= rangeOf(type).greatest)) return;
  fail(Status::BAD_PARAMS, "the value ", std::setprecision(20), value, " does not fit in ", type);
}

DataType numericType(DataType type) {
  if (!kNumbers.contains(type))
    fail(Status::BAD_DATA_TYPE, "the dtype must be a ", isComplex(type) ? "real " : "", "number, not ", type);
  return type;
}

struct LinSpace {
  std::optional<double> start;
  std::optional<double> stop;
  int64_t num = 0;
  DataType dtype = DataType::FLOAT32;
  bool endpoint = true;
};

void declareLinSpace(Context& call) {
  const auto& args = call.args<LinSpace>();
  checkNotNegative(args.num, "num");
  const bool hasNumbers = call.inputCount() == 0 && args.start && args.stop;
  const bool hasArrays = call.inputCount() == 2 && !args.start && !args.stop && call.input(0).lengthOf() == 1 &&
                         call.input(1).lengthOf() == 1;
  if (!hasNumbers && !hasArrays)
    fail(Status::BAD_ARGUMENTS, "takes start and stop as two inputs of one element, or as two tArgs");
  for (int i = 0; i < call.inputCount(); ++i) checkKeepsImaginaryPart(call.input(i).dataType(), args.dtype);
  call.declareOutput({args.num}, isComplex(args.dtype) ? args.dtype : numericType(args.dtype));
}

// Returns start and stop. A long double holds any integer or double exactly.
std::pair<long double, long double> endsOf(const Context& call) {
  const auto& args = call.args<LinSpace>();
  if (args.start && args.stop) return {*args.start, *args.stop};
  return {rangeOf(call.input(0)).least, rangeOf(call.input(1)).least};
}

void checkEnds(const Context& call) {
  const auto& args = call.args<LinSpace>();
  if (isComplex(args.dtype)) return;
  const auto [start, stop] = endsOf(call);
  for (const long double end : {start, stop}) {
    if (!std::isfinite(end)) fail(Status::BAD_PARAMS, "start and stop must be finite, but one is ", end);
  }
  checkFits(std::floor(start), args.dtype);
  checkFits(std::floor(args.endpoint ? stop : stop - (stop - start) / std::max<int64_t>(args.num, 1)), args.dtype);
  for (const double end : {args.start.value_or(0), args.stop.value_or(0)}) {
    if (std::abs(end) >= 0x1p53) checkArgumentFits(end, "start or stop", args.dtype);
  }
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

void spaceParts(const Context& call) {
  const auto& args = call.args<LinSpace>();
  const NDArray start = args.start ? *args.start : call.input(0);
  const NDArray stop = args.stop ? *args.stop : call.input(1);
  const auto spaced = [&](NDArray (*partOf)(const NDArray&)) {
    return ops::lin_space(partOf(start), partOf(stop), args.num, partTypeOf(args.dtype), args.endpoint);
  };
  ops::complex(spaced(realPartOf), spaced(imagPartOf), call.output(0));
}

void linSpace(const Context& call) {
  const NDArray& out = call.output(0);
  const bool hasEndpoint = call.args<LinSpace>().endpoint;
  if (isComplex(out.dataType())) return spaceParts(call);
  const auto [first, last] = endsOf(call);
  const int64_t stepCount = std::max<int64_t>(out.lengthOf() - (hasEndpoint ? 1 : 0), 1);
  const long double largest = std::max(std::abs(first), std::abs(last));
  if (!isFloat(out.dataType()) && largest >= 0x1p53L && largest < 0x1p126L && first == std::floor(first) &&
      last == std::floor(last))
    return spaceIntegers(static_cast<Int128>(first), static_cast<Int128>(last), stepCount, out);
  const auto start = static_cast<double>(first);
  const auto stop = static_cast<double>(last);
  const double scale = std::max(std::abs(start), std::abs(stop)) > 0x1p900 ? 0x1p64 : 1;
  const auto steps = static_cast<double>(stepCount);
  writeDense(out, out.dataType() == DataType::FLOAT32 ? DataType::FLOAT32 : DataType::FLOAT64, [&](const NDArray& to) {
    launch({&to}, {}, [&](const Launch& kernels) {
      kernels.run(EvenlySpaced{{to.dataType()}, start / scale, stop / scale, scale, steps, 1 / steps, kernels.data(to)},
                  {.j = to.lengthOf()});
    });
    if (scale != 1) {
      // Scaling has cost a tiny end its last bits.
      if (hasEndpoint) to.slice({-1}).assign(stop);
      to.slice({0}).assign(start);
    }
    if (!isFloat(out.dataType())) ops::floor(to, to);
  });
}

OpDeclaration linSpaceOp() {
  return {
      .name = "lin_space",
      .aliases = {"linspace"},
      .doc =
          "num evenly spaced values from start to stop, which is left out unless endpoint is set. Both ends are exact, "
          "and integers are floored. Throws if an end is not finite, or does not fit in the dtype.",
      .accuracy = {1, 1},
      .inputs = {{"start", kAnyOrComplex, Arity::OPTIONAL, InputRole::PARAMETER},
                 {"stop", kAnyOrComplex, Arity::OPTIONAL, InputRole::PARAMETER}},
      .tArgs = {argument("start", &LinSpace::start), argument("stop", &LinSpace::stop)},
      .iArgs = {argument("num", &LinSpace::num).required()},
      .bArgs = {argument("endpoint", &LinSpace::endpoint)},
      .dArgs = {argument("dtype", &LinSpace::dtype)},
      .signatures = {"tArg:start tArg:stop num | dtype endpoint", "input:start input:stop num | dtype endpoint"},
      .cppSignatures = {"input:start input:stop num | dtype endpoint"},
      .shape = declareLinSpace,
      .checkValues = checkEnds,
      .kernel = linSpace,
  };
}

struct RangeArguments {
  std::optional<int64_t> start, limit, step;
  std::optional<double> realStart, realLimit, realStep;
  std::optional<DataType> dtype;
};

// A checked range. A long double holds both integers and doubles exactly.
struct Range {
  explicit Range(const Context& call) {
    const auto& args = call.args<RangeArguments>();
    const bool isReal = args.realStart || args.realLimit || args.realStep;
    const auto either = [](std::optional<int64_t> integer, std::optional<double> real) -> std::optional<long double> {
      if (integer && real) fail(Status::BAD_ARGUMENTS, "takes either iArgs or tArgs");
      if (integer) return *integer;
      return real;
    };
    const std::optional<long double> first = either(args.start, args.realStart);
    const std::optional<long double> second = either(args.limit, args.realLimit);
    if (!first && !second) fail(Status::BAD_ARGUMENTS, "takes either iArgs or tArgs, and needs a limit");
    // One number alone is the limit.
    start = second ? first.value_or(0) : 0;
    const long double limit = second ? *second : first.value_or(0);
    step = either(args.step, args.realStep).value_or(1);
    type = numericType(args.dtype.value_or(isReal ? DataType::FLOAT32 : DataType::INT64));
    for (const long double value : {start, limit, step}) {
      if (!std::isfinite(value)) fail(Status::BAD_PARAMS, "start, limit and step must be finite, but one is ", value);
    }
    if (step == 0) fail(Status::BAD_PARAMS, "step must not be 0");
    isWhole = !isReal || !isFloat(type);
    if (isWhole && isReal && (start != std::floor(start) || step != std::floor(step) || std::abs(step) >= 0x1p64L)) {
      fail(Status::BAD_PARAMS, "start ", start, " and step ", step, " must be 64-bit integers for ", type);
    }
    for (const std::optional<double> value : {args.realStart, args.realLimit, args.realStep}) {
      if (std::abs(value.value_or(0)) >= 0x1p53 && !isFloat(type))
        fail(Status::BAD_PARAMS,
             "a double of 2^53 or more cannot name an integer exactly: give start, limit and step as integers");
    }
    // Real ranges are counted in double, as NumPy counts them.
    const long double steps =
        isWhole ? (limit - start) / step : static_cast<double>(limit - start) / static_cast<double>(step);
    if (steps > 0x1p52L) fail(Status::BAD_SHAPE, "the range has ", steps, " elements, above the limit of 2^52");
    count = 0;
    if ((limit - start) * step <= 0) return;
    count = static_cast<int64_t>(steps);
    if (count < steps || count == 0) ++count;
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

void range(const Context& call) {
  using enum DataType;
  const Range range(call);
  const bool isDirect = sizeOf(range.type) >= 4 && range.isWhole != isFloat(range.type);
  const DataType type = isDirect ? range.type : range.isWhole ? INT64 : FLOAT64;
  const DataType dtype = !range.isWhole ? type : sizeOf(type) == 4 ? UINT32 : UINT64;
  writeDense(call.output(0), type, [&](const NDArray& to) {
    launch({&to}, {}, [&](const Launch& kernels) {
      kernels.run(Arange{{dtype},
                         static_cast<double>(range.start),
                         static_cast<double>(range.step),
                         range.isWhole ? Range::bitsOf(range.start) : 0,
                         range.isWhole ? Range::bitsOf(range.step) : 0,
                         kernels.data(to)},
                  {.j = range.count});
    });
  });
}

OpDeclaration rangeOp() {
  return {
      .name = "range",
      .aliases = {"arange"},
      .doc =
          "start, start + step and so on, short of limit. One number alone is the limit. Unless a dtype is given, "
          "integers make exact int64 values, and real numbers float32 ones. Throws if step is 0, or a value does not "
          "fit in the dtype.",
      .accuracy = {1, 1},
      .tArgs = {argument("start", &RangeArguments::realStart), argument("limit", &RangeArguments::realLimit),
                argument("step", &RangeArguments::realStep)},
      .iArgs = {argument("start", &RangeArguments::start), argument("limit", &RangeArguments::limit),
                argument("step", &RangeArguments::step)},
      .dArgs = {argument("dtype", &RangeArguments::dtype)},
      .signatures = {"iArg:limit", "iArg:start iArg:limit | iArg:step dtype",
                     "tArg:start tArg:limit | tArg:step dtype"},
      .shape =
          [](Context& call) {
            const Range range(call);
            call.declareOutput({range.count}, range.type);
          },
      .kernel = range,
  };
}

}  // namespace

void declareSeries(Declarations& family) {
  family.push_back(logspaceOp());
  family.push_back(linSpaceOp());
  family.push_back(rangeOp());
}

}  // namespace tandem::internal
