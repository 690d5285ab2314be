// The gradients of reductions, scans and normalisations.
#include "ops/building/compute.h"
#include "ops/building/reducing.h"
#include "ops/building/rows.h"
#include "ops/builtInOps.h"
#include "ops/gradients/arrays.h"
#include "ops/gradients/declared.h"
#include "ops/tape/threadTapes.h"

namespace tandem::internal::gradients {
namespace {

// The result z and its gradient g have the reduced axes in place, so they broadcast to x.
struct Reduced {
  Reduced(const Context& call, const Backward& flow, int lastFlag)
      : x(call.input(0)), set(reducedAxes(call, lastFlag)), axes(listOf(set)) {
    z = call.bArg(0) ? call.output(0) : withAxes(call.output(0), set);
    g = call.bArg(0) ? flow.dOut(0) : withAxes(flow.dOut(0), set);
    for (const int64_t axis : axes) count *= x.sizeAt(axis);
  }

  void widen(bool readsValues) {
    g = widened(g);
    if (!readsValues) return;
    x = widened(x);
    z = widened(z);
  }

  // With no axes, a typed call would take them all.
  NDArray over(const char* op, const NDArray& values) const {
    return builtInOp(op).evaluate({values}, {}, axes, {true, true})[0];
  }

  // The second pass takes the rounding of the mean off again.
  NDArray deviations() const {
    const NDArray first = x - over("reduce_mean", x);
    return first - over("reduce_mean", first);
  }

  NDArray x;
  AxisSet set;
  Shape axes;
  NDArray z;
  NDArray g;
  int64_t count = 1;
};

NDArray ofProduct(const Reduced& r) {
  const Shape order = orderWithLast(r.set, r.x.rankOf());
  const NDArray turned = r.x.permute(order);
  return times(productOfOthers(turned.reshape({-1, r.count})).reshape(turned.shape()).permute(inverseOrder(order)),
               r.g);
}

NDArray ofFold(Fold fold, bool root, const Context& call, const Reduced& r) {
  const auto count = static_cast<double>(r.count);
  switch (fold) {
    case Fold::PRODUCT:
      return ofProduct(r);
    case Fold::MEAN:
      return r.g / count;
    case Fold::NORM1:
      return times(ops::sign(r.x), r.g);
    case Fold::NORM2:
      return times(r.x / orOne(r.z), r.g);
    case Fold::LOGSUMEXP: {
      const NDArray terms = ops::exp(r.x - ops::stop_gradient(r.over("reduce_max", r.x)));
      return terms * (r.g / r.over("reduce_sum", terms));
    }
    case Fold::VARIANCE: {
      const double divisor = std::max(count - correctionOf(call), 0.0);
      return times(r.deviations(), root ? r.g / divisor / orOne(r.z) : r.g * (2 / divisor));
    }
    default: {
      const NDArray winners = reaches(r.x, r.z);
      return ops::select(winners, (r.g / r.over("count_nonzero", winners)).cast(r.g.dataType()), 0);
    }
  }
}

// x, moved `count` places towards the start of its last axis, with zeros after it.
NDArray shifted(const NDArray& x, int64_t count) {
  const int last = x.rankOf() - 1;
  return ops::concat(
      {narrowed(x, last, count, x.sizeAt(-1) - count), zeros(withExtent(x.shape(), last, count), x.dataType())}, last);
}

// dx[i] is the product before i, times s[i] = g[i] + x[i + 1] s[i + 1]. That recurrence is solved by doubling, which
// divides by nothing.
void backOfCumprod(const Context& call, Backward& flow) {
  const NDArray& given = call.input(0);
  const bool isFlat = call.iArgs().size() < 3;
  const Shape order =
      isFlat ? Shape{0} : orderWithLast(oneAxis(shape::normalizeAxis(call.iArg(2), given.rankOf())), given.rankOf());
  const auto directed = [&](const NDArray& a) { return call.iArg(1) == 1 ? flipped(a, a.rankOf() - 1) : a; };
  const auto lined = [&](const NDArray& a) { return directed(widened(isFlat ? a.reshape({-1}) : a.permute(order))); };
  const NDArray x = lined(given);
  NDArray sums = call.iArg(0) == 1 ? shifted(lined(flow.dOut(0)), 1) : lined(flow.dOut(0));
  NDArray factors = shifted(x, 1);
  for (int64_t reach = 1; reach < x.sizeAt(-1); reach *= 2) {
    sums = sums + factors * shifted(sums, reach);
    factors = factors * shifted(factors, reach);
  }
  const NDArray dx = directed(ops::cumprod(x, -1, true) * sums);
  flow.give(0, isFlat ? dx.reshape(given.shape()) : dx.permute(inverseOrder(order)));
}

// The gradients of the gain and the bias come summed over the rows.
bool tookLayerNormByRows(const Context& call, const Shape& axes, Backward& flow) {
  const NDArray& x = call.input(0);
  const AxisSet set = axisSet(axes, x.rankOf());
  if (isRecording() || !flow.needs(0) || (call.inputCount() > 2 && !liesAlongRows(call.input(2), x, set))) return false;
  const std::vector<NDArray> gradients =
      layerNormGradientsByRows(x, call.input(1), flow.dOut(0), set, call.tArg(0), flow.needs(1) || flow.needs(2));
  for (int i = 0; i < std::ssize(gradients) && i < call.inputCount(); ++i) flow.give(i, gradients[i]);
  return !gradients.empty();
}

void backOfLayerNorm(const Context& call, Backward& flow) {
  const Shape axes = call.iArgs().empty() ? Shape{-1} : Shape(call.iArgs());
  if (tookLayerNormByRows(call, axes, flow)) return;
  const NDArray g = widened(flow.dOut(0));
  const NDArray x = inType(call.input(0), g.dataType());
  const auto mean = [&](const NDArray& values) { return ops::reduce_mean(values, axes, true); };
  const NDArray scale = ops::rsqrt(ops::reduce_variance(x, axes, true) + call.tArg(0));
  const NDArray roughly = x - mean(x);
  const NDArray standard = times(roughly - mean(roughly), scale);
  if (flow.needs(2)) flow.give(2, g);
  if (flow.needs(1)) flow.give(1, ops::multiply_bp(standard.broadcastTo(g.shape()), call.input(1), g, ops::Operand::Y));
  if (!flow.needs(0)) return;
  const NDArray h = summedTo(g * call.input(1), x.shape());
  flow.give(0, times(h - mean(h) - standard * mean(h * standard), scale));
}

}  // namespace

Gradient sum() {
  return {[](const Context& call, Backward& flow) { flow.give(0, Reduced(call, flow, 1).g); }, Keep::NOTHING};
}

Gradient fold(Fold fold, bool root) {
  using enum Fold;
  if (fold == ARGMAX || fold == ARGMIN || fold == ANY || fold == ALL || fold == COUNT) return {};
  const bool readsResult = fold == MAX || fold == MIN || fold == NORM2 || root;
  return {[=](const Context& call, Backward& flow) {
            Reduced reduced(call, flow, fold == VARIANCE ? 2 : 1);
            reduced.widen(fold != MEAN);
            flow.give(0, reduced.x.isEmpty() ? reduced.x : ofFold(fold, root, call, reduced));
          },
          fold == MEAN  ? Keep::NOTHING
          : readsResult ? Keep::ALL
                        : Keep::INPUTS};
}

Gradient cumsum() {
  return {[](const Context& call, Backward& flow) {
            const auto axis = call.iArgs().size() < 3 ? std::nullopt : std::optional(call.iArg(2));
            flow.give(0, ops::cumsum(flow.dOut(0), axis, call.iArg(0) == 1, call.iArg(1) == 0));
          },
          Keep::NOTHING};
}

Gradient cumprod() { return {backOfCumprod, Keep::INPUTS}; }

Gradient softmax(bool logarithm) {
  return {[=](const Context& call, Backward& flow) {
            const int axis = shape::normalizeAxis(call.iArg(0), call.output(0).rankOf());
            // A tape must see ops, to take the second derivative.
            if (!isRecording()) {
              if (const auto dx = softmaxGradientByRows(logarithm, call.output(0), flow.dOut(0), axis))
                return flow.give(0, *dx);
            }
            const NDArray g = widened(flow.dOut(0));
            const NDArray z = widened(call.output(0));
            flow.give(0, logarithm ? g - times(ops::exp(z), ops::reduce_sum(g, {axis}, true))
                                   : times(g - ops::expand_dims(ops::vecdot(z, g, axis), {axis}), z));
          },
          Keep::OUTPUTS};
}

Gradient layerNorm() { return {backOfLayerNorm, Keep::INPUTS}; }

}  // namespace tandem::internal::gradients
