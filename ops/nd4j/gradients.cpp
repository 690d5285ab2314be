// The ops whose names end in _bp and _grad run their forward op under a tape.
#include "Dialect.h"
#include "common.h"

namespace tandem::dialect {
namespace {

// A reduction's dOut may have the reduced axes or lack them.
NDArray seedFor(const NDArray& result, const NDArray& dOut) {
  if (dOut.lengthOf() == 1) return as(dOut.reshape({}), result.dataType()).broadcastTo(result.shape());
  if (dOut.squeeze().shape() != result.squeeze().shape()) requireShape("dOut", dOut, result.shape());
  return as(dOut, result.dataType()).reshape(result.shape());
}

}  // namespace

Arrays gradientsOf(const Function& forward, Call call, const Arrays& dOuts, int count) {
  Tape tape;
  Arrays sources;
  for (int index = 0; index < (count == kAll ? std::ssize(call.inputs) : count); ++index) {
    // A copy has a gradient of its own, even if the caller gave one array twice.
    sources.push_back(call[index].cast(floatTypeOf(isFloat(call[index].dataType()) ? call[index] : dOuts[0])));
    tape.watch(call.inputs[index] = sources.back());
  }
  const Arrays results = forward(call);
  if (dOuts.size() == 1) return tape.gradient(results[0], sources, seedFor(results[0], dOuts[0]));
  NDArray total = 0.0;
  for (size_t index = 0; index < dOuts.size(); ++index)
    total = total + (results.at(index) * seedFor(results.at(index), dOuts[index])).sum();
  return tape.gradient(total, sources);
}

Function backwardOf(Function forward, int count, int dOutPosition) {
  return [=, forward = std::move(forward)](Call call) -> OpResults {
    const int64_t position = dOutPosition < 0 ? std::ssize(call.inputs) + dOutPosition : dOutPosition;
    const NDArray dOut = call[position];
    call.inputs.erase(call.inputs.begin() + position);
    return gradientsOf(forward, call, {dOut}, count);
  };
}

}  // namespace tandem::dialect
