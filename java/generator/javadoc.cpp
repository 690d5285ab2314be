#include "java/generator/javadoc.h"

#include <cctype>
#include <map>

namespace tandem::internal {
namespace {

using Glossary = std::map<std::string, std::string>;

// Ops use a name in one sense, but for the entries of kOfOneOp and kOfOneFamily.
const Glossary kInputs{
    {"a", "the first operand"},
    {"alpha", "the distribution's shape"},
    {"append", "what is joined after x"},
    {"arrays", "the arrays to join"},
    {"b", "the second operand"},
    {"bias", "what is added to the result"},
    {"cell", "the cell's state before the first step"},
    {"condition", "where x is taken"},
    {"cos", "the cosine of each pair's angle"},
    {"counts", "how often each is repeated"},
    {"dOut", "the gradient of the op's result"},
    {"deviation", "the standard deviation"},
    {"edges", "the bins' edges, in order"},
    {"fp", "the points' values"},
    {"gain", "what multiplies the normalised values"},
    {"gradient", "the parameter's gradient"},
    {"hidden", "the hidden state before the first step"},
    {"hiddenBias", "what is added to the state's projection"},
    {"hiddenWeight", "the state's weights, [gates * units, units]"},
    {"high", "the upper bound"},
    {"indices", "the positions"},
    {"inputBias", "what is added to the input's projection"},
    {"inputWeight", "the input's weights, [gates * units, features]"},
    {"key", "the keys, [..., keys, features]"},
    {"logits", "the logarithms of the probabilities, up to a constant"},
    {"low", "the lower bound"},
    {"mask", "where elements are taken"},
    {"mean", "the distribution's mean"},
    {"meanSquare", "the running mean of the gradient's square"},
    {"n", "the order"},
    {"operands", "an array for each term of the equation"},
    {"p", "the probabilities"},
    {"parameter", "the array to optimise"},
    {"posWeight", "what multiplies the positive class's term"},
    {"prepend", "what is joined before x"},
    {"q", "the levels"},
    {"query", "the queries, [..., queries, features]"},
    {"rate", "the distribution's mean"},
    {"ref", "the array to update"},
    {"residual", "what is added after the activation"},
    {"scale", "the distribution's scale"},
    {"segments", "the segment of each slice of x"},
    {"sin", "the sine of each pair's angle"},
    {"sorted", "a vector in ascending order"},
    {"sumOfSquares", "the sum of the gradients' squares"},
    {"target", "what x should be"},
    {"updates", "the new values"},
    {"value", "the value to store"},
    {"values", "the values"},
    {"variance", "each channel's variance"},
    {"vectors", "the positions along each axis"},
    {"velocity", "the running sum of the gradients"},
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
    {"alignCorners", "whether the centres of the corner pixels stay in place"},
    {"allowTf32", "whether a device may round float32 operands to 10 bits, for speed"},
    {"alpha", "what multiplies the product"},
    {"atol", "the absolute tolerance"},
    {"axes", "the axes, of which negative ones count from the end"},
    {"axis", "the axis; a negative one counts from the end"},
    {"base", "the base of the powers"},
    {"beta", "what multiplies the output's old values, which are added"},
    {"beta1", "how much of the gradient's running mean is kept"},
    {"beta2", "how much of the running mean square is kept"},
    {"biasCorrected", "whether the divisor is the count less 1"},
    {"bins", "the number of bins"},
    {"cartesian", "whether the first two axes are exchanged"},
    {"ceilMode", "whether a last window may reach past the end"},
    {"columns", "the number of columns"},
    {"correction", "what is taken off the count, to give the divisor"},
    {"count", "how many there are in the result"},
    {"countIncludePad", "whether padding counts in the divisor"},
    {"counter", "the number of this call among those with the seed: see Generator.next"},
    {"counts", "the number of copies along each axis"},
    {"d", "the dimension"},
    {"decimals", "the digits to keep after the point"},
    {"delta", "the error from which the loss is linear"},
    {"density", "whether the result has an integral of 1"},
    {"depth", "the number of classes"},
    {"descending", "whether the greatest comes first"},
    {"dilation", "the distance between a window's elements"},
    {"divisorOverride", "the divisor of every window"},
    {"dtype", "the result's dtype"},
    {"dtypeCode", "libnd4j's code of the result's dtype"},
    {"enableGqa", "whether a head of the keys may serve several of the queries"},
    {"endpoint", "whether stop is the last value"},
    {"epsilon", "what is added to the variance"},
    {"equalNan", "whether NaNs equal each other"},
    {"equation", "the subscripts, such as \"ij,jk->ik\""},
    {"exclusive", "whether each result leaves out its own element"},
    {"factor", "how many times longer each side becomes"},
    {"first", "one axis"},
    {"fullMatrices", "whether the orthogonal factors are square"},
    {"groups", "the number of groups of channels"},
    {"high", "the last bin's right edge"},
    {"ignoreIndex", "the target that is left out"},
    {"interleaved", "whether neighbours are pairs"},
    {"invert", "whether to negate the result"},
    {"isCausal", "whether a query sees no later key"},
    {"k", "the diagonal: 0 is the main one, and a positive one is above it"},
    {"keepDims", "whether the reduced axes stay, with extent 1"},
    {"kernelSize", "the window's extents"},
    {"kinds", "a character for each index"},
    {"l2", "the weight of the penalty on the solution"},
    {"labelSmoothing", "the share of the target that is spread over all classes"},
    {"largest", "whether to take the greatest, and not the least"},
    {"learningRate", "the size of a step"},
    {"left", "the value before the first point"},
    {"limit", "the end, which is left out"},
    {"logTarget", "whether the target holds logarithms"},
    {"low", "the first bin's left edge"},
    {"lower", "whether the lower triangle is read"},
    {"max", "the upper bound"},
    {"maxNorm", "the greatest norm of the result"},
    {"min", "the lower bound"},
    {"minLength", "the least length of the result"},
    {"mode", "what the margins hold"},
    {"momentum", "how much of the velocity is kept"},
    {"nan", "what replaces a NaN"},
    {"negativeSlope", "the slope below 0"},
    {"neginf", "what replaces minus infinity"},
    {"nesterov", "whether to use Nesterov's momentum"},
    {"noAxesMeansNone", "whether no axes means none, and not all"},
    {"num", "the number of values"},
    {"off", "the value elsewhere"},
    {"offset", "the diagonal: 0 is the main one, and a positive one is above it"},
    {"on", "the value at each index"},
    {"ord", "the order of the norm"},
    {"outputPadding", "what is added to the end of each axis of the result"},
    {"outputSize", "the result's spatial extents"},
    {"p", "the order of the norm"},
    {"padding", "the margin on each side of each spatial axis"},
    {"paddingIndex", "the row that gets no gradient"},
    {"posinf", "what replaces infinity"},
    {"queryOffset", "the position of the first query among the keys"},
    {"ranges", "a start, a stop and a step for each index"},
    {"reduction", "how the terms are combined"},
    {"reverse", "whether to run from the end"},
    {"right", "whether a value goes after its equals"},
    {"rows", "the number of rows"},
    {"rowvar", "whether each row is a variable, and not each column"},
    {"rtol", "the relative tolerance"},
    {"same", "whether to pad so that the result has the extents of x"},
    {"scaleFactor", "what multiplies each spatial extent"},
    {"second", "the other axis"},
    {"seed", "the seed of the stream: see Generator.seed"},
    {"shape", "the result's extents"},
    {"shifts", "pairs of a shift and an axis, or one shift"},
    {"size", "the length of a window"},
    {"sizes", "the length of each part"},
    {"start", "the first value"},
    {"step", "the difference of neighbours"},
    {"stop", "the last value"},
    {"stride", "the distance from one window to the next"},
    {"tanhForm", "whether to use the approximation by tanh"},
    {"transA", "whether to transpose a"},
    {"transB", "whether to transpose b"},
    {"unitDiagonal", "whether the diagonal is taken as ones"},
    {"upper", "whether to return the upper factor"},
    {"value", "the value to store"},
    {"weightDecay", "how strongly the parameter is drawn towards 0"},
    {"widths", "the margins before and after each axis"},
};
const Glossary kOfOneOp{
    {"assign.x", "the array that gives the shape and dtype"},
    {"assign.y", "the values"},
    {"batch_norm_training.momentum", "how far the running statistics move"},
    {"clip_by_global_norm.arrays", "the gradients"},
    {"diff.n", "how many times to take differences"},
    {"dropout.p", "the probability of dropping an element"},
    {"elu.alpha", "the size of the limit below 0"},
    {"embedding.weight", "a row for each index"},
    {"interp.right", "the value after the last point"},
    {"interpolate.mode", "the method"},
    {"interpolate.size", "the result's spatial extents"},
    {"isin.values", "the set"},
    {"local_response_norm.alpha", "what multiplies the mean square"},
    {"local_response_norm.beta", "the power of the divisor"},
    {"local_response_norm.k", "what is added in the divisor"},
    {"log_poch.n", "the number of factors"},
    {"logspace.start", "the first exponent"},
    {"logspace.stop", "the last exponent"},
    {"matrix_power.n", "the exponent"},
    {"pow.x", "the base"},
    {"pow.y", "the exponent"},
    {"random_permutation.n", "the length"},
    {"rmsprop_update.alpha", "how much of the running mean square is kept"},
    {"scaled_dot_product_attention.mask", "which keys each query sees, or what is added to the scores"},
    {"scaled_dot_product_attention.scale", "what multiplies the scores, by default 1 / sqrt(features)"},
    {"scaled_dot_product_attention.value", "the values, [..., keys, features]"},
    {"searchsorted.values", "the values to place"},
    {"top_k.k", "how many to take"},
    {"zeta.q", "the offset of the terms"},
};

// The senses in a whole family, which come after those of one op.
const Glossary kOfOneFamily{
    {"Activations.weight", "the slopes below 0"},
    {"Convolution and pooling.weight", "the filters"},
    {"Layers.mean", "each channel's mean"},
    {"Layers.weight", "what multiplies each channel"},
    {"Losses.epsilon", "the least length of a vector"},
    {"Losses.weight", "what multiplies the terms"},
    {"Optimizers' steps.epsilon", "what is added to the divisor"},
    {"Optimizers' steps.mean", "the running mean of the gradient"},
    {"Optimizers' steps.step", "the number of this step, from 1"},
};

std::string meaningOf(const OpDeclaration& op, const Parameter& p) {
  if (const auto own = kOfOneOp.find(op.name + '.' + p.name); own != kOfOneOp.end()) return own->second;
  if (const auto own = kOfOneFamily.find(op.family + '.' + p.name); own != kOfOneFamily.end()) return own->second;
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
