// An op's arguments, from Python's objects.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "ops/schema/Arguments.h"
#include "python/native/binding.h"

namespace tandem::python {

template <class T>
using Vector = boost::container::small_vector<T, 3>;

template <class T>
List<T> listOf(const Vector<T>& values) {
  return std::span(values.data(), values.size());
}

inline bool isSequence(nb::handle object) { return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr()); }

/// The name of an argument, matched to the op's declaration.
struct ArgumentName {
  enum Kind : uint8_t { T_ARGS, I_ARGS, B_ARGS, D_ARGS, S_ARGS, SEVERAL_OR_NONE };

  std::string text;
  Kind kind = SEVERAL_OR_NONE;
  size_t position = 0;
};

/// Matches names, which may be in camelCase or snake_case.
std::vector<ArgumentName> namesIn(const OpDeclaration& op, nb::handle names);

struct GivenArguments {
  const OpDeclaration& op;
  /// None, or a tuple of five sequences: the tArgs, iArgs, bArgs, dArgs and sArgs.
  nb::handle positional;
  const std::vector<ArgumentName>& names;
  /// A tuple of one for each name. A value of None is left out.
  nb::handle values;

  /// A double cannot tell integers apart from 2^53 on. If a tArg is that large, and the op also takes its tArgs as the
  /// inputs after `inputCount`, this returns the values to give it so. Otherwise it returns none.
  std::vector<nb::object> largeNumbersForInputs(size_t inputCount) const;

  /// Throws if a value is of the wrong kind, or a name is unknown.
  void convert(internal::OwnedArguments& all, bool withTArgs) const;
};

}  // namespace tandem::python
