// Ops that take a NaN as a missing value: they replace it, or leave it out of a reduction.
#include <tandem/ops/Tape.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/statistics.h>

#include <cfloat>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/reductions.h"
#include "ops/math/formulas/Tolerant.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct Replacements {
  double nan = 0;
  std::optional<double> posinf;
  std::optional<double> neginf;
};

void nanToNum(const Context& call) {
  const auto& [nan, posinf, neginf] = call.args<Replacements>();
  const DataType type = call.promotedType();
  if (isComplex(type)) {
    const auto replaced = [&](const NDArray& part) {
      const Replacements& by = call.args<Replacements>();
      return ops::nan_to_num(part, by.nan, by.posinf, by.neginf);
    };
    ops::complex(replaced(realPartOf(call.input(0))), replaced(imagPartOf(call.input(0))), call.output(0));
    return;
  }
  if (!isFloat(type)) return launchCopy(call.input(0), type, call.output(0));
  const double greatest = type == FLOAT64 ? DBL_MAX : type == FLOAT32 ? FLT_MAX : type == FLOAT16 ? 65504 : 0x1.fep127;
  map<math::NanToNum>(type, {call.input(0), nan, posinf.value_or(greatest), neginf.value_or(-greatest)},
                      call.output(0));
}

NDArray nanToNumVjp(const VjpArgs& v) {
  if (!isComplex(v.dOut.dataType())) return ops::select(ops::equals(v.x(), v.z()), v.dOut, 0);
  return ops::complex(ops::select(ops::isfinite(ops::real(v.x())), ops::real(v.dOut), 0),
                      ops::select(ops::isfinite(ops::imag(v.x())), ops::imag(v.dOut), 0));
}

OpDeclaration nanToNumOp() {
  return {
      .name = "nan_to_num",
      .doc =
          "x with numbers in place of its NaNs and infinities. The infinities' are by default the dtype's greatest and "
          "least.",
      .inputs = {{"x", kAnyOrComplex}},
      .tArgs = {argument("nan", &Replacements::nan), argument("posinf", &Replacements::posinf),
                argument("neginf", &Replacements::neginf)},
      .promotion = Promotion::COMMON,
      .inPlace = true,
      .convertsTypes = true,
      .shape = declareBroadcast,
      .kernel = nanToNum,
      .gradient = oneStepVjps(Keep::ALL, {nanToNumVjp}),
  };
}

// Only the variance and the standard deviation declare `correction`.
struct Reduction {
  Axes axes;
  bool keepDims = false;
  double correction = 0;
};

// The reductions of one call. Each keeps the reduced axes.
class Numbers {
 public:
  explicit Numbers(const Context& call) : x_(call.input(0)), args_(call.args<Reduction>()) {}

  NDArray sum() const { return ops::reduce_sum(filled(0), args_.axes, true); }
  NDArray product() const { return ops::reduce_prod(filled(1), args_.axes, true); }
  NDArray mean() const { return meanOf(filled(0), count()); }
  NDArray greatest() const { return orNan(ops::reduce_max(filled(-math::kInfinity), args_.axes, true)); }
  NDArray least() const { return orNan(ops::reduce_min(filled(math::kInfinity), args_.axes, true)); }
  NDArray placeOfGreatest() const { return placeOf(greatest()); }
  NDArray placeOfLeast() const { return placeOf(least()); }

  NDArray variance() const {
    const NDArray n = count();
    const NDArray d = isComplex(x_.dataType()) ? ops::abs(deviations(n)) : deviations(n);
    return sumOf(d * d) / divisor(n);
  }

  NDArray deviation() const {
    const NDArray n = count();
    return ops::reduce_norm2(deviations(n), args_.axes, true) / ops::sqrt(divisor(n));
  }

 private:
  NDArray isNumber() const { return ops::equals(x_, x_); }
  NDArray count() const { return ops::count_nonzero(isNumber(), args_.axes, true); }

  NDArray filled(double value) const {
    if (isComplex(x_.dataType())) return ops::select(isNumber(), x_, value);
    return isFloat(x_.dataType()) ? ops::nan_to_num(x_, value, math::kInfinity, -math::kInfinity) : x_;
  }

  NDArray orNan(const NDArray& extremes) const {
    return isFloat(x_.dataType()) ? ops::select(ops::any(isNumber(), args_.axes, true), extremes, math::kNaN)
                                  : extremes;
  }

  NDArray placeOf(const NDArray& extremes) const {
    if (ops::any(ops::isnan(extremes))) fail(Status::BAD_INPUT, "all the elements of a slice are NaN");
    return ops::argmax(ops::equals(x_, extremes), args_.axes, true);
  }

  NDArray sumOf(const NDArray& values) const {
    return builtInOp("reduce_sum")
        .evaluate({values}, {}, args_.axes, {/*keepDims=*/true}, {doubleTypeOf(values.dataType())})[0];
  }

  // A sum of doubles may overflow where their mean does not.
  NDArray meanOf(const NDArray& values, const NDArray& n) const {
    const NDArray sums = sumOf(values);
    // What a tape records may be compiled, so then the steps do not depend on values.
    const bool mayLook = canReadResults() && !Tape::isRecording();
    if (partTypeOf(values.dataType()) != FLOAT64 || (mayLook && ops::all(ops::isfinite(sums)))) return sums / n;
    return ops::select(ops::isfinite(sums), sums / n, sumOf(values * 0x1p-64) / n * 0x1p64);
  }

  // They are in float64, and 0 for a NaN. For a result in float64, a second mean takes off the rounding error of the
  // first.
  NDArray deviations(const NDArray& n) const {
    const NDArray counts = isNumber();
    const NDArray first = ops::select(counts, x_ - meanOf(filled(0), n), 0);
    return realFloatTypeOf(x_.dataType()) != FLOAT64 ? first : ops::select(counts, first - meanOf(first, n), 0);
  }

  NDArray divisor(const NDArray& n) const {
    return ops::select(ops::greater(n, args_.correction), n - args_.correction, math::kNaN);
  }

  const NDArray& x_;
  const Reduction& args_;
};

struct NanReduction {
  const char* name;
  const char* doc;
  NDArray (Numbers::*compute)() const;
  DataType (*resultType)(DataType);
  Accuracy accuracy{};
  bool needsElements = false;
  bool takesCorrection = false;
  /// It serves real floats in one pass, with no copy.
  std::optional<ReduceOp> reducer{};
};

AxisSet reducedAxes(const Context& call) {
  const Axes& axes = call.args<Reduction>().axes;
  return axes.empty() ? allAxes(call.input(0).rankOf()) : axisSet(axes, call.input(0).rankOf());
}

void reduceNumbers(const Context& call, ReduceOp op) {
  const NDArray& x = call.input(0);
  const NDArray& out = call.output(0);
  const AxisSet axes = reducedAxes(call);
  reduceInto(op, x, axes, x.dataType(), call.args<Reduction>().keepDims ? out : unsqueezed(out, axes));
}

void declareReduced(Context& call, const NanReduction& spec) {
  const NDArray& x = call.input(0);
  const auto& args = call.args<Reduction>();
  const AxisSet axes = reducedAxes(call);
  if (spec.needsElements) checkHasElements(x, axes);
  call.declareOutput(reducedShape(x.shape(), axes, args.keepDims), spec.resultType(x.dataType()));
}

OpDeclaration nanReductionOp(const NanReduction& spec) {
  OpDeclaration op{
      .name = spec.name,
      .doc = text(spec.doc, " It is over the axes, or without any over all",
                  spec.reducer ? "." : ", and works on a copy of x."),
      .accuracy = spec.accuracy,
      // Those that need elements compare them.
      .inputs = {{"x", spec.needsElements ? kAnyType : kAnyOrComplex}},
      .iArgs = {argument("axes", &Reduction::axes)},
      .bArgs = {argument("keepDims", &Reduction::keepDims)},
      .shape = [spec](Context& call) { declareReduced(call, spec); },
      .composite =
          [spec](const Context& call) {
            const NDArray out = call.newOutput(0);
            return asType((Numbers(call).*spec.compute)(), out.dataType()).reshape(out.shape());
          },
  };
  if (spec.reducer) {
    op.convertsTypes = true;
    op.accepts = [](const Context& call) { return isFloat(call.input(0).dataType()) && !call.input(0).isEmpty(); };
    op.kernel = [reducer = *spec.reducer](const Context& call) { reduceNumbers(call, reducer); };
  }
  if (spec.resultType(FLOAT32) == INT64) op.resultType = INT64;
  if (spec.takesCorrection) op.tArgs = {argument("correction", &Reduction::correction)};
  return op;
}

}  // namespace

void declareMissingValues(Declarations& family) {
  family.push_back(nanToNumOp());
  constexpr Accuracy kOfSums{2, 5, "The ulp is that of the same reduction of the absolute values."};
  const auto same = [](DataType type) { return type; };
  const auto int64 = [](DataType /*type*/) { return INT64; };
  for (const NanReduction& spec : std::initializer_list<NanReduction>{
           {"nansum", "The sum of the elements that are not NaN.", &Numbers::sum, sumTypeOf, kOfSums, false, false,
            ReduceOp::NANSUM},
           {"nanprod",
            "The product of the elements that are not NaN.",
            &Numbers::product,
            sumTypeOf,
            {1, 1, "That is for each factor."}},
           {"nanmean", "The mean of the elements that are not NaN, or NaN if all are.", &Numbers::mean, floatTypeOf,
            kOfSums},
           {"nanvar",
            "The variance of the elements that are not NaN, with their count less the correction as divisor.",
            &Numbers::variance,
            realFloatTypeOf,
            {1, 8},
            false,
            true},
           {"nanstd", "The square root of nanvar.", &Numbers::deviation, realFloatTypeOf, {1, 8}, false, true},
           {"nanmax",
            "The greatest element that is not NaN, or NaN if all are.",
            &Numbers::greatest,
            same,
            {},
            true,
            false,
            ReduceOp::NANMAX},
           {"nanmin",
            "The least element that is not NaN, or NaN if all are.",
            &Numbers::least,
            same,
            {},
            true,
            false,
            ReduceOp::NANMIN},
           {"nanargmax",
            "The index of the first greatest element that is not NaN. Throws if all are.",
            &Numbers::placeOfGreatest,
            int64,
            {},
            true},
           {"nanargmin",
            "The index of the first least element that is not NaN. Throws if all are.",
            &Numbers::placeOfLeast,
            int64,
            {},
            true},
       })
    family.push_back(nanReductionOp(spec));
}

}  // namespace tandem::internal
