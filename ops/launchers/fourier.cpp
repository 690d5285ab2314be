#include "ops/launchers/fourier.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/complexNumbers.h>
#include <tandem/ops/creation.h>

#include "array/layout.h"
#include "array/parts.h"

namespace tandem::internal {
namespace {

using enum FourierKind;

Shape withLengths(Shape extents, const FourierTransform& transform, bool isHalved) {
  const size_t count = transform.axes.size();
  for (size_t i = 0; i < count; ++i)
    extents[transform.axes[i]] = isHalved && i + 1 == count ? transform.lengths[i] / 2 + 1 : transform.lengths[i];
  return extents;
}

Shape orderEndingWith(List<int64_t> axes, int rank) {
  return replaceDims(axes, 0, 0, listOf(allAxes(rank) & ~axisSet(axes, rank)));
}

// The CPU takes one axis at a time, in any layout.
void transformAxis(FourierKind kind, int axis, int64_t length, double scale, const NDArray& from, const NDArray& to) {
  if (const int64_t kept = length / 2 + 1; length % 2 != 0 && (kind == FROM_REAL || kind == TO_REAL)) {
    // An odd count of real numbers cannot be taken in pairs.
    const NDArray whole =
        NDArrayFactory::empty(withExtent(from.shape(), axis, length), complexTypeOf(from.dataType()), from.ordering());
    narrowed(whole, axis, 0, from.sizeAt(axis)).assign(from);
    if (kind == TO_REAL) {
      ops::conj(flipped(narrowed(from, axis, 1, kept - 1), axis), narrowed(whole, axis, kept, kept - 1));
      imagPartOf(narrowed(whole, axis, 0, 1)).assign(0);
    }
    transformAxis(kind == FROM_REAL ? FORWARD : INVERSE, axis, length, scale, whole, whole);
    if (kind == FROM_REAL) imagPartOf(narrowed(whole, axis, 0, 1)).assign(0);
    to.assign(kind == FROM_REAL ? narrowed(whole, axis, 0, kept) : realPartOf(whole));
    return;
  }
  const auto lastAlongAxis = [&](const Shape& values) {
    return replaceDims(replaceDims(values, axis, 1, {}), from.rankOf() - 1, 0, {values[axis]});
  };
  const auto byteStridesOf = [&](const NDArray& x) {
    Shape strides = lastAlongAxis(x.strides());
    for (int64_t& stride : strides) stride *= sizeOf(x.dataType());
    return strides;
  };
  launch({&to}, {&from}, [&](const Launch& kernels) {
    kernels.run(FourierParams{kind, partTypeOf(to.dataType()), scale,
                              lastAlongAxis(withExtent(from.shape(), axis, length)), kernels.data(from),
                              kernels.data(to), byteStridesOf(from), byteStridesOf(to)});
  });
}

void transformOnCpu(const FourierTransform& transform, const NDArray& x, const NDArray& out) {
  const auto& [kind, axes, lengths, scale] = transform;
  const size_t last = axes.size() - 1;
  NDArray from = x;
  const auto step = [&](FourierKind how, size_t i, const NDArray& to, bool isFinal) {
    transformAxis(how, static_cast<int>(transform.axes[i]), transform.lengths[i], isFinal ? transform.scale : 1, from,
                  to);
    from = to;
  };
  if (kind == TO_REAL) {
    const NDArray work = last > 0 ? NDArrayFactory::empty(x.shape(), x.dataType(), x.ordering()) : x;
    for (size_t i = 0; i < last; ++i) step(INVERSE, i, work, false);
    return step(TO_REAL, last, out, true);
  }
  for (size_t i = last + 1; i-- > 0;) step(kind == FROM_REAL && i < last ? FORWARD : kind, i, out, i == 0);
}

// A device takes up to three axes at a time, which must be the last of a dense array.
NDArray transformTrailing(FourierKind kind, List<int64_t> axes, const Shape& lengths, const NDArray& x,
                          const NDArray& out) {
  const FourierTransform part{kind, axes, lengths};
  const Shape order = orderEndingWith(axes, x.rankOf());
  // cuFFT overwrites a spectrum as it makes a real array.
  const NDArray from = kind == TO_REAL ? x.permute(order).dup('c') : denseAs(x.permute(order), x.dataType());
  // The ends of a real line's spectrum are real, and cuFFT promises nothing otherwise.
  if (kind == TO_REAL)
    imagPartOf(from.slice({Index::ellipsis(), Slice{.step = lengths[0] % 2 == 0 ? lengths[0] / 2 : lengths[0]}}))
        .assign(0);
  const DataType type = kind == TO_REAL ? partTypeOf(x.dataType()) : complexTypeOf(x.dataType());
  const Shape unmoved = part.outputShape(x.shape());
  const bool isDirect = out.dataType() == type && out.shape() == unmoved && out.permute(order).isContiguous();
  Shape extents = unmoved;
  for (int axis = 0; const int64_t source : order) extents[axis++] = unmoved[source];
  const NDArray to = isDirect ? out.permute(order) : NDArrayFactory::empty(extents, type);
  const int64_t batch = gridAround(extents, x.rankOf() - static_cast<int>(axes.size())).i;
  launch({&to, kind == TO_REAL ? &from : nullptr}, {&from}, [&](const Launch& kernels) {
    kernels.run(DenseFourierParams{kind, partTypeOf(type), batch, lengths, kernels.data(from), kernels.data(to)});
  });
  return to.permute(inverseOrder(order));
}

void transformOnDevice(const FourierTransform& transform, const NDArray& x, const NDArray& out) {
  const auto& [kind, axes, lengths, scale] = transform;
  const size_t count = axes.size();
  NDArray result = x;
  const auto step = [&](FourierKind how, size_t first, size_t end) {
    result =
        transformTrailing(how, List<int64_t>(transform.axes).subspan(first, end - first),
                          List<int64_t>(List<int64_t>(transform.lengths).subspan(first, end - first)), result, out);
  };
  for (size_t end = kind == TO_REAL ? count - 1 : count; end > 0; end -= std::min<size_t>(end, 3))
    step(kind == TO_REAL                    ? INVERSE
         : kind == FROM_REAL && end < count ? FORWARD
                                            : kind,
         end - std::min<size_t>(end, 3), end);
  if (kind == TO_REAL) step(TO_REAL, count - 1, count);
  if (scale == 1) {
    if (result.dataBuffer() != out.dataBuffer()) out.assign(result);
  } else if (kind == TO_REAL) {
    ops::multiply(result, scale, out);
  } else {
    ops::multiply(pairsOf(result), scale, pairsOf(out));
  }
}

}  // namespace

Shape FourierTransform::inputShape(const Shape& extents) const { return withLengths(extents, *this, kind == TO_REAL); }

Shape FourierTransform::outputShape(const Shape& extents) const {
  return withLengths(extents, *this, kind == FROM_REAL);
}

NDArray resized(const NDArray& x, const Shape& extents) {
  const auto common = [&](NDArray array) {
    for (int axis = 0; axis < x.rankOf(); ++axis) {
      if (x.sizeAt(axis) != extents[axis]) array = narrowed(array, axis, 0, std::min(x.sizeAt(axis), extents[axis]));
    }
    return array;
  };
  NDArray kept = common(x);
  if (sameValues(extentsOf(kept), extents)) return kept;
  NDArray padded = ops::fill(extents, 0, x.dataType());
  common(padded).assign(kept);
  return padded;
}

void transformInto(const FourierTransform& transform, const NDArray& x, const NDArray& out) {
  const DataType real = computeTypeOf(partTypeOf(out.dataType()));
  const NDArray fitted =
      asType(resized(x, transform.inputShape(x.shape())), transform.kind == FROM_REAL ? real : complexTypeOf(real));
  (LaunchContext::current().isCpu() ? transformOnCpu : transformOnDevice)(transform, fitted, out);
}

bool allocatesBeforeWriting(const FourierTransform& how) {
  return how.axes.size() == 1 && LaunchContext::current().isCpu();
}

}  // namespace tandem::internal
