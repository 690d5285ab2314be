// C++ in libnd4j's style. With `namespace sd = tandem::nd4j;` a program has a class for each op of the dialect, arrays
// made by `NDArrayFactory::create<T>('c', shape, data)`, and libnd4j's names of dtypes. See docs/coming-from-nd4j.md.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>
#include <valarray>
#include <vector>

#include "../array/NDArrayFactory.h"
#include "../ops/OpRegistry.h"
#include "opNames.h"

namespace tandem::nd4j {

using NDArray = tandem::NDArray;
using Nd4jLong = int64_t;
using Nd4jStatus = int;

/// A call that fails throws an Error, so this is the only status that a program sees.
inline constexpr Nd4jStatus ND4J_STATUS_OK = 0;

struct Status {
  static constexpr Nd4jStatus OK() { return ND4J_STATUS_OK; }
};

/// Tandem's dtypes, with libnd4j's names for two of them. It converts to and from tandem::DataType.
class DataType {
 public:
  using enum tandem::DataType;
  static constexpr tandem::DataType HALF = FLOAT16;
  static constexpr tandem::DataType DOUBLE = FLOAT64;

  constexpr DataType(tandem::DataType type) : type_(type) {}
  constexpr operator tandem::DataType() const { return type_; }

 private:
  tandem::DataType type_;
};

struct NDArrayFactory {
  /// Returns an array of zeros.
  static NDArray create(char order, const std::vector<Nd4jLong>& shape, DataType type) {
    return tandem::NDArrayFactory::zeros(shape, type, order);
  }
  template <Element T>
  static NDArray create(char order, const std::vector<Nd4jLong>& shape) {
    return create(order, shape, dataTypeOf<T>);
  }
  /// Returns an array whose memory holds `data`, so with order 'f' those are its columns in turn.
  template <Element T>
  static NDArray create(char order, const std::vector<Nd4jLong>& shape, const std::vector<T>& data) {
    if (order != 'f') return create<T>(order, shape).assign(tandem::NDArrayFactory::create(shape, data));
    return tandem::NDArrayFactory::create(std::vector(shape.rbegin(), shape.rend()), data).transpose();
  }
  /// Returns a vector.
  template <Element T>
  static NDArray create(std::initializer_list<T> data) {
    return tandem::NDArrayFactory::fromRange(data);
  }
  template <Element T>
  static NDArray create(const std::vector<T>& data) {
    return tandem::NDArrayFactory::fromRange(data);
  }
  /// Returns a 0-d array.
  template <Element T>
  static NDArray create(T value) {
    return tandem::NDArrayFactory::scalar(value);
  }
  /// Returns an array of shape [0].
  template <Element T>
  static NDArray empty() {
    return create<T>('c', {0});
  }
};

/// The outputs of a call. It owns the arrays that `at` points to.
class ResultSet {
 public:
  explicit ResultSet(std::vector<NDArray> arrays) : arrays_(std::move(arrays)) {}

  Nd4jStatus status() const { return ND4J_STATUS_OK; }
  int size() const { return static_cast<int>(arrays_.size()); }
  /// Each throws std::out_of_range if there is no such output.
  NDArray* at(size_t index) { return &arrays_.at(index); }
  const NDArray* at(size_t index) const { return &arrays_.at(index); }

 private:
  std::vector<NDArray> arrays_;
};

namespace ops {

/// What each op's class offers. A null input is left out. Every call throws an Error if it fails.
class DeclarableOp {
 public:
  using Arrays = std::vector<const NDArray*>;

  /// With isInplace, the first inputs are overwritten by the outputs.
  ResultSet evaluate(const Arrays& inputs, const std::vector<double>& tArgs = {},
                     const std::vector<Nd4jLong>& iArgs = {}, const std::vector<bool>& bArgs = {},
                     const std::vector<DataType>& dArgs = {}, bool isInplace = false) const {
    std::vector<NDArray> given = arraysOf(inputs);
    std::vector<NDArray> results = op_->evaluate(given, tArgs, iArgs, Flags(bArgs).list(), typesOf(dArgs));
    for (size_t index = 0; isInplace && index < std::min(given.size(), results.size()); ++index)
      results[index] = given[index].assign(results[index]);
    return ResultSet(std::move(results));
  }

  /// One list of arguments is of the kind that its type says: `evaluate({&x}, {1})` gives an iArg.
  template <class T>
  ResultSet evaluate(const Arrays& inputs, std::initializer_list<T> arguments) const {
    return evaluate(inputs, only<double>(arguments), only<Nd4jLong>(arguments), only<bool>(arguments),
                    only<DataType>(arguments));
  }

  /// Writes the outputs into the caller's arrays, which may be inputs too. Without any, isInplace is as for evaluate.
  Nd4jStatus execute(const Arrays& inputs, const Arrays& outputs, const std::vector<double>& tArgs = {},
                     const std::vector<Nd4jLong>& iArgs = {}, const std::vector<bool>& bArgs = {},
                     const std::vector<DataType>& dArgs = {}, bool isInplace = false) const {
    if (isInplace && outputs.empty()) return evaluate(inputs, tArgs, iArgs, bArgs, dArgs, true).status();
    op_->execute(arraysOf(inputs), arraysOf(outputs), tArgs, iArgs, Flags(bArgs).list(), typesOf(dArgs));
    return ND4J_STATUS_OK;
  }

  template <class T>
  Nd4jStatus execute(const Arrays& inputs, const Arrays& outputs, std::initializer_list<T> arguments) const {
    return execute(inputs, outputs, only<double>(arguments), only<Nd4jLong>(arguments), only<bool>(arguments),
                   only<DataType>(arguments));
  }

 protected:
  explicit DeclarableOp(const char* name) : op_(&OpRegistry::get(name)) {}

 private:
  // A std::vector<bool> holds no array of bools.
  struct Flags {
    explicit Flags(const std::vector<bool>& given) : values(given.size()) {
      std::copy(given.begin(), given.end(), std::begin(values));
    }
    List<bool> list() const { return std::span(std::begin(values), values.size()); }

    std::valarray<bool> values;
  };

  static std::vector<NDArray> arraysOf(const Arrays& pointers) {
    std::vector<NDArray> arrays;
    for (const NDArray* array : pointers) {
      if (array != nullptr) arrays.push_back(*array);
    }
    return arrays;
  }

  static std::vector<tandem::DataType> typesOf(const std::vector<DataType>& types) {
    return {types.begin(), types.end()};
  }

  // Returns the arguments if they are of this kind, and otherwise none.
  template <class Kind, class T>
  static std::vector<Kind> only(std::initializer_list<T> arguments) {
    using Number = std::conditional_t<std::is_floating_point_v<T>, double,
                                      std::conditional_t<std::is_same_v<T, bool>, bool, Nd4jLong>>;
    if constexpr (std::is_same_v<Kind, std::conditional_t<std::is_arithmetic_v<T>, Number, DataType>>) {
      return std::vector<Kind>(arguments.begin(), arguments.end());
    } else {
      return {};
    }
  }

  const tandem::DeclarableOp* op_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): it is the name of a class
#define TND_DETAIL_ND4J_CLASS(NAME)         \
  class NAME : public DeclarableOp {        \
   public:                                  \
    NAME() : DeclarableOp("nd4j." #NAME) {} \
  };
// NOLINTEND(bugprone-macro-parentheses)
TND_ND4J_OPS(TND_DETAIL_ND4J_CLASS)
#undef TND_DETAIL_ND4J_CLASS

}  // namespace ops
}  // namespace tandem::nd4j
