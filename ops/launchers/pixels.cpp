#include "ops/launchers/pixels.h"

#include <algorithm>

#include "ops/helpers/index/pooling.h"
#include "ops/helpers/index/resampling.h"

namespace tandem::internal {
namespace {

DataType storageOf(const NDArray& x) { return storageTypeOn(LaunchContext::current(), x.dataType()); }

// `complete(kernel, launch)` sets the members that are the kernel's own. It may read `other`.
template <class Kernel, class Complete>
void runOverPixels(const NDArray& x, const NDArray* other, const NDArray& out, int64_t taps, const Complete& complete) {
  const NDArray from = denseAs(x, storageOf(x));
  writeDense(out, storageOf(out), [&](const NDArray& to) {
    launch({&to}, {&from, other}, [&](const Launch& kernels) {
      Kernel kernel{};
      kernel.type = from.dataType();
      for (int axis = 0; axis < kSpatialAxes; ++axis) {
        kernel.fromExtents[axis] = from.sizeAt(axis + 1);
        kernel.toExtents[axis] = to.sizeAt(axis + 1);
      }
      kernel.channels = to.sizeAt(4);
      kernel.from = kernels.data(from);
      kernel.to = kernels.data(to);
      complete(kernel, kernels);
      kernels.run(kernel, {to.sizeAt(0) * to.sizeAt(1) * to.sizeAt(2), to.sizeAt(3), to.sizeAt(4)}, taps);
    });
  });
}

template <class Kernel>
void runOverWindows(const NDArray& x, const Windows& windows, const NDArray& out) {
  // It is only an estimate of the work, so it need not be large enough to overflow.
  int64_t taps = 1;
  for (const Window& window : windows) taps *= std::min<int64_t>(window.taps, 64);
  runOverPixels<Kernel>(x, nullptr, out, taps,
                        [&](Kernel& kernel, const Launch&) { std::ranges::copy(windows, kernel.windows); });
}

// The tables of all three axes, in one array.
class Tables {
 public:
  Tables(const ResamplingRules& rules, DataType type, bool withReaders) : withReaders_(withReaders) {
    const int64_t entryBytes = type == DataType::FLOAT64 ? sizeof(Taps<double>) : sizeof(Taps<float>);
    int64_t bytes = 0;
    int64_t longest = 0;
    for (int axis = 0; axis < kSpatialAxes; ++axis) {
      taps_[axis] = bytes;
      readers_[axis] = bytes += roundUp(rules[axis].outputs * entryBytes, sizeof(Span));
      bytes += withReaders ? rules[axis].inputs * int64_t{sizeof(Span)} : 0;
      longest = std::max({longest, rules[axis].outputs, withReaders ? rules[axis].inputs : 0});
    }
    array_ = NDArrayFactory::empty({bytes / 8}, DataType::INT64);
    launch({&array_}, {}, [&](const Launch& kernels) {
      ResamplingTables kernel{{type}, {rules[0], rules[1], rules[2]}, {}};
      locate(kernels, kernel.tables);
      kernels.run(kernel, {kSpatialAxes, longest});
    });
  }

  const NDArray& array() const { return array_; }

  void locate(const Launch& kernels, AxisTables (&tables)[kSpatialAxes]) const {
    std::byte* first = kernels.data(array_);
    for (int axis = 0; axis < kSpatialAxes; ++axis)
      tables[axis] = {first + taps_[axis], withReaders_ ? reinterpret_cast<Span*>(first + readers_[axis]) : nullptr};
  }

 private:
  bool withReaders_;
  // Offsets in bytes.
  int64_t taps_[kSpatialAxes], readers_[kSpatialAxes];
  NDArray array_;
};

template <class Kernel>
void runWeightedSums(const NDArray& x, const Tables& tables, const ResamplingRules& rules, const NDArray& out) {
  const int64_t taps = std::clamp<int64_t>(x.lengthOf() / out.lengthOf(), 4, 1 << 16);
  runOverPixels<Kernel>(x, &tables.array(), out, taps, [&](Kernel& kernel, const Launch& kernels) {
    tables.locate(kernels, kernel.tables);
    kernel.weightStep = std::ranges::all_of(rules, &ResamplingRule::isAverage) ? 0 : 1;
  });
}

}  // namespace

void resampleInto(const NDArray& x, const ResamplingRules& rules, bool isTransposed, const NDArray& out) {
  const Tables tables(rules, computeTypeOf(x.dataType()), isTransposed);
  (isTransposed ? runWeightedSums<ResampleTransposed> : runWeightedSums<Resample>)(x, tables, rules, out);
}

void maxPoolInto(const NDArray& x, const Windows& windows, const NDArray& out) {
  runOverWindows<MaxPool>(x, windows, out);
}

NDArray maxPoolPlaces(const NDArray& x, const Windows& windows, const Shape& extents) {
  NDArray places = NDArrayFactory::empty(extents, sizeOf(x.dataType()) == 8 ? DataType::INT64 : DataType::INT32);
  runOverWindows<MaxPoolPlaces>(x, windows, places);
  return places;
}

NDArray positionsOf(const NDArray& places) {
  return places - (places.dataType() == DataType::INT64 ? kPlaceOffset<double> : kPlaceOffset<float>);
}

void maxPoolGradientInto(const NDArray& dOut, const NDArray& places, const Windows& windows, const NDArray& dx) {
  runOverPixels<MaxPoolGradient>(dOut, &places, dx, 4, [&](MaxPoolGradient& kernel, const Launch& kernels) {
    std::ranges::copy(windows, kernel.windows);
    kernel.places = kernels.data(places);
  });
}

}  // namespace tandem::internal
