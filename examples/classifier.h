// A two-layer classifier, trained by gradient steps with momentum.
#pragma once

#include <tandem.h>

#include <numbers>
#include <vector>

namespace classifier {

using tandem::NDArray;
namespace ops = tandem::ops;
using Parameters = std::vector<NDArray>;

inline constexpr int64_t kClasses = 3;

struct Data {
  NDArray points;
  NDArray labels;
};

// An arm of a spiral for each class, which no straight line separates.
inline Data drawSpirals(int64_t count, int64_t seed) {
  tandem::Generator random(seed);
  const NDArray labels = ops::floormod(ops::range(count), kClasses);
  const NDArray radius = ops::random_uniform(random.next(), 0.1, 1, {count});
  const NDArray arm = labels.cast(radius.dataType()) * (2 * std::numbers::pi / kClasses);
  const NDArray angle = ops::random_normal(random.next(), arm + 4 * radius, 0.2);
  return {ops::stack({radius * ops::cos(angle), radius * ops::sin(angle)}, 1), labels};
}

inline NDArray scores(const Parameters& p, const NDArray& points) {
  return ops::matmul(ops::tanh(ops::matmul(points, p[0]) + p[1]), p[2]) + p[3];
}

inline NDArray crossEntropy(const Parameters& p, const Data& data) {
  return -ops::reduce_mean(
      ops::take_along_axis(ops::log_softmax(scores(p, data.points)), data.labels.reshape({-1, 1})));
}

inline double accuracy(const Parameters& p, const Data& data) {
  return ops::reduce_mean(ops::equals(ops::argmax(scores(p, data.points), {1}), data.labels)).e<double>();
}

inline Parameters train(const Data& data, int64_t hidden, int steps) {
  tandem::Generator random(0);
  Parameters parameters{
      ops::random_normal(random.next(), 0, 2, {2, hidden}), ops::random_normal(random.next(), 0, 1, {hidden}),
      ops::random_normal(random.next(), 0, 0.1, {hidden, kClasses}), tandem::NDArrayFactory::zeros({kClasses})};
  Parameters velocities = parameters;
  for (NDArray& velocity : velocities) velocity = ops::zeros_as(velocity);
  for (int step = 0; step < steps; ++step) {
    tandem::Tape tape;
    for (const NDArray& parameter : parameters) tape.watch(parameter);
    const Parameters gradients = tape.gradient(crossEntropy(parameters, data), parameters);
    for (size_t i = 0; i < parameters.size(); ++i) parameters[i] -= 0.3 * ((velocities[i] *= 0.9) += gradients[i]);
  }
  return parameters;
}

}  // namespace classifier
