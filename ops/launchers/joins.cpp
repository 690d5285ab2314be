#include "ops/launchers/joins.h"

#include <algorithm>
#include <vector>

#include "ops/helpers/params/join.h"

namespace tandem::internal {
namespace {

bool areDense(List<const NDArray*> parts, const NDArray& out) {
  const auto isDense = [&](const NDArray* part) { return part->dataType() == out.dataType() && part->isContiguous(); };
  return out.isContiguous() && std::ranges::all_of(parts, isDense);
}

// Returns whether the output is the inputs' bytes one after the other, in parts too small to be worth a kernel each.
bool joinsSmallRuns(List<const NDArray*> parts, int axis, const NDArray& out) {
  constexpr int64_t kSmall = 4096;
  return out.lengthOf() <= kSmall * std::ssize(parts) && gridAround(out.shape(), axis).i == 1 && areDense(parts, out);
}

int64_t bytesOf(const NDArray* array) { return array->lengthOf() * sizeOf(array->dataType()); }

void joinInOneLaunch(List<const NDArray*> parts, int axis, const NDArray& out) {
  const int64_t rows = gridAround(out.shape(), axis).i;
  launch({&out}, parts, [&](const Launch& kernels) {
    std::vector<JoinParams::Part> table;
    for (const NDArray* part : parts) {
      if (!part->isEmpty()) table.push_back({kernels.data(*part), bytesOf(part) / rows});
    }
    kernels.run(JoinParams{table, kernels.data(out), rows, bytesOf(&out) / rows});
  });
}

}  // namespace

void joinInto(List<const NDArray*> parts, int axis, const NDArray& out) {
  if (!LaunchContext::current().isCpu()) {
    if (areDense(parts, out) &&
        std::ranges::all_of(parts, [](const NDArray* part) { return bytesOf(part) <= INT32_MAX; }))
      return joinInOneLaunch(parts, axis, out);
  } else if (joinsSmallRuns(parts, axis, out)) {
    return launch({&out}, parts, [&](const Launch& kernels) {
      std::byte* to = kernels.data(out);
      for (const NDArray* part : parts) {
        if (!part->isEmpty()) to = std::copy_n(kernels.data(*part), bytesOf(part), to);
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
