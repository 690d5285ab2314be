// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/special.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray betainc(const NDArray& a, const NDArray& b, const NDArray& x, Out out) {
  static const DeclarableOp& op = builtInOp("betainc");
  return callForOne(out, op, {&a, &b, &x});
}

NDArray digamma(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("digamma");
  return callForNew(op, {&x});
}

const NDArray& digamma(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("digamma");
  return callInto(out, op, {&x});
}

NDArray digamma_bp(const NDArray& x, const NDArray& dOut) {
  static const DeclarableOp& op = builtInOp("digamma_bp");
  return callForNew(op, {&x, &dOut});
}

const NDArray& digamma_bp(const NDArray& x, const NDArray& dOut, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("digamma_bp");
  return callInto(out, op, {&x, &dOut});
}

NDArray erf(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erf");
  return callForNew(op, {&x});
}

const NDArray& erf(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erf");
  return callInto(out, op, {&x});
}

NDArray erfc(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erfc");
  return callForNew(op, {&x});
}

const NDArray& erfc(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erfc");
  return callInto(out, op, {&x});
}

NDArray erfcx(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erfcx");
  return callForNew(op, {&x});
}

const NDArray& erfcx(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erfcx");
  return callInto(out, op, {&x});
}

NDArray erfinv(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erfinv");
  return callForNew(op, {&x});
}

const NDArray& erfinv(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erfinv");
  return callInto(out, op, {&x});
}

NDArray gamma(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("gamma");
  return callForNew(op, {&x});
}

const NDArray& gamma(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("gamma");
  return callInto(out, op, {&x});
}

NDArray i0e(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("i0e");
  return callForNew(op, {&x});
}

const NDArray& i0e(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("i0e");
  return callInto(out, op, {&x});
}

NDArray i1e(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("i1e");
  return callForNew(op, {&x});
}

const NDArray& i1e(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("i1e");
  return callInto(out, op, {&x});
}

NDArray igamma(const NDArray& a, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("igamma");
  return callForNew(op, {&a, &x});
}

const NDArray& igamma(const NDArray& a, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("igamma");
  return callInto(out, op, {&a, &x});
}

NDArray igammac(const NDArray& a, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("igammac");
  return callForNew(op, {&a, &x});
}

const NDArray& igammac(const NDArray& a, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("igammac");
  return callInto(out, op, {&a, &x});
}

NDArray lbeta(const NDArray& a, const NDArray& b) {
  static const DeclarableOp& op = builtInOp("lbeta");
  return callForNew(op, {&a, &b});
}

const NDArray& lbeta(const NDArray& a, const NDArray& b, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("lbeta");
  return callInto(out, op, {&a, &b});
}

NDArray lgamma(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("lgamma");
  return callForNew(op, {&x});
}

const NDArray& lgamma(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("lgamma");
  return callInto(out, op, {&x});
}

NDArray log_ndtr(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log_ndtr");
  return callForNew(op, {&x});
}

const NDArray& log_ndtr(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log_ndtr");
  return callInto(out, op, {&x});
}

NDArray log_poch(const NDArray& x, const NDArray& n) {
  static const DeclarableOp& op = builtInOp("log_poch");
  return callForNew(op, {&x, &n});
}

const NDArray& log_poch(const NDArray& x, const NDArray& n, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log_poch");
  return callInto(out, op, {&x, &n});
}

NDArray logit(const NDArray& p) {
  static const DeclarableOp& op = builtInOp("logit");
  return callForNew(op, {&p});
}

const NDArray& logit(const NDArray& p, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logit");
  return callInto(out, op, {&p});
}

NDArray ndtr(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("ndtr");
  return callForNew(op, {&x});
}

const NDArray& ndtr(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("ndtr");
  return callInto(out, op, {&x});
}

NDArray ndtri(const NDArray& p) {
  static const DeclarableOp& op = builtInOp("ndtri");
  return callForNew(op, {&p});
}

const NDArray& ndtri(const NDArray& p, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("ndtri");
  return callInto(out, op, {&p});
}

NDArray polygamma(const NDArray& n, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("polygamma");
  return callForNew(op, {&n, &x});
}

const NDArray& polygamma(const NDArray& n, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("polygamma");
  return callInto(out, op, {&n, &x});
}

NDArray xlog1py(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("xlog1py");
  return callForNew(op, {&x, &y});
}

const NDArray& xlog1py(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("xlog1py");
  return callInto(out, op, {&x, &y});
}

NDArray xlogy(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("xlogy");
  return callForNew(op, {&x, &y});
}

const NDArray& xlogy(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("xlogy");
  return callInto(out, op, {&x, &y});
}

NDArray zeta(const NDArray& x, const NDArray& q) {
  static const DeclarableOp& op = builtInOp("zeta");
  return callForNew(op, {&x, &q});
}

const NDArray& zeta(const NDArray& x, const NDArray& q, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("zeta");
  return callInto(out, op, {&x, &q});
}

}  // namespace tandem::ops
