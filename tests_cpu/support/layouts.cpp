#include "tests_cpu/support/layouts.h"

#include "tests_cpu/support/checks.h"

namespace tandem::testing {

NDArray inLayout(const NDArray& array, Layout layout) {
  if (array.isWeakScalar()) return array;
  NDArray result = guarded(array.shape(), array.dataType(), layout);
  setElements(result, elementsOf(array));
  return result;
}

::testing::AssertionResult guardsIntact(const NDArray& array) {
  const std::optional<int64_t> damaged = firstDamagedGuard(array);
  if (!damaged) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "byte " << *damaged << " is outside the array, and was written";
}

}  // namespace tandem::testing
