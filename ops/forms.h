#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <cstdint>
#include <string>
#include <vector>

namespace tandem::internal {

/// An input or argument, as a parameter of a generated function.
struct Parameter {
  enum Kind : uint8_t { INPUT, T, I, B, D, S };

  Kind kind;
  std::string name;
  /// It takes any number of values.
  bool isList;
  bool isRequired;
  /// An input's dtypes or an argument's default, as text; empty for any dtype, or no default.
  std::string detail;
};

using Form = std::vector<Parameter>;

/// Every input and argument, in the order of the declaration.
Form parametersOf(const OpDeclaration& op);

/// The parameter lists of the op's generated functions; see OpDeclaration::forms. The required parameters come first.
std::vector<Form> formsOf(const OpDeclaration& op);

}  // namespace tandem::internal
