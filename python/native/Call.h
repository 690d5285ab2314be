#pragma once

#include <forward_list>

#include "python/native/arguments.h"

namespace tandem::python {

/// One call of an op from Python. The objects that it is given must outlive it.
class Call {
 public:
  explicit Call(const DeclarableOp& op) : op_(op) {}

  /// An integer past 64 bits is taken as a float if `beside` is an array of floats.
  void addInput(nb::handle object, nb::handle beside);
  /// Adds them all. None stands for an optional input that is left out.
  void addInputs(const nb::tuple& inputs);
  /// It comes after the inputs.
  void setArguments(const GivenArguments& given);
  void setDevice(int device) { device_ = device; }

  /// Returns the result, or a tuple of several.
  nb::object evaluate();
  /// `out` is an array, or a sequence of them.
  void execute(nb::handle out);

 private:
  internal::Arguments arguments() const { return arguments_ ? arguments_->view() : internal::kNoArguments; }
  void add(const Array& input);
  const Array& keep(Array&& array);
  template <class Action>
  auto unlocked(int device, const Action& action) const;

  const DeclarableOp& op_;
  Vector<const NDArray*> inputs_;
  // The inputs that were made from other objects. The first needs no allocation.
  std::optional<Array> converted_;
  std::forward_list<Array> moreConverted_;
  std::optional<internal::OwnedArguments> arguments_;
  std::optional<int> device_;
  // A bound on the elements that it touches.
  double work_ = 1;
};

}  // namespace tandem::python
