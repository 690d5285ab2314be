#include "ops/launchers/indices.h"
#include "ops/launchers/reductions.h"
#include "ops/launchers/valueChecks.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/scans.h>

#include <algorithm>
#include <iomanip>

#include "array/MemoryListener.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/parts.h"
#include "ops/helpers/index/indexing.h"

namespace tandem::internal {

using enum DataType;

namespace {

// Each thread counts and lists one chunk of a mask.
int64_t chunkLength() { return LaunchContext::current().isCpu() ? 4096 : Chunks::kOnDevice; }

// Planning a reduction would take longer than looking at a few indices on the host.
bool areFewAndInRange(const NDArray& indices, int64_t extent) {
  constexpr int64_t kFew = 512;
  const std::byte* memory = Coherence::hostOnlyAddress(*indices.dataBuffer());
  if (indices.lengthOf() > kFew || indices.dataType() != INT64 || memory == nullptr || !indices.isContiguous() ||
      !LaunchContext::current().isCpu() || memoryListener() != nullptr)
    return false;
  const int64_t* first = reinterpret_cast<const int64_t*>(memory) + indices.offset();
  return std::all_of(first, first + indices.lengthOf(),
                     [&](int64_t index) { return index >= -extent && index < extent; });
}

}  // namespace

void checkIndices(const NDArray& indices, const Shape& extents, int axis) {
  if (indices.isEmpty() || areFewAndInRange(indices, extents[axis])) return;
  const auto extent = static_cast<uint64_t>(extents[axis]);
  if (indices.lengthOf() > 1 &&
      reduced(ReduceOp::REACH, indices, allAxes(indices.rankOf()), UINT64).e<uint64_t>() < extent)
    return;
  const auto [least, greatest] = rangeOf(indices);
  if (-least <= extent && greatest < extent) return;
  fail(Status::BAD_INPUT, "index ", std::setprecision(20), greatest >= extent ? greatest : least,
       " is out of range for axis ", axis, " of shape ", extents);
}

int64_t checkBelow(const NDArray& values, int64_t limit, std::string_view name) {
  if (values.isEmpty()) return -1;
  const auto [least, greatest] = rangeOf(values);
  if (least < 0) fail(Status::BAD_INPUT, name, " must not be negative, but one is ", std::setprecision(20), least);
  if (greatest >= limit)
    fail(Status::BAD_INPUT, name, " must be below ", limit, ", but one is ", std::setprecision(20), greatest);
  return static_cast<int64_t>(greatest);
}

// Divides each position by the extents, from the last axis to the first.
void writeCoordinates(const NDArray& positions, const Shape& extents, const NDArray& coords) {
  NDArray rest = positions;
  for (auto axis = std::ssize(extents) - 1; axis > 0; --axis) {
    const NDArray row = coords.slice({axis});
    const NDArray quotient = axis == 1 ? coords.slice({0}) : NDArrayFactory::empty(positions.shape(), INT64);
    ops::floordiv(rest, extents[axis], quotient);
    ops::multiply(quotient, extents[axis], row);
    ops::subtract(rest, row, row);
    rest = quotient;
  }
}

Addressed addressLeading(const NDArray& array, int count, const NDArray& positions) {
  if (count == 1) return {array, {positions}};
  const Shape leading(List<int64_t>(extentsOf(array).first(count)));
  const Shape merged = replaceDims(array.shape(), 0, count, {ShapeInfo(BOOL, leading).length()});
  if (positions.isEmpty() && !array.isEmpty()) return {array, std::vector(std::max(count, 1), positions)};
  if (stridesForReshape(array, merged)) return {array.reshape(merged), {positions}};
  const NDArray coords = NDArrayFactory::empty({count, positions.lengthOf()}, INT64);
  writeCoordinates(positions, leading, coords);
  return {array, {coords.begin(), coords.end()}};
}

void fillMasked(const NDArray& target, const NDArray& mask, const NDArray& row) {
  if (target.dataType() == COMPLEX128) return fillMasked(pairsOf(target), mask, pairsOf(asType(row, COMPLEX128)));
  const NDArray flags = denseAs(mask, BOOL);
  const NDArray values = denseAs(row.broadcastTo(replaceDims(target.shape(), 0, mask.rankOf(), {})), target.dataType());
  launchSparse(target, {&flags, &values}, [&](const Launch& kernels) {
    kernels.run(FillMasked{{bitsTypeOf(target.dataType())},
                           kernels.data<uint8_t>(flags),
                           kernels.data(values),
                           kernels.data(target),
                           values.lengthOf()},
                {.j = flags.lengthOf(), .k = values.lengthOf()});
  });
}

NonzeroCounts countNonzero(const NDArray& x) {
  if (x.isEmpty()) return {};
  const NDArray mask = denseAs(x, BOOL);
  const NDArray counts = NDArrayFactory::empty({ceilDiv(mask.lengthOf(), chunkLength())}, INT64);
  launch({&counts}, {&mask}, [&](const Launch& kernels) {
    const Chunks chunks{kernels.data<uint8_t>(mask), mask.lengthOf(), chunkLength()};
    kernels.run(CountChunks{{BOOL}, chunks, kernels.data<int64_t>(counts)}, {.j = counts.lengthOf()});
  });
  return {mask, ops::cumsum(counts)};
}

NDArray listNonzero(const NonzeroCounts& counts, int64_t total) {
  NDArray positions = NDArrayFactory::empty({total}, INT64);
  if (total > 0) listNonzero(counts, positions);
  return positions;
}

void listNonzero(const NonzeroCounts& counts, const NDArray& positions) {
  launch({&positions}, {&counts.mask, &counts.ends}, [&](const Launch& kernels) {
    const Chunks chunks{kernels.data<uint8_t>(counts.mask), counts.mask.lengthOf(), chunkLength()};
    kernels.run(ListChunks{{BOOL}, chunks, kernels.data<int64_t>(counts.ends), kernels.data<int64_t>(positions)},
                {.j = counts.ends.lengthOf()});
  });
}

NDArray nonzeroPositions(const NDArray& x) {
  const NonzeroCounts counts = countNonzero(x);
  return listNonzero(counts, counts.total());
}

void searchRows(const NDArray& sorted, const NDArray& values, DataType type, bool right, const NDArray& out) {
  if (sorted.isEmpty()) {
    out.assign(0);
    return;
  }
  const DataType wide = isFloat(type) ? computeTypeOf(type) : type == UINT32 ? INT64 : sizeOf(type) < 4 ? INT32 : type;
  // A few values probe the rows where they are, and for many it pays to convert them first.
  const NDArray rows = values.sizeAt(1) < sorted.sizeAt(1) / 64 ? sorted : denseAs(sorted, wide);
  const NDArray wanted = denseAs(values, wide);
  writeDense(out, INT64, [&](const NDArray& positions) {
    launch({&positions}, {&rows, &wanted}, [&](const Launch& kernels) {
      kernels.run(Search{{wide},
                         kernels.data(rows),
                         rows.dataType(),
                         rows.strideAt(0),
                         rows.strideAt(1),
                         rows.sizeAt(1),
                         kernels.data(wanted),
                         wanted.sizeAt(1),
                         right,
                         kernels.data<int64_t>(positions)},
                  {wanted.sizeAt(0), wanted.sizeAt(1)});
    });
  });
}

}  // namespace tandem::internal
