// libnd4j's ops, under the prefix "nd4j.". This is a plug-in, and uses only the public headers. Each op is a composite.
#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <functional>
#include <string>
#include <vector>

#include "Call.h"

namespace tandem::dialect {

using Function = std::function<OpResults(const Call&)>;

/// As a count of inputs, all of them.
inline constexpr int kAll = -1;

/// Collects the declarations.
///
/// An op's `names` are its name and then its synonyms. Its `signature` has the inputs, and then parts that begin with
/// t, i, b or d for the arguments of that kind, and with -> for the outputs:
///
///   "x weights bias? | i depth format=0 axes... | -> values indices"
///
/// A name with ? is optional, one with = has a default, and one with ... takes any number of values. As in libnd4j,
/// arguments past the last are ignored.
class Dialect {
 public:
  explicit Dialect(std::vector<OpDeclaration>& declarations) : declarations_(declarations) {}

  OpDeclaration& add(const std::string& names, const std::string& signature, Function function);
  /// Adds an op whose shapes depend on its inputs' values.
  void addValueDependent(const std::string& names, const std::string& signature, Function function);
  /// Adds the gradient of `forward`. Its inputs are those of `forward` and then dOut, and its outputs are the gradients
  /// of the first `count` inputs.
  void addGradient(const std::string& name, const std::string& signature, Function forward, int count = kAll);
  /// Adds an op and its gradient, whose name ends in _bp.
  void addWithGradient(const std::string& names, const std::string& signature, const Function& forward,
                       int count = kAll);

 private:
  std::vector<OpDeclaration>& declarations_;
};

/// Returns the gradients of the first `count` inputs of `forward`, given those of its first outputs.
Arrays gradientsOf(const Function& forward, Call call, const Arrays& dOuts, int count = kAll);
/// Returns the function of a gradient op whose input dOut is at this position. A negative one counts from the end.
Function backwardOf(Function forward, int count = kAll, int dOutPosition = -1);

void addActivations(Dialect& dialect);
void addArithmetic(Dialect& dialect);
void addBlocks(Dialect& dialect);
void addConvolutions(Dialect& dialect);
void addCreation(Dialect& dialect);
void addIndexing(Dialect& dialect);
void addJoining(Dialect& dialect);
void addLayers(Dialect& dialect);
void addLosses(Dialect& dialect);
void addLstms(Dialect& dialect);
void addMatrices(Dialect& dialect);
void addPooling(Dialect& dialect);
void addRecurrent(Dialect& dialect);
void addReductions(Dialect& dialect);
void addScatters(Dialect& dialect);
void addShapes(Dialect& dialect);
void addStatistics(Dialect& dialect);
void addUpdaters(Dialect& dialect);

}  // namespace tandem::dialect
