#include "tests_cuda/user_ops/helpers.h"

namespace tandem::testing {
namespace {

template <class T>
void twicePlusOneOf(const Context& call) {
  const Elements<const T> x(call.input(0));
  const Elements<T> z(call.output(0));
  forRange(call.output(0).lengthOf(),
           [=] TND_HOST_DEVICE(int64_t i) { z[i] = convert<T>(2 * convert<AccumulatorOf<T>>(x[i]) + 1); });
}

}  // namespace

void twicePlusOne(const Context& call) {
  TND_BUILD_SINGLE_SELECTOR(call.promotedType(), twicePlusOneOf, (call), TND_NUMERIC_TYPES);
}

}  // namespace tandem::testing
