#include "ops/launchers/products.h"

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <optional>

#include "array/layout.h"
#include "array/parts.h"
#include "ops/dispatch/LaunchRecord.h"
#include "ops/helpers/params/matrices.h"
#include "ops/helpers/params/product.h"
#include "ops/launchers/arrays.h"
#include "ops/launchers/matrices.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/ComplexArithmetic.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

using enum DataType;

using ProductAxis = ProductParams::Axis;
using Operands = std::array<const NDArray*, ProductParams::kOperands>;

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
  Layout(const Operands& operands, bool isForBlas) : isForBlas_(isForBlas) {
    const auto axisOf = [&](int64_t extent, int axis) {
      ProductAxis result{extent, {}};
      for (size_t i = 0; i < operands.size(); ++i) {
        const NDArray* x = operands[i];
        if (x != nullptr && -axis <= x->rankOf() && extentsOf(*x).end()[axis] != 1)
          result.strides[i] = stridesOf(*x).end()[axis];
      }
      return result;
    };
    const NDArray& c = *operands[ProductParams::C];
    m_ = axisOf(c.sizeAt(-2), -2);
    n_ = axisOf(c.sizeAt(-1), -1);
    // The last axis of a and the one before it in b are k.
    k_ = {operands[0]->sizeAt(-1), {std::exchange(n_.strides[0], 0), std::exchange(m_.strides[1], 0)}};
    for (int axis = -3; axis >= -c.rankOf(); --axis) {
      if (c.sizeAt(axis) > 1) add(axisOf(c.sizeAt(axis), axis));
    }
  }

  ProductParams forEngine(const Launch& kernels, const Operands& operands, DataType type,
                          const Epilogue& epilogue) const {
    ProductParams params{type,
                         {},
                         {},
                         m_,
                         n_,
                         k_,
                         std::span(batch_.data(), batch_.size()),
                         epilogue.alpha,
                         epilogue.beta != 0 ? epilogue.beta : 1,
                         epilogue.activation};
    params.weights = &operands[ProductParams::B]->dataBuffer();
    for (size_t i = 0; i < operands.size(); ++i) {
      params.data[i] = operands[i] != nullptr ? kernels.data(*operands[i]) : nullptr;
      params.types[i] = operands[i] != nullptr ? operands[i]->dataType() : type;
    }
    return params;
  }

  std::optional<blas::Operand> storage(int index) const {
    return storageOf(index, index == 1 ? k_ : m_, index == 0 ? k_ : n_);
  }

  // BLAS writes c column by column, so a row-major one is computed as its transpose.
  MatmulParams forBlas(const Launch& kernels, const Operands& arrays, const Epilogue& scales) const {
    std::array<blas::Operand, 3> operands{};
    const bool transposed = storage(2).value_or(blas::Operand{}).transposed;
    const int order[] = {transposed ? 1 : 0, transposed ? 0 : 1, 2};
    for (int i = 0; i < 3; ++i) {
      const blas::Operand stored = storage(order[i]).value_or(blas::Operand{});
      operands[i] = {kernels.data(*arrays[order[i]]), stored.ld, stored.transposed != transposed};
    }
    MatmulParams params{
        {arrays[0]->dataType(), arrays[2]->dataType(), (transposed ? n_ : m_).extent, (transposed ? m_ : n_).extent,
         k_.extent, operands[0], operands[1], operands[2], scales.alpha, scales.beta, scales.allowTf32},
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
    for (int i = 0; i < ProductParams::kOperands; ++i) {
      if (outer.strides[i] != inner.strides[i] * inner.extent) return {};
    }
    return ProductAxis{inner.extent * outer.extent, inner.strides};
  }

  // A batch with one b is a single product with more rows, where the strides allow; and likewise for one a.
  void add(const ProductAxis& axis) {
    for (ProductAxis* side : {&m_, &n_}) {
      const std::optional<ProductAxis> longer = merged(*side, axis);
      if (!longer || axis.strides[side == &m_ ? 1 : 0] != 0 || longer->extent > blas::kMaxExtent) continue;
      // The engine adds the terms of a product with a vector in an order of its own, which a batch must keep.
      if (!isForBlas_ && side == &n_ && n_.extent == 1) continue;
      const ProductAxis shorter = std::exchange(*side, *longer);
      if (!isForBlas_ || (storage(0) && storage(1) && storage(2))) return;
      *side = shorter;
    }
    const std::optional<ProductAxis> longer = batch_.empty() ? std::nullopt : merged(batch_.back(), axis);
    if (longer) batch_.pop_back();
    batch_.push_back(longer.value_or(axis));
  }

  bool isForBlas_;
  ProductAxis m_{}, n_{}, k_{};
  boost::container::small_vector<ProductAxis, 4> batch_;
};

// The CPU's BLAS has no 16-bit floats, and a device's kernels for integers have two widths.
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

void multiplyByEngine(const NDArray& a, const NDArray& b, DataType type, const NDArray& out, const Epilogue& epilogue) {
  const Operands operands{&a, &b, &out, epilogue.bias, epilogue.beta != 0 ? &out : epilogue.residual};
  const Layout layout(operands, false);
  launch({&out}, {&a, &b, operands[ProductParams::BIAS], operands[ProductParams::RESIDUAL]},
         [&](const Launch& kernels) { kernels.run(layout.forEngine(kernels, operands, type, epilogue)); });
}

// Writes alpha a b + beta result, where BLAS can address the result.
void multiplyByBlas(const NDArray& a, const NDArray& b, DataType type, const NDArray& result, const Epilogue& scales) {
  const Layout given({&a, &b, &result}, true);
  const NDArray left = a.dataType() != type || !given.storage(0) ? packed(a, type) : a;
  const NDArray right = b.dataType() != type || !given.storage(1) ? packed(b, type) : b;
  const Operands operands{&left, &right, &result};
  launch({&result}, {&left, &right, scales.beta != 0 ? &result : nullptr},
         [&](const Launch& kernels) { kernels.run(Layout(operands, true).forBlas(kernels, operands, scales)); });
}

// The product, and then each step of its epilogue as a pass of its own.
void multiplyInSteps(const NDArray& a, const NDArray& b, DataType type, const NDArray& out, const Epilogue& epilogue) {
  const auto [alpha, beta, allowTf32, bias, residual, activation] = epilogue;
  const bool hasSteps = bias != nullptr || residual != nullptr || activation != nullptr;
  const DataType operandType = productTypeOf(type);
  const DataType sumType = hasSteps ? computeTypeOf(operandType) : operandType;
  const bool isDirect =
      !hasSteps && sumType == type && out.dataType() == type && Layout({&a, &b, &out}, true).storage(2);
  const NDArray sums = isDirect ? out : NDArrayFactory::empty(out.shape(), sumType);
  if (!isDirect && beta != 0) launchCopy(out, type, sums);
  // As in BLAS, an alpha of 0 leaves the operands unread.
  if (!a.isEmpty() && alpha != 0) {
    multiplyByBlas(a, b, operandType, sums, epilogue);
  } else if (beta == 0) {
    sums.assign(0);
  } else {
    sums.assign(sums * (isFloat(type) ? NDArray(beta) : NDArray(static_cast<int64_t>(beta)).cast(sumType)));
  }
  if (bias != nullptr) map<math::Add>(sumType, {sums, *bias}, sums);
  if (activation != nullptr) map(*activation, sumType, {sums}, sums);
  if (residual != nullptr) map<math::Add>(sumType, {sums, *residual}, sums);
  if (!isDirect) launchCopy(sums, type, out);
}

void trace(MemoryListener& tracer, const NDArray& a, const NDArray& b, DataType type, const NDArray& out,
           const Epilogue& epilogue) {
  ArrayPointers reads{&a, &b};
  for (const NDArray* more : {epilogue.bias, epilogue.residual, epilogue.beta != 0 ? &out : nullptr}) {
    if (more != nullptr) reads.push_back(more);
  }
  const bool hasBias = epilogue.bias != nullptr;
  const bool hasResidual = epilogue.residual != nullptr;
  const bool isPlain = reads.size() == 2 && epilogue.alpha == 1 && epilogue.activation == nullptr && !a.isEmpty();
  tracer.launch({isPlain ? LaunchRecord::Kind::PRODUCT : LaunchRecord::Kind::OTHER,
                 type,
                 epilogue.activation,
                 listOf(reads),
                 {&out},
                 {-1, epilogue.alpha, epilogue.beta, epilogue.allowTf32 ? 1.0 : 0.0, hasBias ? 1.0 : 0.0},
                 [=](auto given, auto writes, InputSource* /*source*/) {
                   Epilogue rest = epilogue;
                   rest.bias = hasBias ? given[2] : nullptr;
                   rest.residual = hasResidual ? given.back() : nullptr;
                   multiplyInto(*given[0], *given[1], type, *writes[0], rest);
                 }});
}

// Returns complex matrices as real ones, in which each element is two neighbours in a row.
NDArray withPairsInRows(const NDArray& x) {
  return pairsOf(x).reshape(withExtent(x.shape(), x.rankOf() - 1, 2 * x.sizeAt(-1)));
}

// A complex product is one real product of as many multiplications. Each element x + iy of the smaller operand becomes
// the block [[x, y], [-y, x]], and the other operand and the result are read and written as they are.
void multiplyComplex(const NDArray& a, const NDArray& b, DataType type, const NDArray& out, const Epilogue& epilogue) {
  const bool isMixed = isComplex(a.dataType()) != isComplex(b.dataType());
  if (isMixed ? isComplex(a.dataType()) : a.lengthOf() < b.lengthOf() && (a.sizeAt(-2) < 16 || b.strideAt(-1) != 1))
    return multiplyComplex(transposed(b), transposed(a), type, transposed(out), epilogue);
  const DataType part = partTypeOf(type);
  const bool isDirect = out.dataType() == type && (out.sizeAt(-1) == 1 || out.strideAt(-1) == 1);
  const NDArray sums = isDirect ? out : NDArrayFactory::empty(out.shape(), type);
  if (!isDirect && epilogue.beta != 0) launchCopy(out, type, sums);
  if (isMixed) {
    multiplyInto(a, withPairsInRows(asType(b, type)), part, withPairsInRows(sums), epilogue);
  } else {
    const NDArray blocks = NDArrayFactory::empty(batchOf(b, {b.sizeAt(-2), 2, b.sizeAt(-1)}), type);
    const NDArray turned = blocks.slice({Index::ellipsis(), 1, Slice{}});
    blocks.slice({Index::ellipsis(), 0, Slice{}}).assign(b);
    if (!b.isEmpty()) map<math::ComplexTimesI>(type, {b}, turned);
    multiplyInto(withPairsInRows(asType(a, type)),
                 withPairsInRows(blocks.reshape(batchOf(b, {2 * b.sizeAt(-2), b.sizeAt(-1)}))), part,
                 withPairsInRows(sums), epilogue);
  }
  if (!isDirect) launchCopy(sums, type, out);
}

}  // namespace

void multiplyInto(const NDArray& a, const NDArray& b, DataType type, const NDArray& out, const Epilogue& epilogue) {
  if (isComplex(type)) return multiplyComplex(a, b, type, out, epilogue);
  if (MemoryListener* tracer = memoryListener()) return trace(*tracer, a, b, type, out, epilogue);
  const bool suitsEngine = LaunchContext::current().isCpu() && !(isFloat(type) && productsUseBlas());
  (suitsEngine && !a.isEmpty() && epilogue.alpha != 0 ? multiplyByEngine : multiplyInSteps)(a, b, type, out, epilogue);
}

}  // namespace tandem::internal
