#include "tools/generators/signatures.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/schema/Arguments.h"

namespace tandem::internal {
namespace {

constexpr const char* kPrefixes[] = {"input:", "tArg:", "iArg:", "bArg:", "dArg:", "sArg:"};

std::string dtypesOf(const OpInput& input) {
  std::string types = describe(input.types.without({DataType::COMPLEX64, DataType::COMPLEX128}));
  const std::string integers = describe(TND_TYPE_SET(TND_INTEGER_TYPES));
  const std::map<std::string, std::string> names{{describe(TND_TYPE_SET(TND_ALL_TYPES)), ""},
                                                 {describe(TND_TYPE_SET(TND_NUMERIC_TYPES)), "integers or floats"},
                                                 {describe(TND_TYPE_SET(TND_FLOAT_TYPES)), "floats"},
                                                 {integers, "integers"},
                                                 {"bool, " + integers, "integers or bools"},
                                                 {"bool", "bools"}};
  if (names.contains(types)) types = names.at(types);
  return types.empty() || !input.types.contains(DataType::COMPLEX64) ? types : types + ", or complex numbers";
}

template <class T>
void append(Signature& all, Parameter::Kind kind, const std::vector<OpArgument<T>>& entries) {
  for (size_t at = 0; at < entries.size(); at += std::max<size_t>(entries[at].maxCount, 1)) {
    const OpArgument<T>& entry = entries[at];
    Parameter& p = all.emplace_back(Parameter{kind, entry.name, at, entry.arity == Arity::ANY || entry.maxCount > 0,
                                              isRequired(entry), entry.member.isFlag});
    if (entry.defaultValue) p.defaultValue = text(std::boolalpha, *entry.defaultValue);
    if (p.isFlag) p.defaultValue = p.defaultValue == "1" ? "true" : "false";
    p.offset = entry.member.offset;
    p.positionalLimit = entry.positionalLimit;
    p.choices = entry.choices;
    p.maxCount = entry.maxCount;
  }
}

Signature parse(const OpDeclaration& op, const std::string& words) {
  const Signature all = parametersOf(op);
  Signature signature;
  bool isRequired = true;
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    if (word == "|") {
      isRequired = false;
      continue;
    }
    const auto matches = [&](const Parameter& p) { return word == p.name || word == kPrefixes[p.kind] + p.name; };
    if (std::ranges::count_if(all, matches) != 1)
      fail(Status::BAD_ARGUMENTS, op.name, ": '", word, "' in a signature must name exactly one input or argument");
    signature.emplace_back(*std::ranges::find_if(all, matches)).isRequired = isRequired;
  }
  return signature;
}

std::vector<Signature> parseAll(const OpDeclaration& op, const std::vector<std::string>& lines) {
  std::vector<Signature> signatures;
  signatures.reserve(lines.size());
  for (const std::string& words : lines) signatures.push_back(parse(op, words));
  return signatures;
}

// "x", "x and y", or "x, y and z".
std::string listed(std::vector<std::string> names) {
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : joined(names) + " and " + last;
}

}  // namespace

Signature parametersOf(const OpDeclaration& op) {
  Signature all;
  for (const OpInput& input : op.inputs) {
    all.push_back(
        {Parameter::INPUT, input.name, all.size(), input.arity == Arity::ANY, input.arity != Arity::OPTIONAL});
    all.back().dtypes = dtypesOf(input);
  }
  append(all, Parameter::T, op.tArgs);
  append(all, Parameter::I, op.iArgs);
  append(all, Parameter::B, op.bArgs);
  append(all, Parameter::D, op.dArgs);
  append(all, Parameter::S, op.sArgs);
  return all;
}

std::vector<Signature> signaturesOf(const OpDeclaration& op) {
  if (!op.signatures.empty()) return parseAll(op, op.signatures);
  Signature all = parametersOf(op);
  std::ranges::stable_sort(
      all, {}, [](const Parameter& p) { return std::tuple(!p.isRequired, p.kind != Parameter::INPUT, p.offset); });
  return {all};
}

std::vector<Signature> cppSignaturesOf(const OpDeclaration& op) {
  return op.cppSignatures.empty() ? signaturesOf(op) : parseAll(op, op.cppSignatures);
}

std::string dtypeRuleOf(const OpDeclaration& op) {
  std::map<std::string, std::vector<std::string>> namesByRule;
  bool widensIntegers = false;
  for (const OpInput& input : op.inputs) {
    if (op.promotion == Promotion::FLOAT && input.role == InputRole::OPERAND) {
      widensIntegers = true;
    } else if (!dtypesOf(input).empty()) {
      namesByRule[dtypesOf(input)].push_back(input.name);
    }
  }
  std::vector<std::string> sentences;
  const auto takesComplex = [](const OpInput& input) { return input.types.contains(DataType::COMPLEX64); };
  if (std::ranges::any_of(op.inputs, takesComplex)) sentences.emplace_back("It takes complex numbers.");
  if (widensIntegers) sentences.emplace_back("Integers and bools are taken as float64.");
  for (const auto& [rule, names] : namesByRule)
    sentences.push_back(text("Throws unless ", listed(names), names.size() == 1 ? " holds " : " hold ", rule, '.'));
  return joined(sentences, " ");
}

std::string joined(const std::vector<std::string>& words, const std::string& separator) {
  std::string all;
  for (const std::string& word : words) all += (all.empty() ? "" : separator) + word;
  return all;
}

}  // namespace tandem::internal
