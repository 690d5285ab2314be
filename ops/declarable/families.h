#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <vector>

namespace tandem::internal {

using Declarations = std::vector<OpDeclaration>;

// Each appends the ops of the file of its name.
void declareActivations(Declarations& family);
void declareArithmetic(Declarations& family);
void declareArrangements(Declarations& family);
void declareArrayIndexing(Declarations& family);
void declareAttention(Declarations& family);
void declareBinary(Declarations& family);
void declareChannelNorms(Declarations& family);
void declareCloseness(Declarations& family);
void declareComplexNumbers(Declarations& family);
void declareConvolutions(Declarations& family);
void declareCopying(Declarations& family);
void declareCorrelations(Declarations& family);
void declareCreation(Declarations& family);
void declareCrossEntropy(Declarations& family);
void declareDecompositions(Declarations& family);
void declareDistributions(Declarations& family);
void declareEigenproblems(Declarations& family);
void declareEinsum(Declarations& family);
void declareElementwise(Declarations& family);
void declareFourier(Declarations& family);
void declareIndexing(Declarations& family);
void declareJoining(Declarations& family);
void declareLayers(Declarations& family);
void declareLeastSquares(Declarations& family);
void declareLinear(Declarations& family);
void declareLogic(Declarations& family);
void declareLosses(Declarations& family);
void declareMasks(Declarations& family);
void declareMatrices(Declarations& family);
void declareMatrixExponential(Declarations& family);
void declareMissingValues(Declarations& family);
void declareNormalizations(Declarations& family);
void declareNorms(Declarations& family);
void declareOptimizerSteps(Declarations& family);
void declareOrdering(Declarations& family);
void declarePatches(Declarations& family);
void declarePooling(Declarations& family);
void declareQuantiles(Declarations& family);
void declareRandom(Declarations& family);
void declareRectifiers(Declarations& family);
void declareRecurrent(Declarations& family);
void declareReductions(Declarations& family);
void declareScans(Declarations& family);
void declareSeries(Declarations& family);
void declareSets(Declarations& family);
void declareShortTime(Declarations& family);
void declareSolvers(Declarations& family);
void declareSpecial(Declarations& family);
void declareStatistics(Declarations& family);
void declareViews(Declarations& family);
void declareWindows(Declarations& family);

struct Family {
  /// The heading of the ops that do not name another.
  const char* title;
  void (*declare)(Declarations&);
};

inline constexpr Family kFamilies[] = {
    {"Activations", declareActivations},
    {"Activations", declareNormalizations},
    {"Activations", declareRectifiers},
    {"Arithmetic", declareArithmetic},
    {"Arithmetic", declareBinary},
    {"Comparisons and bits", declareCloseness},
    {"Comparisons and bits", declareLogic},
    {"Complex numbers", declareComplexNumbers},
    {"Convolution and pooling", declareConvolutions},
    {"Convolution and pooling", declarePatches},
    {"Convolution and pooling", declarePooling},
    {"Copies", declareCopying},
    {"Creation", declareCreation},
    {"Decompositions", declareDecompositions},
    {"Decompositions", declareEigenproblems},
    {"Decompositions", declareLeastSquares},
    {"Elementary functions", declareElementwise},
    {"Fourier transforms", declareFourier},
    {"Indexing", declareArrayIndexing},
    {"Indexing", declareIndexing},
    {"Indexing", declareMasks},
    {"Joining and padding", declareJoining},
    {"Layers", declareAttention},
    {"Layers", declareChannelNorms},
    {"Layers", declareLayers},
    {"Layers", declareRecurrent},
    {"Losses", declareCrossEntropy},
    {"Losses", declareLosses},
    {"Matrices", declareArrangements},
    {"Matrices", declareEinsum},
    {"Matrices", declareLinear},
    {"Matrices", declareMatrices},
    {"Matrices", declareMatrixExponential},
    {"Norms", declareNorms},
    {"Optimizers' steps", declareOptimizerSteps},
    {"Ordering", declareOrdering},
    {"Ordering", declareQuantiles},
    {"Ordering", declareSets},
    {"Random numbers", declareRandom},
    {"Reductions", declareReductions},
    {"Scans", declareScans},
    {"Series", declareSeries},
    {"Signals", declareCorrelations},
    {"Signals", declareShortTime},
    {"Signals", declareWindows},
    {"Solvers", declareSolvers},
    {"Special functions", declareDistributions},
    {"Special functions", declareSpecial},
    {"Statistics", declareMissingValues},
    {"Statistics", declareStatistics},
    {"Views", declareViews},
};

}  // namespace tandem::internal
