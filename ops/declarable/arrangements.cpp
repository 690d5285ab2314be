// NumPy's short ways to arrange and multiply arrays, each made of a few other ops.
#include <tandem/ops/joining.h>
#include <tandem/ops/matrices.h>
#include <tandem/ops/specialForms.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"

namespace tandem::internal {
namespace {

// Returns x with leading axes of extent 1 up to this rank.
NDArray withRank(const NDArray& x, int rank) {
  return x.rankOf() >= rank ? x : unsqueezed(x, allAxes(rank - x.rankOf()));
}

OpDeclaration stackOp(const char* name, const char* doc, int rank) {
  return {
      .name = name,
      .doc = doc,
      .family = "Joining and padding",
      .inputs = {{"arrays", kAnyOrComplex, Arity::ANY}},
      .composite =
          [rank](const Context& call) {
            if (call.inputCount() == 0) fail(Status::BAD_ARGUMENTS, "takes at least one input");
            std::vector<NDArray> parts(call.inputCount());
            for (int i = 0; i < call.inputCount(); ++i) parts[i] = withRank(call.input(i), rank);
            return ops::concat(parts, rank == 1 && parts[0].rankOf() > 1 ? 1 : 0);
          },
  };
}

struct Swap {
  Axis first;
  Axis second;
};

OpDeclaration swapAxesOp() {
  return {
      .name = "swapaxes",
      .doc = "A view with two axes exchanged.",
      .family = "Views",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("first", &Swap::first).required(), argument("second", &Swap::second).required()},
      .composite =
          [](const Context& call) {
            const NDArray& x = call.input(0);
            Shape order = listOf(allAxes(x.rankOf()));
            std::swap(order[call.args<Swap>().first.of(x.rankOf())], order[call.args<Swap>().second.of(x.rankOf())]);
            return x.permute(order);
          },
  };
}

struct Windows {
  int64_t size = 0;
  Axis axis = -1;
};

NDArray windows(const Context& call) {
  const NDArray& x = call.input(0);
  const int64_t size = call.args<Windows>().size;
  const int axis = call.args<Windows>().axis.of(x.rankOf());
  if (size < 0 || size > x.sizeAt(axis))
    fail(Status::BAD_PARAMS, "size must be from 0 to the extent of axis ", axis, " of ", x.shape(), ", not ", size);
  Shape extents = withExtent(x.shape(), axis, x.sizeAt(axis) - size + 1);
  Shape strides = x.strides();
  extents.push_back(size);
  strides.push_back(x.strideAt(axis));
  return x.view(ShapeInfo::strided(x.dataType(), extents, strides), x.offset()).asReadOnly();
}

OpDeclaration windowsOp() {
  return {
      .name = "sliding_window_view",
      .doc =
          "A read-only view of every run of `size` neighbours along the axis. A new last axis goes through each run.",
      .family = "Views",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("size", &Windows::size).required(), argument("axis", &Windows::axis)},
      .composite = windows,
  };
}

struct Diag {
  int64_t k = 0;
};

NDArray diag(const Context& call) {
  const NDArray& x = call.input(0);
  const int64_t k = call.args<Diag>().k;
  if (x.rankOf() == 2) return ops::diagonal(x, k).asReadOnly();
  if (x.rankOf() != 1) fail(Status::BAD_RANK, "x must be a vector or a matrix, but has shape ", x.shape());
  const int64_t side = checkedMulAdd(1, std::abs(std::max(k, -INT64_MAX)), x.lengthOf(), "k");
  NDArray matrix = zeros({side, side}, x.dataType());
  ops::diagonal(matrix, k).assign(x);
  return matrix;
}

NDArray dot(const Context& call) {
  const NDArray& a = call.input(0);
  const NDArray& b = call.input(1);
  if (a.rankOf() == 0 || b.rankOf() == 0) return a * b;
  const bool areFloatVectors = a.rankOf() == 1 && a.shape() == b.shape() && isFloat(a.dataType());
  if (areFloatVectors) return ops::vecdot(a, b);
  return b.rankOf() <= 2 ? ops::matmul(a, b) : ops::tensordot(a, b, {-1}, {-2});
}

// The axes of a and b take turns in a product that broadcasts. Those of extent 1 are left out, so any rank will do.
NDArray kron(const Context& call) {
  const int rank = std::max(call.input(0).rankOf(), call.input(1).rankOf());
  const NDArray a = withRank(call.input(0), rank);
  const NDArray b = withRank(call.input(1), rank);
  Shape ofA;
  Shape ofB;
  Shape extents;
  const auto addAxis = [&](int64_t inA, int64_t inB) {
    if (inA == 1 && inB == 1) return;
    ofA.push_back(inA);
    ofB.push_back(inB);
  };
  for (int axis = 0; axis < rank; ++axis) {
    addAxis(a.sizeAt(axis), 1);
    addAxis(1, b.sizeAt(axis));
    extents.push_back(checkedMulAdd(a.sizeAt(axis), b.sizeAt(axis), 0, "an extent"));
  }
  return (a.reshape(ofA) * b.reshape(ofB)).reshape(extents);
}

}  // namespace

void declareArrangements(Declarations& family) {
  family.push_back(stackOp("vstack", "The arrays, one below the other. A vector is a row.", 2));
  family.push_back(stackOp("hstack", "The arrays, side by side: along axis 1, or for vectors along axis 0.", 1));
  family.push_back(swapAxesOp());
  family.push_back(windowsOp());
  family.push_back({
      .name = "diag",
      .doc = "A matrix with a vector on its diagonal k, or a read-only view of that diagonal of a matrix. A positive k "
             "is above the main one.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("k", &Diag::k)},
      .composite = diag,
  });
  family.push_back({
      .name = "dot",
      .doc = "The sums of products over a's last axis and b's last but one, or its only one. With a 0-d operand it is "
             "a times b.",
      .accuracy = kProductAccuracy,
      .inputs = {{"a", kAnyOrComplex}, {"b", kAnyOrComplex}},
      .composite = dot,
  });
  family.push_back({
      .name = "kron",
      .doc = "The Kronecker product: a with each element replaced by its product with all of b.",
      .inputs = {{"a", kAnyOrComplex}, {"b", kAnyOrComplex}},
      .composite = kron,
  });
}

}  // namespace tandem::internal
