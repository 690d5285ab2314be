// Prints docs/op-reference.md from the op declarations.
#include <tandem/ops/OpRegistry.h>

#include <iostream>
#include <map>
#include <string>

#include "array/fail.h"
#include "ops/forms.h"

namespace {

using tandem::OpDeclaration;
using tandem::internal::Parameter;
using tandem::internal::text;

constexpr const char* kIntroduction = R"(# Op reference

`./dev reference` generates this page from the declarations. [Ops](ops.md) has the rules that all ops follow.

- T, I, B, D and S are tArgs, iArgs, bArgs, dArgs and sArgs. Brackets mark what is optional, and dots any number of values.
- The dtypes are those of the inputs after promotion. An op for floats that promotes takes integers and bools as float64.
- The error bounds are in units in the last place, for float32 and for float64; see [Accuracy](accuracy.md). *Exact* means
  exactly rounded.
- An op runs on the CPU and on CUDA, unless it is marked *host*: on a device that one copies its arrays and runs on the CPU.
- [Gradients](gradients.md) has the behaviour at ties and kinks, and the few inputs that have no gradient.
)";

void append(std::string& list, const std::string& separator, const std::string& item) {
  list += (list.empty() ? "" : separator) + item;
}

std::string cell(const std::string& words) {
  std::string escaped;
  for (const char c : words) escaped += std::string(c == '|' || c == '*' || c == '<' ? "\\" : "") + c;
  return " " + escaped + " |";
}

std::string signatureOf(const OpDeclaration& op) {
  std::string signature;
  auto kind = Parameter::INPUT;
  for (const Parameter& p : tandem::internal::parametersOf(op)) {
    const std::string name = p.name + (p.isList                                         ? "..."
                                       : p.kind == Parameter::INPUT || p.detail.empty() ? ""
                                                                                        : "=" + p.detail);
    const std::string entry = p.isRequired || p.isList ? name : '[' + name + ']';
    append(signature, p.kind == kind ? ", " : "; ", p.kind == kind ? entry : text("-TIBDS"[p.kind], ' ', entry));
    kind = p.kind;
  }
  std::string outputs;
  for (const std::string& output : op.outputs) append(outputs, ", ", output + (op.anyOutputCount ? "..." : ""));
  return outputs == "z" ? signature : signature + "; gives " + outputs;
}

std::string dtypesOf(const OpDeclaration& op) {
  std::string each;
  std::string shared;
  bool alike = true;
  for (const Parameter& p : tandem::internal::parametersOf(op)) {
    if (p.kind != Parameter::INPUT) continue;
    const std::string types = p.detail.empty() ? "any" : p.detail;
    alike = alike && (shared.empty() || shared == types);
    shared = types;
    append(each, "; ", p.name + ": " + types);
  }
  return alike ? shared : each;
}

std::string accuracyOf(const OpDeclaration& op) {
  const auto& [float32, float64, note] = op.accuracy;
  if (op.name.starts_with("random_")) return "";
  return (float32 == 0 && float64 == 0 ? "exact" : text(float32, ", ", float64)) +
         (note.empty() ? "" : text(": ", note));
}

}  // namespace

int main() {
  std::cout << kIntroduction;
  std::map<std::string, std::vector<OpDeclaration>> families;
  for (const auto* op : tandem::OpRegistry::list()) families[op->declaration().family].push_back(op->declaration());
  for (const auto& [title, declarations] : families) {
    std::cout << "\n## " << title
              << "\n\n| op | takes | result | dtypes | runs on | gradient | error |\n|---|---|---|---|---|---|---|\n";
    for (const OpDeclaration& op : declarations) {
      std::string names = '`' + op.name + '`';
      for (const std::string& alias : op.aliases) names += ", `" + alias + '`';
      std::cout << '|' << cell(names) << cell(signatureOf(op)) << cell(op.doc) << cell(dtypesOf(op))
                << cell(op.cuda || !op.cpu ? "both" : "host") << cell(op.gradient ? "yes" : "") << cell(accuracyOf(op))
                << '\n';
    }
  }
}
