// The derivatives that no expression of other ops gives accurately. Each takes the op's inputs and dOut, and returns
// dOut times a partial derivative. A name that ends in Bp has only one.
#pragma once

#include <tandem/array/NDArray.h>

namespace tandem::internal {

// elementaryDerivatives.cpp

NDArray divideByY(const NDArray& x, const NDArray& y, const NDArray& dOut);
NDArray powByX(const NDArray& x, const NDArray& y, const NDArray& dOut);
NDArray powByY(const NDArray& x, const NDArray& y, const NDArray& dOut);
NDArray exp2Bp(const NDArray& x, const NDArray& dOut);
NDArray atanBp(const NDArray& x, const NDArray& dOut);
NDArray atan2ByY(const NDArray& y, const NDArray& x, const NDArray& dOut);
NDArray hypotByX(const NDArray& x, const NDArray& y, const NDArray& dOut);
NDArray logAddExpByX(const NDArray& x, const NDArray& y, const NDArray& dOut);
/// This one takes relu's result.
NDArray reluBp(const NDArray& z, const NDArray& dOut);
NDArray sigmoidBp(const NDArray& x, const NDArray& dOut);
NDArray tanhBp(const NDArray& x, const NDArray& dOut);
NDArray siluBp(const NDArray& x, const NDArray& dOut);
NDArray geluBp(const NDArray& x, const NDArray& dOut);
NDArray geluByTanhBp(const NDArray& x, const NDArray& dOut);
/// Returns exp(x - top) for a constant top that is not below x, and 1 where they are equal, infinities included.
NDArray expOfGap(const NDArray& x, const NDArray& top);

// specialDerivatives.cpp

NDArray erfBp(const NDArray& x, const NDArray& dOut);
NDArray erfcBp(const NDArray& x, const NDArray& dOut);
NDArray erfcxBp(const NDArray& x, const NDArray& dOut);
NDArray erfinvBp(const NDArray& x, const NDArray& dOut);
NDArray ndtrBp(const NDArray& x, const NDArray& dOut);
NDArray logNdtrBp(const NDArray& x, const NDArray& dOut);
NDArray ndtriBp(const NDArray& p, const NDArray& dOut);
NDArray i0eBp(const NDArray& x, const NDArray& dOut);
NDArray i1eBp(const NDArray& x, const NDArray& dOut);
NDArray lgammaBp(const NDArray& x, const NDArray& dOut);
NDArray gammaBp(const NDArray& x, const NDArray& dOut);
NDArray digammaBpByX(const NDArray& x, const NDArray& y, const NDArray& dOut);
NDArray logPochByX(const NDArray& x, const NDArray& n, const NDArray& dOut);
NDArray logPochByN(const NDArray& x, const NDArray& n, const NDArray& dOut);
NDArray zetaByQ(const NDArray& x, const NDArray& q, const NDArray& dOut);
NDArray riemannZetaBp(const NDArray& x, const NDArray& dOut);

// incompleteDerivatives.cpp. Those of the inverses take the result x, and not p.

NDArray igammaByA(const NDArray& a, const NDArray& x, const NDArray& dOut);
NDArray igammaByX(const NDArray& a, const NDArray& x, const NDArray& dOut);
NDArray gammaincinvByA(const NDArray& a, const NDArray& x, const NDArray& dOut);
NDArray gammaincinvByP(const NDArray& a, const NDArray& x, const NDArray& dOut);
NDArray betaincByA(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut);
NDArray betaincByB(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut);
NDArray betaincByX(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut);
NDArray betaincinvByA(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut);
NDArray betaincinvByB(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut);
/// Returns 1 - betaincinv(a, b, p) without cancellation, as a constant.
NDArray restOfBetaincinv(const NDArray& a, const NDArray& b, const NDArray& p);
NDArray betaincinvByP(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut);

}  // namespace tandem::internal
