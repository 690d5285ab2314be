// Writes ops.py, the typed function of every built-in op, from the declarations. Usage: write_python_ops FILE
#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <string>
#include <vector>

#include "tools/generators/signatures.h"

namespace {

using tandem::OpDeclaration;
using tandem::internal::joined;
using tandem::internal::Parameter;
using tandem::internal::Signature;

constexpr const char* kTypes[] = {"ArrayLike", "float", "int", "bool", "DTypeLike", "str"};

std::string snakeCase(const std::string& name) {
  std::string result;
  for (const char c : name)
    result += std::isupper(c) != 0 ? std::string{'_', static_cast<char>(std::tolower(c))} : std::string{c};
  return result;
}

// An argument whose name stands in several kinds takes any of their types.
std::string typeOf(const OpDeclaration& op, const Parameter& p) {
  if (p.isFlag) return "bool";
  if (p.kind == Parameter::INPUT) return kTypes[p.kind];
  std::vector<std::string> types;
  for (const Parameter& other : tandem::internal::parametersOf(op)) {
    if (other.kind != Parameter::INPUT && other.name == p.name) types.emplace_back(kTypes[other.kind]);
  }
  return joined(types, " | ");
}

std::string declarationOf(const OpDeclaration& op, const Parameter& p) {
  const std::string type = typeOf(op, p);
  const std::string start = snakeCase(p.name) + ": ";
  if (p.isList)
    return start + "Sequence[" + type + (p.kind == Parameter::INPUT ? "]" : "] | " + type) +
           (p.isRequired ? "" : " = ()");
  // An optional input that required ones follow has no default, and may be None.
  const bool mayBeNone = p.kind == Parameter::INPUT && op.inputs[p.position].arity == tandem::Arity::OPTIONAL &&
                         op.inputs.back().arity == tandem::Arity::ONE;
  if (p.isRequired) return start + type + (mayBeNone ? " | None" : "");
  if (!p.defaultValue) return start + type + " | None = None";
  const std::string& preset = *p.defaultValue;
  const std::string value = type == "bool"           ? (preset == "true" ? "True" : "False")
                            : p.kind == Parameter::D ? "DType." + preset
                            : p.kind == Parameter::S ? '"' + preset + '"'
                                                     : preset;
  return start + type + " = " + value;
}

// Returns the tuple of the inputs, or that of the arguments.
std::string valuesOf(const Signature& signature, bool ofInputs) {
  std::string values;
  for (const Parameter& p : signature) {
    if ((p.kind == Parameter::INPUT) == ofInputs)
      values.append(ofInputs && p.isList ? "*" : "").append(snakeCase(p.name)).append(", ");
  }
  return '(' + values + ')';
}

// Python has no overloads, so an op that has several signatures gets the first of the longest.
void write(std::ostream& out, const OpDeclaration& op) {
  const Signature signature = std::ranges::max(tandem::internal::signaturesOf(op), {}, &Signature::size);
  const bool isSingle = op.outputs.size() == 1 && !op.anyOutputCount;
  out << "\n\n_" << op.name << " = _caller_of(\"" << op.name << '"';
  for (const Parameter& p : signature) {
    if (p.kind != Parameter::INPUT) out << ", \"" << p.name << '"';
  }
  out << ")\n\n\ndef " << op.name << '(';
  for (const Parameter& p : signature) out << declarationOf(op, p) << ", ";
  out << "*, out: " << (isSingle ? "Array" : "Sequence[Array]") << " | None = None, device: str | None = None) -> ";
  std::string results = op.anyOutputCount ? "Array, ..." : "Array";
  for (size_t i = 1; i < op.outputs.size(); ++i) results += ", Array";
  out << (isSingle ? results : "tuple[" + results + ']') << ":\n    r\"\"\"" << op.doc << "\"\"\"\n"
      << "    return _" << op.name << '(' << valuesOf(signature, true) << ", " << valuesOf(signature, false)
      << ", out, device)  # type: ignore[no-any-return]\n";
  for (const std::string& alias : op.aliases) out << "\n\n" << alias << " = " << op.name << '\n';
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  std::ofstream out(arguments[1]);
  out << "\"\"\"Every built-in op under its own name. This file is generated from the op declarations.\"\"\"\n\n"
         "from __future__ import annotations\n\nfrom collections.abc import Sequence\n\n"
         "from ._core import Array, DType\nfrom ._core import caller_of as _caller_of\nfrom ._types import ArrayLike, "
         "DTypeLike\n";
  for (const tandem::DeclarableOp* op : tandem::OpRegistry::list()) write(out, op->declaration());
  return out.flush() ? 0 : 1;
}
