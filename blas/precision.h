// Choosing between the single and the double precision version of a library's routine.
#pragma once

#include "ops/helpers/typeLists.h"

namespace tandem::internal::blas {

/// Calls `run` with a float or a double. Throws BAD_DATA_TYPE for any other dtype.
template <class Run>
void withType(DataType type, const Run& run) {
  const auto runWith = [&]<class T>() { run(T{}); };
  TND_BUILD_SINGLE_SELECTOR(type, runWith.template operator(), (), TND_COMPUTE_FLOAT_TYPES);
}

/// The same, and passes on whichever of two functions takes that type.
template <class Run, class OfFloats, class OfDoubles>
void inPrecision(DataType type, const OfFloats& ofFloats, const OfDoubles& ofDoubles, const Run& run) {
  withType(type, [&]<class T>(T zero) {
    if constexpr (std::is_same_v<T, float>) {
      run(zero, ofFloats);
    } else {
      run(zero, ofDoubles);
    }
  });
}

}  // namespace tandem::internal::blas
