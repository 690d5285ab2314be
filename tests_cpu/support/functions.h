// The library's side of the functions that the oracle knows.
#pragma once

#include <tandem.h>

#include "tests_cpu/support/oracle.h"

namespace tandem::testing {

inline constexpr Function kFunctions[] = {Function::EXP, Function::LOG, Function::LGAMMA, Function::DIGAMMA,
                                          Function::TRIGAMMA};

inline const char* functionName(Function function) {
  constexpr const char* kNames[] = {"exp", "log", "lgamma", "digamma", "trigamma"};
  return kNames[static_cast<int>(function)];
}

inline NDArray evaluate(Function function, const NDArray& x) {
  return function == Function::TRIGAMMA ? ops::digamma_bp(x, 1)
                                        : OpRegistry::get(functionName(function)).evaluate({x})[0];
}

}  // namespace tandem::testing
