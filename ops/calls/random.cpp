// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/random.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray dropout(Draw draw, const NDArray& x, double p, Out out) {
  static const DeclarableOp& op = builtInOp("dropout");
  return callForOne(out, op, {&x},
      {.t = {{p}}, .i = {{draw.seed, draw.counter}}, .isTyped = true});
}

NDArray random_bernoulli(Draw draw, const NDArray& p, List<int64_t> shape, Out out) {
  static const DeclarableOp& op = builtInOp("random_bernoulli");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, draw.seed);
  arguments.set<int64_t>(1, draw.counter);
  arguments.set<int64_t>(2, shape);
  return callForOne(out, op, {&p}, arguments.view());
}

NDArray random_categorical(Draw draw, const NDArray& logits, List<int64_t> shape, Out out) {
  static const DeclarableOp& op = builtInOp("random_categorical");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, draw.seed);
  arguments.set<int64_t>(1, draw.counter);
  arguments.set<int64_t>(2, shape);
  return callForOne(out, op, {&logits}, arguments.view());
}

NDArray random_gamma(Draw draw, const NDArray& alpha, const NDArray& scale, List<int64_t> shape, DataType dtype,
    Out out) {
  static const DeclarableOp& op = builtInOp("random_gamma");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, draw.seed);
  arguments.set<int64_t>(1, draw.counter);
  arguments.set<int64_t>(2, shape);
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {&alpha, &scale}, arguments.view());
}

NDArray random_integers(Draw draw, const NDArray& low, const NDArray& high, List<int64_t> shape, DataType dtype,
    Out out) {
  static const DeclarableOp& op = builtInOp("random_integers");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, draw.seed);
  arguments.set<int64_t>(1, draw.counter);
  arguments.set<int64_t>(2, shape);
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {&low, &high}, arguments.view());
}

NDArray random_normal(Draw draw, const NDArray& mean, const NDArray& deviation, List<int64_t> shape, DataType dtype,
    Out out) {
  static const DeclarableOp& op = builtInOp("random_normal");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, draw.seed);
  arguments.set<int64_t>(1, draw.counter);
  arguments.set<int64_t>(2, shape);
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {&mean, &deviation}, arguments.view());
}

NDArray random_permutation(Draw draw, int64_t n, Out out) {
  static const DeclarableOp& op = builtInOp("random_permutation");
  return callForOne(out, op, {},
      {.i = {{draw.seed, draw.counter, n}}, .isTyped = true});
}

NDArray random_poisson(Draw draw, const NDArray& rate, List<int64_t> shape, Out out) {
  static const DeclarableOp& op = builtInOp("random_poisson");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, draw.seed);
  arguments.set<int64_t>(1, draw.counter);
  arguments.set<int64_t>(2, shape);
  return callForOne(out, op, {&rate}, arguments.view());
}

NDArray random_uniform(Draw draw, const NDArray& low, const NDArray& high, List<int64_t> shape, DataType dtype,
    Out out) {
  static const DeclarableOp& op = builtInOp("random_uniform");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, draw.seed);
  arguments.set<int64_t>(1, draw.counter);
  arguments.set<int64_t>(2, shape);
  arguments.set<DataType>(0, dtype);
  return callForOne(out, op, {&low, &high}, arguments.view());
}

}  // namespace tandem::ops
