#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <vector>

namespace tandem::internal {

std::vector<OpDeclaration> arithmeticOps();
std::vector<OpDeclaration> elementwiseOps();
std::vector<OpDeclaration> logicOps();
std::vector<OpDeclaration> specialOps();
std::vector<OpDeclaration> activationOps();
std::vector<OpDeclaration> reductionOps();
std::vector<OpDeclaration> scanOps();
std::vector<OpDeclaration> seriesOps();
std::vector<OpDeclaration> creationOps();
std::vector<OpDeclaration> copyingOps();
std::vector<OpDeclaration> viewOps();
std::vector<OpDeclaration> joiningOps();
std::vector<OpDeclaration> indexingOps();
std::vector<OpDeclaration> orderingOps();
std::vector<OpDeclaration> randomOps();
std::vector<OpDeclaration> matrixOps();
std::vector<OpDeclaration> solverOps();
std::vector<OpDeclaration> decompositionOps();
std::vector<OpDeclaration> gradientOps();

/// One of matrixOps().
OpDeclaration einsumOp();

struct Family {
  const char* title;
  std::vector<OpDeclaration> (*declare)();
};

inline constexpr Family kFamilies[] = {
    {"Arithmetic", arithmeticOps},
    {"Elementary functions", elementwiseOps},
    {"Comparisons and bits", logicOps},
    {"Special functions", specialOps},
    {"Activations", activationOps},
    {"Reductions", reductionOps},
    {"Scans", scanOps},
    {"Series", seriesOps},
    {"Creation", creationOps},
    {"Copies", copyingOps},
    {"Views", viewOps},
    {"Joining and padding", joiningOps},
    {"Indexing", indexingOps},
    {"Ordering", orderingOps},
    {"Random numbers", randomOps},
    {"Matrices", matrixOps},
    {"Solvers", solverOps},
    {"Decompositions", decompositionOps},
    {"Gradients", gradientOps},
};

}  // namespace tandem::internal
