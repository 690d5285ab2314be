// Writes ops.py, the typed function of every built-in op, from the declarations. Usage: write_python_ops FILE
#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <string>
#include <utility>

#include "ops/builtInOps.h"
#include "ops/forms.h"

namespace {

using tandem::OpDeclaration;
using tandem::internal::Form;
using tandem::internal::Parameter;

constexpr const char* kTypes[] = {"ArrayLike", "float", "int", "bool", "DType", "str"};

std::string snakeCase(const std::string& name) {
  std::string result;
  for (const char c : name)
    result += std::isupper(c) != 0 ? std::string{'_', static_cast<char>(std::tolower(c))} : std::string{c};
  return result;
}

std::string declarationOf(const Parameter& p) {
  const std::string type = kTypes[p.kind];
  const std::string start = snakeCase(p.name) + ": ";
  if (p.isList)
    return start + "Sequence[" + type + (p.kind == Parameter::INPUT ? "]" : "] | " + type) +
           (p.isRequired ? "" : " = ()");
  if (p.isRequired) return start + type;
  if (p.kind == Parameter::INPUT || p.detail.empty()) return start + type + " | None = None";
  const std::string value = p.kind == Parameter::B   ? (p.detail == "true" ? "True" : "False")
                            : p.kind == Parameter::D ? "DType." + p.detail
                            : p.kind == Parameter::S ? '"' + p.detail + '"'
                                                     : p.detail;
  return start + type + " = " + value;
}

// The values of one kind in their declared order, up to the last that the form has.
std::string tupleOf(const OpDeclaration& op, const Form& form, int kind) {
  std::string values;
  std::string skipped;
  for (const Parameter& p : tandem::internal::parametersOf(op)) {
    if (p.kind != kind) continue;
    if (std::ranges::none_of(form,
                             [&](const Parameter& given) { return given.kind == kind && given.name == p.name; })) {
      skipped += "None, ";
      continue;
    }
    values += std::exchange(skipped, "") + (p.isList && kind == Parameter::INPUT ? "*" : "") + snakeCase(p.name) + ", ";
  }
  return '(' + values + ')';
}

// Python has no overloads, so an op that has several forms gets the first of the longest.
void write(std::ostream& out, const OpDeclaration& op) {
  const Form form = std::ranges::max(tandem::internal::formsOf(op), {}, &Form::size);
  const bool isSingle = op.outputs.size() == 1 && !op.anyOutputCount;
  out << "\n\ndef " << op.name << '(';
  for (const Parameter& p : form) out << declarationOf(p) << ", ";
  out << "*, out: " << (isSingle ? "Array" : "Sequence[Array]") << " | None = None, device: str | None = None) -> ";
  std::string results = op.anyOutputCount ? "Array, ..." : "Array";
  for (size_t i = 1; i < op.outputs.size(); ++i) results += ", Array";
  out << (isSingle ? results : "tuple[" + results + ']') << ":\n    r\"\"\"" << op.doc << "\"\"\"\n"
      << "    return _call(\"" << tandem::internal::kBuiltInPrefix << op.name << "\", ";
  for (int kind = Parameter::INPUT; kind <= Parameter::S; ++kind) out << tupleOf(op, form, kind) << ", ";
  out << "out, device)  # type: ignore[no-any-return]\n";
  for (const std::string& alias : op.aliases) out << "\n\n" << alias << " = " << op.name << '\n';
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  std::ofstream out(arguments[1]);
  out << "\"\"\"Every built-in op under its own name. This file is generated from the op declarations.\"\"\"\n\n"
         "from __future__ import annotations\n\nfrom collections.abc import Sequence\n\n"
         "from ._core import Array, DType\nfrom ._core import call as _call\nfrom ._types import ArrayLike\n";
  for (const tandem::DeclarableOp* op : tandem::OpRegistry::list()) write(out, op->declaration());
  return out.flush() ? 0 : 1;
}
