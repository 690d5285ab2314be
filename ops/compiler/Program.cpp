#include "ops/compiler/Program.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "array/fail.h"
#include "ops/compiler/simplify.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

// A long list is cut short.
std::string namesOf(const std::vector<const Node*>& nodes) {
  constexpr size_t kListed = 24;
  std::string names;
  for (const Node* node : nodes | std::views::take(kListed)) names += (names.empty() ? "" : ", ") + node->name;
  return nodes.size() > kListed ? text(names, " and ", nodes.size() - kListed, " more") : names;
}

}  // namespace

Program::Program(Graph traced) : graph(std::move(traced)), tracedNodes_(graph.nodes.size()) {
  simplify(graph);
  try {
    makeSteps(true);
  } catch (const Error& error) {
    if (error.status() != Status::DEVICE_ERROR) throw;
    whyUnfused_ = error.what();
    makeSteps(false);
  }
  planMemory();
}

void Program::makeSteps(bool fusesOnDevices) {
  const std::vector<Group> groups = groupNodes(graph, fusesOnDevices);
  std::vector<bool> isNeededLater(graph.buffers.size());
  for (size_t buffer = 0; buffer < isNeededLater.size(); ++buffer)
    isNeededLater[buffer] = graph.buffers[buffer].isExternal();
  for (const View& result : graph.results) isNeededLater[graph.rootOf(result)] = true;
  steps = std::vector<Step>(groups.size());
  std::vector<std::vector<View>> used(groups.size());
  for (size_t at = groups.size(); at-- > 0;) {
    const Group& group = groups[at];
    Step& step = steps[at];
    const auto use = [&](const std::vector<View>& reads, const std::vector<View>& writes) {
      used[at].insert(used[at].end(), reads.begin(), reads.end());
      used[at].insert(used[at].end(), writes.begin(), writes.end());
    };
    // One formula by itself is best left to its own kernel.
    const bool isFused = group.elementwise.size() > (group.other != nullptr ? 0 : 1);
    step.node = group.other != nullptr || isFused ? group.other : group.elementwise[0];
    step.device = (step.node != nullptr ? step.node : group.elementwise[0])->device;
    if (isFused) {
      Fusion fusion(graph, group, isNeededLater);
      const LaunchContext context = step.device < 0 ? LaunchContext::cpu() : LaunchContext::cuda(step.device);
      runKernel(context, FuseParams{fusion.loop, step.kernel});
      step.fused = group.elementwise;
      step.scalars = std::move(fusion.scalars);
      step.loopReads = fusion.reads.size();
      step.loopWrites = fusion.writes.size();
      use(fusion.reads, fusion.writes);
      for (const View& view : fusion.reads) isNeededLater[graph.rootOf(view)] = true;
    }
    if (step.node == nullptr) continue;
    use(isFused ? std::vector<View>() : step.node->reads, step.node->writes);
    for (size_t i = 0; !isFused && i < step.node->reads.size(); ++i)
      isNeededLater[graph.rootOf(step.node->reads[i])] = true;
  }
  listOperands(used);
}

void Program::listOperands(const std::vector<std::vector<View>>& ofEachStep) {
  std::multimap<std::pair<int, int64_t>, int> known;
  for (size_t at = 0; at < steps.size(); ++at) {
    steps[at].firstOperand = operands.size();
    for (const View& view : ofEachStep[at]) {
      const auto [first, end] = known.equal_range({view.buffer, view.offset});
      auto found = std::find_if(first, end, [&](const auto& entry) {
        const View& other = views[entry.second];
        return haveSameLayout(other, view) && shape::order(other.info.words()) == shape::order(view.info.words());
      });
      if (found == end) {
        found = known.emplace(std::pair(view.buffer, view.offset), views.size());
        views.push_back(view);
      }
      operands.push_back(found->second);
      work += static_cast<double>(view.info.length());
    }
  }
}

void Program::planMemory() {
  using enum Buffer::Kind;
  const auto operandsOf = [&](size_t step) {
    const size_t end = step + 1 < steps.size() ? steps[step + 1].firstOperand : operands.size();
    return std::span(operands).subspan(steps[step].firstOperand, end - steps[step].firstOperand);
  };
  std::vector<size_t> lastStep(graph.buffers.size());
  for (size_t step = 0; step < steps.size(); ++step) {
    for (const int view : operandsOf(step)) lastStep[graph.rootOf(views[view])] = step;
  }
  std::vector<bool> isResult(graph.buffers.size());
  for (const View& result : graph.results) {
    const int root = graph.rootOf(result);
    if (graph.buffers[root].kind == TEMPORARY && !isResult[root]) resultBuffers.push_back(root);
    isResult[root] = true;
  }

  slotOfBuffer.assign(graph.buffers.size(), -1);
  std::multimap<std::pair<int, int64_t>, int> unused;
  for (size_t step = 0; step < steps.size(); ++step) {
    const int device = steps[step].device;
    std::set<int> ending;
    for (const int view : operandsOf(step)) {
      const int root = graph.rootOf(views[view]);
      const int64_t bytes = graph.buffers[root].bytes;
      if (graph.buffers[root].kind != TEMPORARY || isResult[root]) continue;
      if (lastStep[root] == step) ending.insert(root);
      if (slotOfBuffer[root] >= 0) continue;
      // A device tracks whole buffers, so there a slot has exactly its temporary's size.
      const auto fitting = unused.lower_bound({device, bytes});
      if (fitting != unused.end() && fitting->first <= std::pair(device, device < 0 ? 2 * bytes : bytes)) {
        slotOfBuffer[root] = unused.extract(fitting).mapped();
      } else {
        slotOfBuffer[root] = static_cast<int>(slotBytes.size());
        slotBytes.push_back(bytes);
      }
    }
    for (const int root : ending) unused.emplace(std::pair(device, slotBytes[slotOfBuffer[root]]), slotOfBuffer[root]);
  }

  std::set<int> usedWindows;
  const auto addWindows = [&](const View& view) {
    for (int buffer = view.buffer; graph.buffers[buffer].kind == WINDOW; buffer = graph.buffers[buffer].parent)
      usedWindows.insert(buffer);
  };
  std::ranges::for_each(views, addWindows);
  std::ranges::for_each(graph.results, addWindows);
  windows.assign(usedWindows.begin(), usedWindows.end());
  for (int view = 0; view < std::ssize(views); ++view) {
    const int buffer = views[view].buffer;
    const Buffer::Kind kind = graph.buffers[buffer].kind;
    if (slotOfBuffer[buffer] < 0 && kind != CONSTANT && kind != ADOPTED) changingViews.push_back(view);
  }
}

std::string Program::describe() const {
  std::string lines = text("  ", tracedNodes_, " kernels were traced, and run in ", steps.size(),
                           steps.size() == 1 ? " step\n" : " steps\n");
  if (!whyUnfused_.empty()) lines += text("  nothing is fused on the device: ", whyUnfused_, '\n');
  for (const Step& step : steps) {
    const Node& last = step.node != nullptr ? *step.node : *step.fused.back();
    std::string what = last.kind == Node::Kind::CHECK ? "the check of " + last.name : last.name;
    if (step.kernel != nullptr)
      what = "fused: " + namesOf(step.fused) + (step.node != nullptr ? ", into " + last.name : "");
    const std::vector<View>& shown = last.writes.empty() ? last.reads : last.writes;
    lines += "    " + what +
             (shown.empty() ? "\n" : text(" -> ", shown[0].type(), ' ', Shape(shown[0].info.extents()), '\n'));
  }
  int64_t resultBytes = 0;
  for (const int buffer : resultBuffers) resultBytes += graph.buffers[buffer].bytes;
  return lines + text("  memory: ", resultBytes, " bytes of results, and ",
                      std::accumulate(slotBytes.begin(), slotBytes.end(), int64_t{0}), " bytes in ", slotBytes.size(),
                      " slots for ", std::ssize(slotOfBuffer) - std::ranges::count(slotOfBuffer, -1), " temporaries\n");
}

}  // namespace tandem::internal
