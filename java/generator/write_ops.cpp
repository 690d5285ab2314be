// Writes Ops.java, the typed methods of every built-in op, and ChainedOps.java from the declarations.
// Usage: write_java_ops OPS CHAINED_OPS
#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "array/fail.h"
#include "java/generator/javadoc.h"

namespace {

using tandem::OpDeclaration;
using tandem::internal::camelCase;
using tandem::internal::forJavadoc;
using tandem::internal::joined;
using tandem::internal::Parameter;
using tandem::internal::text;
using Parameters = std::span<const Parameter>;
using Words = std::vector<std::string>;

constexpr const char* kTypes[] = {"NDArray", "double", "long", "boolean", "DataType", "String"};

class OpWriter {
 public:
  OpWriter(std::ostream& out, const OpDeclaration& op) : out_(out), op_(op) {}

  void write() const {
    out_ << "\n  private static final long " << handle() << " = Op.findBuiltIn(\"" << op_.name << "\");\n";
    if (op_.outputs.size() > 1) writeRecord();
    for (const Parameter& p : tandem::internal::parametersOf(op_)) {
      if (!p.choices.empty()) writeEnum(p);
    }
    Words names = op_.aliases;
    names.insert(names.begin(), op_.name);
    for (const std::string& name : names) {
      for (const auto& signature : tandem::internal::signaturesOf(op_)) {
        for (size_t count = std::ranges::count(signature, true, &Parameter::isRequired); count <= signature.size();
             ++count) {
          // The next method, whose last parameter is variadic, covers this one, unless this one's last is variadic too.
          if (count < signature.size() && signature[count].isList && (count == 0 || signature[count - 1].maxCount == 0))
            continue;
          for (const bool into : {false, true}) {
            if (into && op_.anyOutputCount) continue;
            writeMethod(name, Parameters(signature).first(count), Parameters(signature).subspan(count), into);
            writeConversions(name, Parameters(signature).first(count), Parameters(signature).subspan(count), into);
          }
        }
      }
    }
  }

 private:
  std::string handle() const { return "OP_" + op_.name; }
  std::string record() const { return camelCase(op_.name, true); }

  Words outputs(const char* before = "", const char* after = "") const {
    Words words;
    for (const std::string& name : op_.outputs)
      words.push_back(before + (op_.outputs.size() == 1 ? "out" : name) + after);
    return words;
  }

  bool isSingle() const { return op_.outputs.size() == 1 && !op_.anyOutputCount; }
  std::string enumOf(const Parameter& p) const { return record() + camelCase(p.name, true); }

  void writeEnum(const Parameter& p) const {
    Words constants = p.choices;
    for (std::string& constant : constants)
      std::ranges::transform(constant, constant.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
    out_ << "\n  /** For {@code " << op_.name << "}: " << describeParameter(op_, p) << ". */\n  public enum "
         << enumOf(p) << " { " << joined(constants) << " }\n";
  }

  void writeRecord() const {
    out_ << "\n  /** The results of {@code " << op_.name << "}. Closing it closes them. */\n  public record "
         << record() << '(' << joined(outputs("NDArray ")) << ") implements AutoCloseable {\n"
         << "    @Override\n    public void close() {\n";
    for (const std::string& line : outputs("      ", ".close();\n")) out_ << line;
    out_ << "    }\n  }\n";
  }

  void writeDoc(Parameters parameters, Parameters leftOut, bool into) const {
    out_ << "\n  /**\n   * " << forJavadoc(op_.doc) << "\n   *\n   * <p>The op {@code " << op_.name << '}';
    Words defaults;
    for (const Parameter& p : leftOut) {
      if (p.defaultValue && !p.defaultValue->empty()) defaults.push_back(p.name + " = " + forJavadoc(*p.defaultValue));
    }
    out_ << (defaults.empty() ? "" : ", with " + joined(defaults)) << ".\n   *\n";
    for (const std::string& line :
         into ? outputs("   * @param ", " takes a result, and may overlap the inputs\n") : Words())
      out_ << line;
    for (const Parameter& p : parameters) out_ << "   * @param " << p.name << ' ' << describeParameter(op_, p) << '\n';
    out_ << "   */\n";
  }

  // A parameter whose bit is set in `converted` is a Number or an enum.
  void writeHead(const std::string& name, Parameters parameters, Parameters leftOut, bool into,
                 unsigned converted) const {
    writeDoc(parameters, leftOut, into);
    Words declared = into ? outputs("NDArray ") : Words();
    for (const Parameter& p : parameters) {
      const bool isConverted = (converted >> (&p - parameters.data()) & 1U) != 0;
      const std::string type = isConverted ? (p.choices.empty() ? "Number" : enumOf(p))
                               : p.isFlag  ? "boolean"
                                           : kTypes[p.kind];
      declared.push_back(type + (!p.isList ? " " : &p == &parameters.back() ? "... " : "[] ") + p.name);
    }
    out_ << "  public static "
         << (isSingle()           ? "NDArray"
             : op_.anyOutputCount ? "NDArray[]"
                                  : record())
         << ' ' << camelCase(name) << (into ? "Into(" : "(") << joined(declared) << ") {\n";
  }

  bool mayBeNumber(const Parameter& p) const {
    static const std::set<std::string> kElementwise{"Arithmetic", "Comparisons and bits", "Elementary functions",
                                                    "Special functions"};
    static const std::set<std::string> kOftenNumbers{"counts", "q", "updates", "values"};
    if (p.kind != Parameter::INPUT || p.isList || p.name == "condition" || !op_.signatures.empty()) return false;
    return kOftenNumbers.contains(p.name) || (op_.inputs.size() > 1 && kElementwise.contains(op_.family));
  }

  // Writes the overloads that take an enum for a text, or numbers for some of the arrays.
  void writeConversions(const std::string& name, Parameters parameters, Parameters leftOut, bool into) const {
    unsigned convertible = 0;
    unsigned arrays = 0;
    for (size_t at = 0; at < parameters.size(); ++at) {
      if (mayBeNumber(parameters[at]) || !parameters[at].choices.empty()) convertible |= 1U << at;
      if (parameters[at].kind == Parameter::INPUT) arrays |= 1U << at;
    }
    for (unsigned converted = convertible; converted != 0; converted = (converted - 1) & convertible) {
      if ((arrays & ~converted) == 0) continue;
      writeHead(name, parameters, leftOut, into, converted);
      Words scalars;
      Words arguments = into ? outputs() : Words();
      for (size_t at = 0; at < parameters.size(); ++at) {
        const std::string& given = parameters[at].name;
        const bool isConverted = (converted >> at & 1U) != 0;
        const bool isNumber = isConverted && parameters[at].choices.empty();
        if (isNumber) scalars.push_back(text("NDArray ", given, "Array = NDArray.scalar(", given, ')'));
        arguments.push_back(isNumber ? given + "Array" : isConverted ? text("Require.choice(", given, ')') : given);
      }
      const std::string call = text("return ", camelCase(name), into ? "Into(" : "(", joined(arguments), ");\n");
      out_ << (scalars.empty() ? "    " + call
                               : text("    try (", joined(scalars, "; "), ") {\n      ", call, "    }\n"))
           << "  }\n";
    }
  }

  void writeMethod(const std::string& name, Parameters parameters, Parameters leftOut, bool into) const {
    writeHead(name, parameters, leftOut, into, 0);
    const bool single = isSingle();
    for (const std::string& output : into ? outputs() : Words())
      out_ << "    Require.nonNull(" << output << ", \"" << output << "\");\n";
    const auto isOneInput = [](const Parameter& p) { return p.kind == Parameter::INPUT && !p.isList; };
    if (single && parameters.size() <= 3 && std::ranges::all_of(parameters, isOneInput)) {
      Words arguments{handle(), into ? "out" : "null", std::to_string(parameters.size())};
      for (size_t i = 0; i < 3; ++i) arguments.push_back(i < parameters.size() ? parameters[i].name : "null");
      for (const Parameter& input : parameters)
        out_ << "    Require.nonNull(" << input.name << ", \"" << op_.name << ": " << input.name << "\");\n";
      out_ << "    return Op.call(" << joined(arguments) << ");\n";
    } else {
      writeBuilderCall(parameters, into, single);
    }
    out_ << "  }\n";
  }

  void writeBuilderCall(Parameters parameters, bool into, bool single) const {
    std::string call = "new Op(" + handle() + ')';
    for (const Parameter& p : parameters)
      call += (p.kind == Parameter::INPUT ? ".inputs(" : ".arg(\"" + p.name + "\", ") + p.name + ')';
    call += (into ? ".outputs(" + joined(outputs()) + ')' : "") + ".execute()";
    if (single || op_.anyOutputCount) {
      out_ << "    return " << call << (single ? "[0];\n" : ";\n");
      return;
    }
    Words results;
    for (size_t i = 0; i < op_.outputs.size(); ++i) results.push_back("results[" + std::to_string(i) + ']');
    out_ << "    NDArray[] results = " << call << ";\n    return new " << record() << '(' << joined(results) << ");\n";
  }

  std::ostream& out_;
  const OpDeclaration& op_;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  std::ofstream out(arguments[1]);
  out << "// Generated from the op declarations.\npackage org.tandemnd;\n\n"
         "/**\n * Every built-in op as a typed method, named in camelCase. A method whose name ends in Into writes to "
         "the\n"
         " * arrays that it is given first, and returns them.\n */\n"
         "public final class Ops {\n  private Ops() {}\n";
  for (const tandem::DeclarableOp* op : tandem::OpRegistry::list()) OpWriter(out, op->declaration()).write();
  out << "}\n";
  return out.flush() && (std::ofstream(arguments[2]) << tandem::internal::chainedOps()).flush() ? 0 : 1;
}
