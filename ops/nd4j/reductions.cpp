// Reductions and scans. Each takes its axes as iArgs or as an array.
#include "common.h"

namespace tandem::dialect {
namespace {

using Reduce = NDArray (*)(const Call&, const NDArray& x, const Integers& axes);

// libnd4j reads such an option from a bArg, or else from a tArg.
bool option(const Call& c, const std::string& name) { return c.has(name) ? c.flag(name) : c.flag(name + "T"); }

Function reduction(Reduce reduce, size_t axesInput = 1) {
  return [=](const Call& c) {
    const Integers axes = reducedAxes(c[0], c.integers(axesInput, "axes"));
    return reduce(c, c[0], axes).reshape(reducedShape(c[0].shape(), axes, option(c, "keepDims")));
  };
}

// Returns the first element with the greatest or least key. It alone gets the gradient.
NDArray firstExtreme(const NDArray& x, const Integers& axes, bool greatest) {
  const NDArray rows = asRows(x, axes);
  return ops::take_along_axis(rows, greatest ? rows.argmax({-1}, true) : rows.argmin({-1}, true));
}

// The extreme of no floats is an infinity.
NDArray extreme(const NDArray& x, const Integers& axes, bool greatest) {
  if (!x.isEmpty() || !isFloat(x.dataType())) return greatest ? x.max(axes) : x.min(axes);
  return ops::zeros_as(x.sum(axes)) + (greatest ? -INFINITY : INFINITY);
}

// A scan along several axes runs through their elements in C order.
Function scan(decltype(&ops::cumsum) function) {
  return [=](const Call& c) {
    const Integers axes = reducedAxes(c[0], c.integers(1, "axes"));
    const NDArray rows = function(asRows(c[0], axes), -1, c.flag("exclusive"), c.flag("reverse"), {});
    return as(fromRows(rows, c[0], axes), c[0].dataType());
  };
}

NDArray clippedByNorm(const Call& c, bool byAverage) {
  const NDArray x = asFloats(c[0]);
  const Integers axes = reducedAxes(x, c.integers("axes"));
  const double limit = c.real("norm") * static_cast<double>(byAverage ? asRows(x, axes).sizeAt(-1) : 1);
  const NDArray norm = ops::reduce_norm2(x, axes, true), isAbove = norm > limit;
  return ops::select(isAbove, x * (limit / ops::select(isAbove, norm, 1)), x);
}

OpResults clippedByGlobalNorm(const Call& c) {
  Arrays norms{ops::reduce_norm2(asFloats(c[0]))};
  for (size_t at = 1; at < c.inputs.size(); ++at) norms.push_back(ops::reduce_norm2(asFloats(c[at])));
  const NDArray norm = ops::reduce_norm2(ops::stack(norms));
  const NDArray factor = ops::select(norm > c.real("norm"), divideOrZero(c.real("norm"), norm), 1);
  OpResults results;
  for (const NDArray& x : c.inputs) results.push_back(as(x * factor, floatTypeOf(x)));
  results.push_back(as(norm, floatTypeOf(c[0])));
  return results;
}

}  // namespace

void addReductions(Dialect& d) {
  using X = const NDArray&;
  using A = const Integers&;
  const std::string arguments = " axesArray? | i axes... | b keepDims? biasCorrected? | t keepDimsT=0 biasCorrectedT=0";
  const auto add = [&](const std::string& name, Reduce reduce, Reduce forGradient = nullptr) {
    d.add(name, "x" + arguments, reduction(reduce));
    d.add(name + "_bp", "x dOut" + arguments,
          backwardOf(reduction(forGradient != nullptr ? forGradient : reduce), 1, 1));
  };
  add("reduce_sum", [](const Call&, X x, A axes) { return as(x.sum(axes), x.dataType()); });
  add("reduce_prod", [](const Call&, X x, A axes) { return as(x.prod(axes), x.dataType()); });
  add("reduce_mean", [](const Call&, X x, A axes) { return as(x.mean(axes), floatTypeOf(x)); });
  add("reduce_norm1", [](const Call&, X x, A axes) { return ops::reduce_norm1(asFloats(x), axes); });
  add("reduce_norm2", [](const Call&, X x, A axes) { return ops::reduce_norm2(asFloats(x), axes); });
  add("reduce_sqnorm", [](const Call&, X x, A axes) { return asFloats(x).square().sum(axes); });
  add("reduce_variance", [](const Call& c, X x, A axes) {
    return ops::reduce_variance(asFloats(x), axes, false, option(c, "biasCorrected") ? 1 : 0);
  });
  add("reduce_stdev", [](const Call& c, X x, A axes) {
    return ops::reduce_stdev(asFloats(x), axes, false, option(c, "biasCorrected") ? 1 : 0);
  });
  add(
      "reduce_max", [](const Call&, X x, A axes) { return extreme(x, axes, true); },
      [](const Call&, X x, A axes) { return firstExtreme(x, axes, true); });
  add(
      "reduce_min", [](const Call&, X x, A axes) { return extreme(x, axes, false); },
      [](const Call&, X x, A axes) { return firstExtreme(x, axes, false); });
  add(
      "reduce_norm_max", [](const Call&, X x, A axes) { return asFloats(x).abs().max(axes); },
      [](const Call&, X x, A axes) { return firstExtreme(x.abs(), axes, true); });
  d.add("reduce_logsumexp", "x" + arguments,
        reduction([](const Call&, X x, A axes) { return ops::reduce_logsumexp(asFloats(x), axes); }));
  const Reduce dot = [](const Call& c, X x, A axes) { return (x * requireShape("y", c[1], x.shape())).sum(axes); };
  d.add("reduce_dot_bp", "x y dOut" + arguments + " | -> dx dy", backwardOf(reduction(dot, 2), 2, 2));

  const auto addSearch = [&](const char* name, bool greatest, bool absolute) {
    d.add(name, "x axesArray? | i axes... | b keepDims=0 | d indexType?", [=](const Call& c) {
      const Integers axes = reducedAxes(c[0], c.integers(1, "axes"));
      const NDArray rows = asRows(absolute ? c[0].abs() : c[0], axes);
      const bool keepDims = c.flag("keepDims") && !c.integers(1, "axes").empty();
      const NDArray indices = greatest ? rows.argmax({-1}) : rows.argmin({-1});
      return as(indices, c.type("indexType", INT64)).reshape(reducedShape(c[0].shape(), axes, keepDims));
    });
  };
  addSearch("argmax", true, false);
  addSearch("argmin", false, false);
  addSearch("argamax", true, true);
  addSearch("argamin", false, true);
  d.add("ismax IsMax", "x | i axes...", [](const Call& c) {
    const Integers axes = reducedAxes(c[0], c.integers("axes"));
    const NDArray rows = asRows(c[0], axes);
    return as(fromRows(ops::range(rows.sizeAt(-1)) == rows.argmax({-1}, true), c[0], axes), c[0].dataType());
  });

  for (const auto& [name, function] :
       {std::pair<std::string, Function>("cumsum", scan(ops::cumsum)), {"cumprod", scan(ops::cumprod)}}) {
    const std::string scanArguments = " | i exclusive reverse axes...";
    d.add(name, "x axesArray?" + scanArguments, function);
    // An array of axes has a second output, of ones.
    d.add(name + "_bp", "x axesArray? dOut" + scanArguments + " | -> gradients...",
          [backward = backwardOf(function, 1)](const Call& c) {
            OpResults results = backward(c);
            if (c.optional(2)) results.push_back(ops::ones_as(c[1]));
            return results;
          });
  }

  d.addWithGradient("clipbynorm", "x | t norm | i axes...", [](const Call& c) { return clippedByNorm(c, false); });
  d.addWithGradient("clipbyavgnorm", "x | t norm | i axes...", [](const Call& c) { return clippedByNorm(c, true); });
  d.add("clip_by_global_norm", "arrays... | t norm | -> results...", clippedByGlobalNorm);
}

}  // namespace tandem::dialect
