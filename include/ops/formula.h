// What your own formulas are written with. A formula is a struct that is compiled for the CPU's vector lanes and for
// CUDA threads. Keep formulas in a header that holds nothing else, and give that to tandem_add_kernels in CMake.
//
//   namespace tandem::math::mine {  // Inside tandem::math, exp and log are Tandem's and never the C library's.
//   struct Bump : Formula<1, 4> {
//     TND_APPLY(V x) { return exp(-x * x); }
//   };
//   TND_BUILD_FORMULA(Bump);
//   }
//
// docs/formulas.md lists the functions. Nothing else in tandem::math is public.
#pragma once

#include "UserFormula.h"
#include "math/Formula.h"
#include "math/RowFormula.h"
#include "math/activations.h"
#include "math/lgamma.h"
#include "math/polygamma.h"

// The files that tandem_add_kernels generates have their own definitions, which instantiate the kernels.
#ifndef TND_BUILD_FORMULA
/// Asks for the kernels of a formula. It goes after the struct, in the same namespace.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type
#define TND_BUILD_FORMULA(Name) const ::tandem::detail::UserFormula& tndBuiltByTandemAddKernels(Name*)
#endif
