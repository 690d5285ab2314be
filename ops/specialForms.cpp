#include <tandem/ops/specialForms.h>

#include "array/fail.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/typedCall.h"

namespace tandem {

using namespace internal;

namespace ops {
namespace {

const DeclarableOp& matmulOp() {
  static const DeclarableOp& op = builtInOp("matmul");
  return op;
}

const DeclarableOp& tensordotOp() {
  static const DeclarableOp& op = builtInOp("tensordot");
  return op;
}

const DeclarableOp& multiplyBpOp() {
  static const DeclarableOp& op = builtInOp("multiply_bp");
  return op;
}

NDArray logspaceAs(double start, double stop, int64_t num, double base, DataType type, Out out) {
  static const DeclarableOp& op = builtInOp("logspace");
  return callForOne(out, op, {}, {.t = {{start, stop, base}}, .i = {{num}}, .d = {{type}}});
}

}  // namespace

NDArray matmul(const NDArray& a, const NDArray& b, Out out) { return callForOne(out, matmulOp(), {&a, &b}); }

NDArray matmul(const NDArray& a, const NDArray& b, const MatmulOptions& options, Out out) {
  return callForOne(out, matmulOp(), {&a, &b},
                    {.t = {{options.alpha, options.beta}},
                     .i = {{options.transA, options.transB}},
                     .b = {{options.allowTf32}},
                     .isTyped = true});
}

std::pair<NDArray, NDArray> matmul_bp(const NDArray& a, const NDArray& b, const NDArray& dOut,
                                      const MatmulOptions& options, Out da, Out db) {
  static const DeclarableOp& op = builtInOp("matmul_bp");
  const auto results = callForAll(
      {da, db}, op, {&a, &b, &dOut},
      {.t = {{options.alpha}}, .i = {{options.transA, options.transB}}, .b = {{options.allowTf32}}, .isTyped = true});
  return {results[0], results[1]};
}

NDArray tensordot(const NDArray& a, const NDArray& b, List<int64_t> axesOfA, List<int64_t> axesOfB, Out out) {
  if (axesOfA.size() != axesOfB.size())
    fail(Status::BAD_ARGUMENTS, "tensordot: got ", axesOfA.size(), " axes of a, but ", axesOfB.size(), " of b");
  OwnedArguments arguments;
  // With no axes, this stays as a count of 0.
  arguments.set<int64_t>(0, int64_t{0});
  arguments.set<int64_t>(0, axesOfA);
  arguments.set<int64_t>(axesOfA.size(), axesOfB);
  return callForOne(out, tensordotOp(), {&a, &b}, arguments.view());
}

NDArray tensordot(const NDArray& a, const NDArray& b, int64_t count) {
  return callForNew(tensordotOp(), {&a, &b}, {.i = {{count}}});
}

std::pair<NDArray, NDArray> multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  Call call(multiplyBpOp(), {&x, &y, &dOut}, kNoArguments);
  call.run();
  return {call.takeResult(0), call.takeResult(1)};
}

void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, const NDArray& dx, const NDArray& dy) {
  const NDArray* const outs[] = {&dx, &dy};
  Call(multiplyBpOp(), {&x, &y, &dOut}, kNoArguments, outs).run();
}

NDArray multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of, Out out) {
  const int wanted = of == Operand::X ? 0 : 1;
  const NDArray* outs[2] = {};
  outs[wanted] = out.array();
  Call call(multiplyBpOp(), {&x, &y, &dOut}, kNoArguments, outs);
  call.skipOutput(1 - wanted);
  call.run();
  return out.array() != nullptr ? *out.array() : call.takeResult(wanted);
}

std::tuple<NDArray, NDArray, NDArray> layer_norm_bp(const NDArray& x, const NDArray& gain, const NDArray& bias,
                                                    const NDArray& dOut, List<int64_t> axes, double epsilon, Out dx,
                                                    Out dGain, Out dBias) {
  static const DeclarableOp& op = builtInOp("layer_norm_bp");
  const auto results = callForAll({dx, dGain, dBias}, op, {&x, &gain, &bias, &dOut}, {.t = {{epsilon}}, .i = {axes}});
  return {results[0], results[1], results[2]};
}

NDArray roll(const NDArray& x, int64_t shift, std::optional<int64_t> axis, Out out) {
  static const DeclarableOp& op = builtInOp("roll");
  const int64_t shifts[] = {shift, axis.value_or(0)};
  return callForOne(out, op, {&x}, {.i = {std::span(shifts, axis ? 2 : 1)}});
}

NDArray logspace(double start, double stop, int64_t num, double base, DataType type) {
  return logspaceAs(start, stop, num, base, type, {});
}

void logspace(double start, double stop, int64_t num, double base, const NDArray& out) {
  logspaceAs(start, stop, num, base, out.dataType(), out);
}

Unique unique(const NDArray& x, bool equalNan) {
  static const DeclarableOp& op = builtInOp("unique");
  const auto results = callForAll({}, op, {&x}, {.b = {{equalNan}}});
  return {results[0], results[1], results[2], results[3]};
}

}  // namespace ops

NDArray detail::range(List<double> reals, List<int64_t> integers, DataType type, ops::Out out) {
  static const DeclarableOp& op = builtInOp("range");
  return callForOne(out, op, {}, {.t = {reals}, .i = {integers}, .d = {{type}}});
}

}  // namespace tandem
