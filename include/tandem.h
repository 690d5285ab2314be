// Tandem's everyday API. To write an op of your own, add <tandem/ops/helper.h>. Names in the namespaces `detail` and
// `internal`, and those in `math` that docs/formulas.md does not list, are private and may change.
#pragma once

#include <complex>

#include "tandem/array/NDArray.h"
#include "tandem/array/NDArrayFactory.h"
#include "tandem/array/counters.h"
#include "tandem/io/csv.h"
#include "tandem/io/dlpack.h"
#include "tandem/io/files.h"
#include "tandem/ops/all.h"
