// What a tracer records. Like the tape, a graph follows buffers and not arrays, so views and writes in place need no
// nodes of their own.
#pragma once

#include <tandem/ops/DeclarableOp.h>
#include <tandem/ops/trees.h>

#include <optional>
#include <string>
#include <vector>

#include "ops/dispatch/LaunchRecord.h"
#include "ops/schema/Arguments.h"

namespace tandem::internal {

/// An array, as a part of one of a graph's buffers.
struct View {
  int buffer;
  /// In bytes, from the buffer's origin. That of an argument or a window is its first element.
  int64_t offset;
  ShapeInfo info;
  bool isWeak = false;
  bool isReadOnly = false;

  DataType type() const { return info.dataType(); }
  /// Returns the array, given where the origin is.
  NDArray on(const std::shared_ptr<DataBuffer>& memory, int64_t origin = 0) const;
};

/// A range of bytes.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  bool meets(ByteRange other) const { return begin < other.end && other.begin < end; }
};
ByteRange rangeOf(const View& view);
bool haveSameLayout(const View& a, const View& b);

struct Buffer {
  enum class Kind : uint8_t {
    ARGUMENT,   ///< That of input number `input`.
    NUMBER,     ///< That input is a weak scalar.
    CAPTURED,   ///< It existed before the call.
    CONSTANT,   ///< The function made it from constants. `array` has its bytes, and no node writes it.
    TEMPORARY,  ///< The function made it, and nodes write it.
    ADOPTED,    ///< The same, but an op allocates it.
    WINDOW,     ///< A part of `parent`, at an offset that moves with the number that is input `input`.
  };

  bool isExternal() const { return kind == Kind::ARGUMENT || kind == Kind::CAPTURED; }

  Kind kind;
  int64_t bytes = 0;
  int input = -1;
  /// A captured buffer is not kept alive, so that it is known when the program has put another in its place.
  std::weak_ptr<DataBuffer> memory{};
  std::optional<NDArray> array{};
  /// What the views of an external buffer reach over.
  ByteRange used{};
  bool isWritten = false;
  /// A tape watches it, and so would notice other names of its memory.
  bool isWatched = false;
  bool hasWindows = false;
  int parent = -1;
  /// A window's origin in its parent is `start` plus the number times `step`, in bytes.
  int64_t start = 0;
  int64_t step = 0;
};

/// A tArg or iArg whose value is one of the inputs.
struct VaryingArgument {
  bool isInteger;
  size_t position;
  int input;
};

/// An op that is called again as a whole. The node's reads are its inputs, then the outputs that the caller gave, and
/// then any array that has its seed and counter.
struct RecordedCall {
  enum class Output : uint8_t { SKIPPED, GIVEN, NEW };

  const DeclarableOp* op;
  std::shared_ptr<const DeclarableOp> held;
  OwnedArguments arguments;
  size_t inputCount = 0;
  std::vector<Output> outputs{};
  std::vector<VaryingArgument> varying{};
  bool hasDraw = false;
  bool prefersComposite = false;
  /// Its outputs may have other shapes next time.
  bool mayChangeShape = false;
  /// It read values on the host, so a CUDA graph cannot hold it.
  bool readsOnHost = false;
  /// The function had paused its tapes.
  bool isPaused = false;
};

struct Node {
  enum class Kind : uint8_t { LAUNCH, CALL, CHECK, HOST_STEP };

  bool is(LaunchRecord::Kind wanted) const { return kind == Kind::LAUNCH && launch == wanted; }
  bool isElementwise() const { return is(LaunchRecord::Kind::MAP) || is(LaunchRecord::Kind::COPY); }

  Kind kind;
  /// The op that it is, or is part of.
  std::string name;
  int device = -1;
  std::vector<View> reads{};
  std::vector<View> writes{};

  // Of a launch: see LaunchRecord.
  LaunchRecord::Kind launch = LaunchRecord::Kind::OTHER;
  DataType type{};
  const KernelId* formula = nullptr;
  std::vector<double> settings{};
  /// A check runs this too, and throws.
  LaunchRecord::Run run{};
  /// The check holds of a batch if it holds of each member.
  bool takesBatches = false;

  std::shared_ptr<const RecordedCall> call{};
  /// It gets the reads, of which the last are also the writes.
  std::function<void(const Arrays&)> hostStep{};
  /// The step only fills new arrays with seeds and counters.
  bool takesDraws = false;
};

/// What must be true of a number for a trace to serve.
struct NumberGuard {
  enum class Kind : uint8_t { SAME_TYPE, SAME_VALUE, SAME_ANSWER };

  Kind kind;
  int input;
  DataType type;
  uint64_t bits = 0;
  MemoryListener::NumberTest test = nullptr;
  bool answer = false;

  friend bool operator==(const NumberGuard&, const NumberGuard&) = default;
};

struct Graph {
  /// Returns the buffer that a view is in, beneath any windows.
  int rootOf(const View& view) const {
    int buffer = view.buffer;
    while (buffers[buffer].parent >= 0) buffer = buffers[buffer].parent;
    return buffer;
  }
  /// Returns whether a view has each byte of a temporary once, and nothing moves about in that.
  bool isWholeTemporary(const View& view) const;
  /// Returns whether two views might have a byte in common.
  bool mayOverlap(const View& a, const View& b) const;

  std::vector<Buffer> buffers;
  std::vector<Node> nodes;
  std::vector<View> results;
  std::vector<NumberGuard> numberGuards;
  /// The trace holds only while these live, and the numbers are not written.
  std::vector<std::weak_ptr<const void>> livingObjects;
  std::vector<std::weak_ptr<DataBuffer>> capturedNumbers;
  /// Why a replay would not do what the function does; or empty.
  std::string obstacle;
};

/// Runs a check, and puts the name of its op before any error.
void runCheck(const Node& check, List<const NDArray*> arrays);

/// Returns the bits of a weak scalar, without a tracer hearing of it. A complex one has a second word.
uint64_t bitsOfNumber(const NDArray& number, int word = 0);

}  // namespace tandem::internal
