#include "ops/launchers/products.h"
#include "ops/helpers/params/matrices.h"

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <optional>

#include "array/layout.h"
#include "ops/launchers/arrays.h"
#include "ops/launchers/matrices.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct ProductAxis {
  int64_t extent;
  /// In a, b and c. One that lacks the axis has 0.
  std::array<int64_t, 3> strides;
};

// How BLAS addresses operand `index` with these axes as its rows and columns, if it can.
std::optional<blas::Operand> storageOf(int index, const ProductAxis& rows, const ProductAxis& cols) {
  const auto leading = [&](const ProductAxis& dense, const ProductAxis& other) -> int64_t {
    if (dense.extent > 1 && dense.strides[index] != 1) return 0;
    const int64_t ld = other.extent == 1 ? dense.extent : other.strides[index];
    return ld >= dense.extent && ld <= blas::kMaxExtent ? ld : 0;
  };
  const int64_t plain = leading(rows, cols);
  const int64_t swapped = leading(cols, rows);
  if (plain == 0 && swapped == 0) return {};
  const bool isTransposed = plain == 0 || (swapped != 0 && rows.extent < cols.extent);
  return blas::Operand{nullptr, isTransposed ? swapped : plain, isTransposed};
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
  MatmulParams products(DataType type, std::array<std::byte*, 3> data, const ProductScales& scales) const {
    std::array<blas::Operand, 3> operands{};
    const bool transposed = storage(2).value_or(blas::Operand{}).transposed;
    const int order[] = {transposed ? 1 : 0, transposed ? 0 : 1, 2};
    for (int i = 0; i < 3; ++i) {
      const blas::Operand stored = storage(order[i]).value_or(blas::Operand{});
      operands[i] = {data[order[i]], stored.ld, stored.transposed != transposed};
    }
    MatmulParams params{{type, (transposed ? n_ : m_).extent, (transposed ? m_ : n_).extent, k_.extent, operands[0],
                         operands[1], operands[2], scales.alpha, scales.beta, scales.allowTf32},
                        {1, 0, 0, 0},
                        {},
                        {}};
    const auto merit = [](const ProductAxis& axis) { return std::ranges::min(axis.strides) < 0 ? 0 : axis.extent; };
    const auto inner = std::ranges::max_element(batch_, {}, merit);
    for (const ProductAxis& axis : batch_) {
      if (&axis == &*inner && merit(axis) > 0) {
        params.inner = {axis.extent, axis.strides[order[0]], axis.strides[order[1]], axis.strides[2]};
        continue;
      }
      params.extents.push_back(axis.extent);
      for (int i = 0; i < 3; ++i) params.strides[i].push_back(axis.strides[order[i]]);
    }
    return params;
  }

 private:
  static std::optional<ProductAxis> merged(const ProductAxis& inner, const ProductAxis& outer) {
    if (inner.extent == 1) return outer;
    for (int i = 0; i < 3; ++i) {
      if (outer.strides[i] != inner.strides[i] * inner.extent) return {};
    }
    return ProductAxis{inner.extent * outer.extent, inner.strides};
  }

  // A batch with one b is a single product with more rows, where the strides allow; and likewise for one a.
  void add(const ProductAxis& axis) {
    for (ProductAxis* side : {&m_, &n_}) {
      const std::optional<ProductAxis> longer = merged(*side, axis);
      if (!longer || axis.strides[side == &m_ ? 1 : 0] != 0 || longer->extent > blas::kMaxExtent) continue;
      const ProductAxis shorter = std::exchange(*side, *longer);
      if (storage(0) && storage(1) && storage(2)) return;
      *side = shorter;
    }
    const std::optional<ProductAxis> longer = batch_.empty() ? std::nullopt : merged(batch_.back(), axis);
    if (longer) batch_.pop_back();
    batch_.push_back(longer.value_or(axis));
  }

  ProductAxis m_, n_, k_;
  boost::container::small_vector<ProductAxis, 4> batch_;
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

void multiplyInto(const NDArray& a, const NDArray& b, const NDArray& out, const ProductScales& scales) {
  // As in BLAS, an alpha of 0 leaves the operands unread.
  if (a.isEmpty() || scales.alpha == 0) {
    const NDArray beta = isFloat(out.dataType()) ? NDArray(scales.beta)
                                                 : NDArray(static_cast<int64_t>(scales.beta)).cast(out.dataType());
    scales.beta == 0 ? out.assign(0) : out.assign(out * beta);
    return;
  }
  const DataType type = productTypeOf(out.dataType());
  const bool converts = type != out.dataType();
  const Layout given(a, b, out);
  const NDArray left = converts || !given.storage(0) ? packed(a, type) : a;
  const NDArray right = converts || !given.storage(1) ? packed(b, type) : b;
  const bool direct = !converts && given.storage(2);
  const NDArray result = direct ? out : NDArrayFactory::empty(out.shape(), type);
  if (!direct && scales.beta != 0) result.assign(out);
  launch({&result}, {&left, &right, scales.beta != 0 ? &result : nullptr}, [&](const Launch& kernels) {
    kernels.run(Layout(left, right, result)
                    .products(type, {kernels.data(left), kernels.data(right), kernels.data(result)}, scales));
  });
  if (!direct) castInto(out, result);
}

}  // namespace tandem::internal
