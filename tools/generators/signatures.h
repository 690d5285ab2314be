#pragma once

#include <tandem/ops/DeclarableOp.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tandem::internal {

// What the generators of typed calls and of the reference need to know of a declaration.

/// An input or an argument, as a parameter of a generated function.
struct Parameter {
  enum Kind : uint8_t { INPUT, T, I, B, D, S };

  Kind kind;
  std::string name;
  /// Its position among the entries of its kind.
  size_t position;
  /// It takes any number of values.
  bool isList;
  bool isRequired;
  /// It is an iArg that is 0 or 1.
  bool isFlag = false;
  /// An argument's default, as C++ prints it.
  std::optional<std::string> defaultValue{};
  /// The dtypes that an input accepts, in words; empty for any.
  std::string dtypes{};
  /// The offset of an argument in its struct.
  size_t offset = 0;
  /// How many of an argument's values may be given by position.
  size_t positionalLimit = SIZE_MAX;
  /// The only values that a text may have, if there are any.
  std::vector<std::string> choices{};
  /// The most values of a list that has a limit, and otherwise 0.
  size_t maxCount = 0;
};

/// The required parameters come first.
using Signature = std::vector<Parameter>;

/// Returns every input and argument, in the order of the declaration.
Signature parametersOf(const OpDeclaration& op);

/// Returns the parameter lists of the op's typed calls; see OpDeclaration::signatures. Throws if one names nothing.
std::vector<Signature> signaturesOf(const OpDeclaration& op);
std::vector<Signature> cppSignaturesOf(const OpDeclaration& op);

/// Returns a sentence that says which dtypes the inputs must have, or nothing if they may have any.
std::string dtypeRuleOf(const OpDeclaration& op);

/// Returns the words with a separator between each two.
std::string joined(const std::vector<std::string>& words, const std::string& separator = ", ");

}  // namespace tandem::internal
