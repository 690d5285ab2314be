#pragma once

#include <vector>

namespace tandem::testing {

/// Values that other libraries have got wrong, and errors. Each case runs on whichever context is current.
struct Case {
  const char* name;
  void (*check)();
};

#define TND_CASE(function) \
  Case { #function, function }

std::vector<Case> catalogueCases();
std::vector<Case> complexCases();
std::vector<Case> fourierCases();
std::vector<Case> matrixCases();
std::vector<Case> networkCases();
std::vector<Case> tapeCases();
std::vector<Case> lostGradientCases();
std::vector<Case> rangeCases();
std::vector<Case> derivativeCases();

}  // namespace tandem::testing
