#pragma once

#include <cstdint>
#include <string>
#include <typeinfo>

#include "../array/NDArray.h"

namespace tandem {

/// One call of an op, as the functions of its declaration see it. A method that takes an index throws BAD_ARGUMENTS if
/// it is out of range. The op's name is put before the message of any Error that those functions throw.
class TND_API Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Inputs

  /// Returns how many inputs the caller gave.
  virtual int inputCount() const = 0;
  /// Returns an input. In a shape function it has a shape and a dtype, but no values.
  virtual const NDArray& input(int index) const = 0;
  /// Returns the dtype of the operands after promotion. Throws if the op declares no Promotion.
  virtual DataType promotedType() const = 0;
  /// Returns the shape that `count` inputs from `first` on broadcast to. Throws BAD_SHAPE, naming two that do not.
  virtual Shape broadcastShape(int first, int count) const = 0;

  // Arguments

  /// Returns the op's argument struct, with the call's arguments decoded into it. Throws KERNEL_FAILURE if the op's
  /// arguments were not declared as members of this struct.
  template <class Struct>
  const Struct& args() const {
    return *static_cast<const Struct*>(decodedArguments(typeid(Struct)));
  }

  /// Each returns one argument by its position, or its default. It throws if the argument has neither.
  virtual double tArg(int index) const = 0;
  virtual int64_t iArg(int index) const = 0;
  virtual bool bArg(int index) const = 0;
  virtual DataType dArg(int index) const = 0;
  virtual const std::string& sArg(int index) const = 0;
  /// Each returns the arguments of one kind, up to the last that the caller gave.
  virtual List<double> tArgs() const = 0;
  virtual List<int64_t> iArgs() const = 0;
  virtual List<bool> bArgs() const = 0;
  virtual List<DataType> dArgs() const = 0;
  virtual List<std::string> sArgs() const = 0;

  // For the shape function

  /// Declares the next output. A new array for it has the memory order of the inputs, or else `order`, 'c' or 'f'.
  virtual void declareOutput(const Shape& extents, DataType type) = 0;
  virtual void declareOutput(const Shape& extents, DataType type, char order) = 0;
  /// Keeps an array that a value-dependent shape function has computed, so that the kernel need not compute it again.
  virtual void saveIntermediate(NDArray array) = 0;

  // For kernels, composites and gradients

  /// Returns how many outputs the call has.
  virtual int outputCount() const = 0;
  /// Returns the array that a kernel writes, or for a gradient the one that it wrote.
  virtual const NDArray& output(int index) const = 0;
  /// Returns a new, unwritten array as the shape function declared it, for a composite to fill and return.
  virtual NDArray newOutput(int index) const = 0;
  /// Returns whether the caller gave an array for this output.
  virtual bool hasOut(int index) const = 0;
  /// Returns false for an output that the caller asked to leave out, as multiply_bp's callers can.
  virtual bool wantsOutput(int index) const = 0;
  /// Returns an array that the shape function saved.
  virtual const NDArray& intermediate(int index) const = 0;
  /// Returns where the kernel runs, which is also the thread's current context.
  virtual const LaunchContext& launchContext() const = 0;

 protected:
  Context() = default;
  ~Context() = default;

  virtual const void* decodedArguments(const std::type_info& type) const = 0;
};

}  // namespace tandem
