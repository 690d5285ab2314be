// Tandem's everyday API. To write an op of your own, add <tandem/ops/helper.h>.
#pragma once

#include "tandem/array/NDArray.h"
#include "tandem/array/NDArrayFactory.h"
#include "tandem/array/counters.h"
#include "tandem/io/npy.h"
#include "tandem/ops/OpRegistry.h"
#include "tandem/ops/arithmetic.h"
#include "tandem/ops/copying.h"
#include "tandem/ops/creation.h"
#include "tandem/ops/elementwise.h"
#include "tandem/ops/reductions.h"
#include "tandem/ops/special.h"
#include "tandem/ops/threads.h"
#include "tandem/ops/views.h"
