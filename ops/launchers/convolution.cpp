#include "ops/launchers/convolution.h"

#include <algorithm>
#include <optional>

#include "array/layout.h"

namespace tandem::internal {

void convolveInto(ConvolutionParams::Role result, std::array<NDArray, 3> operands, const NDArray* bias,
                  const Windows& windows, int64_t groups) {
  const NDArray out = operands[result];
  if (std::ranges::any_of(operands, &NDArray::isEmpty)) return void(out.assign(bias != nullptr ? *bias : NDArray(0)));
  const LaunchContext context = LaunchContext::current();
  const DataType type = storageTypeOn(context, out.dataType());
  // The CPU packs the weights from any layout, and caches that copy.
  const auto mayBeStrided = [&](int role) { return role == ConvolutionParams::WEIGHT && context.isCpu(); };
  for (int role = 0; role < 3; ++role) {
    if (role != result)
      operands[role] = mayBeStrided(role) ? asType(operands[role], type) : denseAs(operands[role], type);
  }
  const std::optional<NDArray> denseBias = bias != nullptr ? std::optional(denseAs(*bias, type)) : std::nullopt;
  writeDense(out, type, [&](const NDArray& to) {
    operands[result] = to;
    const NDArray* reads[] = {&operands[(result + 1) % 3], &operands[(result + 2) % 3],
                              denseBias ? &*denseBias : nullptr};
    launch({&to}, reads, [&](const Launch& kernels) {
      ConvolutionParams params{result,
                               type,
                               {},
                               denseBias ? kernels.data(*denseBias) : nullptr,
                               {},
                               groups,
                               &operands[ConvolutionParams::WEIGHT].dataBuffer()};
      std::ranges::copy(windows, params.windows);
      for (int role = 0; role < 3; ++role) {
        const NDArray& array = operands[role];
        ConvolutionParams::Operand& operand = params.operands[role];
        operand.data = kernels.data(array);
        std::ranges::copy(extentsOf(array), operand.extents);
        // A dense array may have any stride along an axis of extent 1.
        std::ranges::copy(mayBeStrided(role) ? array.strides() : Shape(ShapeInfo(type, array.shape()).strides()),
                          operand.strides);
      }
      kernels.run(params);
    });
  });
}

}  // namespace tandem::internal
