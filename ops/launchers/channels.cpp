#include "ops/launchers/channels.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/joining.h>

#include <algorithm>

#include "ops/helpers/index/channels.h"

namespace tandem::internal {
namespace {

using enum DataType;

// How x and the arrays beside it are made dense.
class Arrangement {
 public:
  Arrangement(const NDArray& x, bool overBatch)
      : hasChannelsLast_(x.sizeAt(2) == 1 || std::abs(x.strideAt(1)) < std::abs(x.strideAt(2))),
        type_(storageTypeOn(LaunchContext::current(), x.dataType())),
        images_(overBatch ? 1 : x.sizeAt(0)),
        layout_{x.sizeAt(0) / images_ * (hasChannelsLast_ ? x.sizeAt(2) : 1), x.sizeAt(1),
                hasChannelsLast_ ? 1 : x.sizeAt(2)} {}

  // It undoes itself.
  NDArray permuted(const NDArray& x) const { return hasChannelsLast_ ? x.permute({0, 2, 1}) : x; }
  NDArray dense(const NDArray& x) const { return denseAs(permuted(x), type_); }

  int64_t images() const { return images_; }
  const ChannelLayout& layout() const { return layout_; }

 private:
  bool hasChannelsLast_;
  DataType type_;
  int64_t images_;
  ChannelLayout layout_;
};

// The parts follow from the shape alone. With the channels last, they are short enough to stay in the cache.
std::pair<NDArray, NDArray> sumsOf(const Arrangement& how, const NDArray& x, const NDArray* dOut,
                                   const NDArray& origins, const NDArray* units) {
  constexpr int64_t kTerms = 128;
  const int64_t rows = how.layout().rows;
  const int64_t channels = how.layout().channels;
  const int64_t length = how.layout().length;
  const int64_t lanes = length >= 256 ? 32 : length >= 32 ? 16 : 1;
  const int64_t partLength = std::min(length, 2 * kTerms * lanes);
  const int64_t partRows = std::max<int64_t>(kTerms * lanes / partLength, 1);
  const int64_t partsDown = ceilDiv(rows, partRows);
  const int64_t partsAlong = ceilDiv(length, partLength);
  const NDArray parts = NDArrayFactory::empty({2, how.images(), partsDown * partsAlong, channels, lanes}, FLOAT64);
  const auto run = [=](List<const NDArray*> reads, List<const NDArray*> writes) {
    launch(writes, reads, [&](const Launch& kernels) {
      auto* sums = kernels.data<double>(*writes[0]);
      const bool hasGradient = reads.size() > 2;
      kernels.run(ChannelSums{{reads[0]->dataType()},
                              how.layout(),
                              partRows,
                              partLength,
                              partsDown,
                              partsAlong,
                              lanes,
                              kernels.data(*reads[0]),
                              hasGradient ? kernels.data(*reads[2]) : nullptr,
                              kernels.data<double>(*reads[1]),
                              hasGradient ? kernels.data<double>(*reads[3]) : nullptr,
                              {sums, sums + writes[0]->lengthOf() / 2}},
                  {how.images() * partsDown * partsAlong, channels, lanes}, kTerms);
    });
  };
  const std::array reads{&x, &origins, dOut, units};
  runRepeatably(std::span(reads).first(dOut != nullptr ? 4 : 2), {&parts}, run);
  const NDArray totals = parts.sum({2, 4});
  return {totals[0], totals[1]};
}

}  // namespace

// The square of an element's distance from the mean is at most the count times the variance. So measuring from the
// first cancels no more bits than the count has, and up to 2^29 elements double can spare those.
std::pair<NDArray, NDArray> channelMoments(const NDArray& x, bool overBatch) {
  const Arrangement how(x, overBatch);
  const NDArray origins = denseAs(x.slice({Slice{0, how.images()}, Slice{}, 0}), FLOAT64);
  const auto [sum, squares] = sumsOf(how, how.dense(x), nullptr, origins, nullptr);
  const int64_t count = x.lengthOf() / origins.lengthOf();
  const NDArray offset = sum / count;
  return {origins + offset, ops::maximum(squares / count - offset.square(), 0).sqrt()};
}

std::pair<NDArray, NDArray> channelGradientSums(const NDArray& x, const NDArray& dOut, const NDArray& mean,
                                                const NDArray& unit) {
  const Arrangement how(x, mean.sizeAt(0) != x.sizeAt(0));
  const NDArray gradients = how.dense(dOut);
  const NDArray units = denseAs(unit, FLOAT64);
  return sumsOf(how, how.dense(x), &gradients, denseAs(mean, FLOAT64), &units);
}

NDArray channelGradient(const NDArray& x, const NDArray& dOut, const ChannelGradientTerms& terms) {
  const Arrangement how(x, terms.mean.sizeAt(0) != x.sizeAt(0));
  const DataType type = computeTypeOf(x.dataType());
  // What rounding takes off the mean is made up in the shift.
  const NDArray centre = asType(terms.mean, type);
  const NDArray shift = terms.shift + (centre - terms.mean) * terms.unit * terms.slope;
  const NDArray constants = denseAs(ops::stack({terms.scale, centre, terms.unit * 2, terms.slope, shift}, 1), type);
  const NDArray values = how.dense(x);
  const NDArray gradients = how.dense(dOut);
  const NDArray dx = NDArrayFactory::empty(values.shape(), values.dataType());
  runRepeatably({&values, &gradients, &constants}, {&dx}, [how](auto reads, auto writes) {
    launch(writes, reads, [&](const Launch& kernels) {
      const auto [rows, channels, length] = how.layout();
      kernels.run(
          ChannelGradient{{writes[0]->dataType()},
                          how.layout(),
                          kernels.data(*reads[0]),
                          kernels.data(*reads[1]),
                          kernels.data(*reads[2]),
                          kernels.data(*writes[0])},
          length == 1 ? IndexGrid{how.images(), rows, channels} : IndexGrid{how.images(), rows * channels, length});
    });
  });
  return how.permuted(dx);
}

}  // namespace tandem::internal
