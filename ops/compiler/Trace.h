#pragma once

#include <atomic>
#include <cmath>
#include <mutex>

#include "ops/compiler/Replay.h"
#include "ops/compiler/TraceCache.h"

namespace tandem::internal {

/// One recording of a compiled function, with the tests of whether it serves another call.
class Trace {
 public:
  using Places = boost::container::small_vector<Place, 8>;

  Trace(Graph graph, List<NDArray> arguments, detail::Form form, int device);

  /// Each of the next three says in `why`, unless that is null, what is amiss.
  bool hasSignature(List<NDArray> arguments, const detail::Form& form, int device, std::string* why) const;
  /// The inputs are the arguments, and then any numbers that a binding derives from them.
  bool suitsNumbers(const Arrays& inputs, std::string* why) const;
  Verdict findExternals(const Arrays& inputs, Places& places, std::string* why) const;

  /// Returns why it cannot be replayed, or nothing.
  const std::string& obstacle() const { return obstacle_; }
  void forbidReplay(std::string reason);

  /// Builds the program, the first time.
  const Program& program();
  /// Returns roughly how many elements a replay touches, which is infinite if it may have to wait.
  double work() const {
    const Program* built = program_.load(std::memory_order_acquire);
    return built != nullptr && device_ < 0 ? built->work : INFINITY;
  }
  Arrays replay(const Arrays& inputs, const Places& places);
  std::string describe();

  /// What a binding keeps with the trace, such as how the results are nested.
  std::shared_ptr<const void> attachment;
  /// How many calls have run eagerly for an obstacle.
  std::atomic<int64_t> calls = 0;
  std::atomic<uint64_t> lastCall = 0;
  /// An earlier trace of this signature was given up, as a shape changed.
  bool changesShape = false;

 private:
  struct Argument {
    ShapeInfo info;
    bool isWeak;
    bool isReadOnly;

    bool fits(const NDArray& array) const;
    std::string describe() const;
  };
  struct External {
    int input;
    std::weak_ptr<DataBuffer> memory;
    ByteRange used;
    /// No other may share its memory.
    bool isExclusive;
  };
  // An op whose arguments vary, with arrays that have the layouts of its inputs and outputs.
  struct ShapeGuard {
    std::shared_ptr<const RecordedCall> call;
    Arrays inputs;
    std::vector<View> outputs;

    bool holds(const Arrays& numbers) const;
  };

  void addShapeGuards(const Graph& graph);
  void checkEffectsFollowShapes(const Graph& graph);
  bool sharesMemory(const Places& places) const;

  std::vector<Argument> arguments_;
  detail::Form form_;
  int device_;
  std::vector<NumberGuard> numberGuards_;
  std::vector<ShapeGuard> shapeGuards_;
  std::vector<std::weak_ptr<const void>> livingObjects_;
  std::vector<std::weak_ptr<DataBuffer>> capturedNumbers_;
  std::vector<External> externals_;
  std::vector<int> externalBuffers_;
  std::string obstacle_;

  std::mutex building_;
  Graph graph_;
  std::unique_ptr<Program> built_;
  std::atomic<const Program*> program_ = nullptr;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Replay>> idle_;
};

}  // namespace tandem::internal
