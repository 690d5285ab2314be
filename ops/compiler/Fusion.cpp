#include "ops/compiler/Fusion.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "array/typeTable.h"
#include "ops/helpers/typeLists.h"
#include "ops/math/formulas/Logic.h"

namespace tandem::internal {
namespace {

class LoopWriter {
 public:
  LoopWriter(Fusion& fusion, const Graph& graph, const Group& group)
      : fusion_(fusion), loop_(fusion.loop), graph_(graph) {
    for (int64_t inner = 1; const int64_t cut : group.cuts) loop_.extents.push_back(cut / std::exchange(inner, cut));
    if (loop_.extents.empty()) loop_.extents.push_back(1);
  }

  void add(const Node& node) {
    // A copy converts straight to its dtype, and a formula to the one that it computes in.
    const DataType computed = node.formula != nullptr ? computeTypeOf(node.type) : node.type;
    std::vector<int> values;
    values.reserve(node.reads.size());
    for (const View& view : node.reads) values.push_back(valueOf({view, node.writes[0]}, computed));
    if (node.formula != nullptr) {
      std::vector<int> results(node.writes.size());
      std::ranges::generate(results, [&] { return newValue(computed); });
      loop_.steps.push_back({node.formula, values, results});
      values = results;
    }
    for (size_t o = 0; o < node.writes.size(); ++o) {
      const View& view = node.writes[o];
      Cell& cell = cellOf({view, node.writes[0]});
      cell.value = converted(converted(values[o], node.type), view.type());
      cell.isWritten = true;
      // A predicate's result is 0 or 1, so as a mask it is already what a conversion would make it.
      if (node.formula != nullptr && view.type() == DataType::BOOL && isPredicate(*node.formula))
        conversions_[{cell.value, computed}] = values[o];
    }
  }

  void finish(const Group& group, const std::vector<bool>& isNeededLater) {
    for (const Cell& cell : cells_) {
      if (!cell.isWritten || !isNeededLater[graph_.rootOf(cell.traversal.view)]) continue;
      loop_.outputs.push_back({cell.value, stridesOf(cell.traversal), cell.input});
      fusion_.writes.push_back(cell.traversal.view);
    }
    if (group.other != nullptr) {
      const Traversal fed(group.other->reads[0], group.other->reads[0]);
      loop_.outputs.push_back({cellOf(fed).value, stridesOf(fed)});
      loop_.feedsReduction = true;
    }
    removeUnusedSteps();
  }

 private:
  // Some elements of memory, and the value that they have at this point of the loop.
  struct Cell {
    Traversal traversal;
    int value = -1;
    int input = -1;
    bool isWritten = false;
  };

  static bool isPredicate(const KernelId& formula) {
    using namespace math;
    const KernelId* const kComparisons[] = {&kernelId<Equal>,     &kernelId<NotEqual>, &kernelId<Less>,
                                            &kernelId<LessEqual>, &kernelId<Greater>,  &kernelId<GreaterEqual>,
                                            &kernelId<IsNan>};
    return std::ranges::count(kComparisons, &formula) > 0;
  }

  int newValue(DataType type) {
    loop_.types.push_back(type);
    return static_cast<int>(loop_.types.size()) - 1;
  }

  int converted(int value, DataType type) {
    if (loop_.types[value] == type) return value;
    const auto [known, isNew] = conversions_.try_emplace({value, type}, -1);
    if (isNew) loop_.steps.push_back({nullptr, {value}, {known->second = newValue(type)}});
    return known->second;
  }

  std::vector<int64_t> stridesOf(const Traversal& traversal) const {
    std::vector<int64_t> strides;
    strides.reserve(loop_.extents.size());
    for (int64_t inner = 1; const int64_t extent : loop_.extents)
      strides.push_back(traversal.strideOutside(std::exchange(inner, inner * extent)));
    return strides;
  }

  Cell& cellOf(const Traversal& traversal) {
    std::vector<size_t>& known = cellsOfBuffer_[traversal.view.buffer];
    for (const size_t cell : known) {
      if (cells_[cell].traversal == traversal) return cells_[cell];
    }
    known.push_back(cells_.size());
    return cells_.emplace_back(Cell{traversal});
  }

  int scalarOf(const View& view, DataType type) {
    const Buffer& buffer = graph_.buffers[view.buffer];
    Fusion::Scalar scalar{type, buffer.input, 0};
    if (buffer.array) {
      const uint64_t bits = bitsOfNumber(*buffer.array);
      convertElement(view.type(), &bits, type, &scalar.bits);
    }
    const auto [known, isNew] = scalars_.try_emplace({type, scalar.input, scalar.bits}, -1);
    if (isNew) {
      loop_.scalars.push_back(known->second = newValue(type));
      fusion_.scalars.push_back(scalar);
    }
    return known->second;
  }

  int valueOf(const Traversal& traversal, DataType type) {
    const View& view = traversal.view;
    const Buffer& buffer = graph_.buffers[view.buffer];
    const bool isOneConstant = buffer.kind == Buffer::Kind::CONSTANT && buffer.array &&
                               buffer.bytes == sizeOf(view.type()) && buffer.array->dataType() == view.type() &&
                               buffer.array->dataBuffer()->isPrimaryCurrent();
    if (view.isWeak || isOneConstant) return scalarOf(view, type);
    Cell& cell = cellOf(traversal);
    if (cell.value < 0) {
      cell.input = static_cast<int>(loop_.inputs.size());
      loop_.inputs.push_back({cell.value = newValue(view.type()), stridesOf(traversal)});
      fusion_.reads.push_back(view);
    }
    return converted(cell.value, type);
  }

  void removeUnusedSteps() {
    std::vector<bool> isUsed(loop_.types.size());
    for (const FusedLoop::Operand& output : loop_.outputs) isUsed[output.value] = true;
    for (FusedLoop::Step& step : std::views::reverse(loop_.steps)) {
      if (std::ranges::none_of(step.results, [&](int result) { return isUsed[result]; })) step.inputs.clear();
      for (const int input : step.inputs) isUsed[input] = true;
    }
    std::erase_if(loop_.steps, [](const FusedLoop::Step& step) { return step.inputs.empty(); });
  }

  Fusion& fusion_;
  FusedLoop& loop_;
  const Graph& graph_;
  std::vector<Cell> cells_;
  std::map<int, std::vector<size_t>> cellsOfBuffer_;
  std::map<std::pair<int, DataType>, int> conversions_;
  std::map<std::tuple<DataType, int, uint64_t>, int> scalars_;
};

}  // namespace

Fusion::Fusion(const Graph& graph, const Group& group, const std::vector<bool>& isNeededLater) {
  LoopWriter writer(*this, graph, group);
  for (const Node* node : group.elementwise) writer.add(*node);
  writer.finish(group, isNeededLater);
}

}  // namespace tandem::internal
