#pragma once

#include <tandem/ops/Generator.h>

#include <deque>

#include "ops/compiler/BufferTable.h"
#include "ops/dispatch/CallListener.h"

namespace tandem::internal {

/// Records what its thread computes while it lives. The ops really run, so the traced call is an ordinary eager one,
/// and a trace that cannot be replayed costs nothing but its time.
///
/// An op is recorded as the launches that it makes, so a replay runs the very kernels that it chose. If it makes a
/// launch that cannot be repeated, or reads values to choose, it is recorded whole. Work on constants is not recorded.
class Tracer final : public CallListener {
 public:
  enum class Level : uint8_t {
    LAUNCHES,  ///< For compiling.
    OPS,       ///< Only whole ops, which can be batched and differentiated.
  };

  /// `user` names the transform in messages.
  Tracer(Level level, const char* user);
  ~Tracer();
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// Returns the tracer that hears this thread now, or null.
  static Tracer* active() { return static_cast<Tracer*>(callListener()); }
  /// Tells the tracers around the innermost that a buffer which it made is a constant.
  static void showToOuterTracers(const DataBuffer& buffer);

  bool recordsOps() const override { return level_ == Level::OPS; }

  /// Adds the next input, and returns the array to give the function. A number may be added at any time.
  TND_API NDArray addInput(const NDArray& array);
  /// Returns the view as one that moves along its buffer by as many elements as the number changes, if it can.
  TND_API std::optional<NDArray> moveWith(const NDArray& base, const NDArray& view, const NDArray& number);
  /// Says that the next op's argument of this name is a number of this trace.
  TND_API void varyArgument(std::string name, const NDArray& number);

  void addHostStep(const std::function<void(const Arrays&)>& step, List<NDArray> arrays, size_t firstWritten,
                   bool takesDraws = false);
  /// With `isKnown`, the next op is sure to use it.
  void addDraw(Draw draw, const NDArray& source, bool isKnown);
  void forbidReplay(std::string_view reason) { graph_.obstacle = reason; }
  void replayWhileAlive(std::weak_ptr<const void> object) { graph_.livingObjects.push_back(std::move(object)); }

  bool hasEscapes(List<NDArray> results) const { return table_.hasEscapes(results); }
  /// Ends the recording.
  Graph finish(List<NDArray> results);

  void addCheck(const NDArray& values, std::function<void(const NDArray&)> check) override;
  /// Adds a check like this one, of other arrays.
  void addCheck(Node check, List<NDArray> arrays);

 private:
  // Constants of more elements than this are cheaper to fill again, often inside a fused loop, than to keep and read.
  static constexpr int64_t kLargestFolded = 4096;

  // One op, or its check of values, while it computes.
  struct Frame {
    const Call& call;
    int64_t firstMade;
    size_t firstNode = 0;
    size_t firstBuffer = 0;
    /// The inputs and then the caller's outputs, as they were before it; or nothing, if all are constants.
    std::optional<std::vector<View>> operands{};
    /// Its launches will not be kept.
    bool isWhole = false;
    bool readsOnHost = false;
  };
  struct KnownDraw {
    Draw draw;
    View source;
    bool isKnown;
    int uses = 0;
  };
  class FrameScope;

  // Tracer.cpp
  void onBuffer(const DataBuffer& buffer) noexcept override;
  void onUse(List<const NDArray*> writes, List<const NDArray*> reads) override;
  void onExposure(const DataBuffer& buffer) override;
  bool testNumber(NumberTest test, const NDArray& number, DataType type) override;
  void launch(const LaunchRecord& record) override;
  void onWatch(const NDArray& array) override;
  void onGradientRule(int change) noexcept override { ruleDepth_ += change; }
  bool isSkipping() const { return !frames_.empty() && frames_.back()->isWhole; }
  bool anyVaries(List<const NDArray*> arrays) const;
  bool guardNumber(const NDArray& number, NumberGuard guard);
  void readOutsideOps(const NDArray& array);
  void checkIsOperand(const Frame& frame, const NDArray& array);
  std::vector<View> viewsToWrite(List<const NDArray*> arrays);
  [[noreturn]] void refuseAccess(const std::string& what, bool writes) const;

  // traceCalls.cpp
  void run(Call& call) override;
  void infer(Call& call) override;
  void compute(Call& call) override;
  void guardTypesOfNumbers(const Call& call);
  std::vector<VaryingArgument> takeVaryingArguments(const Call& call);
  KnownDraw* drawOf(const Call& call);
  bool mustBeWhole(const Call& call) const;
  bool movesOverItsOutputs(const Call& call) const;
  void describe(Frame& frame);
  void traceCheck(const Frame& frame);
  void recordWhole(const Frame& frame, Call& call, RecordedCall recorded, const KnownDraw* draw);
  void checkHadNoOtherOperands(const Frame& frame);

  Level level_;
  const char* user_;
  Graph graph_;
  BufferTable table_;
  ThreadListeners outer_;
  int inputCount_ = 0;
  std::vector<Frame*> frames_;
  std::deque<KnownDraw> draws_;
  std::vector<std::pair<std::string, NDArray>> varying_;
  int callDepth_ = 0;
  int ruleDepth_ = 0;
  int pausesAtStart_;
  // Whether the function had paused its tapes when it called the outermost op that is running.
  bool isPaused_ = false;
  bool ranOutOfMemory_ = false;
};

}  // namespace tandem::internal
