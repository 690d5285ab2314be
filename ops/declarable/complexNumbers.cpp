// Making complex numbers, and taking them apart.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/complexNumbers.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/elementwise.h>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/ComplexArithmetic.h"

namespace tandem::internal {
namespace {

// A plain number gives an array of its own, as it does in every other op.
NDArray viewOfPart(const NDArray& x, NDArray (*partOf)(const NDArray&)) {
  return partOf(x.isWeakScalar() ? x.dup() : x);
}

bool hasComplexInput(const Context& call) { return isComplex(call.input(0).dataType()); }

void angle(const Context& call) {
  const NDArray& x = call.input(0);
  ops::atan2(imagPartOf(x), realPartOf(x), call.output(0));
}

// It is i x / abs(x)^2, and 0 at 0.
NDArray angleVjp(const VjpArgs& v) {
  const NDArray& x = v.call.input(0);
  if (!isComplex(x.dataType())) return 0;
  return ops::complex(0, v.dOut / oneIfZero(ops::abs(x))) * ops::sign(x);
}

void fromParts(const Context& call) {
  const NDArray& out = call.output(0);
  map(kernelId<math::ComplexFromParts>, partTypeOf(out.dataType()), {call.input(0), call.input(1)},
      {realPartOf(out), imagPartOf(out)});
}

}  // namespace

void declareComplexNumbers(Declarations& family) {
  family.push_back({
      .name = "real",
      .doc = "A view of the real parts of complex numbers, or a copy of real numbers.",
      .inputs = {{"x", kAnyOrComplex}},
      .composite =
          [](const Context& call) {
            return hasComplexInput(call) ? viewOfPart(call.input(0), realPartOf) : call.input(0).dup();
          },
      .gradient = vjps(Keep::NOTHING, {TND_VJP(v.dOut)}),
  });
  family.push_back({
      .name = "imag",
      .doc = "A view of the imaginary parts of complex numbers, or read-only zeros for real numbers.",
      .inputs = {{"x", kAnyOrComplex}},
      .composite =
          [](const Context& call) {
            return hasComplexInput(call) ? viewOfPart(call.input(0), imagPartOf)
                                         : ops::zeros_as(call.input(0)).asReadOnly();
          },
      .gradient = vjps(Keep::NOTHING, {TND_VJP(hasComplexInput(v.call) ? ops::complex(0, v.dOut) : 0)}),
  });
  family.push_back({
      .name = "conj",
      .aliases = {"conjugate"},
      .doc = "The complex conjugate, which for a real x is a copy.",
      .inputs = {{"x", kNumbersOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formulas<math::Copy, math::ComplexConjugate>,
      .gradient = vjps(Keep::NOTHING, {TND_VJP(conjugated(v.dOut))}),
  });
  family.push_back({
      .name = "angle",
      .doc = "The angle of x from the positive real axis, from -pi to pi.",
      .accuracy = {4, 2},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), partTypeOf(call.promotedType())); },
      .kernel = angle,
      .gradient = notHolomorphic(oneStepVjps(Keep::INPUTS, {angleVjp})),
  });
  family.push_back({
      .name = "complex",
      .doc = "The complex numbers that have these parts. 16-bit floats give complex64.",
      .inputs = {{"real", kFloats}, {"imag", kFloats}},
      .promotion = Promotion::FLOAT,
      .shape = [](Context& call) { call.declareOutput(call.broadcastShape(0, 2), complexTypeOf(call.promotedType())); },
      .kernel = fromParts,
      .gradient = vjps(Keep::NOTHING, {TND_VJP(ops::real(v.dOut)), TND_VJP(ops::imag(v.dOut))}),
  });
}

}  // namespace tandem::internal
