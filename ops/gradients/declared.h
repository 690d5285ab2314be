// The gradients that take more than a line, for the declarations to name.
#pragma once

#include <tandem/ops/OpDeclaration.h>

#include "ops/helpers/jobs.h"

namespace tandem::internal {

inline OpDeclaration withGradient(OpDeclaration op, Gradient gradient) {
  op.gradient = std::move(gradient);
  return op;
}

/// For an op that gives views, or whose helper uses nothing but ops: a tape follows what it does.
inline OpDeclaration seenThrough(OpDeclaration op) {
  op.gradient.steps = op.cpu ? op.cpu : [](const Context&) {};
  return op;
}

/// The op `<name>_bp`, which takes the op's inputs and then dOut, and gives what the op's `backward` does.
OpDeclaration explicitGradientOf(const OpDeclaration& forward, const Accuracy& accuracy);

namespace gradients {

// reductions.cpp
Gradient sum();
/// Nothing for a fold that does not give floats.
Gradient fold(Fold fold, bool root);
Gradient cumsum();
Gradient cumprod();
Gradient softmax(bool logarithm);
Gradient layerNorm();

// indexing.cpp
Gradient join(bool stacks);
Gradient gather();
Gradient gatherNd();
Gradient takeAlongAxis();
Gradient scatter(Scatter::Mode mode);
Gradient booleanMask();
Gradient maskAssign();
/// For sums by segment: which input has the terms, and which their segments.
Gradient segmentSum(int terms, int segments);
Gradient sort();
Gradient topK();

// matrices.cpp
Gradient multiply();
Gradient product();
Gradient vecdot();
Gradient cholesky();
Gradient lu();
Gradient solve(bool triangular);
Gradient inverse();
Gradient determinant();
Gradient slogdet();
Gradient qr();
Gradient svd();
Gradient eigh();
Gradient pinv();
Gradient lstsq();

}  // namespace gradients
}  // namespace tandem::internal
