// Discrete Fourier transforms, with NumPy's conventions, and their frequencies.
#include "ops/launchers/fourier.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/fourier.h>
#include <tandem/ops/specialForms.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {
namespace {

using enum FourierKind;

constexpr Accuracy kFourierAccuracy{
    2, 2,
    "That bounds the root mean square of the errors, in ulps of that of the result, times the square root of 1 plus "
    "log2 of the length. The sum of the input's absolute values must be finite."};

// The ops of one axis declare n and axis, and the others s and axes.
struct Fourier {
  std::optional<int64_t> n;
  Axis axis = -1;
  List<int64_t> s;
  Axes axes;
  std::string_view norm = "backward";
};

// What sets one transform apart from the others.
struct Variant {
  const char* name;
  const char* doc;
  FourierKind kind;
  bool hasManyAxes = false;
  /// hfft and ihfft conjugate the complex side, which turns the sign of the exponent.
  bool conjugates = false;

  bool isInverse() const { return (kind == INVERSE || kind == TO_REAL) != conjugates; }
};

// Without axes they are the last, one for each length, or without lengths all.
Shape axesOf(const Fourier& args, const Variant& variant, int rank) {
  if (!variant.hasManyAxes) return {args.axis.of(rank)};
  const int64_t count = !args.axes.empty() ? std::ssize(args.axes) : !args.s.empty() ? std::ssize(args.s) : rank;
  if (count == 0 || count > rank)
    fail(Status::BAD_RANK, "it cannot transform ", count, " axes of an array that has ", rank);
  if (!args.s.empty() && std::ssize(args.s) != count)
    fail(Status::BAD_PARAMS, "s has ", args.s.size(), " lengths, but there are ", count, " axes");
  axisSet(args.axes, rank);
  Shape axes;
  for (int64_t i = 0; i < count; ++i)
    axes.push_back(shape::normalizeAxis(args.axes.empty() ? i - count : args.axes[i], rank));
  return axes;
}

FourierTransform transformOf(const Context& call, const Variant& variant) {
  const auto& args = call.args<Fourier>();
  const NDArray& x = call.input(0);
  FourierTransform transform{variant.kind, axesOf(args, variant, x.rankOf()), {}};
  double count = 1;
  for (size_t i = 0; i < transform.axes.size(); ++i) {
    const int64_t extent = x.sizeAt(transform.axes[i]);
    const int64_t usual = variant.kind == TO_REAL && i + 1 == transform.axes.size() ? 2 * (extent - 1) : extent;
    const int64_t length = args.s.empty() ? args.n.value_or(usual) : args.s[i] == -1 ? extent : args.s[i];
    if (length < 1 || length > kMaxFourierLength) {
      fail(Status::BAD_SHAPE, "the length along axis ", transform.axes[i], " of ", x.shape(),
           " must be from 1 to 2^30, but is ", length);
    }
    transform.lengths.push_back(length);
    count *= static_cast<double>(length);
  }
  transform.scale = args.norm == "ortho"                               ? 1 / std::sqrt(count)
                    : (args.norm == "backward") == variant.isInverse() ? 1 / count
                                                                       : 1;
  return transform;
}

void declareTransformed(Context& call, const Variant& variant) {
  const DataType type = complexTypeOf(call.promotedType());
  const Shape extents = transformOf(call, variant).outputShape(call.input(0).shape());
  call.declareOutput(extents, variant.kind == TO_REAL ? partTypeOf(type) : type);
}

void transform(const Context& call, const Variant& variant) {
  const NDArray& out = call.output(0);
  const FourierTransform how = transformOf(call, variant);
  const auto write = [&](const NDArray& to) {
    transformInto(how, variant.conjugates ? conjugated(call.input(0)) : call.input(0), to);
    if (variant.conjugates && variant.kind == FROM_REAL) ops::conj(to, to);
  };
  const bool mayStopHalfway = variant.conjugates || !allocatesBeforeWriting(how);
  call.hasOut(0) && mayStopHalfway ? writeAtomically(call, out.dataType(), write) : write(out);
}

// The gradient is the opposite transform with the same scale. Between the ends of a real line's spectrum, each value
// stands for two.
void transformBackward(const Context& call, Backward& grads, const Variant& variant) {
  const NDArray& x = call.input(0);
  if (x.isEmpty()) return grads.give(0, 0);
  const auto [kind, axes, lengths, scale] = transformOf(call, variant);
  const std::string_view given = call.args<Fourier>().norm;
  const std::string norm = given == "ortho"                              ? "ortho"
                           : (given == "backward") != variant.conjugates ? "forward"
                                                                         : "backward";
  const DataType real = partTypeOf(complexTypeOf(call.promotedType()));
  const auto weights = [real, length = lengths[lengths.size() - 1],
                        later = x.rankOf() - 1 - axes[axes.size() - 1]](double between) {
    const NDArray k = ops::range(length / 2 + 1);
    return unsqueezed(ops::select(k == 0 || 2 * k == length, 1.0, between).cast(real), allAxes(static_cast<int>(later))
                                                                                           << 1);
  };
  const NDArray g = variant.conjugates ? conjugated(grads.dOut(0)) : grads.dOut(0);
  const NDArray whole = kind == FORWARD     ? ops::ifftn(g, lengths, axes, norm)
                        : kind == INVERSE   ? ops::fftn(g, lengths, axes, norm)
                        : kind == FROM_REAL ? ops::irfftn(g * weights(0.5), lengths, axes, norm)
                                            : ops::rfftn(g, lengths, axes, norm) * weights(2);
  grads.give(0, resized(variant.conjugates ? conjugated(whole) : whole, x.shape()));
}

OpDeclaration transformOp(const Variant& variant) {
  OpDeclaration op{
      .name = variant.name,
      .doc = text(
          variant.doc,
          variant.hasManyAxes ? " Without axes it is over the last, one for each length in s, or without s over all. x "
                                "is cut or padded with zeros to fit s."
                              : " x is cut or padded with zeros to fit a length of n.",
          " `norm` names the direction that divides by the length, and with 'ortho' both divide by its square root."),
      .accuracy = kFourierAccuracy,
      .inputs = {{"x", variant.kind == FROM_REAL ? kFloats : kFloatsOrComplex}},
      .iArgs = {argument("n", &Fourier::n), argument("axis", &Fourier::axis)},
      .sArgs = {argument("norm", &Fourier::norm).oneOf({"backward", "ortho", "forward"})},
      .promotion = Promotion::FLOAT,
      .shape = [variant](Context& call) { declareTransformed(call, variant); },
      .kernel = [variant](const Context& call) { transform(call, variant); },
      .gradient = {[variant](const Context& call, Backward& grads) { transformBackward(call, grads, variant); },
                   Keep::NOTHING},
  };
  if (variant.hasManyAxes) op.iArgs = {argument("s", &Fourier::s).upTo(kMaxRank), argument("axes", &Fourier::axes)};
  return op;
}

struct Frequencies {
  int64_t n = 0;
  double d = 1;
  DataType dtype = DataType::FLOAT32;
};

OpDeclaration frequenciesOp(const char* name, const char* transform, bool ofReal) {
  return {
      .name = name,
      .doc = text("The frequency of each value of ", transform,
                  " of n samples that are d apart, in cycles for each unit of d."),
      .accuracy = {1, 2},
      .tArgs = {argument("d", &Frequencies::d)},
      .iArgs = {argument("n", &Frequencies::n).required()},
      .dArgs = {argument("dtype", &Frequencies::dtype)},
      .shape =
          [ofReal](Context& call) {
            const auto [n, d, dtype] = call.args<Frequencies>();
            if (n < 1) fail(Status::BAD_PARAMS, "n must be positive, not ", n);
            if (!isFloat(dtype)) fail(Status::BAD_DATA_TYPE, "the dtype must be a float, not ", dtype);
            call.declareOutput({ofReal ? n / 2 + 1 : n}, dtype);
          },
      .kernel =
          [ofReal](const Context& call) {
            const auto [n, d, dtype] = call.args<Frequencies>();
            const NDArray k = ops::range(call.output(0).lengthOf());
            call.output(0).assign((ofReal ? k : ops::select(2 * k < n, k, k - n)) / (static_cast<double>(n) * d));
          },
  };
}

struct Shift {
  Axes axes;
};

OpDeclaration shiftOp(const char* name, const char* doc, int direction) {
  return {
      .name = name,
      .doc = text(doc, " It is along the axes, or without any along all."),
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("axes", &Shift::axes)},
      .composite =
          [direction](const Context& call) {
            const NDArray& x = call.input(0);
            const Axes axes = call.args<Shift>().axes;
            std::vector<int64_t> pairs;
            for (const int64_t axis : axes.empty() ? listOf(allAxes(x.rankOf())) : Shape(axes))
              pairs.insert(pairs.end(), {direction * (x.sizeAt(axis) / 2), axis});
            return builtInOp("roll").evaluateNamed({x}, {{"shifts", pairs}})[0];
          },
  };
}

}  // namespace

void declareFourier(Declarations& family) {
  for (const Variant& variant : std::initializer_list<Variant>{
           {"fft", "The discrete Fourier transform along the axis.", FORWARD},
           {"ifft", "The inverse of fft.", INVERSE},
           {"rfft", "The first n / 2 + 1 values of the fft of real numbers, of which the others are conjugates.",
            FROM_REAL},
           {"irfft",
            "The inverse of rfft. By default n is 2 (m - 1) for m values. It ignores imaginary parts that a real "
            "line's spectrum cannot have.",
            TO_REAL},
           {"hfft", "The real fft of a line with Hermitian symmetry, from its first half. n is as in irfft.", TO_REAL,
            false, true},
           {"ihfft", "The inverse of hfft.", FROM_REAL, false, true},
           {"fftn", "The discrete Fourier transform along several axes.", FORWARD, true},
           {"ifftn", "The inverse of fftn.", INVERSE, true},
           {"rfftn", "The fftn of real numbers, which is halved along the last of the axes as in rfft.", FROM_REAL,
            true},
           {"irfftn", "The inverse of rfftn. By default its last length is as in irfft.", TO_REAL, true},
       })
    family.push_back(transformOp(variant));
  family.push_back(frequenciesOp("fftfreq", "fft", false));
  family.push_back(frequenciesOp("rfftfreq", "rfft", true));
  family.push_back(shiftOp("fftshift", "A spectrum with its zero frequency moved to the middle.", 1));
  family.push_back(shiftOp("ifftshift", "The inverse of fftshift.", -1));
}

}  // namespace tandem::internal
