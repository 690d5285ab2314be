#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <vector>

namespace tandem::internal {

TND_API std::vector<OpDeclaration> arithmeticOps();
TND_API std::vector<OpDeclaration> elementwiseOps();
TND_API std::vector<OpDeclaration> logicOps();
TND_API std::vector<OpDeclaration> specialOps();
TND_API std::vector<OpDeclaration> activationOps();
TND_API std::vector<OpDeclaration> reductionOps();
TND_API std::vector<OpDeclaration> scanOps();
TND_API std::vector<OpDeclaration> seriesOps();
TND_API std::vector<OpDeclaration> creationOps();
TND_API std::vector<OpDeclaration> copyingOps();
TND_API std::vector<OpDeclaration> viewOps();
TND_API std::vector<OpDeclaration> joiningOps();
TND_API std::vector<OpDeclaration> indexingOps();
TND_API std::vector<OpDeclaration> orderingOps();
TND_API std::vector<OpDeclaration> randomOps();
TND_API std::vector<OpDeclaration> matrixOps();
TND_API std::vector<OpDeclaration> solverOps();
TND_API std::vector<OpDeclaration> decompositionOps();
TND_API std::vector<OpDeclaration> gradientOps();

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
