#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../array/NDArray.h"
#include "OpArgument.h"

namespace tandem {

/// Updates named parameters in place from their gradients, and holds the state that its method keeps for each.
class TND_API Optimizer {
 public:
  using NamedArrays = std::vector<std::pair<std::string, NDArray>>;

  /// The method is "sgd", "adam", "adamw", "rmsprop" or "adagrad". The settings are arguments of the op of that name
  /// followed by `_update`, such as `{{"learningRate", 0.01}}`. Throws if one is unknown or out of range, or if a
  /// parameter is not of floats, cannot be written, or shares its name or its elements with another.
  Optimizer(std::string_view method, NamedArrays parameters, std::vector<NamedArgument> settings = {});
  /// A copy updates the same arrays, with settings and a count of steps of its own.
  Optimizer(const Optimizer& other);
  Optimizer& operator=(const Optimizer& other);
  ~Optimizer() = default;

  /// Returns the parameters without their names, for a tape to watch.
  std::vector<NDArray> parameters() const;
  /// Returns how many steps it has taken.
  int64_t steps() const;

  /// Changes a setting for the steps to come. Throws as the constructor does.
  void set(const NamedArgument& setting);

  /// Takes a step, from a gradient for each parameter in their order. Throws, and changes nothing, unless each is of
  /// floats and has its parameter's shape. Each replay of a compiled function takes a step, with the latest settings.
  void step(List<NDArray> gradients);

  /// Returns a checkpoint, for io::saveSafetensors: the parameters under their own names, and the states and the count
  /// of steps under names that start with "optimizer.". Java and Python use the same names. The arrays are not copies.
  NamedArrays state() const;
  /// Copies such a checkpoint into the parameters and the states. It may hold other arrays too. Throws, and changes
  /// nothing, if it lacks one or has it in another shape or dtype.
  void restore(const NamedArrays& checkpoint);

 private:
  // The method, its settings and the count of steps. A compiled function holds it too.
  struct Schedule;

  std::shared_ptr<Schedule> schedule_;
  std::vector<std::string> names_;
  // For each parameter: itself, and then its states.
  std::vector<std::vector<NDArray>> arrays_;
};

}  // namespace tandem
