// Writes the typed C++ call of every built-in op from its declaration: a header in include/ops/ and a source file in
// ops/calls/ for each family. This program links the library that they are part of, so they are committed.
// Usage: write_cpp_calls ROOT [--check]. With --check it writes nothing, and fails if a file is out of date.
#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

#include "array/fail.h"
#include "tools/generators/signatures.h"

namespace {

using namespace tandem;
using namespace tandem::internal;
using Words = std::vector<std::string>;

constexpr size_t kColumns = 120;
constexpr const char* kBanner =
    "// `./dev generate` writes this file from the declarations in ops/declarable/.\n// clang-format off\n";
constexpr const char* kTypes[] = {"NDArray", "double", "int64_t", "bool", "DataType", "std::string"};

std::string fileOf(const std::string& family) {
  static const std::map<std::string, std::string> kShortNames{{"Comparisons and bits", "logic"},
                                                              {"Complex numbers", "complexNumbers"},
                                                              {"Copies", "copying"},
                                                              {"Elementary functions", "elementwise"},
                                                              {"Optimizers' steps", "updates"}};
  std::string name = kShortNames.contains(family) ? kShortNames.at(family) : family.substr(0, family.find(' '));
  name[0] = static_cast<char>(std::tolower(name[0]));
  return name;
}

// Their calls take or return types that only C++ has, and are in specialForms.h.
bool hasSpecialForm(const std::string& op) {
  static const std::set<std::string> kOps{"layer_norm_bp", "logspace", "matmul",    "matmul_bp", "multiply_bp",
                                          "range",         "roll",     "tensordot", "unique"};
  return kOps.contains(op);
}

// Returns the words after `first`, in lines that fit. Later lines begin with `indent`.
std::string wrapped(const std::string& first, const Words& words, const std::string& indent) {
  std::string lines;
  std::string line = first;
  for (const std::string& word : words) {
    const bool isFirst = &word == words.data();
    if (!isFirst && line.size() + 1 + word.size() > kColumns) {
      lines += std::exchange(line, indent + word) + '\n';
    } else {
      line += (isFirst ? "" : " ") + word;
    }
  }
  return lines + line + '\n';
}

std::string commentOf(const OpDeclaration& op) {
  std::istringstream stream("Returns " + op.doc + ' ' + dtypeRuleOf(op));
  Words words(std::istream_iterator<std::string>(stream), {});
  if (std::string& first = words[1]; first == "The" || first == "A" || first == "An" || first == "Whether")
    first[0] = static_cast<char>(std::tolower(first[0]));
  return wrapped("/// ", words, "/// ");
}

std::string defaultOf(const Parameter& p) {
  if (!p.defaultValue) return "{}";
  std::string value = *p.defaultValue;
  if (p.kind == Parameter::S) return '"' + value + '"';
  if (p.kind != Parameter::D) return value;
  std::ranges::transform(value, value.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
  return "DataType::" + value;
}

std::string typeOf(const Parameter& p) {
  const std::string element = p.isFlag ? "bool" : kTypes[p.kind];
  if (p.isList) return "List<" + element + '>';
  const std::string type = p.isRequired || p.defaultValue ? element : "std::optional<" + element + '>';
  return p.kind == Parameter::INPUT || p.kind == Parameter::S ? "const " + type + '&' : type;
}

// One overload of one op.
class Function {
 public:
  Function(const OpDeclaration& op, Signature signature) : op_(op), signature_(std::move(signature)) {}

  void write(std::ostream& header, std::ostream& source) const {
    const auto emit = [&](const std::string& result, const Words& outs, const std::string& runs,
                          const std::string& returns = "") {
      header << head("TND_API " + result, outs, true, ";");
      source << '\n' << head(result, outs, false, " {") << body(runs, returns) << "}\n";
    };
    if (op_.anyOutputCount) return emit("std::vector<NDArray>", {}, "return callForAll({}, ");
    if (op_.outputs.size() > 1) {
      Words outs;
      Words results;
      for (const std::string& name : op_.outputs) {
        outs.push_back("Out " + name);
        results.push_back(text("results[", results.size(), ']'));
      }
      return emit(outs.size() == 2 ? "std::pair<NDArray, NDArray>"
                                   : "std::tuple<" + joined(Words(outs.size(), "NDArray")) + '>',
                  outs, "const auto results = callForAll({" + joined(op_.outputs) + "}, ",
                  "  return {" + joined(results) + "};\n");
    }
    if (!op_.formula || signature_.size() > 2 || !std::ranges::all_of(signature_, &Parameter::isRequired))
      return emit("NDArray", {"Out out"}, "return callForOne(out, ");
    // These calls can be so short that returning a copy of the handle `out` would show.
    emit("NDArray", {}, "return callForNew(");
    emit("void", {"const NDArray& out"}, "callInto(out, ");
  }

 private:
  // A random op takes its seed and counter as one Draw, which comes first.
  static bool isOfDraw(const Parameter& p) { return p.name == "seed" || p.name == "counter"; }

  std::string head(const std::string& result, const Words& outs, bool withDefaults, const char* end) const {
    Words parameters;
    if (std::ranges::any_of(signature_, isOfDraw)) parameters.emplace_back("Draw draw,");
    for (const Parameter& p : signature_) {
      if (!isOfDraw(p))
        parameters.push_back(typeOf(p) + ' ' + p.name + (withDefaults && !p.isRequired ? " = " + defaultOf(p) : "") +
                             ',');
    }
    for (const std::string& out : outs)
      parameters.push_back(out + (withDefaults && out.starts_with("Out") ? " = {}," : ","));
    parameters.back().back() = ')';
    parameters.back() += end;
    return wrapped(result + ' ' + op_.name + '(', parameters, "    ");
  }

  std::string inputs() const {
    Words required;
    Words optional;
    for (const Parameter& p : signature_) {
      if (p.kind != Parameter::INPUT) continue;
      if (p.isList && required.empty()) return "listOf(pointersTo(" + p.name + "))";
      if (p.isList) return "listOf(pointersTo(" + p.name + ", {" + joined(required) + "}))";
      (p.isRequired ? required : optional).push_back('&' + p.name);
    }
    if (optional.empty()) return '{' + joined(required) + '}';
    return "listOf(withOptional(op, {" + joined(required) + "}, {" + joined(optional) + "}))";
  }

  // Returns the arguments as a braced Arguments, which copies nothing, unless some may be left out or follow a list.
  std::optional<std::string> argumentsInPlace() const {
    Words fields;
    for (const Parameter::Kind kind : {Parameter::T, Parameter::I, Parameter::B, Parameter::D, Parameter::S}) {
      Signature ofKind;
      std::ranges::copy_if(signature_, std::back_inserter(ofKind), [&](const Parameter& p) { return p.kind == kind; });
      std::ranges::sort(ofKind, {}, &Parameter::position);
      Words values;
      for (const Parameter& p : ofKind) {
        if (p.position != values.size() || p.maxCount > 0 ||
            (p.isList ? ofKind.size() > 1 : !p.isRequired && !p.defaultValue))
          return {};
        values.push_back(isOfDraw(p) ? text("draw.", p.name) : p.name);
      }
      if (values.empty()) continue;
      fields.push_back(ofKind[0].isList ? text('.', " tibds"[kind], " = {", values[0], '}')
                                        : text('.', " tibds"[kind], " = {{", joined(values), "}}"));
    }
    return fields.empty() ? "" : text(",\n      {", joined(fields), ", .isTyped = true}");
  }

  std::string body(const std::string& runs, const std::string& returns) const {
    const std::string lookUp = text("  static const DeclarableOp& op = builtInOp(\"", op_.name, "\");\n");
    if (const auto inPlace = argumentsInPlace())
      return text(lookUp, "  ", runs, "op, ", inputs(), *inPlace, ");\n", returns);
    std::string arguments;
    for (const Parameter& p : signature_) {
      if (p.maxCount > 0) {
        arguments += text("  arguments.setByName(op.declaration(), \"", p.name, "\", ", p.name, ");\n");
      } else if (p.kind != Parameter::INPUT) {
        arguments += text("  arguments.set<", kTypes[p.kind], ">(", p.position, ", ", isOfDraw(p) ? "draw." : "",
                          p.name, ");\n");
      }
    }
    return text(lookUp, "  OwnedArguments arguments;\n", arguments, "  ", runs, "op, ", inputs(),
                ", arguments.view());\n", returns);
  }

  const OpDeclaration& op_;
  Signature signature_;
};

// Returns each file's text by its path.
std::map<std::string, std::string> generate() {
  std::map<std::string, std::vector<const OpDeclaration*>> families;
  for (const DeclarableOp* op : OpRegistry::list()) {
    if (!hasSpecialForm(op->name())) families[op->declaration().family].push_back(&op->declaration());
  }
  std::map<std::string, std::string> files;
  std::string all = text("// The typed calls of all built-in ops. Out.h says what they have in common.\n", kBanner,
                         "#pragma once\n\n");
  for (const auto& [title, ops] : families) {
    const std::string name = fileOf(title);
    std::ostringstream header;
    std::ostringstream source;
    header << "// " << title << ". Out.h says what all typed calls have in common.\n"
           << kBanner << "#pragma once\n\n"
           << (name == "random" ? "#include \"Generator.h\"\n" : "")
           << "#include \"Out.h\"\n\nnamespace tandem::ops {\n";
    source << kBanner << "#include <tandem/ops/" << name << ".h>\n\n#include \"ops/dispatch/typedCall.h\"\n\n"
           << "namespace tandem::ops {\n\nusing namespace internal;\n";
    for (const OpDeclaration* op : ops) {
      header << '\n' << commentOf(*op);
      for (const Signature& signature : cppSignaturesOf(*op)) Function(*op, signature).write(header, source);
    }
    files["include/ops/" + name + ".h"] = header.str() + "\n}  // namespace tandem::ops\n";
    files["ops/calls/" + name + ".cpp"] = source.str() + "\n}  // namespace tandem::ops\n";
    all += "#include \"" + name + ".h\"\n";
  }
  files["include/ops/calls.h"] = all + "#include \"specialForms.h\"\n";
  return files;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 2 && count != 3) return 2;
  for (const auto& [name, wanted] : generate()) {
    const std::filesystem::path path = std::filesystem::path(arguments[1]) / name;
    std::ostringstream present;
    present << std::ifstream(path).rdbuf();
    // A file that is current keeps its time, and so is not compiled again.
    if (present.str() == wanted) continue;
    if (count == 3) fail(Status::FILE_ERROR, name, " is out of date: run ./dev generate");
    if (!(std::ofstream(path) << wanted).flush()) fail(Status::FILE_ERROR, "cannot write ", name);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
