#include "ops/compiler/simplify.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "array/layout.h"
#include "ops/launchers/products.h"
#include "ops/math/formulas/Arithmetic.h"

namespace tandem::internal {
namespace {

// Which nodes use each buffer. Windows count as their roots.
struct Usage {
  explicit Usage(const Graph& graph) : of(graph.buffers.size()) {
    for (int at = 0; at < std::ssize(graph.nodes); ++at) {
      for (const View& view : graph.nodes[at].reads) {
        ++of[graph.rootOf(view)].reads;
        of[graph.rootOf(view)].lastUse = at;
      }
      for (const View& view : graph.nodes[at].writes) {
        ++of[graph.rootOf(view)].writes;
        of[graph.rootOf(view)].lastUse = of[graph.rootOf(view)].lastWrite = at;
      }
    }
    for (const View& result : graph.results) of[graph.rootOf(result)].isResult = true;
  }

  struct Entry {
    int reads = 0;
    int writes = 0;
    int lastUse = -1;
    int lastWrite = -1;
    bool isResult = false;
  };
  std::vector<Entry> of;
};

// Replaces temporaries with other buffers that hold the same bytes, as the nodes are visited in order.
class Renamer {
 public:
  explicit Renamer(Graph& graph) : usage(graph), graph_(graph) {}

  /// `drops(node, position)` returns whether the node has become needless.
  template <class Drops>
  void visit(const Drops& drops) {
    std::vector<Node> kept;
    for (int at = 0; at < std::ssize(graph_.nodes); ++at) {
      Node& node = graph_.nodes[at];
      rename(node.reads);
      rename(node.writes);
      if (!drops(node, at)) kept.push_back(std::move(node));
    }
    graph_.nodes = std::move(kept);
    rename(graph_.results);
  }

  void replace(int temporary, const View& with) {
    replaced_.emplace(temporary, std::pair(with.buffer, with.offset));
    const Usage::Entry& old = usage.of[temporary];
    Usage::Entry& entry = usage.of[with.buffer];
    entry.lastUse = std::max(entry.lastUse, old.lastUse);
    entry.lastWrite = old.writes > 1 ? std::max(entry.lastWrite, old.lastWrite) : entry.lastWrite;
    entry.writes += old.writes - 1;
    entry.isResult |= old.isResult;
  }

  Usage usage;

 private:
  void rename(std::vector<View>& views) const {
    for (View& view : views) {
      const auto found = replaced_.find(view.buffer);
      if (found == replaced_.end()) continue;
      view.buffer = found->second.first;
      view.offset += found->second.second;
    }
  }

  Graph& graph_;
  std::map<int, std::pair<int, int64_t>> replaced_;
};

void shareRepeatedWork(Graph& graph) {
  Renamer renamer(graph);
  std::vector<int64_t> versions(graph.buffers.size());
  std::map<std::vector<int64_t>, std::vector<View>> done;
  const auto keyOf = [&](const Node& node) {
    std::vector<int64_t> key{
        static_cast<int64_t>(node.launch),        static_cast<int64_t>(node.type), node.device,
        reinterpret_cast<intptr_t>(node.formula), std::ssize(node.settings),       std::ssize(node.reads)};
    const auto addLayout = [&](const View& view) {
      key.insert(key.end(), view.info.words(), view.info.words() + shape::shapeInfoLength(view.info.rank()));
    };
    for (const double setting : node.settings) key.push_back(detail::bitCast<int64_t>(setting));
    for (const View& view : node.reads) {
      key.insert(key.end(), {view.buffer, view.offset, versions[graph.rootOf(view)], view.isWeak ? 1 : 0});
      addLayout(view);
    }
    std::ranges::for_each(node.writes, addLayout);
    return key;
  };
  renamer.visit([&](const Node& node, int /*position*/) {
    const auto isValue = [&](const View& view) {
      return renamer.usage.of[view.buffer].writes == 1 && graph.isWholeTemporary(view);
    };
    const bool isComparable = node.kind == Node::Kind::LAUNCH && !node.is(LaunchRecord::Kind::UNIQUE);
    if (isComparable && node.writes.size() == 1 && isValue(node.writes[0])) {
      const auto [earlier, isNew] = done.try_emplace(keyOf(node), node.writes);
      const View& first = earlier->second[0];
      // Two results are never the same memory.
      if (!isNew && !(renamer.usage.of[first.buffer].isResult && renamer.usage.of[node.writes[0].buffer].isResult)) {
        renamer.replace(node.writes[0].buffer, first);
        return true;
      }
    }
    for (const View& view : node.writes) ++versions[graph.rootOf(view)];
    return false;
  });
}

void removeCopies(Graph& graph) {
  Renamer renamer(graph);
  renamer.visit([&](const Node& node, int position) {
    if (!node.is(LaunchRecord::Kind::COPY)) return false;
    const View& from = node.reads[0];
    const View& to = node.writes[0];
    const Buffer& source = graph.buffers[from.buffer];
    const Usage::Entry& read = renamer.usage.of[from.buffer];
    const Usage::Entry& written = renamer.usage.of[to.buffer];
    if (!haveSameLayout({0, 0, from.info, from.isWeak}, to) || node.type != to.type() || from.buffer == to.buffer ||
        !graph.isWholeTemporary(to))
      return false;
    const bool takesOver =
        read.lastUse == position && !read.isResult && written.writes == 1 && graph.isWholeTemporary(from);
    // A device's sums depend on alignment, and a copy has that of a new array.
    const bool standsIn = (source.isExternal() || source.kind == Buffer::Kind::TEMPORARY) &&
                          read.lastWrite < position && written.writes == 1 && !written.isResult &&
                          (node.device < 0 || graph.isWholeTemporary(from));
    if (takesOver || standsIn) renamer.replace(to.buffer, from);
    return takesOver || standsIn;
  });
}

// The matrix engine adds a bias to the rounded sums and then applies the activation's own kernel, as the ops would.
class EpilogueFuser {
 public:
  explicit EpilogueFuser(Graph& graph) : graph_(graph), usage_(graph), isDropped_(graph.nodes.size()) {}

  void run() {
    for (int at = 0; at < std::ssize(graph_.nodes); ++at) {
      const Node& node = graph_.nodes[at];
      if (node.is(LaunchRecord::Kind::PRODUCT) && node.device < 0 && isFloat(node.type) && sizeOf(node.type) >= 4)
        fuse(at);
    }
    std::vector<Node> kept;
    for (size_t at = 0; at < isDropped_.size(); ++at) {
      if (!isDropped_[at]) kept.push_back(std::move(graph_.nodes[at]));
    }
    graph_.nodes = std::move(kept);
  }

 private:
  // Returns the position of the formula that alone reads a node's result, and writes one of the same layout; or -1.
  int soleReaderOf(int position) const {
    const View& value = graph_.nodes[position].writes[0];
    const Usage::Entry& entry = usage_.of[value.buffer];
    if (entry.reads != 1 || entry.writes != 1 || entry.isResult || !graph_.isWholeTemporary(value)) return -1;
    const Node& reader = graph_.nodes[entry.lastUse];
    const auto isValue = [&](const View& view) { return view.buffer == value.buffer && haveSameLayout(view, value); };
    const bool fits = reader.is(LaunchRecord::Kind::MAP) && reader.device < 0 && reader.type == value.type() &&
                      reader.writes.size() == 1 && std::ranges::any_of(reader.reads, isValue) &&
                      haveSameLayout(reader.writes[0], value) && graph_.isWholeTemporary(reader.writes[0]) &&
                      usage_.of[reader.writes[0].buffer].writes == 1;
    return fits ? entry.lastUse : -1;
  }

  bool stayUnchanged(const std::vector<View>& views, int from, int to) const {
    return std::ranges::none_of(views, [&](const View& view) {
      if (usage_.of[graph_.rootOf(view)].lastWrite < from) return false;
      return std::any_of(graph_.nodes.begin() + from, graph_.nodes.begin() + to, [&](const Node& node) {
        return std::ranges::any_of(node.writes, [&](const View& written) { return graph_.mayOverlap(view, written); });
      });
    });
  }

  void fuse(int position) {
    Node product = graph_.nodes[position];
    const View& sums = product.writes[0];
    int last = soleReaderOf(position);
    if (last < 0 || sums.type() != product.type || graph_.nodes[last].formula != &kernelId<math::Add>) return;
    const Node& sum = graph_.nodes[last];
    const View& bias = sum.reads[sum.reads[0].buffer == sums.buffer ? 1 : 0];
    const bool isRow = bias.info.rank() > 0 && bias.info.length() == sums.info.extents().back() &&
                       bias.info.extents().back() == bias.info.length() && bias.info.strides().back() == 1;
    if (!isRow || bias.type() != product.type || sums.info.strides().back() != 1 ||
        !stayUnchanged(product.reads, position, last))
      return;
    product.reads.push_back(bias);
    product.name += ", " + sum.name;
    isDropped_[position] = true;
    const int next = soleReaderOf(last);
    if (next >= 0 && graph_.nodes[next].reads.size() == 1 && stayUnchanged(product.reads, last, next)) {
      isDropped_[std::exchange(last, next)] = true;
      product.formula = graph_.nodes[next].formula;
      product.name += ", " + graph_.nodes[next].name;
    }
    product.writes = graph_.nodes[last].writes;
    product.launch = LaunchRecord::Kind::OTHER;
    product.run = [type = product.type, activation = product.formula](auto reads, auto writes,
                                                                      InputSource* /*source*/) {
      multiplyInto(*reads[0], *reads[1], type, *writes[0], {.bias = reads[2], .activation = activation});
    };
    graph_.nodes[last] = std::move(product);
  }

  Graph& graph_;
  Usage usage_;
  std::vector<bool> isDropped_;
};

}  // namespace

void removeDeadNodes(Graph& graph) {
  std::vector<bool> isLive(graph.buffers.size());
  for (size_t buffer = 0; buffer < isLive.size(); ++buffer) isLive[buffer] = graph.buffers[buffer].isExternal();
  for (const View& result : graph.results) isLive[graph.rootOf(result)] = true;
  std::vector<Node> kept;
  for (Node& node : std::views::reverse(graph.nodes)) {
    // The function may have used the shape of a result, if not its values.
    const bool hasEffects = node.kind == Node::Kind::CHECK || node.kind == Node::Kind::HOST_STEP ||
                            (node.call != nullptr && node.call->mayChangeShape);
    if (!hasEffects && std::ranges::none_of(node.writes, [&](const View& view) { return isLive[graph.rootOf(view)]; }))
      continue;
    for (const View& view : node.writes) {
      if (graph.isWholeTemporary(view)) isLive[view.buffer] = false;
    }
    for (const View& view : node.reads) isLive[graph.rootOf(view)] = true;
    kept.push_back(std::move(node));
  }
  std::ranges::reverse(kept);
  graph.nodes = std::move(kept);
}

void simplify(Graph& graph) {
  removeDeadNodes(graph);
  removeCopies(graph);
  shareRepeatedWork(graph);
  removeDeadNodes(graph);
  EpilogueFuser(graph).run();
}

}  // namespace tandem::internal
