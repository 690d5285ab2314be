#include "java/generator/javadoc.h"

#include <cctype>
#include <map>

namespace tandem::internal {
namespace {

using Glossary = std::map<std::string, std::string>;

// Ops use a name in one sense, but for the entries of kOfOneOp.
const Glossary kInputs{
    {"a", "the first operand"},
    {"alpha", "the distribution's shape"},
    {"append", "what is joined after x"},
    {"arrays", "the arrays to join"},
    {"b", "the second operand"},
    {"bias", "what is added to the result"},
    {"condition", "where x is taken"},
    {"counts", "how often each is repeated"},
    {"dOut", "the gradient of the op's result"},
    {"deviation", "the standard deviation"},
    {"edges", "the bins' edges, in order"},
    {"fp", "the points' values"},
    {"gain", "what multiplies the normalised values"},
    {"high", "the upper bound"},
    {"indices", "the positions"},
    {"logits", "the logarithms of the probabilities, up to a constant"},
    {"low", "the lower bound"},
    {"mask", "where elements are taken"},
    {"mean", "the distribution's mean"},
    {"n", "the order"},
    {"operands", "an array for each term of the equation"},
    {"p", "the probabilities"},
    {"prepend", "what is joined before x"},
    {"q", "the levels"},
    {"rate", "the distribution's mean"},
    {"ref", "the array to update"},
    {"residual", "what is added after the activation"},
    {"scale", "the distribution's scale"},
    {"segments", "the segment of each slice of x"},
    {"sorted", "a vector in ascending order"},
    {"updates", "the new values"},
    {"value", "the value to store"},
    {"values", "the values"},
    {"vectors", "the positions along each axis"},
    {"weight", "the matrix of weights, [out, in]"},
    {"weights", "a weight for each element of x"},
    {"x", "the array"},
    {"xp", "the points' positions, in order"},
    {"y", "the second operand, which broadcasts with the first"},
};
const Glossary kArguments{
    {"accumulate", "whether to add, and not replace"},
    {"activation", "the function that follows the product"},
    {"adjoint", "whether to use the transpose of a"},
    {"allowTf32", "whether a device may round float32 operands to 10 bits, for speed"},
    {"alpha", "what multiplies the product"},
    {"atol", "the absolute tolerance"},
    {"axes", "the axes, of which negative ones count from the end"},
    {"axis", "the axis; a negative one counts from the end"},
    {"base", "the base of the powers"},
    {"beta", "what multiplies the output's old values, which are added"},
    {"biasCorrected", "whether the divisor is the count less 1"},
    {"bins", "the number of bins"},
    {"cartesian", "whether the first two axes are exchanged"},
    {"columns", "the number of columns"},
    {"correction", "what is taken off the count, to give the divisor"},
    {"count", "how many there are in the result"},
    {"counter", "the number of this call among those with the seed: see Generator.next"},
    {"counts", "the number of copies along each axis"},
    {"d", "the dimension"},
    {"decimals", "the digits to keep after the point"},
    {"density", "whether the result has an integral of 1"},
    {"depth", "the number of classes"},
    {"descending", "whether the greatest comes first"},
    {"dtype", "the result's dtype"},
    {"dtypeCode", "libnd4j's code of the result's dtype"},
    {"endpoint", "whether stop is the last value"},
    {"epsilon", "what is added to the variance"},
    {"equalNan", "whether NaNs equal each other"},
    {"equation", "the subscripts, such as \"ij,jk->ik\""},
    {"exclusive", "whether each result leaves out its own element"},
    {"first", "one axis"},
    {"fullMatrices", "whether the orthogonal factors are square"},
    {"high", "the last bin's right edge"},
    {"invert", "whether to negate the result"},
    {"k", "the diagonal: 0 is the main one, and a positive one is above it"},
    {"keepDims", "whether the reduced axes stay, with extent 1"},
    {"kinds", "a character for each index"},
    {"l2", "the weight of the penalty on the solution"},
    {"largest", "whether to take the greatest, and not the least"},
    {"left", "the value before the first point"},
    {"limit", "the end, which is left out"},
    {"low", "the first bin's left edge"},
    {"lower", "whether the lower triangle is read"},
    {"max", "the upper bound"},
    {"min", "the lower bound"},
    {"minLength", "the least length of the result"},
    {"mode", "what the margins hold"},
    {"nan", "what replaces a NaN"},
    {"neginf", "what replaces minus infinity"},
    {"noAxesMeansNone", "whether no axes means none, and not all"},
    {"num", "the number of values"},
    {"off", "the value elsewhere"},
    {"offset", "the diagonal: 0 is the main one, and a positive one is above it"},
    {"on", "the value at each index"},
    {"ord", "the order of the norm"},
    {"p", "the order of the norm"},
    {"posinf", "what replaces infinity"},
    {"ranges", "a start, a stop and a step for each index"},
    {"reverse", "whether to run from the end"},
    {"right", "whether a value goes after its equals"},
    {"rows", "the number of rows"},
    {"rowvar", "whether each row is a variable, and not each column"},
    {"rtol", "the relative tolerance"},
    {"second", "the other axis"},
    {"seed", "the seed of the stream: see Generator.seed"},
    {"shape", "the result's extents"},
    {"shifts", "pairs of a shift and an axis, or one shift"},
    {"size", "the length of a window"},
    {"sizes", "the length of each part"},
    {"start", "the first value"},
    {"step", "the difference of neighbours"},
    {"stop", "the last value"},
    {"tanhForm", "whether to use the approximation by tanh"},
    {"transA", "whether to transpose a"},
    {"transB", "whether to transpose b"},
    {"unitDiagonal", "whether the diagonal is taken as ones"},
    {"upper", "whether to return the upper factor"},
    {"value", "the value to store"},
    {"widths", "the margins before and after each axis"},
};
const Glossary kOfOneOp{
    {"assign.x", "the array that gives the shape and dtype"},
    {"assign.y", "the values"},
    {"diff.n", "how many times to take differences"},
    {"interp.right", "the value after the last point"},
    {"isin.values", "the set"},
    {"log_poch.n", "the number of factors"},
    {"logspace.start", "the first exponent"},
    {"logspace.stop", "the last exponent"},
    {"matrix_power.n", "the exponent"},
    {"pow.x", "the base"},
    {"pow.y", "the exponent"},
    {"random_permutation.n", "the length"},
    {"searchsorted.values", "the values to place"},
    {"top_k.k", "how many to take"},
    {"zeta.q", "the offset of the terms"},
};

std::string meaningOf(const OpDeclaration& op, const Parameter& p) {
  if (const auto own = kOfOneOp.find(op.name + '.' + p.name); own != kOfOneOp.end()) return own->second;
  const bool isInput = p.kind == Parameter::INPUT;
  if (isInput && p.name == "a" && op.inputs.size() == 1) return "the matrices, in the last two axes";
  // Some ops take a parameter as an input or as an argument.
  for (const Glossary* words : {isInput ? &kInputs : &kArguments, isInput ? &kArguments : &kInputs}) {
    if (const auto found = words->find(p.name); found != words->end()) return found->second;
  }
  return "see above";
}

}  // namespace

std::string camelCase(const std::string& name, bool capital) {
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

std::string describeParameter(const OpDeclaration& op, const Parameter& parameter) {
  const bool widens = op.promotion == Promotion::FLOAT && parameter.dtypes == "floats";
  const std::string dtypes = widens                     ? ". Integers are taken as float64"
                             : parameter.dtypes.empty() ? ""
                                                        : ". It holds " + parameter.dtypes;
  return forJavadoc(meaningOf(op, parameter) + dtypes);
}

}  // namespace tandem::internal
