// The typed calls of all built-in ops. Out.h says what they have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "activations.h"
#include "arithmetic.h"
#include "logic.h"
#include "copying.h"
#include "creation.h"
#include "decompositions.h"
#include "elementwise.h"
#include "gradients.h"
#include "indexing.h"
#include "joining.h"
#include "matrices.h"
#include "norms.h"
#include "ordering.h"
#include "random.h"
#include "reductions.h"
#include "scans.h"
#include "series.h"
#include "solvers.h"
#include "special.h"
#include "statistics.h"
#include "views.h"
#include "specialForms.h"
