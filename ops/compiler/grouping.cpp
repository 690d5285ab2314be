// The nodes are taken from last to first. Each elementwise one joins the earliest step that depends on it, if it can,
// so that values are computed where they are used. No node ever runs earlier than it did.
#include "ops/compiler/grouping.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace tandem::internal {
namespace {

// A device's kernel takes its operands as parameters, and keeps its values in registers.
constexpr size_t kMostNodesOnCpu = 4096, kMostNodesOnDevice = 128;
constexpr size_t kMostArraysOnCpu = 48, kMostArraysOnDevice = 24;
// Up to this many elements, what a step costs matters more than how it walks through memory.
constexpr int64_t kSmall = 4096;
// How many steps a node without a consumer looks through for one to share.
constexpr int kSearched = 8;

class Grouper {
 public:
  Grouper(const Graph& graph, bool fusesOnDevices)
      : graph_(graph), fusesOnDevices_(fusesOnDevices), readAt_(graph.buffers.size(), -1), writtenAt_(readAt_) {}

  std::vector<Group> run() {
    for (const Node& node : std::views::reverse(graph_.nodes)) place(node);
    std::vector<Group> groups;
    for (Step& step : std::views::reverse(steps_)) {
      std::ranges::reverse(step.group.elementwise);
      groups.push_back(std::move(step.group));
    }
    return groups;
  }

 private:
  struct Use {
    Traversal traversal;
    bool writes;
  };
  struct Step {
    Group group;
    bool isOpen = false;
    int device = -1;
    int64_t length = 0;
    /// By the root of their buffer.
    std::multimap<int, Use> uses{};
    size_t arrayCount = 0;
  };

  bool canFuse(const Node& node, const std::vector<Use>& uses) const {
    if (node.device >= 0 && (!fusesOnDevices_ || (node.formula != nullptr && node.formula->own() != nullptr)))
      return false;
    // The plain kernels transpose in tiles.
    return node.writes[0].info.length() <= kSmall ||
           std::ranges::none_of(uses, [](const Use& use) { return use.traversal.isTransposed(); });
  }

  static std::vector<Use> usesOf(const Node& node) {
    std::vector<Use> uses;
    uses.reserve(node.reads.size() + node.writes.size());
    for (const View& view : node.reads) uses.push_back({{view, node.writes[0]}, false});
    for (const View& view : node.writes) uses.push_back({{view, node.writes[0]}, true});
    return uses;
  }

  // Returns the last of the steps so far, and so the earliest in time, that the node must not follow.
  int limitOf(const Node& node) const {
    int limit = -1;
    for (const View& view : node.reads) limit = std::max(limit, writtenAt_[graph_.rootOf(view)]);
    for (const View& view : node.writes) {
      const int root = graph_.rootOf(view);
      // If something fails, the caller's arrays are as the eager function would leave them.
      limit = std::max({limit, readAt_[root], writtenAt_[root], graph_.buffers[root].isExternal() ? mayFailAt_ : -1});
    }
    return limit;
  }

  void place(const Node& node) {
    int chosen = -1;
    const std::vector<Use> uses = node.isElementwise() ? usesOf(node) : std::vector<Use>();
    const bool fuses = node.isElementwise() && canFuse(node, uses);
    const int limit = limitOf(node);
    const auto count = static_cast<int>(steps_.size());
    if (fuses && limit >= 0 && tryJoin(steps_[limit], node, uses)) chosen = limit;
    for (int at = count - 1; fuses && chosen < 0 && at > limit && at >= count - kSearched; --at) {
      if (gainsFromSharing(steps_[at], uses) && tryJoin(steps_[at], node, uses)) chosen = at;
    }
    if (chosen < 0) {
      chosen = count;
      Step& step = steps_.emplace_back(Step{{}, fuses, node.device, fuses ? node.writes[0].info.length() : 0});
      if (!fuses || !tryJoin(step, node, uses)) startOther(step, node);
    }
    for (const View& view : node.reads) readAt_[graph_.rootOf(view)] = std::max(readAt_[graph_.rootOf(view)], chosen);
    for (const View& view : node.writes) writtenAt_[graph_.rootOf(view)] = chosen;
    if (node.kind != Node::Kind::LAUNCH) mayFailAt_ = chosen;
  }

  void startOther(Step& step, const Node& node) const {
    step.group.other = &node;
    step.isOpen = false;
    if (!node.is(LaunchRecord::Kind::REDUCTION) || node.device >= 0) return;
    const View& input = node.reads[0];
    if (input.info.length() < kSmall || !graph_.isWholeTemporary(input)) return;
    step.isOpen = true;
    step.length = input.info.length();
    step.uses.emplace(input.buffer, Use{{input, input}, false});
  }

  bool gainsFromSharing(const Step& step, const std::vector<Use>& uses) const {
    const auto isShared = [&](const Use& use) {
      return use.traversal.view.info.length() > 1 && step.uses.contains(graph_.rootOf(use.traversal.view));
    };
    return step.group.other == nullptr && (step.length <= kSmall || std::ranges::any_of(uses, isShared));
  }

  // Each point of the loop must depend on nothing that another point writes.
  bool clashes(const Step& step, const Use& use) const {
    const View& view = use.traversal.view;
    if (step.group.other != nullptr && graph_.mayOverlap(view, step.group.other->writes[0])) return true;
    const auto [first, end] = step.uses.equal_range(graph_.rootOf(view));
    return std::any_of(first, end, [&](const auto& entry) {
      const Use& other = entry.second;
      return (use.writes || other.writes) && other.traversal != use.traversal &&
             graph_.mayOverlap(view, other.traversal.view);
    });
  }

  bool tryJoin(Step& step, const Node& node, const std::vector<Use>& uses) {
    const bool isOnCpu = node.device < 0;
    if (!step.isOpen || step.device != node.device || step.length != node.writes[0].info.length() ||
        step.group.elementwise.size() >= (isOnCpu ? kMostNodesOnCpu : kMostNodesOnDevice) ||
        std::ranges::any_of(uses, [&](const Use& use) { return clashes(step, use); }))
      return false;
    // What first joins a reduction is what writes its input.
    const auto feeds = [&](const Use& use) {
      return use.writes && use.traversal == step.uses.begin()->second.traversal;
    };
    if (step.group.other != nullptr && step.group.elementwise.empty() && std::ranges::none_of(uses, feeds))
      return false;

    std::set<int64_t> cuts = step.group.cuts;
    size_t arrayCount = step.arrayCount;
    for (const Use& use : uses) {
      for (int64_t cut = 1; const Traversal::Axis& axis : use.traversal.axes) cuts.insert(cut *= axis.extent);
      // Most temporaries never leave the loop.
      const View& view = use.traversal.view;
      const bool isArray = graph_.buffers[view.buffer].kind != Buffer::Kind::TEMPORARY && !view.isWeak;
      if (isArray && find(step, use) == nullptr) ++arrayCount;
    }
    const auto isUneven = [](int64_t inner, int64_t outer) { return outer % inner != 0; };
    if (std::ranges::adjacent_find(cuts, isUneven) != cuts.end() || cuts.size() >= kMaxRank ||
        arrayCount > (isOnCpu ? kMostArraysOnCpu : kMostArraysOnDevice))
      return false;
    step.group.cuts = std::move(cuts);
    step.group.elementwise.push_back(&node);
    step.arrayCount = arrayCount;
    for (const Use& use : uses) {
      Use* known = find(step, use);
      if (known == nullptr) known = &step.uses.emplace(graph_.rootOf(use.traversal.view), use)->second;
      known->writes |= use.writes;
    }
    return true;
  }

  Use* find(Step& step, const Use& use) const {
    const auto [first, end] = step.uses.equal_range(graph_.rootOf(use.traversal.view));
    const auto found =
        std::find_if(first, end, [&](const auto& entry) { return entry.second.traversal == use.traversal; });
    return found != end ? &found->second : nullptr;
  }

  const Graph& graph_;
  bool fusesOnDevices_;
  // From the last to run to the first.
  std::vector<Step> steps_;
  // For each buffer, the earliest step in time that reads it, and that writes it.
  std::vector<int> readAt_;
  std::vector<int> writtenAt_;
  int mayFailAt_ = -1;
};

}  // namespace

std::vector<Group> groupNodes(const Graph& graph, bool fusesOnDevices) { return Grouper(graph, fusesOnDevices).run(); }

}  // namespace tandem::internal
