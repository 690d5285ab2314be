#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <array>
#include <vector>

namespace tandem::internal {

std::vector<OpDeclaration> arithmeticOps();
std::vector<OpDeclaration> copyingOps();
std::vector<OpDeclaration> creationOps();
std::vector<OpDeclaration> elementwiseOps();
std::vector<OpDeclaration> reductionOps();
std::vector<OpDeclaration> specialOps();
std::vector<OpDeclaration> viewOps();

inline constexpr std::array kFamilies{arithmeticOps, copyingOps, creationOps, elementwiseOps,
                                      reductionOps,  specialOps, viewOps};

}  // namespace tandem::internal
