// An updater takes a gradient and its states, and returns what to subtract from the parameters and the new states.
#include <cmath>

#include "common.h"

namespace tandem::dialect {
namespace {

// The gradient and then the states; the settings in their order; and the number of the step, from 1.
using Update = OpResults (*)(const Arrays& arrays, const std::vector<double>& settings, double step);

NDArray decayed(const NDArray& average, const NDArray& latest, double decay) {
  return decay * average + (1 - decay) * latest;
}

// The learning rate, corrected for the bias of averages that started at 0.
double adamRate(const std::vector<double>& s, double step) {
  return s[0] * std::sqrt(1 - std::pow(s[2], step)) / (1 - std::pow(s[1], step));
}

// The settings are tArgs, or inputs after the states.
void addUpdater(Dialect& d, const std::string& name, const std::vector<std::string>& states,
                const std::vector<std::string>& settings, Update update) {
  std::string inputs = "gradient", arguments = " | i iteration=0 | t", outputs = " | -> update";
  for (const std::string& state : states) {
    inputs += ' ' + state;
    outputs += ' ' + state;
  }
  for (const std::string& setting : settings) {
    inputs += ' ' + setting + "Array?";
    arguments += ' ' + setting + '?';
  }
  d.add(name, inputs + arguments + outputs, [=](const Call& c) {
    Arrays arrays{asFloats(c[0])};
    for (const std::string& state : states)
      arrays.push_back(as(requireShape(state, c[arrays.size()], c[0].shape()), arrays[0].dataType()));
    std::vector<double> values(settings.size());
    for (size_t at = 0; at < values.size(); ++at) values[at] = c.real(arrays.size() + at, settings[at]);
    return update(arrays, values, static_cast<double>(c.integerIn("iteration", 0, INT64_MAX)) + 1);
  });
}

}  // namespace

void addUpdaters(Dialect& d) {
  using A = const Arrays&;
  using S = const std::vector<double>&;
  const std::vector<std::string> adamSettings{"learningRate", "beta1", "beta2", "epsilon"};

  addUpdater(d, "sgd_updater", {}, {"learningRate"}, [](A a, S s, double) -> OpResults { return a[0] * s[0]; });
  addUpdater(d, "nesterovs_updater", {"velocity"}, {"learningRate", "momentum"}, [](A a, S s, double) -> OpResults {
    const NDArray kept = s[1] * a[1], velocity = kept - s[0] * a[0];
    return {kept - (1 + s[1]) * velocity, velocity};
  });
  addUpdater(d, "ada_grad_updater", {"sumOfSquares"}, {"learningRate", "epsilon"}, [](A a, S s, double) -> OpResults {
    const NDArray squares = a[1] + a[0].square();
    return {s[0] * a[0] / (squares.sqrt() + s[1]), squares};
  });
  addUpdater(d, "rms_prop_updater", {"meanSquare"}, {"learningRate", "decay", "epsilon"},
             [](A a, S s, double) -> OpResults {
               const NDArray squares = decayed(a[1], a[0].square(), s[1]);
               return {s[0] * a[0] / (squares.sqrt() + s[2]), squares};
             });
  addUpdater(d, "ada_delta_updater", {"meanSquare", "meanSquareUpdate"}, {"rho", "epsilon"},
             [](A a, S s, double) -> OpResults {
               const NDArray squares = decayed(a[1], a[0].square(), s[0]);
               const NDArray update = a[0] * (a[2] + s[1]).sqrt() / (squares + s[1]).sqrt();
               return {update, squares, decayed(a[2], update.square(), s[0])};
             });
  addUpdater(d, "adam_updater", {"meanSquare", "mean"}, adamSettings, [](A a, S s, double step) -> OpResults {
    const NDArray squares = decayed(a[1], a[0].square(), s[2]), mean = decayed(a[2], a[0], s[1]);
    return {adamRate(s, step) * mean / (squares.sqrt() + s[3]), squares, mean};
  });
  addUpdater(d, "ams_grad_updater", {"meanSquare", "mean", "greatestMeanSquare"}, adamSettings,
             [](A a, S s, double step) -> OpResults {
               const NDArray squares = decayed(a[1], a[0].square(), s[2]), mean = decayed(a[2], a[0], s[1]);
               const NDArray greatest = ops::maximum(a[3], squares);
               return {adamRate(s, step) * mean / (greatest.sqrt() + s[3]), squares, mean, greatest};
             });
  addUpdater(d, "nadam_updater", {"meanSquare", "mean"}, adamSettings, [](A a, S s, double step) -> OpResults {
    const NDArray squares = decayed(a[1], a[0].square(), s[2]), mean = decayed(a[2], a[0], s[1]);
    return {s[0] / (1 - std::pow(s[1], step)) * decayed(mean, a[0], s[1]) / (squares.sqrt() + s[3]), squares, mean};
  });
  addUpdater(d, "ada_max_updater", {"norm", "mean"}, adamSettings, [](A a, S s, double step) -> OpResults {
    const NDArray norm = ops::maximum(s[2] * a[1], a[0].abs()) + 1e-32, mean = decayed(a[2], a[0], s[1]);
    return {s[0] / (1 - std::pow(s[1], step)) * divideOrZero(mean, norm), norm, mean};
  });
  d.add("apply_sgd ApplyGradientDescent", "parameters gradient learningRateArray? | t learningRate?",
        [](const Call& c) {
          return as(c[0] - c.real(2, "learningRate") * requireShape("gradient", c[1], c[0].shape()), c[0].dataType());
        });
}

}  // namespace tandem::dialect
