#include "ops/compiler/batching.h"

#include <tandem/ops/indexing.h>
#include <tandem/ops/specialForms.h>

#include <algorithm>
#include <map>

#include "ops/dispatch/Call.h"
#include "ops/schema/axes.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {
namespace {

using Results = std::optional<Arrays>;

// One call on a batch. A rule's results need only have the right elements in C order, as they are reshaped.
class BatchedCall {
 public:
  BatchedCall(const Node& node, const Arrays& reads, const std::vector<bool>& isBatched, int64_t batch)
      : node_(node),
        call_(*node.call),
        op_(call_.op->declaration()),
        inputs_(reads.begin(), reads.begin() + static_cast<ptrdiff_t>(call_.inputCount)),
        isBatched_(isBatched),
        batch_(batch),
        arguments_(call_.arguments) {}

  Results run() {
    using Rule = Results (BatchedCall::*)();
    static const std::map<const DeclarableOp*, Rule> kRules = [] {
      std::map<const DeclarableOp*, Rule> rules;
      const auto add = [&](Rule rule, std::initializer_list<const char*> names) {
        for (const char* name : names) rules[&builtInOp(name)] = rule;
      };
      add(&BatchedCall::elementwise,
          {"cast", "stop_gradient", "zeros_as", "ones_as", "digamma_bp", "real", "imag", "angle", "complex"});
      add(&BatchedCall::assignment, {"assign"});
      add(&BatchedCall::bothGradients,
          {"add_bp", "subtract_bp", "multiply_bp", "divide_bp", "pow_bp", "maximum_bp", "minimum_bp"});
      add(&BatchedCall::alongAxis,
          {"softmax", "log_softmax", "softmax_bp", "cumsum", "cumprod", "cummax", "cummin", "sort", "argsort", "top_k",
           "concat", "stack", "take_along_axis", "fft", "ifft", "rfft", "irfft", "hfft", "ihfft"});
      add(&BatchedCall::withLeadingAxes,
          {"cholesky", "matrix_inverse", "matrix_determinant", "slogdet", "eigh", "eigvalsh", "svd", "svdvals", "qr",
           "tril", "triu", "eig", "eigvals", "matrix_exp"});
      add(&BatchedCall::normalization, {"layer_norm", "rms_norm"});
      add(&BatchedCall::product, {"matmul"});
      add(&BatchedCall::layer, {"linear"});
      add(&BatchedCall::firstInputOnly, {"embedding"});
      add(&BatchedCall::gather, {"index", "gather"});
      add(&BatchedCall::scatter, {"index_put"});
      return rules;
    }();
    if (call_.hasDraw || std::count(isBatched_.begin(), isBatched_.begin() + std::ssize(inputs_), true) == 0) return {};
    if (const auto rule = kRules.find(call_.op); rule != kRules.end()) return (this->*rule->second)();
    if (call_.op->kind() == OpKind::ELEMENTWISE) return elementwise();
    if (inputs_.size() == 1 && positionOf(op_.bArgs, "noAxesMeansNone")) return reduction();
    // This step of cross_entropy is in no registry.
    if (op_.name == "surprisal" && call_.held == nullptr) return withLeadingAxes();
    return {};
  }

 private:
  template <class T>
  static std::optional<size_t> positionOf(const std::vector<OpArgument<T>>& declared, std::string_view name) {
    const auto found = std::ranges::find(declared, name, &OpArgument<T>::name);
    return found != declared.end() ? std::optional<size_t>(found - declared.begin()) : std::nullopt;
  }

  std::optional<int64_t> integer(std::string_view name) const {
    const std::optional<size_t> at = positionOf(op_.iArgs, name);
    if (!at) return {};
    const ArgumentList<int64_t> given = arguments_.view().i;
    return given.has(*at) ? given.values[*at] : op_.iArgs[*at].defaultValue;
  }

  // These describe one member of the batch.
  int rankOf(size_t input) const { return node_.reads[input].info.rank(); }
  int greatestRank(size_t first = 0) const {
    int rank = 0;
    for (size_t i = first; i < inputs_.size(); ++i) rank = std::max(rank, rankOf(i));
    return rank;
  }

  // Adds axes after the batch's, so that a member has this rank. An input that is not batched broadcasts as it is.
  void align(size_t input, int rank) {
    if (isBatched_[input]) inputs_[input] = unsqueezed(inputs_[input], allAxes(rank - rankOf(input)) << 1);
  }

  // A number would lose its weakness.
  bool batch(size_t input) {
    if (inputs_[input].isWeakScalar()) return false;
    if (!isBatched_[input]) inputs_[input] = withBatchAxis(inputs_[input], batch_);
    isBatched_[input] = true;
    return true;
  }

  bool batchAll() {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!batch(i)) return false;
    }
    return true;
  }

  bool onlyFirstIsBatched() const {
    return std::count(isBatched_.begin() + 1, isBatched_.begin() + std::ssize(inputs_), true) == 0;
  }
  static int64_t shifted(int64_t axis) { return axis < 0 ? axis : axis + 1; }
  Results call() const { return callAgain(call_, inputs_, arguments_); }

  Results elementwise() {
    for (size_t i = 0; i < inputs_.size(); ++i) align(i, greatestRank());
    return call();
  }

  Results assignment() { return rankOf(1) <= rankOf(0) && batch(0) ? elementwise() : Results(); }

  // A gradient is summed back to its input's shape, and must not be summed over the batch.
  Results bothGradients() {
    for (size_t i = 0; i < 2; ++i) {
      if (call_.outputs[i] != RecordedCall::Output::SKIPPED && !batch(i)) return {};
    }
    return elementwise();
  }

  Results reduction() {
    const size_t flag = positionOf(op_.bArgs, "noAxesMeansNone").value_or(0);
    const Arguments given = call_.arguments.view();
    const bool isOverAll = given.i.values.empty() && !(given.b.has(flag) && given.b.values[flag]);
    const Shape axes = isOverAll ? listOf(allAxes(rankOf(0))) : Shape(given.i.values);
    for (size_t at = 0; at < axes.size(); ++at) arguments_.set(at, shifted(axes[at]));
    arguments_.set(flag, true);
    return call();
  }

  Results alongAxis() {
    const std::optional<int64_t> axis = integer("axis");
    if (!axis || (rankOf(0) == 0 && op_.name != "stack") || rankOf(0) != greatestRank() || !batchAll()) return {};
    arguments_.set(positionOf(op_.iArgs, "axis").value_or(0), shifted(*axis));
    return call();
  }

  Results withLeadingAxes() { return batchAll() ? call() : Results(); }
  Results firstInputOnly() { return onlyFirstIsBatched() ? call() : Results(); }

  // Without axes it is over the last.
  Results normalization() {
    const List<int64_t> axes = call_.arguments.view().i.values;
    for (size_t at = 0; at < axes.size(); ++at) arguments_.set(at, shifted(axes[at]));
    return firstInputOnly();
  }

  Results product() {
    const ArgumentList<double> scales = arguments_.view().t;
    if (scales.has(1) && scales.values[1] != 0) return {};
    // A vector becomes a row of a, or a column of b.
    const int rank = std::max(greatestRank(), 2);
    for (size_t i = 0; i < 2; ++i) {
      if (rankOf(i) == 1) {
        inputs_[i] = unsqueezed(inputs_[i], oneAxis(inputs_[i].rankOf() - 1 + static_cast<int>(i)));
        arguments_.set(i, int64_t{0});
      }
      if (isBatched_[i]) inputs_[i] = unsqueezed(inputs_[i], allAxes(rank + 1 - inputs_[i].rankOf()) << 1);
    }
    return call();
  }

  Results layer() {
    if (isBatched_[1] || !batch(0)) return {};
    for (size_t i = 2; i < inputs_.size(); ++i) align(i, node_.writes[0].info.rank());
    return call();
  }

  // Returns the axis from which the indices, which are the inputs from `first` on, now apply; or nothing.
  std::optional<int64_t> batchIndices(size_t first) {
    const int64_t given = integer("axis").value_or(0);
    const int64_t axis = given < 0 ? given + rankOf(0) : given;
    if (std::count(isBatched_.begin() + static_cast<ptrdiff_t>(first), isBatched_.begin() + std::ssize(inputs_),
                   true) == 0)
      return axis + 1;
    if (axis != 0) return {};
    const int rank = greatestRank(first);
    for (size_t i = first; i < inputs_.size(); ++i) align(i, rank);
    if (isBatched_[0])
      inputs_.insert(inputs_.begin() + static_cast<ptrdiff_t>(first),
                     unsqueezed(ops::range(batch_), allAxes(rank) << 1));
    return 0;
  }

  Results gather() {
    const std::optional<int64_t> axis = inputs_.size() > 1 ? batchIndices(1) : std::nullopt;
    return axis ? Arrays{ops::index(inputs_[0], std::span(inputs_).subspan(1), *axis)} : Results();
  }

  Results scatter() {
    const int selectedRank = rankOf(0) - static_cast<int>(inputs_.size() - 2) + greatestRank(2);
    if (rankOf(1) > selectedRank || !batch(0)) return {};
    align(1, selectedRank);
    const std::optional<int64_t> axis = batchIndices(2);
    if (axis) arguments_.set(0, *axis);
    return axis ? call() : Results();
  }

  const Node& node_;
  const RecordedCall& call_;
  const OpDeclaration& op_;
  Arrays inputs_;
  std::vector<bool> isBatched_;
  int64_t batch_;
  OwnedArguments arguments_;
};

}  // namespace

NDArray withBatchAxis(const NDArray& array, int64_t batch) {
  return array.broadcastTo(replaceDims(array.shape(), 0, 0, {batch}));
}

Arrays callAgain(const RecordedCall& recorded, List<NDArray> inputs, const OwnedArguments& arguments,
                 List<NDArray> outs) {
  using enum RecordedCall::Output;
  ArrayPointers given;
  for (size_t next = 0; const RecordedCall::Output output : recorded.outputs)
    given.push_back(output == GIVEN && !outs.empty() ? &outs[next++] : nullptr);
  Arguments view = arguments.view();
  view.isTyped = true;
  Call call(*recorded.op, listOf(pointersTo(inputs)), view, listOf(given));
  for (int o = 0; o < std::ssize(recorded.outputs); ++o) {
    if (recorded.outputs[o] == SKIPPED) call.skipOutput(o);
  }
  call.run();
  Arrays results;
  for (int o = 0; o < std::ssize(recorded.outputs); ++o) {
    if (recorded.outputs[o] != SKIPPED) results.push_back(given[o] != nullptr ? *given[o] : call.takeResult(o));
  }
  return results;
}

std::optional<Arrays> callOnBatch(const Node& node, const Arrays& reads, const std::vector<bool>& isBatched,
                                  int64_t batch) {
  Results results = BatchedCall(node, reads, isBatched, batch).run();
  for (size_t o = 0; results && o < results->size(); ++o)
    (*results)[o] = (*results)[o].reshape(replaceDims(node.writes[o].info.extents(), 0, 0, {batch}));
  return results;
}

}  // namespace tandem::internal
