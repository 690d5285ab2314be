// Ops that change or report a shape or a dtype.
#include <algorithm>

#include "common.h"

namespace tandem::dialect {
namespace {

// A first iArg of -99 or -102 is the result's memory order, 'c' or 'f'. The elements keep their C order in either.
NDArray reshape(const Call& c) {
  Integers shape = c.integers("orderAndShape");
  const bool isFortran = !shape.empty() && shape[0] == -'f';
  if (isFortran || (!shape.empty() && shape[0] == -'c')) shape.erase(shape.begin());
  if (c.optional(1)) shape = integersOf(c[1]);
  // Beside an extent of 0, the unknown one follows from the other extents.
  if (const auto unknown = std::ranges::find(shape, -1); unknown != shape.end() && std::ranges::count(shape, 0) > 0) {
    const auto productOfPositive = [](Integers extents) {
      std::erase_if(extents, [](int64_t extent) { return extent <= 0; });
      return productOf(extents);
    };
    *unknown = productOfPositive(extentsOf(c[0])) / productOfPositive(shape);
  }
  return isFortran ? c[0].reshape(shape).dup('f') : c[0].reshape(shape);
}

NDArray permute(const Call& c) {
  const Integers axes = c.integers(1, "axes");
  return axes.empty() || c[0].rankOf() == 0 ? c[0].transpose() : c[0].permute(axes);
}

// An axis whose extent is not 1 stays.
NDArray squeeze(const Call& c) {
  Integers axes = reducedAxes(c[0], c.has("axes") ? c.integers("axes") : c.integers(1, "axes"));
  std::erase_if(axes, [&](int64_t axis) { return c[0].sizeAt(axis) != 1; });
  return c[0].reshape(reducedShape(c[0].shape(), axes, false));
}

// In the old format, a result has at least two axes.
NDArray reductionShape(const Call& c) {
  const NDArray x = NDArrayFactory::scalar(false).broadcastTo(integersOf(c[0]));
  const Integers axes = reducedAxes(x, integersOf(c[1]));
  Shape shape = reducedShape(x.shape(), axes, c.flag("keepDims"));
  if (c.flag("oldFormat") && shape.size() == 1)
    shape = axes.empty() || axes[0] == 0 ? Shape{1, shape[0]} : Shape{shape[0], 1};
  if (c.flag("oldFormat") && shape.size() == 0) shape = {1, 1};
  return vectorOf(shape);
}

// A smaller dtype adds a last axis, and a larger one takes it away.
void bitcastShape(Context& call) {
  const NDArray& x = call.input(0);
  const DataType type = typeWithCode(call.iArg(0));
  const int from = sizeOf(x.dataType()), to = sizeOf(type);
  Integers shape = extentsOf(x);
  if (from > to) shape.push_back(from / to);
  if (from < to) {
    if (shape.empty() || shape.back() != to / from)
      fail(Status::BAD_SHAPE, "the last extent of ", x.shape(), " must be ", to / from, " to make ", type);
    shape.pop_back();
  }
  call.declareOutput(shape, type, 'c');
}

void bitcast(const Context& call) {
  const NDArray &z = call.output(0), copy = call.input(0).dup('c');
  // A byte other than 0 or 1 is no bool until it is cast.
  const NDArray bits(copy.dataBuffer(), ShapeInfo(z.dataType() == BOOL ? UINT8 : z.dataType(), z.shape()));
  ops::cast(bits, z.dataType(), z);
}

}  // namespace

void addShapes(Dialect& d) {
  d.add("reshape", "x shape? | i orderAndShape...", reshape);
  d.add("reshapeas reshape_as", "x y", [](const Call& c) { return c[0].reshape(c[1].shape()); });
  d.add("flatten_2d", "x | i axis", [](const Call& c) {
    const int64_t rank = c[0].rankOf(), given = c.integerIn("axis", -rank, rank),
                  axis = given < 0 ? given + rank : given;
    return c[0].reshape({productOf(extentsOf(c[0], 0, axis)), productOf(extentsOf(c[0], axis))});
  });
  d.add("permute", "x axesArray? | i axes...", permute);
  d.add("transpose", "x axesArray? | i axes...", permute);
  d.add("squeeze", "x axesArray? | i axes...", squeeze);
  d.add("expand_dims", "x axisArray? | i axis?", [](const Call& c) {
    return ops::expand_dims(c[0], {c.has("axis") ? c.integer("axis") : c.integer(1, "axis")});
  });
  d.add("broadcast_to", "x shape", [](const Call& c) { return c[0].broadcastTo(integersOf(c[1])); });
  d.addWithGradient(
      "reverse reverse_v2", "x axesArray? | i axes...",
      [](const Call& c) {
        const Integers axes = c.integers(1, "axes");
        return axes.empty() ? c[0] : ops::reverse(c[0], reducedAxes(c[0], axes));
      },
      1);
  d.add("order", "x | i fortran", [](const Call& c) { return c[0].dup(c.flag("fortran") ? 'f' : 'c'); });
  d.add("identity_n", "arrays... | -> results...", [](const Call& c) { return c.inputs; });
  d.add("stop_gradient StopGradient", "x", [](const Call& c) { return ops::stop_gradient(c[0]); });

  d.add("rank", "x", [](const Call& c) { return as(c[0].rankOf(), INT32); });
  d.add("size", "x", [](const Call& c) { return as(c[0].lengthOf(), INT64); });
  d.add("size_at", "x | i axis", [](const Call& c) { return as(c[0].sizeAt(c.integer("axis")), INT64); });
  d.add("shape_of shape", "x | i dtypeCode?",
        [](const Call& c) { return vectorOf(c[0].shape(), c.type("dtypeCode", INT64)); });
  d.add("shapes_of shape_n", "arrays... | -> shapes...", [](const Call& c) {
    OpResults shapes;
    for (const NDArray& x : c.inputs) shapes.push_back(vectorOf(x.shape()));
    return shapes;
  });
  d.add("broadcast_dynamic_shape", "x y",
        [](const Call& c) { return vectorOf(shape::broadcast(integersOf(c[0]), integersOf(c[1])), c[0].dataType()); });
  d.add("evaluate_reduction_shape", "shape axes | b keepDims=0 oldFormat=0", reductionShape);

  d.add("cast Cast", "x | i dtypeCode", [](const Call& c) { return c[0].cast(typeWithCode(c.integer("dtypeCode"))); });
  for (const DataType type : {FLOAT16, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64}) {
    d.add("to_" + std::string(type == FLOAT64 ? "double" : nameOf(type)), "x",
          [=](const Call& c) { return c[0].cast(type); });
  }
  // A tape or vmap cannot follow bits into another dtype, so this one is declared as a kernel.
  OpDeclaration& op = d.add("bitcast BitCast", "x | i dtypeCode", nullptr);
  op.composite = nullptr;
  op.shape = bitcastShape;
  op.kernel = bitcast;
}

}  // namespace tandem::dialect
