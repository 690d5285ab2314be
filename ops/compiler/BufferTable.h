#pragma once

#include <map>
#include <unordered_map>

#include "ops/compiler/Graph.h"

namespace tandem::internal {

/// Tells which of a graph's buffers an array is in, while a function is traced.
///
/// An argument reaches the function through a shared_ptr that has an owner of its own, which its views inherit. So it
/// is told from a captured array even if they are the same memory. No array is kept alive here, so the function
/// frees and reuses its temporaries exactly as it does when it is not traced.
class BufferTable {
 public:
  /// With `keepsCaptured`, each captured view is a buffer of its own, whose `array` holds it.
  BufferTable(Graph& graph, bool keepsCaptured) : graph_(graph), keepsCaptured_(keepsCaptured) {}

  /// Each returns the array that the function gets.
  NDArray addArgument(const NDArray& array, int input);
  std::optional<NDArray> addWindow(const NDArray& base, const NDArray& view, int input, int64_t position);
  /// Takes a buffer for one that existed before the call.
  void disown(const DataBuffer& buffer) { made_.erase(&buffer); }

  /// Notes a new buffer. One that is not `isSeen` may be computed from anything.
  void addMade(const DataBuffer& buffer, bool isSeen) {
    order_.push_back(&buffer);
    made_[&buffer] = {serial(), -1, isSeen};
  }
  int64_t serial() const { return std::ssize(order_); }
  bool wasMadeAfter(const NDArray& array, int64_t serial) const;
  /// Forgets how the buffers since then were computed.
  void loseSince(int64_t serial);

  /// Returns whether the values may differ in another call.
  bool varies(const NDArray& array) const;
  bool varies(const DataBuffer& buffer) const;
  /// Returns the input that a number is, or -1.
  int numberIn(const NDArray& array) const;
  bool isWindow(const NDArray& array) const;

  View read(const NDArray& array);
  /// The view of an array that a node is about to write. It may add a node, which restores a constant first.
  View write(const NDArray& array);
  /// The view of an op's new result.
  View define(const NDArray& array, Buffer::Kind kind);
  /// Notes that a constant is about to get other values, which are constants too.
  void change(const DataBuffer& buffer);

  /// Returns whether the program has kept an array that the function was given or made, other than the results.
  bool hasEscapes(List<NDArray> results) const;

 private:
  struct Made {
    int64_t serial;
    int buffer;
    bool isSeen;
  };
  struct Named {
    int buffer;
    int64_t origin;
  };

  const Named* named(const NDArray& array) const;
  int add(Buffer buffer);
  View viewIn(Named place, const NDArray& array);
  Named capture(const NDArray& array);
  int constantFrom(const NDArray& array);

  Graph& graph_;
  bool keepsCaptured_;
  std::map<std::weak_ptr<DataBuffer>, Named, std::owner_less<>> byOwner_;
  std::unordered_map<const DataBuffer*, Made> made_;
  std::vector<const DataBuffer*> order_;
  // Constants of one element are shared, so that equal work is seen to be equal.
  std::map<std::tuple<DataType, bool, uint64_t>, int> scalars_;
  // What should have ended with the call.
  std::vector<std::weak_ptr<DataBuffer>> local_;
};

}  // namespace tandem::internal
