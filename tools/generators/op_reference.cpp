// Prints docs/op-reference.md from the op declarations.
#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <string>

#include "array/fail.h"
#include "tools/generators/signatures.h"

namespace {

using namespace tandem;
using namespace tandem::internal;
using Words = std::vector<std::string>;

constexpr const char* kIntroduction = R"(# Op reference

`./dev generate` writes this page from the ops' declarations. [Ops](ops.md) has the rules that all of them follow.

Each signature is that of the typed calls in Java and Python, which spell the names in camelCase and in snake_case. C++'s are in
`include/ops/`, and end with an array for the result. Unless its entry says otherwise, an op takes any real dtype, runs on the CPU and on
CUDA, and has a [gradient](gradients.md). Errors are in units in the last place (ulp): see [Accuracy](accuracy.md).
)";

std::string escaped(const std::string& words) {
  std::string result;
  bool isCode = false;
  for (const char c : words) {
    isCode ^= c == '`';
    result += std::string(!isCode && (c == '*' || c == '<' || c == '[') ? "\\" : "") + c;
  }
  return result;
}

std::string signatureLine(const OpDeclaration& op, const Signature& signature) {
  Words parameters;
  for (const Parameter& p : signature) {
    const std::string quote = p.kind == Parameter::S ? "\"" : "";
    const std::string preset = p.defaultValue ? text(quote, *p.defaultValue, quote) : p.isList ? "[]" : "none";
    parameters.push_back(p.name + (p.isRequired ? "" : " = " + preset));
  }
  const std::string results = op.anyOutputCount       ? " -> a list of " + op.outputs[0]
                              : op.outputs.size() > 1 ? " -> " + joined(op.outputs)
                                                      : "";
  return text("    ", op.name, '(', joined(parameters), ')', results, '\n');
}

std::string accuracyOf(const OpDeclaration& op) {
  const auto& [float32, float64, note, complex64, complex128] = op.accuracy;
  if (op.family == "Random numbers") return "";
  const std::string bound = float32 == 0 && float64 == 0 ? "The result is exact or correctly rounded."
                            : float32 == float64         ? text("The error is at most ", float32, " ulp.")
                                                 : text("The error is at most ", float32, " ulp in float32 and ",
                                                        float64, " ulp in float64.");
  const std::string ofParts = text(" Each part of a complex result is within ", complex64, " ulp in complex64 and ",
                                   complex128, " ulp in complex128.");
  return text(bound, note.empty() ? "" : " ", note, complex128 > 0 ? ofParts : "");
}

// Says where a call by name puts each argument, if it does not name it.
std::string positionsOf(const OpDeclaration& op) {
  constexpr const char* kKinds[] = {"", "tArgs", "iArgs", "bArgs", "dArgs", "sArgs"};
  std::map<int, Words> byKind;
  Words namedOnly;
  for (const Parameter& p : parametersOf(op)) {
    if (p.kind == Parameter::INPUT) continue;
    if (p.positionalLimit > 0) byKind[p.kind].push_back(p.maxCount > 1 ? text(p.maxCount, " of ", p.name) : p.name);
    if (p.positionalLimit != SIZE_MAX)
      namedOnly.push_back(p.positionalLimit == 0 ? p.name : text("more than ", p.positionalLimit, ' ', p.name));
  }
  Words lists;
  for (const auto& [kind, names] : byKind) lists.push_back(text(kKinds[kind], " (", joined(names), ')'));
  Words sentences;
  if (!lists.empty()) sentences.push_back("By position it takes " + joined(lists) + '.');
  if (!namedOnly.empty()) sentences.push_back("Give " + joined(namedOnly, " and ") + " by name.");
  return joined(sentences, " ");
}

void printEntry(const DeclarableOp& op) {
  const OpDeclaration& declared = op.declaration();
  std::cout << "\n### " << op.name() << "\n\n";
  for (const Signature& signature : signaturesOf(declared)) std::cout << signatureLine(declared, signature);
  Words facts{declared.doc,
              dtypeRuleOf(declared),
              accuracyOf(declared),
              op.runsOnDevice() ? "" : "It runs on the CPU, whatever the device.",
              op.hasGradient() ? "" : "It has no gradient.",
              declared.valueDependentShape ? "Its shape depends on its inputs' values." : "",
              declared.aliases.empty() ? "" : "It is also called `" + joined(declared.aliases, "` and `") + "`.",
              positionsOf(declared)};
  std::erase(facts, "");
  std::cout << '\n' << escaped(joined(facts, " ")) << '\n';
}

}  // namespace

int main() {
  std::cout << kIntroduction << '\n';
  std::map<std::string, std::vector<const DeclarableOp*>> families;
  for (const DeclarableOp* op : OpRegistry::list()) families[op->declaration().family].push_back(op);
  for (const auto& [title, ops] : families) {
    Words links;
    for (const DeclarableOp* op : ops) links.push_back(text('[', op->name(), "](#", op->name(), ')'));
    std::cout << "- **" << title << ":** " << joined(links) << '\n';
  }
  for (const auto& [title, ops] : families) {
    std::cout << "\n## " << title << '\n';
    for (const DeclarableOp* op : ops) printEntry(*op);
  }
}
