#include "ops/building/products.h"

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <optional>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/stacks.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct Axis {
  int64_t extent;
  /// In a, b and c. One that lacks the axis has 0.
  std::array<int64_t, 3> strides;
};

// How BLAS addresses operand `index` with these axes as its rows and columns, if it can.
std::optional<blas::Operand> storageOf(int index, const Axis& rows, const Axis& cols) {
  const auto leading = [&](const Axis& dense, const Axis& other) -> int64_t {
    if (dense.extent > 1 && dense.strides[index] != 1) return 0;
    const int64_t ld = other.extent == 1 ? dense.extent : other.strides[index];
    return ld >= dense.extent && ld <= blas::kMaxExtent ? ld : 0;
  };
  const int64_t plain = leading(rows, cols);
  const int64_t turned = leading(cols, rows);
  if (plain == 0 && turned == 0) return {};
  const bool transposed = plain == 0 || (turned != 0 && rows.extent < cols.extent);
  return blas::Operand{nullptr, transposed ? turned : plain, transposed};
}

// The shape of a batch of products, and the strides of its operands.
class Layout {
 public:
  Layout(const NDArray& a, const NDArray& b, const NDArray& c)
      : m_{c.sizeAt(-2), {a.strideAt(-2), 0, c.strideAt(-2)}},
        n_{c.sizeAt(-1), {0, b.strideAt(-1), c.strideAt(-1)}},
        k_{a.sizeAt(-1), {a.strideAt(-1), b.strideAt(-2), 0}} {
    const auto strideOf = [](const NDArray& x, int axis) {
      return -axis > x.rankOf() || x.sizeAt(axis) == 1 ? 0 : x.strideAt(axis);
    };
    for (int axis = -3; axis >= -c.rankOf(); --axis) {
      if (c.sizeAt(axis) > 1) add({c.sizeAt(axis), {strideOf(a, axis), strideOf(b, axis), strideOf(c, axis)}});
    }
  }

  std::optional<blas::Operand> storage(int index) const {
    return storageOf(index, index == 1 ? k_ : m_, index == 0 ? k_ : n_);
  }

  // BLAS writes c column by column, so a row-major one is computed as its transpose.
  Products products(DataType type, std::array<std::byte*, 3> data, const ops::MatmulOptions& options) const {
    std::array<blas::Operand, 3> operands{};
    const bool turned = storage(2).value_or(blas::Operand{}).transposed;
    const int order[] = {turned ? 1 : 0, turned ? 0 : 1, 2};
    for (int i = 0; i < 3; ++i) {
      const blas::Operand stored = storage(order[i]).value_or(blas::Operand{});
      operands[i] = {data[order[i]], stored.ld, stored.transposed != turned};
    }
    Products job{{type, (turned ? n_ : m_).extent, (turned ? m_ : n_).extent, k_.extent, operands[0], operands[1],
                  operands[2], options.alpha, options.beta, options.allowTf32},
                 {1, 0, 0, 0},
                 {},
                 {}};
    const auto merit = [](const Axis& axis) { return std::ranges::min(axis.strides) < 0 ? 0 : axis.extent; };
    const auto inner = std::ranges::max_element(batch_, {}, merit);
    for (const Axis& axis : batch_) {
      if (&axis == &*inner && merit(axis) > 0) {
        job.inner = {axis.extent, axis.strides[order[0]], axis.strides[order[1]], axis.strides[2]};
        continue;
      }
      job.extents.push_back(axis.extent);
      for (int i = 0; i < 3; ++i) job.strides[i].push_back(axis.strides[order[i]]);
    }
    return job;
  }

 private:
  static std::optional<Axis> merged(const Axis& inner, const Axis& outer) {
    if (inner.extent == 1) return outer;
    for (int i = 0; i < 3; ++i) {
      if (outer.strides[i] != inner.strides[i] * inner.extent) return {};
    }
    return Axis{inner.extent * outer.extent, inner.strides};
  }

  // A batch with one b is a single product with more rows, where the strides allow; and likewise for one a.
  void add(const Axis& axis) {
    for (Axis* side : {&m_, &n_}) {
      const std::optional<Axis> longer = merged(*side, axis);
      if (!longer || axis.strides[side == &m_ ? 1 : 0] != 0 || longer->extent > blas::kMaxExtent) continue;
      const Axis shorter = std::exchange(*side, *longer);
      if (storage(0) && storage(1) && storage(2)) return;
      *side = shorter;
    }
    const std::optional<Axis> longer = batch_.empty() ? std::nullopt : merged(batch_.back(), axis);
    if (longer) batch_.pop_back();
    batch_.push_back(longer.value_or(axis));
  }

  Axis m_, n_, k_;
  boost::container::small_vector<Axis, 4> batch_;
};

// The CPU's BLAS has no 16-bit floats, and the kernels for integers have two widths.
DataType productTypeOf(DataType type) {
  if (isFloat(type)) return storageTypeOn(LaunchContext::current(), type);
  return sizeOf(type) < 4 ? INT32 : type;
}

// A copy that keeps broadcast batch axes as they are.
NDArray packed(NDArray x, DataType type) {
  for (int axis = 0; axis < x.rankOf() - 2; ++axis) {
    if (x.strideAt(axis) == 0) x = narrowed(x, axis, 0, 1);
  }
  const bool byColumns = std::abs(x.strideAt(-2)) < std::abs(x.strideAt(-1));
  return byColumns ? columnMajor(x.shape(), type).assign(x) : NDArrayFactory::empty(x.shape(), type).assign(x);
}

}  // namespace

Matmul::Matmul(const Context& context)
    : options{flagAt(context, 0, "transA"), flagAt(context, 1, "transB"), context.tArg(0), context.tArg(1),
              context.bArg(0)},
      a(context.input(0)),
      b(context.input(1)) {
  if (a.rankOf() == 0 || b.rankOf() == 0)
    fail(Status::BAD_RANK, "a ", a.shape(), " and b ", b.shape(), " must both have an axis");
  const int rank = std::max({a.rankOf(), b.rankOf(), 2});
  dropped[rank - 2] = a.rankOf() == 1;
  dropped[rank - 1] = b.rankOf() == 1;
  if (a.rankOf() == 1 || options.transA) a = a.rankOf() == 1 ? asRow(a) : turned(a);
  if (b.rankOf() == 1 || options.transB) b = b.rankOf() == 1 ? asColumn(b) : turned(b);
}

void multiplyInto(const NDArray& a, const NDArray& b, const NDArray& out, const ops::MatmulOptions& options) {
  // As in BLAS, an alpha of 0 leaves the operands unread.
  if (a.isEmpty() || options.alpha == 0) {
    const NDArray beta = isFloat(out.dataType()) ? NDArray(options.beta)
                                                 : NDArray(static_cast<int64_t>(options.beta)).cast(out.dataType());
    options.beta == 0 ? out.assign(0) : out.assign(out * beta);
    return;
  }
  const DataType type = productTypeOf(out.dataType());
  const bool converts = type != out.dataType();
  const Layout given(a, b, out);
  const NDArray left = converts || !given.storage(0) ? packed(a, type) : a;
  const NDArray right = converts || !given.storage(1) ? packed(b, type) : b;
  const bool direct = !converts && given.storage(2);
  const NDArray result = direct ? out : NDArrayFactory::empty(out.shape(), type);
  if (!direct && options.beta != 0) result.assign(out);
  onCurrentSide({&result}, {&left, &right, options.beta != 0 ? &result : nullptr}, [&](const Side& side) {
    side.helpers.multiply(
        side.context,
        Layout(left, right, result).products(type, {side.at(left), side.at(right), side.at(result)}, options));
  });
  if (!direct) castInto(out, result);
}

}  // namespace tandem::internal
