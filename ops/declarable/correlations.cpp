// NumPy's convolution and correlation of signals.
#include <tandem/ops/joining.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/signals.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/signals.h"

namespace tandem::internal {
namespace {

struct Convolve {
  std::string_view mode = "full";
  std::string_view method = "auto";
};

struct Correlate {
  std::string_view mode = "valid";
  std::string_view method = "auto";
};

NDArray reversedConjugate(const NDArray& x) { return flipped(conjugated(x), x.rankOf() - 1); }

// The part of the full convolution that a call returns. A correlation is the convolution with v reversed and
// conjugated.
template <class Arguments>
struct Part {
  static constexpr bool kCorrelates = std::is_same_v<Arguments, Correlate>;

  explicit Part(const Context& call) {
    const NDArray& a = call.input(0);
    const NDArray& v = call.input(1);
    if (a.rankOf() == 0 || v.rankOf() == 0 || a.sizeAt(-1) == 0 || v.sizeAt(-1) == 0)
      fail(Status::BAD_SHAPE, "a ", a.shape(), " and v ", v.shape(), " must have elements along a last axis");
    const auto [shorter, longer] = std::minmax({a.sizeAt(-1), v.sizeAt(-1)});
    const std::string_view mode = call.args<Arguments>().mode;
    whole = longer + shorter - 1;
    count = mode == "full" ? whole : mode == "same" ? longer : longer - shorter + 1;
    // NumPy finds a correlation with a longer v from its mirror image, which moves an uneven middle.
    first = (whole - count + (kCorrelates && v.sizeAt(-1) > a.sizeAt(-1) ? 1 : 0)) / 2;
  }

  int64_t whole, count, first;
};

template <class Arguments>
void declareConvolved(Context& call) {
  const auto lines = [](const NDArray& x, int64_t length) { return withExtent(x.shape(), x.rankOf() - 1, length); };
  Shape extents = lines(call.input(0), Part<Arguments>(call).count);
  if (!broadcastInto(extents, lines(call.input(1), 1)))
    fail(Status::BAD_SHAPE, "the leading axes of a ", call.input(0).shape(), " and v ", call.input(1).shape(),
         " do not broadcast");
  if (call.args<Arguments>().method == "fft" && !isInexact(call.promotedType()))
    fail(Status::BAD_DATA_TYPE, "the method 'fft' would round ", call.promotedType());
  call.declareOutput(extents, call.promotedType(), 'c');
}

template <class Arguments>
void convolve(const Context& call) {
  const auto [whole, count, first] = Part<Arguments>(call);
  const std::string_view method = call.args<Arguments>().method;
  NDArray x = widened(call.input(0));
  NDArray taps = widened(Part<Arguments>::kCorrelates ? reversedConjugate(call.input(1)) : call.input(1));
  if (x.sizeAt(-1) < taps.sizeAt(-1)) std::swap(x, taps);
  if (method == "fft" || (method == "auto" && isInexact(x.dataType()) && transformsPay(x, taps, count))) {
    const NDArray result = convolvedByTransforms(x, taps, first, count);
    // A transform spreads a NaN or an infinity over values that do not depend on it.
    if (method == "fft" || ops::all(ops::isfinite(result))) return castInto(call.output(0), result);
  }
  castInto(call.output(0), convolvedDirectly(x, taps, first, count));
}

template <class Arguments>
void convolveBackward(const Context& call, Backward& grads) {
  const auto [whole, count, first] = Part<Arguments>(call);
  const std::string method(call.args<Arguments>().method);
  const NDArray& v = call.input(1);
  const NDArray g = paddedLines(grads.dOut(0), first, whole - count - first);
  constexpr bool kCorrelates = Part<Arguments>::kCorrelates;
  if (grads.needs(0))
    grads.give(0, kCorrelates ? ops::convolve(g, v, "valid", method) : ops::correlate(g, v, "valid", method));
  if (!grads.needs(1)) return;
  const NDArray ofTaps = ops::correlate(g, call.input(0), "valid", method);
  grads.give(1, kCorrelates ? reversedConjugate(ofTaps) : ofTaps);
}

template <class Arguments>
OpDeclaration convolutionOp(const char* name, const char* what) {
  return {
      .name = name,
      .doc = text(what,
                  " It is along the last axis, and the others broadcast. Mode 'full' has each shift at which they "
                  "overlap, 'valid' those "
                  "at which the shorter lies inside the longer, and 'same' as many as the longer has elements. Method "
                  "'auto' takes "
                  "transforms where those are faster and the values finite. Integers are exact, and wrap."),
      .accuracy = {1, 1,
                   "For the method 'direct' that is for each term, in ulps of the sum of their absolute values. For "
                   "'fft' it is "
                   "for each level of the transform, in ulps of the product of the 2-norms of a and v."},
      .inputs = {{"a", kAnyOrComplex}, {"v", kAnyOrComplex}},
      .sArgs = {argument("mode", &Arguments::mode).oneOf({"full", "same", "valid"}),
                argument("method", &Arguments::method).oneOf({"auto", "direct", "fft"})},
      .promotion = Promotion::COMMON,
      .shape = declareConvolved<Arguments>,
      .kernel = convolve<Arguments>,
      .gradient = {convolveBackward<Arguments>, Keep::OTHER_INPUTS},
  };
}

}  // namespace

void declareCorrelations(Declarations& family) {
  family.push_back(convolutionOp<Convolve>("convolve", "The sums of a[j] v[k - j] for each shift k."));
  family.push_back(convolutionOp<Correlate>("correlate", "The sums of a[j + k] conj(v[j]) for each shift k."));
}

}  // namespace tandem::internal
