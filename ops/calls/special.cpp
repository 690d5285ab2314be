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

NDArray betaincinv(const NDArray& a, const NDArray& b, const NDArray& p, Out out) {
  static const DeclarableOp& op = builtInOp("betaincinv");
  return callForOne(out, op, {&a, &b, &p});
}

NDArray digamma(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("digamma");
  return callForNew(op, {&x});
}

void digamma(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("digamma");
  callInto(out, op, {&x});
}

NDArray digamma_bp(const NDArray& x, const NDArray& dOut) {
  static const DeclarableOp& op = builtInOp("digamma_bp");
  return callForNew(op, {&x, &dOut});
}

void digamma_bp(const NDArray& x, const NDArray& dOut, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("digamma_bp");
  callInto(out, op, {&x, &dOut});
}

NDArray digammainv(const NDArray& y) {
  static const DeclarableOp& op = builtInOp("digammainv");
  return callForNew(op, {&y});
}

void digammainv(const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("digammainv");
  callInto(out, op, {&y});
}

NDArray erf(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erf");
  return callForNew(op, {&x});
}

void erf(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erf");
  callInto(out, op, {&x});
}

NDArray erfc(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erfc");
  return callForNew(op, {&x});
}

void erfc(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erfc");
  callInto(out, op, {&x});
}

NDArray erfcx(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erfcx");
  return callForNew(op, {&x});
}

void erfcx(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erfcx");
  callInto(out, op, {&x});
}

NDArray erfinv(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("erfinv");
  return callForNew(op, {&x});
}

void erfinv(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("erfinv");
  callInto(out, op, {&x});
}

NDArray gamma(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("gamma");
  return callForNew(op, {&x});
}

void gamma(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("gamma");
  callInto(out, op, {&x});
}

NDArray gammainccinv(const NDArray& a, const NDArray& p) {
  static const DeclarableOp& op = builtInOp("gammainccinv");
  return callForNew(op, {&a, &p});
}

void gammainccinv(const NDArray& a, const NDArray& p, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("gammainccinv");
  callInto(out, op, {&a, &p});
}

NDArray gammaincinv(const NDArray& a, const NDArray& p) {
  static const DeclarableOp& op = builtInOp("gammaincinv");
  return callForNew(op, {&a, &p});
}

void gammaincinv(const NDArray& a, const NDArray& p, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("gammaincinv");
  callInto(out, op, {&a, &p});
}

NDArray i0e(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("i0e");
  return callForNew(op, {&x});
}

void i0e(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("i0e");
  callInto(out, op, {&x});
}

NDArray i1e(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("i1e");
  return callForNew(op, {&x});
}

void i1e(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("i1e");
  callInto(out, op, {&x});
}

NDArray igamma(const NDArray& a, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("igamma");
  return callForNew(op, {&a, &x});
}

void igamma(const NDArray& a, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("igamma");
  callInto(out, op, {&a, &x});
}

NDArray igammac(const NDArray& a, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("igammac");
  return callForNew(op, {&a, &x});
}

void igammac(const NDArray& a, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("igammac");
  callInto(out, op, {&a, &x});
}

NDArray lbeta(const NDArray& a, const NDArray& b) {
  static const DeclarableOp& op = builtInOp("lbeta");
  return callForNew(op, {&a, &b});
}

void lbeta(const NDArray& a, const NDArray& b, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("lbeta");
  callInto(out, op, {&a, &b});
}

NDArray lgamma(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("lgamma");
  return callForNew(op, {&x});
}

void lgamma(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("lgamma");
  callInto(out, op, {&x});
}

NDArray log_ndtr(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("log_ndtr");
  return callForNew(op, {&x});
}

void log_ndtr(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log_ndtr");
  callInto(out, op, {&x});
}

NDArray log_poch(const NDArray& x, const NDArray& n) {
  static const DeclarableOp& op = builtInOp("log_poch");
  return callForNew(op, {&x, &n});
}

void log_poch(const NDArray& x, const NDArray& n, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("log_poch");
  callInto(out, op, {&x, &n});
}

NDArray logit(const NDArray& p) {
  static const DeclarableOp& op = builtInOp("logit");
  return callForNew(op, {&p});
}

void logit(const NDArray& p, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("logit");
  callInto(out, op, {&p});
}

NDArray multigammaln(const NDArray& a, int64_t d, Out out) {
  static const DeclarableOp& op = builtInOp("multigammaln");
  return callForOne(out, op, {&a},
      {.i = {{d}}, .isTyped = true});
}

NDArray ndtr(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("ndtr");
  return callForNew(op, {&x});
}

void ndtr(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("ndtr");
  callInto(out, op, {&x});
}

NDArray ndtri(const NDArray& p) {
  static const DeclarableOp& op = builtInOp("ndtri");
  return callForNew(op, {&p});
}

void ndtri(const NDArray& p, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("ndtri");
  callInto(out, op, {&p});
}

NDArray polygamma(const NDArray& n, const NDArray& x) {
  static const DeclarableOp& op = builtInOp("polygamma");
  return callForNew(op, {&n, &x});
}

void polygamma(const NDArray& n, const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("polygamma");
  callInto(out, op, {&n, &x});
}

NDArray riemann_zeta(const NDArray& x) {
  static const DeclarableOp& op = builtInOp("riemann_zeta");
  return callForNew(op, {&x});
}

void riemann_zeta(const NDArray& x, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("riemann_zeta");
  callInto(out, op, {&x});
}

NDArray xlog1py(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("xlog1py");
  return callForNew(op, {&x, &y});
}

void xlog1py(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("xlog1py");
  callInto(out, op, {&x, &y});
}

NDArray xlogy(const NDArray& x, const NDArray& y) {
  static const DeclarableOp& op = builtInOp("xlogy");
  return callForNew(op, {&x, &y});
}

void xlogy(const NDArray& x, const NDArray& y, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("xlogy");
  callInto(out, op, {&x, &y});
}

NDArray zeta(const NDArray& x, const NDArray& q) {
  static const DeclarableOp& op = builtInOp("zeta");
  return callForNew(op, {&x, &q});
}

void zeta(const NDArray& x, const NDArray& q, const NDArray& out) {
  static const DeclarableOp& op = builtInOp("zeta");
  callInto(out, op, {&x, &q});
}

}  // namespace tandem::ops
