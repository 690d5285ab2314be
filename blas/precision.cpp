#include "blas/precision.h"

#include <tandem/array/Error.h>

// This library does not link libtandem, which loads it, so it defines the selectors' failure for itself.
void tandem::detail::failToSelect(DataType /*type*/, DataTypeSet /*allowed*/) {
  throw Error(Status::BAD_DATA_TYPE, "BLAS and LAPACK take only float32 and float64");
}
