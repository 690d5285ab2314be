#include "Dialect.h"

#include <tandem/ops/plugin.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

#include "common.h"

namespace tandem::dialect {
namespace {

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string nameIn(const std::string& word) { return word.substr(0, word.find_first_of("?=.")); }

Arity arityOf(const std::string& word) {
  return word.ends_with("...") ? Arity::ANY : word.ends_with('?') ? Arity::OPTIONAL : Arity::ONE;
}

template <class T>
void addArgument(std::vector<OpArgument<T>>& declared, std::vector<std::string>& names, const std::string& word) {
  OpArgument<T> argument{.name = nameIn(word), .arity = arityOf(word)};
  if (const size_t equals = word.find('='); equals != std::string::npos) {
    double value = 0;
    std::from_chars(&word[equals + 1], &word[word.size()], value);
    argument.defaultValue = static_cast<T>(value);
  }
  names.push_back(argument.name);
  declared.push_back(std::move(argument));
}

template <class T>
void ignoreFurther(std::vector<OpArgument<T>>& declared, const char* name) {
  if (declared.empty() || declared.back().arity != Arity::ANY) declared.push_back({.name = name, .arity = Arity::ANY});
}

ArgumentNames parseSignature(const std::string& signature, OpDeclaration& op) {
  ArgumentNames names;
  std::string part = "inputs";
  for (const std::string& word : wordsOf(signature)) {
    if (word == "|" || part == "|") {
      part = word;
      if (part == "->") op.outputs.clear();
    } else if (part == "inputs") {
      op.inputs.push_back({.name = nameIn(word), .arity = arityOf(word)});
    } else if (part == "t") {
      addArgument(op.tArgs, names.t, word);
    } else if (part == "i") {
      addArgument(op.iArgs, names.i, word);
    } else if (part == "b") {
      addArgument(op.bArgs, names.b, word);
    } else if (part == "d") {
      names.d.push_back(nameIn(word));
      op.dArgs.push_back({.name = nameIn(word), .arity = arityOf(word)});
    } else {
      op.outputs.push_back(nameIn(word));
      op.anyOutputCount = arityOf(word) == Arity::ANY;
    }
  }
  ignoreFurther(op.tArgs, "ignoredT");
  ignoreFurther(op.iArgs, "ignoredI");
  ignoreFurther(op.bArgs, "ignoredB");
  ignoreFurther(op.dArgs, "ignoredD");
  return names;
}

// libnd4j's results are never views: each is dense, and can be written without changing another array.
OpResults asNewArrays(OpResults results, Arrays others) {
  for (NDArray& result : results) {
    const bool isShared = std::ranges::count(others, result.dataBuffer(), &NDArray::dataBuffer) > 0;
    const bool isDense = result.isContiguous('c') || result.isContiguous('f');
    if (isShared || !isDense || result.isReadOnly() || result.isWeakScalar()) {
      result = result.dup('c');
    } else {
      others.push_back(result);
    }
  }
  return results;
}

}  // namespace

OpDeclaration& Dialect::add(const std::string& names, const std::string& signature, Function function) {
  const std::vector<std::string> words = wordsOf(names);
  OpDeclaration op{.name = "nd4j." + words[0], .doc = "libnd4j's " + words[0] + ".", .family = "libnd4j"};
  for (size_t at = 1; at < words.size(); ++at) op.aliases.push_back("nd4j." + words[at]);
  op.composite = [arguments = parseSignature(signature, op), function = std::move(function)](const Context& context) {
    const Call call(context, arguments);
    return asNewArrays(function(call), call.inputs);
  };
  return declarations_.emplace_back(std::move(op));
}

void Dialect::addValueDependent(const std::string& names, const std::string& signature, Function function) {
  add(names, signature, std::move(function)).valueDependentShape = true;
}

void Dialect::addGradient(const std::string& name, const std::string& signature, Function forward, int count) {
  OpDeclaration& op =
      add(name, signature + (count == 1 ? " | -> dx" : " | -> gradients..."), backwardOf(std::move(forward), count));
  if (op.inputs.back().arity != Arity::ANY) op.inputs.push_back({.name = "dOut"});
}

void Dialect::addWithGradient(const std::string& names, const std::string& signature, const Function& forward,
                              int count) {
  const OpDeclaration& op = add(names, signature, forward);
  const bool hasOneInput = op.inputs.size() == 1 && op.inputs[0].arity == Arity::ONE;
  addGradient(wordsOf(names)[0] + "_bp", signature, forward, hasOneInput ? 1 : count);
}

}  // namespace tandem::dialect

TND_PLUGIN(declarations) {
  using namespace tandem::dialect;
  Dialect dialect(declarations);
  for (const auto add : {addActivations, addArithmetic, addBlocks, addConvolutions, addCreation, addIndexing,
                         addJoining, addLayers, addLosses, addLstms, addMatrices, addPooling, addRecurrent,
                         addReductions, addScatters, addShapes, addStatistics, addUpdaters}) {
    add(dialect);
  }
}
