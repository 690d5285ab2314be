// Random numbers. Each op is a pure function of a seed and a counter.
#include <tandem/ops/ordering.h>
#include <tandem/ops/random.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/scans.h>

#include <bit>
#include <iomanip>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/helpers/index/random.h"
#include "ops/launchers/draws.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/valueChecks.h"
#include "ops/math/formulas/Activations.h"
#include "ops/math/formulas/Probabilities.h"

namespace tandem::internal {
namespace {

using enum DataType;

// Each op declares the members that it takes.
struct Draws {
  int64_t seed = 0;
  int64_t counter = 0;
  int64_t n = 0;
  List<int64_t> shape;
  DataType floatType = FLOAT32;
  DataType integerType = INT64;
};

std::vector<OpArgument<int64_t>> seedAndCounterThen(OpArgument<int64_t> last = argument("shape", &Draws::shape)) {
  return {argument("seed", &Draws::seed).required(), argument("counter", &Draws::counter).required(), std::move(last)};
}

RandomStream streamOf(const Context& call) {
  return {static_cast<uint64_t>(call.args<Draws>().seed), static_cast<uint64_t>(call.args<Draws>().counter)};
}

void declareDraws(Context& call, const Shape& extents, DataType type) {
  if (ShapeInfo(type, extents).length() > RandomStream::kMaxLength)
    fail(Status::BAD_SHAPE, extents, " is above the limit of 2^48 draws");
  call.declareOutput(extents, type, 'c');
}

// Returns the shape that was asked for, or else that of the parameters.
Shape drawnShape(const Context& call) {
  const Shape parameters = call.broadcastShape(0, call.inputCount());
  const Shape extents = call.args<Draws>().shape;
  if (extents.size() == 0) return parameters;
  if (!broadcastsTo(parameters, extents))
    fail(Status::BAD_SHAPE, "the parameters' shape ", parameters, " does not broadcast to ", extents);
  return extents;
}

void declareFloats(Context& call) {
  const DataType type = call.args<Draws>().floatType;
  if (!isFloat(type)) fail(Status::BAD_DATA_TYPE, "the dtype must be a float, not ", type);
  declareDraws(call, drawnShape(call), type);
}

void checkWithin(const NDArray& values, ValueRange allowed, const char* name) {
  if (values.isEmpty()) return;
  const auto [least, greatest] = rangeOf(values);
  if (least >= allowed.least && greatest <= allowed.greatest) return;
  fail(Status::BAD_PARAMS, name, " must be from ", std::setprecision(20), allowed.least, " to ", allowed.greatest,
       ", but one is ", least >= allowed.least ? greatest : least);
}

// Returns a dense array of one element, or of one for each draw.
NDArray parameterFor(const NDArray& out, const NDArray& given, DataType type) {
  return denseAs(given.lengthOf() == 1 ? given.asReadOnly() : given.broadcastTo(out.shape()), type);
}

template <class T>
Parameter<T> parameterAt(const Launch& kernels, const NDArray& dense) {
  return {kernels.data<T>(dense), dense.lengthOf() == 1 ? 0 : 1};
}

void drawUniforms(RandomStream stream, bool isSigned, const NDArray& to) {
  launch({&to}, {}, [&](const Launch& kernels) {
    kernels.run(UniformDraws{{{to.dataType()}, stream}, isSigned, kernels.data(to), to.lengthOf()},
                {.j = ceilDiv(to.lengthOf() * sizeOf(to.dataType()), 16)});
  });
}

// A uniform or normal draw is a function of its parameters and of the same draw for parameters 0 and 1.
NDArray standardDraws(const VjpArgs& v, decltype(&ops::random_normal) draw) {
  const auto& args = v.call.args<Draws>();
  return draw({args.seed, args.counter}, 0, 1, v.dOut.shape(), v.dOut.dataType(), {});
}

void uniform(const Context& call) {
  const NDArray& out = call.output(0);
  if (drawsInOnePass(false, streamOf(call), call.input(0), call.input(1), out)) return;
  const DataType type = computeTypeOf(out.dataType());
  const auto bound = [&](int i) { return type == out.dataType() ? call.input(i) : call.input(i).cast(out.dataType()); };
  const NDArray low = bound(0);
  const NDArray high = bound(1);
  const bool isUnit = low.isWeakScalar() && high.isWeakScalar() && low.e<double>() == 0 && high.e<double>() == 1;
  const auto draw = [&](const NDArray& to) {
    drawUniforms(streamOf(call), false, to);
    if (!isUnit) map<math::UniformBetween>(type, {to, low, high}, to);
  };
  prefetch({&low, &high});
  if (type == out.dataType()) return writeDense(out, type, draw);
  const NDArray rounded = NDArrayFactory::empty(out.shape(), out.dataType());
  writeDense(rounded, type, draw);
  ops::select(ops::equals(rounded, high), low, rounded, out);
}

OpDeclaration uniformOp() {
  return {
      .name = "random_uniform",
      .doc =
          "The draws from the uniform distribution on [low, high). Where high is below low, or either is not finite, "
          "they are NaN.",
      .inputs = {{"low"}, {"high"}},
      .iArgs = seedAndCounterThen(),
      .dArgs = {argument("dtype", &Draws::floatType)},
      .shape = declareFloats,
      .kernel = uniform,
      .gradient = vjps(Keep::NOTHING, {TND_VJP(v.chain(1 - standardDraws(v, ops::random_uniform))),
                                       TND_VJP(v.chain(standardDraws(v, ops::random_uniform)))}),
  };
}

void normal(const Context& call) {
  if (drawsInOnePass(true, streamOf(call), call.input(0), call.input(1), call.output(0))) return;
  const DataType type = computeTypeOf(call.args<Draws>().floatType);
  prefetch({&call.input(0), &call.input(1)});
  writeDense(call.output(0), type, [&](const NDArray& to) {
    drawUniforms(streamOf(call), true, to);
    map<math::NormalAround>(type, {to, call.input(0), call.input(1)}, to);
  });
}

OpDeclaration normalOp() {
  return {
      .name = "random_normal",
      .doc = "The draws from a normal distribution. Where the deviation is negative they are NaN.",
      .inputs = {{"mean"}, {"deviation"}},
      .iArgs = seedAndCounterThen(),
      .dArgs = {argument("dtype", &Draws::floatType)},
      .shape = declareFloats,
      .kernel = normal,
      .gradient = vjps(Keep::NOTHING, {TND_VJP(v.dOut), TND_VJP(v.chain(standardDraws(v, ops::random_normal)))}),
  };
}

void gamma(const Context& call) {
  const NDArray& out = call.output(0);
  const NDArray alpha = parameterFor(out, call.input(0), FLOAT64);
  const NDArray scale = parameterFor(out, call.input(1), FLOAT64);
  writeDense(out, computeTypeOf(out.dataType()), [&](const NDArray& to) {
    launch({&to}, {&alpha, &scale}, [&](const Launch& kernels) {
      kernels.run(GammaDraws{{to.dataType()},
                             streamOf(call),
                             parameterAt<double>(kernels, alpha),
                             parameterAt<double>(kernels, scale),
                             kernels.data(to)},
                  {.j = to.lengthOf()});
    });
  });
}

// A draw moves with alpha so that the probability below it stays the same: implicit reparameterisation.
void gammaBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Draws>();
  const VjpArgs v{call, widened(grads.dOut(0))};
  const NDArray standard =
      ops::random_gamma({args.seed, args.counter}, call.input(0), 1, v.dOut.shape(), v.dOut.dataType());
  if (grads.needs(0)) grads.give(0, gammaincinvByA(v.x(), standard, v.dOut * v.y()));
  if (grads.needs(1)) grads.give(1, v.dOut * standard);
}

OpDeclaration gammaOp() {
  return {
      .name = "random_gamma",
      .doc =
          "The draws from a gamma distribution, whose mean is alpha times scale. Where either is negative they are "
          "NaN.",
      .inputs = {{"alpha"}, {"scale"}},
      .iArgs = seedAndCounterThen(),
      .dArgs = {argument("dtype", &Draws::floatType)},
      .shape = declareFloats,
      .kernel = gamma,
      .gradient = {gammaBackward, Keep::INPUTS},
  };
}

// For the ops with one parameter, whose draws have a fixed dtype.
template <class Draw>
auto withOneParameter(Draw* draw) {
  return [=](const Context& call) {
    const NDArray parameter = parameterFor(call.output(0), call.input(0), FLOAT64);
    writeDense(call.output(0), call.output(0).dataType(), [&](const NDArray& to) {
      launch({&to}, {&parameter}, [&](const Launch& kernels) {
        draw(kernels, streamOf(call), parameterAt<double>(kernels, parameter), to);
      });
    });
  };
}

void bernoulli(const Launch& kernels, RandomStream stream, Parameter<double> p, const NDArray& to) {
  kernels.run(BernoulliDraws{{{BOOL}, stream}, p, kernels.data<bool>(to), to.lengthOf()},
              {.j = ceilDiv(to.lengthOf(), 2)});
}

OpDeclaration bernoulliOp() {
  return {
      .name = "random_bernoulli",
      .doc = "An array of bools that are true with probability p. Throws if p is not from 0 to 1.",
      .inputs = {{"p"}},
      .iArgs = seedAndCounterThen(),
      .shape = [](Context& call) { declareDraws(call, drawnShape(call), BOOL); },
      .checkValues = [](const Context& call) { checkWithin(call.input(0), {0, 1}, "p"); },
      .kernel = withOneParameter(bernoulli),
  };
}

void poisson(const Launch& kernels, RandomStream stream, Parameter<double> rate, const NDArray& to) {
  kernels.run(PoissonDraws{{INT64}, stream, rate, kernels.data<int64_t>(to)}, {.j = to.lengthOf()});
}

OpDeclaration poissonOp() {
  return {
      .name = "random_poisson",
      .doc = "The draws from a Poisson distribution, in int64. Throws if a rate is not from 0 to 2^52.",
      .inputs = {{"rate"}},
      .iArgs = seedAndCounterThen(),
      .shape = [](Context& call) { declareDraws(call, drawnShape(call), INT64); },
      .checkValues = [](const Context& call) { checkWithin(call.input(0), {0, 0x1p52}, "rate"); },
      .kernel = withOneParameter(poisson),
  };
}

void checkBounds(const Context& call) {
  const NDArray& low = call.input(0);
  const NDArray& high = call.input(1);
  const ValueRange values = rangeOf(call.args<Draws>().integerType);
  checkWithin(low, values, "low");
  checkWithin(high, {values.least, values.greatest + 1}, "high");
  if (low.lengthOf() == 1 && high.lengthOf() == 1) {
    if (rangeOf(low).least >= rangeOf(high).least) fail(Status::BAD_PARAMS, "low ", low, " must be below high ", high);
  } else if (!ops::all(ops::less(low, high)).e<bool>()) {
    fail(Status::BAD_PARAMS, "each low must be below its high");
  }
}

// The bounds are taken modulo 2^64.
void drawIntegers(RandomStream stream, const NDArray& low, const NDArray& high, const NDArray& out) {
  const NDArray from = parameterFor(out, low, UINT64);
  const NDArray until = parameterFor(out, high, UINT64);
  writeDense(out, INT64, [&](const NDArray& to) {
    launch({&to}, {&from, &until}, [&](const Launch& kernels) {
      kernels.run(IntegerDraws{{{INT64}, stream},
                               parameterAt<uint64_t>(kernels, from),
                               parameterAt<uint64_t>(kernels, until),
                               kernels.data<uint64_t>(to)},
                  {.j = to.lengthOf()});
    });
  });
}

OpDeclaration integersOp() {
  return {
      .name = "random_integers",
      .doc =
          "An array of integers, drawn uniformly from low to high - 1. Throws if that range is empty, or beyond the "
          "dtype's.",
      .inputs = {{"low", kIntegers}, {"high", kIntegers}},
      .iArgs = seedAndCounterThen(),
      .dArgs = {argument("dtype", &Draws::integerType)},
      .shape =
          [](Context& call) {
            const DataType type = call.args<Draws>().integerType;
            if (!isInteger(type)) fail(Status::BAD_DATA_TYPE, "the dtype must be an integer, not ", type);
            declareDraws(call, drawnShape(call), type);
          },
      .checkValues = checkBounds,
      .kernel = [](const Context& call) { drawIntegers(streamOf(call), call.input(0), call.input(1), call.output(0)); },
  };
}

// The weights are made integers, whose running sums are exact and so the same on every device.
void categorical(const Context& call) {
  const NDArray logits = call.input(0).reshape({-1, call.input(0).sizeAt(-1)});
  const NDArray weights = NDArrayFactory::empty(logits.shape(), FLOAT64);
  map<math::ExpBelow>(FLOAT64, {logits, ops::reduce_max(logits, {1}, true)}, weights);
  weights *= std::ldexp(1.0, 63 - static_cast<int>(std::bit_width(static_cast<uint64_t>(logits.sizeAt(1)))));
  const NDArray ends = ops::cumsum(weights.cast(INT64), 1);
  const NDArray draws = NDArrayFactory::empty({ends.sizeAt(0), call.output(0).lengthOf() / ends.sizeAt(0)}, INT64);
  drawIntegers(streamOf(call), 0, ends.slice({Slice{}, Slice{-1}}), draws);
  searchRows(ends, draws, INT64, true, call.output(0));
}

OpDeclaration categoricalOp() {
  return {
      .name = "random_categorical",
      .doc =
          "The draws of indices on the last axis of the logits, with their softmax as the probabilities. `shape` is "
          "that of each row's draws, and replaces that axis. Throws if the greatest of a row is not finite.",
      .inputs = {{"logits"}},
      .iArgs = seedAndCounterThen(),
      .shape =
          [](Context& call) {
            const NDArray& logits = call.input(0);
            if (logits.rankOf() == 0 || logits.sizeAt(-1) == 0)
              fail(Status::BAD_SHAPE, "the last axis of logits ", logits.shape(), " must hold the categories");
            declareDraws(call, replaceDims(logits.shape(), logits.rankOf() - 1, 1, call.args<Draws>().shape), INT64);
          },
      .checkValues =
          [](const Context& call) {
            if (!call.input(0).isEmpty() && !ops::all(ops::isfinite(ops::reduce_max(call.input(0), {-1}))).e<bool>())
              fail(Status::BAD_PARAMS, "the greatest of each row of logits must be finite");
          },
      .kernel = categorical,
  };
}

// The order of random 64-bit keys.
void permutation(const Context& call) {
  const NDArray keys = NDArrayFactory::empty(call.output(0).shape(), INT64);
  drawIntegers(streamOf(call), 0, UINT64_MAX, keys);
  ops::argsort(keys, 0, false, call.output(0));
}

OpDeclaration permutationOp() {
  return {
      .name = "random_permutation",
      .doc = "The numbers from 0 to n - 1 in a random order.",
      .iArgs = seedAndCounterThen(argument("n", &Draws::n).required()),
      .shape = [](Context& call) { declareDraws(call, {call.args<Draws>().n}, INT64); },
      .kernel = permutation,
  };
}

}  // namespace

void declareRandom(Declarations& family) {
  family.push_back(uniformOp());
  family.push_back(normalOp());
  family.push_back(gammaOp());
  family.push_back(bernoulliOp());
  family.push_back(poissonOp());
  family.push_back(integersOp());
  family.push_back(categoricalOp());
  family.push_back(permutationOp());
}

}  // namespace tandem::internal
