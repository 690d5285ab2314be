// Writes Ops.java, the typed methods of every built-in op, from the declarations. Usage: write_java_ops FILE
#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "tools/generators/signatures.h"

namespace {

using tandem::OpDeclaration;
using tandem::internal::joined;
using tandem::internal::Parameter;
using Parameters = std::span<const Parameter>;
using Words = std::vector<std::string>;

constexpr const char* kTypes[] = {"NDArray", "double", "long", "boolean", "DataType", "String"};

std::string camelCase(const std::string& name, bool capital = false) {
  std::string result;
  for (const char c : name) {
    if (c != '_') result += capital ? static_cast<char>(std::toupper(c)) : c;
    capital = c == '_';
  }
  return result;
}

std::string forJavadoc(const std::string& text) {
  std::string result;
  for (const char c : text) {
    const bool special = std::string_view("&<>@/\\").find(c) != std::string_view::npos;
    result += special ? "&#" + std::to_string(c) + ';' : std::string(1, c);
  }
  return result;
}

class OpWriter {
 public:
  OpWriter(std::ostream& out, const OpDeclaration& op) : out_(out), op_(op) {}

  void write() const {
    out_ << "\n  private static final long " << handle() << " = Op.findBuiltIn(\"" << op_.name << "\");\n";
    if (op_.outputs.size() > 1) writeRecord();
    Words names = op_.aliases;
    names.insert(names.begin(), op_.name);
    for (const std::string& name : names) {
      for (const auto& signature : tandem::internal::signaturesOf(op_)) {
        for (size_t count = std::ranges::count(signature, true, &Parameter::isRequired); count <= signature.size();
             ++count) {
          // The next method, whose last parameter is variadic, covers this one.
          if (count < signature.size() && signature[count].isList) continue;
          writeMethod(name, Parameters(signature).first(count), Parameters(signature).subspan(count), false);
          if (!op_.anyOutputCount)
            writeMethod(name, Parameters(signature).first(count), Parameters(signature).subspan(count), true);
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
    for (const Parameter& p : parameters) {
      if (p.kind != Parameter::INPUT) continue;
      const bool widens = op_.promotion == tandem::Promotion::FLOAT && p.dtypes == "floats";
      out_ << "   * @param " << p.name << ' '
           << (widens             ? "floats; integers are taken as float64"
               : p.dtypes.empty() ? "any dtype"
                                  : p.dtypes)
           << '\n';
    }
    out_ << "   */\n";
  }

  void writeMethod(const std::string& name, Parameters parameters, Parameters leftOut, bool into) const {
    writeDoc(parameters, leftOut, into);
    Words declared = into ? outputs("NDArray ") : Words();
    for (const Parameter& p : parameters) {
      declared.push_back((p.isFlag ? "boolean" : kTypes[p.kind]) +
                         std::string(!p.isList                  ? " "
                                     : &p == &parameters.back() ? "... "
                                                                : "[] ") +
                         p.name);
    }
    const bool single = op_.outputs.size() == 1 && !op_.anyOutputCount;
    out_ << "  public static "
         << (single               ? "NDArray"
             : op_.anyOutputCount ? "NDArray[]"
                                  : record())
         << ' ' << camelCase(name) << (into ? "Into(" : "(") << joined(declared) << ") {\n";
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
  if (count != 2) return 2;
  std::ofstream out(arguments[1]);
  out << "// Generated from the op declarations.\npackage org.tandemnd;\n\n"
         "/**\n * Every built-in op as a typed method, named in camelCase. A method whose name ends in Into writes to "
         "the\n"
         " * arrays that it is given first, and returns them.\n */\n"
         "public final class Ops {\n  private Ops() {}\n";
  for (const tandem::DeclarableOp* op : tandem::OpRegistry::list()) OpWriter(out, op->declaration()).write();
  out << "}\n";
  return out.flush() ? 0 : 1;
}
