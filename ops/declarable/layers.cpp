// embedding and dropout.
#include <tandem/ops/indexing.h>
#include <tandem/ops/random.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/math/formulas/Layers.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {
namespace {

struct Embedding {
  std::optional<int64_t> paddingIndex;
};

void declareEmbedded(Context& call) {
  const NDArray& weight = call.input(1);
  if (weight.rankOf() != 2) fail(Status::BAD_RANK, "weight must be a matrix, but has shape ", weight.shape());
  if (const auto row = call.args<Embedding>().paddingIndex;
      row && (*row < -weight.sizeAt(0) || *row >= weight.sizeAt(0)))
    fail(Status::BAD_PARAMS, "paddingIndex ", *row, " is not a row of weight ", weight.shape());
  Shape extents = call.input(0).shape();
  extents.push_back(weight.sizeAt(1));
  call.declareOutput(extents, weight.dataType(), 'c');
}

void embeddingBackward(const Context& call, Backward& grads) {
  const NDArray dWeight = addedIntoZeros(call.input(1).shape(), 0, {call.input(0)}, widened(grads.dOut(0)));
  if (const auto row = call.args<Embedding>().paddingIndex) dWeight[*row].assign(0);
  grads.give(1, dWeight);
}

struct Dropout {
  int64_t seed = 0;
  int64_t counter = 0;
  double p = 0.5;
};

void dropout(const Context& call) {
  const auto& [seed, counter, p] = call.args<Dropout>();
  const NDArray& x = call.input(0);
  // A rank of 0 has no shape to ask for.
  const NDArray draws = ops::random_uniform({seed, counter}, 0, 1, {x.lengthOf()}).reshape(x.shape());
  map<math::Dropout>(computeTypeOf(x.dataType()), {x, draws, double{static_cast<float>(p)}, p < 1 ? 1 / (1 - p) : 0},
                     call.output(0));
}

void dropoutBackward(const Context& call, Backward& grads) {
  const auto& [seed, counter, p] = call.args<Dropout>();
  grads.give(0,
             builtInOp("dropout").evaluateNamed({grads.dOut(0)}, {{"seed", seed}, {"counter", counter}, {"p", p}})[0]);
}

OpDeclaration dropoutOp() {
  return {
      .name = "dropout",
      .doc =
          "x with each element made 0 with probability p, and the others divided by 1 - p. The draws depend on the "
          "elements' positions, and not on the layout or the dtype.",
      .family = "Random numbers",
      .accuracy = {1.5, 1.5},
      .inputs = {{"x", kFloats}},
      .tArgs = {argument("p", &Dropout::p).byNameOnly()},
      .iArgs = {argument("seed", &Dropout::seed).required(), argument("counter", &Dropout::counter).required()},
      .inPlace = true,
      .shape =
          [](Context& call) {
            if (const double p = call.args<Dropout>().p; !(p >= 0 && p <= 1))
              fail(Status::BAD_PARAMS, "p must be from 0 to 1, not ", p);
            declareLikeInput(call);
          },
      .kernel = dropout,
      .gradient = {dropoutBackward, Keep::NOTHING},
  };
}

}  // namespace

void declareLayers(Declarations& family) {
  family.push_back({
      .name = "embedding",
      .doc = "The rows of weight that the indices name. Row paddingIndex gets no gradient. Throws if an index is "
             "negative or "
             "out of range.",
      .inputs = {{"indices", kIntegers}, {"weight", kFloats}},
      .iArgs = {argument("paddingIndex", &Embedding::paddingIndex)},
      .shape = declareEmbedded,
      .checkValues = [](const Context& call) { checkBelow(call.input(0), call.input(1).sizeAt(0), "indices"); },
      .kernel = [](const Context& call) { gatherInto(call.input(1), 0, {call.input(0)}, call.output(0)); },
      .gradient = {embeddingBackward, Keep::INDICES},
  });
  family.push_back(dropoutOp());
}

}  // namespace tandem::internal
