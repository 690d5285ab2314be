#pragma once

#include <cstdint>
#include <string>

#include "../array/NDArray.h"

namespace tandem {

/// One call of an op, as its shape function and helpers see it. An index that is out of range throws. The op's name is
/// put before the message of any Error that they throw.
class TND_API Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  virtual int inputCount() const = 0;
  virtual const NDArray& input(int index) const = 0;
  /// The dtype of the operands after promotion. The op must declare a Promotion.
  virtual DataType promotedType() const = 0;
  /// The shape that the inputs from `first` on, `count` of them, broadcast to. The error names the two that do not.
  virtual Shape broadcastShape(int first, int count) const = 0;

  /// One argument, or its default.
  virtual double tArg(int index) const = 0;
  virtual int64_t iArg(int index) const = 0;
  virtual bool bArg(int index) const = 0;
  virtual DataType dArg(int index) const = 0;
  virtual const std::string& sArg(int index) const = 0;
  /// The arguments that the caller gave.
  virtual List<double> tArgs() const = 0;
  virtual List<int64_t> iArgs() const = 0;
  virtual List<bool> bArgs() const = 0;
  virtual List<DataType> dArgs() const = 0;
  virtual List<std::string> sArgs() const = 0;

  /// For the shape function: says what the next output is. A new array for it has the memory order of the inputs,
  /// or `order`.
  virtual void declareOutput(const Shape& extents, DataType type) = 0;
  virtual void declareOutput(const Shape& extents, DataType type, char order) = 0;
  /// Gives the next output itself: a view of an input, or what other ops made of the inputs. A call gives all of its
  /// outputs in this way or none, and then no helper runs.
  virtual void declareResult(NDArray result) = 0;
  virtual int outputCount() const = 0;
  virtual const NDArray& output(int index) const = 0;

  /// Where the helper runs. It is also the thread's current context.
  virtual const LaunchContext& launchContext() const = 0;

 protected:
  Context() = default;
  ~Context() = default;
};

}  // namespace tandem
