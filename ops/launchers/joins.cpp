#include "ops/launchers/joins.h"

#include <algorithm>

namespace tandem::internal {
namespace {

// Returns whether the output is the inputs' bytes one after the other, in parts too small to be worth a kernel each.
bool joinsSmallRuns(List<const NDArray*> parts, int axis, const NDArray& out) {
  constexpr int64_t kSmall = 4096;
  const auto isRun = [&](const NDArray* part) { return part->dataType() == out.dataType() && part->isContiguous(); };
  return LaunchContext::current().isCpu() && out.lengthOf() <= kSmall * std::ssize(parts) && out.isContiguous() &&
         gridAround(out.shape(), axis).i == 1 && std::ranges::all_of(parts, isRun);
}

}  // namespace

void joinInto(List<const NDArray*> parts, int axis, const NDArray& out) {
  if (joinsSmallRuns(parts, axis, out)) {
    return launch({&out}, parts, [&](const Launch& kernels) {
      std::byte* to = kernels.data(out);
      for (const NDArray* part : parts) {
        if (!part->isEmpty()) to = std::copy_n(kernels.data(*part), part->lengthOf() * sizeOf(out.dataType()), to);
      }
    });
  }
  prefetch(parts);
  for (int64_t start = 0; const NDArray* input : parts) {
    const NDArray part = input->rankOf() < out.rankOf() ? unsqueezed(*input, oneAxis(axis)) : *input;
    narrowed(out, axis, start, part.sizeAt(axis)).assign(part);
    start += part.sizeAt(axis);
  }
}

}  // namespace tandem::internal
