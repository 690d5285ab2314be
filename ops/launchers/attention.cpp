#include "ops/launchers/attention.h"

namespace tandem::internal {
namespace {

bool suitsKernel(const AttentionInputs& in, bool isGradient) {
  // The CPU gives each query a lane. With fewer, products that stream the keys are faster.
  if (LaunchContext::current().isCpu()) return in.q.sizeAt(3) >= 8;
  const int64_t width = in.q.sizeAt(4);
  return !isGradient && sizeOf(in.q.dataType()) == 2 && in.mask == nullptr && !in.options.causalOffset &&
         width % 8 == 0 && width <= 128 && in.v.sizeAt(4) == width;
}

NDArray withContiguousRows(const NDArray& x, DataType type) {
  return x.dataType() == type && x.strideAt(4) == 1 ? x : denseAs(x, type);
}

// `results` is the result, or else the three gradients. They are dense, and of the kernel's dtype.
bool run(const AttentionInputs& in, const NDArray* dOut, List<const NDArray*> results) {
  const DataType type = results[0]->dataType();
  const NDArray q = withContiguousRows(in.q, type);
  const NDArray k = withContiguousRows(in.k, type);
  const NDArray v = withContiguousRows(in.v, type);
  const NDArray out = dOut != nullptr ? withContiguousRows(*dOut, type) : *results[0];
  const NDArray mask = in.mask != nullptr ? *in.mask : q;
  bool isDone = true;
  launch(results, {&q, &k, &v, &mask, dOut != nullptr ? &out : nullptr}, [&](const Launch& kernels) {
    const auto operandOf = [&](const NDArray& array) {
      AttentionParams::Operand operand{kernels.data(array)};
      for (int axis = 0; axis < 5; ++axis) operand.strides[axis] = array.sizeAt(axis) == 1 ? 0 : array.strideAt(axis);
      return operand;
    };
    AttentionParams params{type,         q.sizeAt(0),  q.sizeAt(1),   q.sizeAt(2), q.sizeAt(3),
                           k.sizeAt(3),  q.sizeAt(4),  v.sizeAt(4),   in.options,  operandOf(q),
                           operandOf(k), operandOf(v), operandOf(out)};
    if (in.mask != nullptr) params.mask = operandOf(mask), params.maskType = mask.dataType();
    if (dOut != nullptr) {
      params.dq = operandOf(*results[0]);
      params.dk = operandOf(*results[1]);
      params.dv = operandOf(*results[2]);
    }
    params.isDone = &isDone;
    kernels.run(params);
  });
  return isDone;
}

}  // namespace

bool attendInKernel(const AttentionInputs& inputs, const NDArray& out) {
  bool isDone = false;
  if (!suitsKernel(inputs, false)) return isDone;
  writeDense(out, storageTypeOn(LaunchContext::current(), out.dataType()),
             [&](const NDArray& to) { isDone = run(inputs, nullptr, {&to}); });
  return isDone;
}

std::vector<NDArray> attentionGradientsInKernel(const AttentionInputs& inputs, const NDArray& dOut) {
  if (!suitsKernel(inputs, true)) return {};
  const auto like = [](const NDArray& x) { return NDArrayFactory::empty(x.shape(), computeTypeOf(x.dataType())); };
  std::vector gradients{like(inputs.q), like(inputs.k), like(inputs.v)};
  const std::array reads{&inputs.q, &inputs.k, &inputs.v, &dOut, inputs.mask};
  runRepeatably(std::span(reads).first(inputs.mask != nullptr ? 5 : 4),
                {gradients.data(), &gradients[1], &gradients[2]}, [options = inputs.options](auto from, auto to) {
                  run({*from[0], *from[1], *from[2], from.size() > 4 ? from[4] : nullptr, options}, from[3], to);
                });
  return gradients;
}

}  // namespace tandem::internal
