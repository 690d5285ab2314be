#include "ops/forms.h"

#include <algorithm>
#include <sstream>

#include "array/typeTable.h"
#include "ops/arguments.h"

namespace tandem::internal {
namespace {

constexpr const char* kPrefixes[] = {"in.", "t.", "i.", "b.", "d.", "s."};

std::string detailOf(const OpInput& input) {
  std::string types = describe(input.types);
  const std::pair<DataTypeSet, const char*> named[] = {{TND_TYPE_SET(TND_ALL_TYPES), ""},
                                                       {TND_TYPE_SET(TND_NUMERIC_TYPES), "numbers"},
                                                       {TND_TYPE_SET(TND_FLOAT_TYPES), "floats"},
                                                       {TND_TYPE_SET(TND_INTEGER_TYPES), "integers"}};
  for (const auto& [set, name] : named) {
    if (describe(set) == types) return name;
  }
  return types;
}

template <class T>
std::string detailOf(const OpArgument<T>& argument) {
  return argument.defaultValue ? text(std::boolalpha, *argument.defaultValue) : "";
}

template <class Entry>
void append(Form& form, Parameter::Kind kind, const std::vector<Entry>& entries) {
  for (const Entry& entry : entries)
    form.push_back({kind, entry.name, entry.arity == Arity::ANY, isRequired(entry), detailOf(entry)});
}

Form parseForm(const std::string& words, const Form& all) {
  Form form;
  bool required = true;
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    if (word == "|") {
      required = false;
      continue;
    }
    const auto found = std::ranges::find(all, word, [](const Parameter& p) { return kPrefixes[p.kind] + p.name; });
    if (found == all.end()) fail(Status::BAD_ARGUMENTS, "its form names '", word, "', which it does not have");
    form.emplace_back(*found).isRequired = required;
  }
  return form;
}

}  // namespace

Form parametersOf(const OpDeclaration& op) {
  Form all;
  append(all, Parameter::INPUT, op.inputs);
  append(all, Parameter::T, op.tArgs);
  append(all, Parameter::I, op.iArgs);
  append(all, Parameter::B, op.bArgs);
  append(all, Parameter::D, op.dArgs);
  append(all, Parameter::S, op.sArgs);
  return all;
}

std::vector<Form> formsOf(const OpDeclaration& op) {
  Form all = parametersOf(op);
  std::vector<Form> forms;
  forms.reserve(op.forms.size());
  for (const std::string& words : op.forms) forms.push_back(parseForm(words, all));
  if (!forms.empty()) return forms;
  for (Parameter& parameter : all) parameter.isRequired |= parameter.kind == Parameter::INPUT && parameter.isList;
  // Optional tArgs, such as an epsilon, are given more seldom than axes and flags.
  std::ranges::stable_sort(all, {}, [](const Parameter& p) {
    return p.isRequired ? 0 : p.kind == Parameter::T ? 2 : p.kind > Parameter::B ? 3 : 1;
  });
  return {all};
}

}  // namespace tandem::internal
