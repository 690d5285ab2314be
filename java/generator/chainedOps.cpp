// The methods of NDArray that are one call of an op each. Where ND4J's INDArray has the name, they do as it does.
#include <tandem/ops/OpRegistry.h>

#include <sstream>

#include "array/fail.h"
#include "java/generator/javadoc.h"

namespace tandem::internal {
namespace {

struct Method {
  std::string name;
  std::string op;
};

// These also have a form in place, which ends in i, and with kArithmetic forms for a row and a column.
const Method kArithmetic[] = {{"add", "add"}, {"sub", "subtract"}, {"mul", "multiply"}, {"div", "divide"}};
const Method kInPlace[] = {{"fmod", "fmod"}, {"pow", "pow"}};
const Method kBinary[] = {{"eq", "equals"},         {"neq", "not_equals"},  {"gt", "greater"},
                          {"gte", "greater_equal"}, {"lt", "less"},         {"lte", "less_equal"},
                          {"maximum", "maximum"},   {"minimum", "minimum"}, {"and", "logical_and"},
                          {"or", "logical_or"},     {"xor", "logical_xor"}};
const Method kUnary[] = {{"neg", "negative"},     {"abs", "abs"},       {"sign", "sign"},       {"sqrt", "sqrt"},
                         {"square", "square"},    {"exp", "exp"},       {"log", "log"},         {"sin", "sin"},
                         {"cos", "cos"},          {"tanh", "tanh"},     {"sigmoid", "sigmoid"}, {"relu", "relu"},
                         {"floor", "floor"},      {"ceil", "ceil"},     {"not", "logical_not"}, {"isNaN", "isnan"},
                         {"isInfinite", "isinf"}, {"like", "zeros_as"}, {"real", "real"},       {"imag", "imag"},
                         {"conj", "conj"}};
// These also have a form that returns a Number.
const Method kReductions[] = {{"sum", "reduce_sum"},     {"prod", "reduce_prod"}, {"mean", "reduce_mean"},
                              {"max", "reduce_max"},     {"min", "reduce_min"},   {"norm1", "reduce_norm1"},
                              {"norm2", "reduce_norm2"}, {"median", "median"}};
const Method kPlaces[] = {{"argMax", "argmax"}, {"argMin", "argmin"}};

class Writer {
 public:
  std::string all() {
    for (const Method& method : kArithmetic) {
      arithmetic(method, false);
      if (method.name == "sub" || method.name == "div") arithmetic(method, true);
    }
    for (const Method& method : kInPlace)
      binary(method.name, method.op, false, false), binary(method.name + 'i', method.op, false, true);
    for (const Method& method : kBinary) binary(method.name, method.op, false, false);
    for (const Method& method : kUnary)
      write(docOf(method.op, "x is this array."), "NDArray " + method.name + "()",
            "return " + callOf(method.op) + "(self());");
    for (const Method& method : kReductions) reduction(method, true);
    for (const Method& method : kPlaces) reduction(method, false);
    return out_.str();
  }

 private:
  static std::string callOf(const std::string& op) { return "Ops." + camelCase(op); }
  static std::string docOf(const std::string& op, const std::string& more) {
    return forJavadoc(OpRegistry::get(op).declaration().doc) + ' ' + more;
  }

  void write(const std::string& doc, const std::string& head, const std::string& body) {
    out_ << "\n  /** " << doc << " */\n  default " << head << " {\n    " << body << "\n  }\n";
  }

  static std::string binaryDoc(const std::string& op, bool isReversed, bool isInPlace) {
    return docOf(
        op, text(isReversed ? "Here x is the operand, and y this array." : "Here x is this array, and y the operand.",
                 isInPlace ? " The result is written into this array, which is returned." : ""));
  }

  void binary(const std::string& name, const std::string& op, bool isReversed, bool isInPlace) {
    for (const char* type : {"NDArray", "Number"}) {
      write(binaryDoc(op, isReversed, isInPlace), text("NDArray ", name, '(', type, " other)"),
            text("return ", callOf(op), isInPlace ? "Into(self(), " : "(",
                 isReversed ? "other, self()" : "self(), other", ");"));
    }
  }

  void arithmetic(const Method& method, bool isReversed) {
    for (const bool isInPlace : {false, true}) {
      const std::string name = text(isReversed ? "r" : "", method.name, isInPlace ? "i" : "");
      binary(name, method.op, isReversed, isInPlace);
      for (const auto& [kind, shape] :
           {std::pair("Row", "1, self().columns()"), std::pair("Column", "self().rows(), 1")}) {
        write(text("As {@link #", name, "(NDArray)}, for a matrix and a vector that stands for each ", kind, '.'),
              text("NDArray ", name, kind, "Vector(NDArray vector)"),
              text("try (NDArray shaped = Require.vector(vector).reshape(", shape, ")) {\n      return ", name,
                   "(shaped);\n    }"));
      }
    }
  }

  void reduction(const Method& method, bool hasNumber) {
    const std::string doc = forJavadoc(OpRegistry::get(method.op).declaration().doc);
    const std::string first = doc.substr(0, doc.find(". ") + 1);
    write(first + " With no axes it is over all.", text("NDArray ", method.name, "(long... axes)"),
          text("return ", callOf(method.op), "(self(), axes);"));
    write(first + " With keepDims they stay, with extent 1.",
          text("NDArray ", method.name, "(boolean keepDims, long... axes)"),
          text("return ", callOf(method.op), "(self(), axes, keepDims);"));
    if (hasNumber)
      write(text("{@link #", method.name, "(long...)} over all the elements, as a Long or a Double."),
            text("Number ", method.name, "Number()"), text("return Transfers.takeNumber(", method.name, "());"));
  }

  std::ostringstream out_;
};

}  // namespace

std::string chainedOps() {
  return "// Generated from the op declarations.\npackage org.tandemnd;\n\n"
         "/** The methods of {@link NDArray} that are one call of an op each, so that calls can be chained. */\n"
         "public sealed interface ChainedOps permits DerivedOps {\n"
         "  private NDArray self() {\n    return (NDArray) this;\n  }\n" +
         Writer().all() + "}\n";
}

}  // namespace tandem::internal
