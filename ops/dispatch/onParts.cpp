#include "ops/dispatch/onParts.h"

#include <tandem/array/NDArrayFactory.h>

#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "array/layout.h"
#include "array/parts.h"
#include "array/typeTable.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/ComplexArithmetic.h"
#include "ops/math/formulas/Signs.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

using Parts = boost::container::static_vector<NDArray, 4>;

ArrayPointers pointersTo(const Parts& parts) { return internal::pointersTo(std::span(parts.data(), parts.size())); }

// Returns the real formula that does the same to each part, or null.
const KernelId* partwiseFormOf(const KernelId& formula) {
  using namespace math;
  return &formula == &kernelId<ComplexAdd>        ? &kernelId<Add>
         : &formula == &kernelId<ComplexSubtract> ? &kernelId<Subtract>
         : &formula == &kernelId<ComplexNegative> ? &kernelId<Negative>
                                                  : nullptr;
}

// Whether both parts of x run through memory as those of `out` do.
bool isPairedLike(const NDArray& x, const NDArray& out) {
  return isComplex(x.dataType()) && !x.isWeakScalar() && x.rankOf() > 0 && out.rankOf() < kMaxRank &&
         x.sizeAt(-1) == out.sizeAt(-1) && x.strideAt(-1) == 1 && out.strideAt(-1) == 1;
}

// The mask is no number, so each part is selected by itself.
void selectParts(const LaunchContext& context, DataType type, List<const NDArray*> inputs, const NDArray& out) {
  const Parts real{realPartOf(*inputs[1]), realPartOf(*inputs[2]), realPartOf(out)};
  const Parts imag{imagPartOf(*inputs[1]), imagPartOf(*inputs[2]), imagPartOf(out)};
  for (const Parts* parts : {&real, &imag})
    launchFormula(context, kernelId<math::Select>, type, {inputs[0], parts->data(), &(*parts)[1]}, {&(*parts)[2]});
}

}  // namespace

void launchFormulaOnParts(const LaunchContext& context, const KernelId& formula, DataType type,
                          List<const NDArray*> inputs, List<const NDArray*> outputs) {
  const NDArray& out = *outputs[0];
  if (&formula == &kernelId<math::Select>) return selectParts(context, partTypeOf(type), inputs, out);
  Parts reads;
  const KernelId* partwise = partwiseFormOf(formula);
  if (partwise != nullptr && std::ranges::all_of(inputs, [&](const NDArray* x) { return isPairedLike(*x, out); })) {
    for (const NDArray* input : inputs) reads.push_back(pairsOf(*input));
    const NDArray pairs = pairsOf(out);
    return launchFormula(context, *partwise, partTypeOf(type), listOf(pointersTo(reads)), {&pairs});
  }
  for (const NDArray* input : inputs) {
    reads.push_back(realPartOf(*input));
    reads.push_back(imagPartOf(*input));
  }
  const Parts writes = isComplex(out.dataType()) ? Parts{realPartOf(out), imagPartOf(out)} : Parts{out};
  launchFormula(context, formula, partTypeOf(type), listOf(pointersTo(reads)), listOf(pointersTo(writes)));
}

void launchCopyOnParts(const NDArray& from, DataType type, const NDArray& to) {
  const DataType given = from.dataType();
  checkKeepsImaginaryPart(given, type);
  checkKeepsImaginaryPart(type, to.dataType());
  const LaunchContext context = LaunchContext::current();
  if (isComplex(type) != isComplex(to.dataType()) && type != given) {
    const NDArray converted = NDArrayFactory::empty(from.shape(), type);
    launchCopy(from, type, converted);
    return launchCopy(converted, to.dataType(), to);
  }
  if (!isComplex(to.dataType())) {
    const NDArray zero = 0;
    return launchFormulaOnParts(context, kernelId<math::ComplexNotEqual>, given, {&from, &zero}, {&to});
  }
  if (!isComplex(type)) type = to.dataType();
  if (given == DataType::COMPLEX64 && type == given && to.dataType() == given) {
    return launchCopy(reinterpreted(from, DataType::UINT64), DataType::UINT64, reinterpreted(to, DataType::UINT64));
  }
  // A plain copy also knows how to move a view between the host and a device.
  const bool movesPairs = isComplex(given) && !from.isWeakScalar() && from.lengthOf() == to.lengthOf() &&
                          from.rankOf() <= to.rankOf() && to.rankOf() < kMaxRank;
  if (movesPairs && (!context.isCpu() || isPairedLike(from, to) || !from.dataBuffer()->isPrimaryCurrent()))
    return launchCopy(pairsOf(from), partTypeOf(type), pairsOf(to));
  launchFormulaOnParts(context, kernelId<math::ComplexFromParts>, type, {&from}, {&to});
}

}  // namespace tandem::internal
