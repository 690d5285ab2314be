#include <tandem/ops/all.h>

#include <bit>
#include <iomanip>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/indices.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/elementwise.h"
#include "ops/helpers/tasks/random.h"

namespace tandem {
namespace internal {
namespace {

using enum DataType;

RandomStream streamOf(const Context& context) {
  return {static_cast<uint64_t>(context.iArg(0)), static_cast<uint64_t>(context.iArg(1))};
}

void declareDraws(Context& context, const Shape& extents, DataType type) {
  if (ShapeInfo(type, extents).length() > RandomStream::kMaxLength)
    fail(Status::BAD_SHAPE, extents, " is above the limit of 2^48 draws");
  context.declareOutput(extents, type, 'c');
}

// The shape that follows the seed and counter, or else that of the parameters.
Shape drawnShape(const Context& context) {
  const Shape parameters = context.broadcastShape(0, context.inputCount());
  if (context.iArgs().size() == 2) return parameters;
  const Shape extents(List<int64_t>(context.iArgs().subspan(2)));
  if (!broadcastsTo(parameters, extents))
    fail(Status::BAD_SHAPE, "the parameters' shape ", parameters, " does not broadcast to ", extents);
  return extents;
}

void floatShape(Context& context) {
  if (!isFloat(context.dArg(0))) fail(Status::BAD_DATA_TYPE, "the dtype must be a float, not ", context.dArg(0));
  declareDraws(context, drawnShape(context), context.dArg(0));
}

void checkWithin(const NDArray& values, Span allowed, const char* name) {
  if (values.isEmpty()) return;
  const auto [least, greatest] = spanOf(values);
  if (least >= allowed.least && greatest <= allowed.greatest) return;
  fail(Status::BAD_PARAMS, name, " must be from ", std::setprecision(20), allowed.least, " to ", allowed.greatest,
       ", but one is ", least >= allowed.least ? greatest : least);
}

// One element, or one for each draw.
NDArray parameterFor(const NDArray& out, const NDArray& given, DataType type) {
  return denseAs(given.lengthOf() == 1 ? given.asReadOnly() : given.broadcastTo(out.shape()), type);
}

template <class T>
Parameter<T> parameterAt(const Side& side, const NDArray& dense) {
  return {side.at<T>(dense), dense.lengthOf() == 1 ? 0 : 1};
}

void drawUniforms(RandomStream stream, bool isSigned, const NDArray& to) {
  onCurrentSide({&to}, {}, [&](const Side& side) {
    side.run(UniformDraws{{{to.dataType()}, stream}, isSigned, side.at(to), to.lengthOf()},
             {.j = ceilDiv(to.lengthOf() * sizeOf(to.dataType()), 16)});
  });
}

void uniform(const Context& context) {
  const NDArray& out = context.output(0);
  const DataType type = computeTypeOf(out.dataType());
  const auto bound = [&](int i) {
    return type == out.dataType() ? context.input(i) : context.input(i).cast(out.dataType());
  };
  const NDArray low = bound(0);
  const NDArray high = bound(1);
  const bool isUnit = low.isWeakScalar() && high.isWeakScalar() && low.e<double>() == 0 && high.e<double>() == 1;
  const auto draw = [&](const NDArray& to) {
    drawUniforms(streamOf(context), false, to);
    if (!isUnit) apply<math::UniformBetween>(type, {to, low, high}, to);
  };
  bringHere({&low, &high});
  if (type == out.dataType()) return writeDense(out, type, draw);
  const NDArray rounded = NDArrayFactory::empty(out.shape(), out.dataType());
  writeDense(rounded, type, draw);
  ops::select(ops::equals(rounded, high), low, rounded, out);
}

void normal(const Context& context) {
  const DataType type = computeTypeOf(context.dArg(0));
  bringHere({&context.input(0), &context.input(1)});
  writeDense(context.output(0), type, [&](const NDArray& to) {
    drawUniforms(streamOf(context), true, to);
    apply<math::NormalAround>(type, {to, context.input(0), context.input(1)}, to);
  });
}

void gamma(const Context& context) {
  const NDArray& out = context.output(0);
  const NDArray alpha = parameterFor(out, context.input(0), FLOAT64);
  const NDArray scale = parameterFor(out, context.input(1), FLOAT64);
  writeDense(out, computeTypeOf(out.dataType()), [&](const NDArray& to) {
    onCurrentSide({&to}, {&alpha, &scale}, [&](const Side& side) {
      side.run(GammaDraws{{to.dataType()},
                          streamOf(context),
                          parameterAt<double>(side, alpha),
                          parameterAt<double>(side, scale),
                          side.at(to)},
               {.j = to.lengthOf()});
    });
  });
}

// For the ops with one parameter, whose draws have a fixed dtype.
template <class Draw>
auto withOneParameter(Draw* draw) {
  return [=](const Context& context) {
    const NDArray parameter = parameterFor(context.output(0), context.input(0), FLOAT64);
    writeDense(context.output(0), context.output(0).dataType(), [&](const NDArray& to) {
      onCurrentSide({&to}, {&parameter},
                    [&](const Side& side) { draw(side, streamOf(context), parameterAt<double>(side, parameter), to); });
    });
  };
}

void bernoulli(const Side& side, RandomStream stream, Parameter<double> p, const NDArray& to) {
  side.run(BernoulliDraws{{{BOOL}, stream}, p, side.at<bool>(to), to.lengthOf()}, {.j = ceilDiv(to.lengthOf(), 2)});
}

void poisson(const Side& side, RandomStream stream, Parameter<double> rate, const NDArray& to) {
  side.run(PoissonDraws{{INT64}, stream, rate, side.at<int64_t>(to)}, {.j = to.lengthOf()});
}

auto shapeWithin(Span allowed, const char* name, DataType type) {
  return [=](Context& context) {
    checkWithin(context.input(0), allowed, name);
    declareDraws(context, drawnShape(context), type);
  };
}

void integersShape(Context& context) {
  const DataType type = context.dArg(0);
  if (!isInteger(type)) fail(Status::BAD_DATA_TYPE, "the dtype must be an integer, not ", type);
  const Shape extents = drawnShape(context);
  const NDArray& low = context.input(0);
  const NDArray& high = context.input(1);
  const Span values = spanOf(type);
  checkWithin(low, values, "low");
  checkWithin(high, {values.least, values.greatest + 1}, "high");
  if (low.lengthOf() == 1 && high.lengthOf() == 1) {
    if (spanOf(low).least >= spanOf(high).least) fail(Status::BAD_PARAMS, "low ", low, " must be below high ", high);
  } else if (!ops::all(ops::less(low, high)).e<bool>()) {
    fail(Status::BAD_PARAMS, "each low must be below its high");
  }
  declareDraws(context, extents, type);
}

// The bounds are taken modulo 2^64.
void drawIntegers(RandomStream stream, const NDArray& low, const NDArray& high, const NDArray& out) {
  const NDArray from = parameterFor(out, low, UINT64);
  const NDArray until = parameterFor(out, high, UINT64);
  writeDense(out, INT64, [&](const NDArray& to) {
    onCurrentSide({&to}, {&from, &until}, [&](const Side& side) {
      side.run(IntegerDraws{{{INT64}, stream},
                            parameterAt<uint64_t>(side, from),
                            parameterAt<uint64_t>(side, until),
                            side.at<uint64_t>(to)},
               {.j = to.lengthOf()});
    });
  });
}

void categoricalShape(Context& context) {
  const NDArray& logits = context.input(0);
  if (logits.rankOf() == 0 || logits.sizeAt(-1) == 0)
    fail(Status::BAD_SHAPE, "the last axis of logits ", logits.shape(), " must hold the categories");
  if (!logits.isEmpty() && !ops::all(ops::isfinite(ops::reduce_max(logits, {-1}))).e<bool>()) {
    fail(Status::BAD_PARAMS, "the greatest of each row of logits must be finite");
  }
  declareDraws(context, spliced(logits.shape(), logits.rankOf() - 1, 1, List<int64_t>(context.iArgs().subspan(2))),
               INT64);
}

// The weights are made integers, whose running sums are exact and so the same on every device.
void categorical(const Context& context) {
  const NDArray logits = context.input(0).reshape({-1, context.input(0).sizeAt(-1)});
  const NDArray weights = NDArrayFactory::empty(logits.shape(), FLOAT64);
  apply<math::ExpBelow>(FLOAT64, {logits, ops::reduce_max(logits, {1}, true)}, weights);
  weights *= std::ldexp(1.0, 63 - static_cast<int>(std::bit_width(static_cast<uint64_t>(logits.sizeAt(1)))));
  const NDArray ends = ops::cumsum(weights.cast(INT64), 1);
  const NDArray draws = NDArrayFactory::empty({ends.sizeAt(0), context.output(0).lengthOf() / ends.sizeAt(0)}, INT64);
  drawIntegers(streamOf(context), 0, ends.slice({Slice{}, Slice{-1}}), draws);
  searchRows(ends, draws, INT64, true, context.output(0));
}

// The order of random 64-bit keys.
void permutation(const Context& context) {
  const NDArray keys = NDArrayFactory::empty(context.output(0).shape(), INT64);
  drawIntegers(streamOf(context), 0, UINT64_MAX, keys);
  ops::argsort(keys, 0, false, context.output(0));
}

// A draw is a function of its parameters and of the same draw for parameters 0 and 1.
NDArray standardDraws(const Point& p, decltype(&ops::random_normal) draw) {
  return draw({p.call.iArg(0), p.call.iArg(1)}, 0, 1, p.g.shape(), p.g.dataType(), {});
}

OpDeclaration randomOp(const char* name, const char* doc, std::vector<OpInput> inputs, std::optional<DataType> type,
                       std::function<void(Context&)> shape, std::function<void(const Context&)> helper,
                       OpArgument<int64_t> last = {.name = "shape", .arity = Arity::ANY}) {
  OpDeclaration op{.name = name,
                   .doc = doc,
                   .inputs = std::move(inputs),
                   .iArgs = {{"seed"}, {"counter"}, std::move(last)},
                   .shape = std::move(shape)};
  if (type) op.dArgs = {{"dtype", type}};
  return composite(std::move(op), std::move(helper));
}

}  // namespace

std::vector<OpDeclaration> randomOps() {
  return {

      withPartials(randomOp("random_uniform",
                            "Draws from [low, high). Where high is below low, or either is not finite, they are NaN.",
                            {{"low"}, {"high"}}, FLOAT32, floatShape, uniform),
                   Keep::NOTHING,
                   {TND_PARTIAL(p.by(1 - standardDraws(p, ops::random_uniform))),
                    TND_PARTIAL(p.by(standardDraws(p, ops::random_uniform)))}),
      withPartials(randomOp("random_normal", "Normal draws. Where the deviation is negative they are NaN.",
                            {{"mean"}, {"deviation"}}, FLOAT32, floatShape, normal),
                   Keep::NOTHING, {TND_PARTIAL(p.g), TND_PARTIAL(p.by(standardDraws(p, ops::random_normal)))}),
      withPartials(
          randomOp("random_gamma", "Gamma draws with mean alpha times scale. Where either is negative they are NaN.",
                   {{"alpha"}, {"scale"}}, FLOAT32, floatShape, gamma),
          Keep::ALL, {nullptr, TND_PARTIAL(p.by(p.z() / p.in(1)))}),
      randomOp("random_bernoulli", "Bools that are true with probability p.", {{"p"}}, {},
               shapeWithin({0, 1}, "p", BOOL), withOneParameter(bernoulli)),
      randomOp("random_poisson", "Poisson counts in int64, for rates up to 2^52.", {{"rate"}}, {},
               shapeWithin({0, 0x1p52}, "rate", INT64), withOneParameter(poisson)),
      randomOp("random_integers", "Integers from low to high - 1.", {{"low", kIndexTypes}, {"high", kIndexTypes}},
               INT64, integersShape,
               [](const Context& call) { drawIntegers(streamOf(call), call.input(0), call.input(1), call.output(0)); }),
      randomOp("random_categorical",
               "Positions on the last axis of the logits, with their softmax as the probabilities. The shape of each "
               "row's draws takes that axis's place.",
               {{"logits"}}, {}, categoricalShape, categorical),
      randomOp("random_permutation", "The numbers from 0 to n - 1 in a random order.", {}, {},
               [](Context& call) { declareDraws(call, {call.iArg(2)}, INT64); }, permutation, {"n"}),
  };
}

}  // namespace internal

Generator Generator::split() {
  const LaunchContext::Scope onHost(LaunchContext::cpu());
  return Generator(ops::random_integers(next(), INT64_MIN, INT64_MAX).e<int64_t>());
}

namespace ops {
namespace {

NDArray drawWith(const DeclarableOp& op, Draw draw, List<const NDArray*> parameters, const Shape& extents,
                 List<DataType> type, Out out) {
  return internal::call(op, parameters, {.i = internal::joined({draw.seed, draw.counter}, extents), .d = type}, out);
}

}  // namespace

using internal::builtIn;

NDArray random_uniform(Draw draw, const NDArray& low, const NDArray& high, const Shape& extents, DataType type,
                       Out out) {
  return drawWith(builtIn<"random_uniform">(), draw, {&low, &high}, extents, {type}, out);
}
NDArray random_normal(Draw draw, const NDArray& mean, const NDArray& deviation, const Shape& extents, DataType type,
                      Out out) {
  return drawWith(builtIn<"random_normal">(), draw, {&mean, &deviation}, extents, {type}, out);
}
NDArray random_gamma(Draw draw, const NDArray& alpha, const NDArray& scale, const Shape& extents, DataType type,
                     Out out) {
  return drawWith(builtIn<"random_gamma">(), draw, {&alpha, &scale}, extents, {type}, out);
}
NDArray random_integers(Draw draw, const NDArray& low, const NDArray& high, const Shape& extents, DataType type,
                        Out out) {
  return drawWith(builtIn<"random_integers">(), draw, {&low, &high}, extents, {type}, out);
}
NDArray random_bernoulli(Draw draw, const NDArray& p, const Shape& extents, Out out) {
  return drawWith(builtIn<"random_bernoulli">(), draw, {&p}, extents, {}, out);
}
NDArray random_poisson(Draw draw, const NDArray& rate, const Shape& extents, Out out) {
  return drawWith(builtIn<"random_poisson">(), draw, {&rate}, extents, {}, out);
}
NDArray random_categorical(Draw draw, const NDArray& logits, const Shape& extents, Out out) {
  return drawWith(builtIn<"random_categorical">(), draw, {&logits}, extents, {}, out);
}
NDArray random_permutation(Draw draw, int64_t n, Out out) {
  return drawWith(builtIn<"random_permutation">(), draw, {}, {n}, {}, out);
}

}  // namespace ops
}  // namespace tandem
