// Ops that find, read or write the elements where a mask is true.
#include <tandem/ops/indexing.h>
#include <tandem/ops/reductions.h>

#include "ops/declarable/common.h"
#include "ops/declarable/updates.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/valueChecks.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

using enum DataType;

// For a shape function: returns how many elements are not zero, and saves the counts for savedPositions().
int64_t countAndSave(Context& call, const NDArray& x) {
  const NonzeroCounts counts = countNonzero(x);
  call.saveIntermediate(counts.mask);
  call.saveIntermediate(counts.ends);
  return counts.total();
}

NDArray savedPositions(const Context& call, int64_t count) {
  return listNonzero({call.intermediate(0), call.intermediate(1)}, count);
}

// Returns the shape of x[mask] when the mask has `count` true elements.
Shape maskedShape(const Context& call, int64_t count) {
  return replaceDims(call.input(0).shape(), 0, call.input(1).rankOf(), {count});
}

OpDeclaration booleanMaskOp() {
  return {
      .name = "boolean_mask",
      .doc = "x[mask]: the elements or slices where a mask of x's first axes is true, in C order.",
      .inputs = {{"x", kAnyOrComplex}, {"mask", {BOOL}}},
      .valueDependentShape = true,
      .shape =
          [](Context& call) {
            checkLeads(call.input(1), "mask", call.input(0));
            call.declareOutput(maskedShape(call, countAndSave(call, call.input(1))), call.input(0).dataType(), 'c');
          },
      .kernel =
          [](const Context& call) {
            const NDArray& out = call.output(0);
            const auto [view, indices] =
                addressLeading(call.input(0), call.input(1).rankOf(), savedPositions(call, out.sizeAt(0)));
            gatherInto(view, 0, indices, out);
          },
      .gradient = {[](const Context& call, Backward& grads) {
                     const NDArray dx = zeros(call.input(0).shape(), call.output(0).dataType());
                     grads.give(0, ops::boolean_mask_assign(dx, call.input(1), grads.dOut(0), dx));
                   },
                   Keep::INDICES},
  };
}

// Values without the first axis are the same for every position, so nothing need be counted.
bool hasOneRow(const Context& call) {
  return call.input(2).rankOf() <= call.input(0).rankOf() - call.input(1).rankOf();
}

void declareMaskAssign(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& values = call.input(2);
  checkLeads(call.input(1), "mask", x);
  // How many rows the values need is known only once the mask has been counted.
  const Shape row = replaceDims(x.shape(), 0, call.input(1).rankOf(), {});
  checkUpdates(values, "values", hasOneRow(call) ? row : maskedShape(call, values.sizeAt(0)), x.dataType());
  call.declareOutput(x.shape(), x.dataType(), 'c');
}

void checkMaskedValues(const Context& call) {
  const DataType type = call.input(0).dataType();
  if (!hasOneRow(call))
    checkUpdates(call.input(2), "values", maskedShape(call, ops::count_nonzero(call.input(1)).e<int64_t>()), type);
  checkValuesFit(call.input(2), type);
}

void maskAssign(const Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& out = call.output(0);
  const NDArray mask = apartFrom(out, call.input(1));
  const NDArray values = asType(apartFrom(out, call.input(2)), x.dataType());
  const auto putInto = [&](const NDArray& target) {
    const auto [view, indices] = addressLeading(target, mask.rankOf(), nonzeroPositions(mask));
    scatterInto(ScatterParams::REPLACE, view, 0, indices, values);
  };
  if (worksInPlace(call)) {
    if (hasOneRow(call) && out.isContiguous()) return fillMasked(out, mask, values);
    // Where the order of the elements does not matter, a transposed array is as good as a dense one.
    if (values.rankOf() == 0 && mask.rankOf() == out.rankOf() && out.isContiguous('f'))
      return fillMasked(out.transpose(), mask.transpose(), values);
    return putInto(out);
  }
  if (hasOneRow(call)) {
    return map<math::Select>(x.dataType(), {unsqueezed(mask, allAxes(x.rankOf()) & ~allAxes(mask.rankOf())), values, x},
                             out);
  }
  writeAtomically(call, x.dataType(), [&](const NDArray& target) { putInto(target.assign(x)); });
}

OpDeclaration maskAssignOp() {
  return {
      .name = "boolean_mask_assign",
      .doc = "x after x[mask] = values. Give x as the output to change it in place.",
      .inputs = {{"x", kAnyOrComplex}, {"mask", {BOOL}}, {"values", kAnyOrComplex}},
      .inPlace = true,
      .shape = declareMaskAssign,
      .checkValues = checkMaskedValues,
      .kernel = maskAssign,
      .gradient = {[](const Context& call, Backward& grads) {
                     if (grads.needs(0)) grads.give(0, ops::boolean_mask_assign(grads.dOut(0), call.input(1), 0));
                     if (grads.needs(2)) grads.give(2, ops::boolean_mask(grads.dOut(0), call.input(1)));
                   },
                   Keep::INDICES},
  };
}

void nonzero(const Context& call) {
  const NDArray& x = call.input(0);
  const NonzeroCounts counts{call.intermediate(0), call.intermediate(1)};
  if (x.rankOf() == 1) return writeDense(call.output(0), INT64, [&](const NDArray& to) { listNonzero(counts, to); });
  const NDArray positions = savedPositions(call, call.output(0).sizeAt(1));
  writeAtomically(call, INT64, [&](const NDArray& coords) { writeCoordinates(positions, x.shape(), coords); });
}

OpDeclaration nonzeroOp() {
  return {
      .name = "nonzero",
      .doc = "The coordinates of the elements that are not zero, in C order, with a row for each axis.",
      .inputs = {{"x", kAnyOrComplex}},
      .valueDependentShape = true,
      .shape =
          [](Context& call) {
            const NDArray& x = call.input(0);
            if (x.rankOf() == 0) fail(Status::BAD_RANK, "x must have an axis");
            call.declareOutput({x.rankOf(), countAndSave(call, x)}, INT64, 'c');
          },
      .kernel = nonzero,
  };
}

}  // namespace

void declareMasks(Declarations& family) {
  family.push_back(booleanMaskOp());
  family.push_back(maskAssignOp());
  family.push_back(nonzeroOp());
}

}  // namespace tandem::internal
