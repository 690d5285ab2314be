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

inline constexpr std::array kFamilies{arithmeticOps, copyingOps, creationOps, elementwiseOps, reductionOps, specialOps};

}  // namespace tandem::internal
