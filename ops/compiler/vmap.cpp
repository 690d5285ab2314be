#include <tandem/array/NDArrayFactory.h>

#include "array/fail.h"
#include "ops/compiler/RecordedFunction.h"
#include "ops/schema/axes.h"

namespace tandem {

using namespace internal;

int64_t internal::commonLengthOf(const char* user, List<NDArray> arrays) {
  for (const NDArray& array : arrays) {
    if (array.rankOf() == 0) fail(Status::BAD_RANK, user, ": a 0-d array has no axis to go along");
    if (array.sizeAt(0) != arrays[0].sizeAt(0))
      fail(Status::BAD_SHAPE, user, ": the arrays ", arrays[0].shape(), " and ", array.shape(),
           " differ in their first axis");
  }
  return arrays[0].sizeAt(0);
}

NDArray internal::exampleSliceOf(const NDArray& array, bool isLast) {
  if (array.sizeAt(0) > 0) return array.slice({isLast ? -1 : 0});
  return NDArrayFactory::zeros(replaceDims(array.shape(), 0, 1, {}), array.dataType());
}

Arrays vmap(const ArrayFunction& function, List<NDArray> batches) {
  if (batches.empty()) fail(Status::BAD_ARGUMENTS, "vmap: needs at least one array to map over");
  const int64_t batch = commonLengthOf("vmap", batches);
  Arrays examples;
  for (const NDArray& array : batches) examples.push_back(exampleSliceOf(array, false));
  RecordedFunction recorded("vmap", function, examples);
  if (!recorded.drawSteps().empty())
    fail(Status::BAD_INPUT, "vmap: the function draws from a Generator. Draw for the whole batch, and pass that in");
  for (size_t i = 0; i < batches.size(); ++i) {
    if (recorded.writes(i))
      fail(Status::BAD_OUTPUT, "vmap: the function writes into argument ", i, ". Write into a copy of it");
  }
  Arrays inputs(batches.begin(), batches.end());
  for (NDArray& captured : recorded.takeCaptured()) inputs.push_back(std::move(captured));
  return recorded.runOnBatch(inputs, batch);
}

}  // namespace tandem
