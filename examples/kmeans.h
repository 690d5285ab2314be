// k-means clustering, written with whole-array ops alone.
#pragma once

#include <tandem.h>

#include <stdexcept>

namespace kmeans {

using tandem::DataType;
using tandem::Generator;
using tandem::Index;
using tandem::NDArray;
using tandem::Slice;
namespace ops = tandem::ops;

// Each column with mean 0 and deviation 1. One that is constant becomes 0.
inline NDArray standardized(const NDArray& data) {
  const NDArray x = data.cast(DataType::FLOAT64);
  const NDArray deviation = ops::reduce_stdev(x, {0});
  return (x - ops::reduce_mean(x, {0})) / ops::select(ops::greater(deviation, 0), deviation, 1);
}

// [points, centres]
inline NDArray squaredDistances(const NDArray& points, const NDArray& centres) {
  return ops::reduce_sum(ops::square(points.slice({Slice{}, Index::newAxis()}) - centres), {2});
}

// k-means++: each further centre is a point, drawn in proportion to its squared distance from the nearest so far.
inline NDArray firstCentres(const NDArray& points, int64_t k, Generator& random) {
  NDArray centres = ops::gather(points, ops::random_integers(random.next(), 0, points.sizeAt(0), {1}));
  while (centres.sizeAt(0) < k) {
    const NDArray nearest = ops::reduce_min(squaredDistances(points, centres), {1});
    if (!ops::any(nearest).e<bool>()) throw std::invalid_argument("there are fewer distinct rows than clusters");
    centres =
        ops::concat({centres, ops::gather(points, ops::random_categorical(random.next(), ops::log(nearest), {1}))});
  }
  return centres;
}

struct Clustering {
  NDArray labels;
  double inertia;
  int steps;
};

// Lloyd's algorithm on the standardised rows. A cluster that loses all its points keeps its centre.
inline Clustering cluster(const NDArray& data, int64_t k) {
  if (data.rankOf() != 2 || data.isEmpty()) throw std::invalid_argument("the data must be a matrix with some elements");
  if (!ops::all(ops::isfinite(data)).e<bool>()) throw std::invalid_argument("the data must be finite");
  const NDArray points = standardized(data);
  Generator random(2026);
  NDArray centres = firstCentres(points, k, random);
  NDArray labels = ops::fill({points.sizeAt(0)}, -1);
  for (int step = 1;; ++step) {
    const NDArray distances = squaredDistances(points, centres);
    const NDArray nearest = ops::argmin(distances, {1});
    if (step == 1000 || ops::all(ops::equals(nearest, labels)).e<bool>()) {
      return {nearest, ops::reduce_sum(ops::reduce_min(distances, {1})).e<double>(), step};
    }
    labels = nearest;
    const NDArray sizes = ops::bincount(labels, k).reshape({k, 1});
    centres = ops::select(ops::greater(sizes, 0), ops::unsorted_segment_sum(points, labels, k) / sizes, centres);
  }
}

// Row i is near centre i mod k.
inline NDArray drawBlobs(int64_t rows, int64_t columns, int64_t k) {
  Generator random(1);
  const NDArray centres = ops::random_uniform(random.next(), -20, 20, {k, columns});
  return ops::random_normal(random.next(), ops::gather(centres, ops::floormod(ops::range(rows), k)), 1);
}

}  // namespace kmeans
