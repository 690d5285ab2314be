// Fourier transforms on the CPU. Many lines go through the vectors' lanes side by side. A few long ones are each seen
// as a matrix, whose columns and then rows do that.
#include "ops/helpers/params/fourier.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "ops/helpers/cpu/FourierPlan.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

using enum FourierKind;

// Where the lines start. Neighbours in the source's memory come one after the other, and so share a bundle.
class Batch {
 public:
  explicit Batch(const FourierParams& params) : params_(params) {
    for (int axis = 0; axis + 1 < std::ssize(params.extents); ++axis) {
      count *= params.extents[axis];
      if (params.extents[axis] > 1) axes_.push_back(axis);
    }
    std::ranges::sort(axes_, {}, [&](int64_t axis) { return std::abs(params.fromStrides[axis]); });
  }

  // Sets the addresses of lines from this one on.
  void locate(int64_t line, int lines, std::byte** from, std::byte** to) const {
    for (int lane = 0; lane < lines;) {
      from[lane] = const_cast<std::byte*>(params_.from);
      to[lane] = params_.to;
      for (int64_t rest = line + lane; const int64_t axis : axes_) {
        from[lane] += rest % params_.extents[axis] * params_.fromStrides[axis];
        to[lane] += rest % params_.extents[axis] * params_.toStrides[axis];
        rest /= params_.extents[axis];
      }
      if (lines == 1) return;
      const int64_t inner = axes_[0];
      const int64_t end =
          std::min<int64_t>(lines, lane + params_.extents[inner] - (line + lane) % params_.extents[inner]);
      for (++lane; lane < end; ++lane) {
        from[lane] = from[lane - 1] + params_.fromStrides[inner];
        to[lane] = to[lane - 1] + params_.toStrides[inner];
      }
    }
  }

  int64_t count = 1;

 private:
  const FourierParams& params_;
  Shape axes_;
};

// A thread's two bundles. Each pass goes from one to the other.
struct Bundles {
  std::byte* current;
  std::byte* spare;
};

class Transform {
 public:
  explicit Transform(const FourierParams& params)
      : params_(params),
        batch_(params),
        size_(sizeOf(params.type)),
        moves_(simdLoopsFor<BundleMoves>(params.type)),
        kernels_(simdLoopsFor<FourierKernels>(params.type)),
        plan_(FourierPlan::of(keyFor())),
        length_(plan_->key.length),
        // The odd amount keeps the two bundles out of each other's cache sets.
        bundleBytes_(roundUp((std::max(plan_->columns.length, plan_->rows.length) + 3) * positionBytes(), kCacheLine)) {
  }

  void run() const {
    const int64_t work = workOf(batch_.count * plan_->padded,
                                std::bit_width(static_cast<uint64_t>(plan_->padded)) * static_cast<int>(size_) / 8 + 2);
    plan_->key.isFourStep ? runLineByLine(work) : runInBundles(work);
  }

 private:
  int64_t positionBytes() const { return 2 * size_ * moves_.lanes; }
  static int64_t lastOf(const Shape& values) { return values[values.size() - 1]; }

  // The choice must not depend on the machine, or the bits would.
  FourierPlan::Key keyFor() const {
    const bool isReal = params_.kind == FROM_REAL || params_.kind == TO_REAL;
    const int64_t length = lastOf(params_.extents) / (isReal ? 2 : 1);
    const int64_t padded = isSmooth(length) ? length : 2 * length;
    const bool areRows = std::abs(lastOf(params_.fromStrides)) <= 2 * size_;
    const int64_t longest = batch_.count < 6 ? 255 : areRows ? 4095 : 32768;
    return {params_.type, length, isReal, padded > longest};
  }

  Line lineAt(std::byte* data, const Shape& strides, bool isReal) const {
    return {data, lastOf(strides) * (isReal ? 2 : 1), isReal ? lastOf(strides) : size_};
  }
  Line sourceAt(std::byte* data) const { return lineAt(data, params_.fromStrides, params_.kind == FROM_REAL); }
  Line targetAt(std::byte* data) const { return lineAt(data, params_.toStrides, params_.kind == TO_REAL); }
  Line denseAt(const std::byte* data) const { return {const_cast<std::byte*>(data), 2 * size_, size_}; }
  bool isDense(Line line) const { return line.stride == 2 * size_ && line.toImag == size_; }

  Bundles bundlesAt(std::byte* memory, int thread) const {
    return {memory + bundleBytes_ * 2 * thread, memory + bundleBytes_ * (2 * thread + 1)};
  }

  void runStages(const FourierPlan::Stages& stages, Bundles& bundles) const {
    for (const FourierPass& pass : stages.passes) {
      kernels_.pass(pass, bundles.current, bundles.spare);
      std::swap(bundles.current, bundles.spare);
    }
  }

  // A line in each lane

  void runInBundles(int64_t work) const {
    const ThreadTeam team(batch_.count > moves_.lanes ? work : 0);
    Scratch memory(bundleBytes_ * 2 * team.size());
    team.parallelFor(ceilDiv(batch_.count, moves_.lanes), [&](int64_t begin, int64_t end, int thread) {
      for (int64_t bundle = begin; bundle < end; ++bundle)
        runBundle(bundle * moves_.lanes, bundlesAt(memory.data(), thread));
    });
  }

  void runBundle(int64_t first, Bundles bundles) const {
    const FourierKind kind = params_.kind;
    const auto count = static_cast<int>(std::min<int64_t>(moves_.lanes, batch_.count - first));
    Lines from{{}, count, sourceAt(nullptr).stride, sourceAt(nullptr).toImag};
    Lines to{{}, count, targetAt(nullptr).stride, targetAt(nullptr).toImag};
    batch_.locate(first, count, from.data, to.data);
    moves_.load(bundles.current, from, length_ + (kind == TO_REAL ? 1 : 0), kind == INVERSE);
    if (kind == TO_REAL) kernels_.untangle(bundles.current, plan_->untangling.data(), length_, true);
    if (plan_->padded == length_) {
      runStages(plan_->columns, bundles);
    } else {
      kernels_.multiply(bundles.current, plan_->chirp.data(), length_, {});
      std::memset(bundles.current + length_ * positionBytes(), 0, (plan_->padded - length_) * positionBytes());
      runStages(plan_->columns, bundles);
      kernels_.multiply(bundles.current, plan_->filter.data(), plan_->padded, {.after = true});
      runStages(plan_->columns, bundles);
      kernels_.multiply(bundles.current, plan_->chirp.data(), length_, {.before = true});
    }
    if (kind == FROM_REAL) kernels_.untangle(bundles.current, plan_->untangling.data(), length_, false);
    moves_.store(to, bundles.current, length_ + (kind == FROM_REAL ? 1 : 0), kind == INVERSE || kind == TO_REAL,
                 params_.scale * (kind == FROM_REAL ? 0.5 : 1));
  }

  // The four-step form

  // Those who work on one line: their bundles, and room for two copies of it.
  struct Crew {
    const ThreadTeam& team;
    std::byte* bundles;
    Line first;
    Line second;
  };

  void runLineByLine(int64_t work) const {
    const ThreadTeam team(work);
    const ThreadTeam alone(0);
    const bool sharesLines = batch_.count < int64_t{4} * team.size() && batch_.count % team.size() != 0;
    const int64_t lineBytes = roundUp(plan_->padded * 2 * size_, kCacheLine);
    const int64_t copies = plan_->padded != length_ || params_.kind == TO_REAL ? 2 : 1;
    Scratch memory(bundleBytes_ * 2 * team.size());
    Scratch lines(lineBytes * copies * (sharesLines ? 1 : team.size()));
    const auto runLines = [&](int64_t begin, int64_t end, int thread) {
      std::byte* room = lines.data() + lineBytes * copies * thread;
      const Crew crew{sharesLines ? team : alone, bundlesAt(memory.data(), thread).current, denseAt(room),
                      denseAt(room + lineBytes * (copies - 1))};
      for (int64_t line = begin; line < end; ++line) {
        std::byte* from = nullptr;
        std::byte* to = nullptr;
        batch_.locate(line, 1, &from, &to);
        runLine(crew, sourceAt(from), targetAt(to));
      }
    };
    sharesLines ? runLines(0, batch_.count, 0) : team.parallelFor(batch_.count, runLines);
  }

  // Calls `run(begin, end)` for parts of `count` positions.
  template <class Run>
  static void inPieces(const Crew& crew, int64_t count, const Run& run) {
    constexpr int64_t kPiece = 1024;
    crew.team.parallelFor(ceilDiv(count, kPiece), [&](int64_t begin, int64_t end, int /*thread*/) {
      run(begin * kPiece, std::min(end * kPiece, count));
    });
  }

  void runLine(const Crew& crew, Line from, Line to) const {
    const FourierKind kind = params_.kind;
    const auto untangle = [&](Line target, Line source, double scale) {
      inPieces(crew, length_ / 2 + 1, [&](int64_t begin, int64_t end) {
        kernels_.untangleLine(target, source, plan_->untangling.data(), begin, end, length_, kind == TO_REAL, scale);
      });
    };
    if (kind == TO_REAL) untangle(crew.second, std::exchange(from, crew.second), 1);
    const Exchanges exchanges{kind == INVERSE, kind == INVERSE || kind == TO_REAL};
    const double scale = kind == FROM_REAL ? 1 : params_.scale;
    plan_->padded == length_ ? inFourSteps(crew, from, to, exchanges, scale)
                             : byConvolution(crew, from, to, exchanges, scale);
    if (kind == FROM_REAL) untangle(to, to, params_.scale * 0.5);
  }

  // Calls `run(bundles, first, count)` for each bundle of so many lines.
  template <class Run>
  void forEachBundle(const Crew& crew, int64_t lines, const Run& run) const {
    crew.team.parallelFor(ceilDiv(lines, moves_.lanes), [&](int64_t begin, int64_t end, int thread) {
      for (int64_t first = begin * moves_.lanes; first < std::min(end * moves_.lanes, lines); first += moves_.lanes)
        run(bundlesAt(crew.bundles, thread), first, static_cast<int>(std::min<int64_t>(moves_.lanes, lines - first)));
    });
  }

  // Some lines of a matrix: they start `between` positions apart, and run in steps of `along`.
  static Lines partOf(Line matrix, int64_t first, int count, int64_t between, int64_t along) {
    Lines lines{{}, count, along * matrix.stride, matrix.toImag};
    for (int lane = 0; lane < count; ++lane) lines.data[lane] = matrix.data + (first + lane) * between * matrix.stride;
    return lines;
  }

  void twiddle(const Bundles& bundles, int64_t column) const {
    const int64_t height = plan_->columns.length;
    kernels_.twiddle(bundles.current, plan_->ofBundles.data() + column / kMostLines * height * 2 * size_,
                     plan_->ofLanes.data() + column % kMostLines * size_, height);
  }

  // Transforms the columns, and writes them as the rows of `to`.
  void transformColumns(const Crew& crew, Line from, Line to, bool exchanges) const {
    const int64_t height = plan_->columns.length;
    const int64_t width = plan_->rows.length;
    forEachBundle(crew, width, [&](Bundles bundles, int64_t first, int count) {
      moves_.load(bundles.current, partOf(from, first, count, 1, width), height, exchanges);
      runStages(plan_->columns, bundles);
      twiddle(bundles, first);
      moves_.store(partOf(to, first, count, height, 1), bundles.current, height, false, 1);
    });
  }

  void inFourSteps(const Crew& crew, Line from, Line to, Exchanges exchanges, double scale) const {
    const int64_t height = plan_->columns.length;
    const Line between = isDense(to) && to.data != from.data ? to : crew.first;
    transformColumns(crew, from, between, exchanges.before);
    forEachBundle(crew, height, [&](Bundles bundles, int64_t first, int count) {
      moves_.load(bundles.current, partOf(between, first, count, 1, height), plan_->rows.length, false);
      runStages(plan_->rows, bundles);
      moves_.store(partOf(to, first, count, 1, height), bundles.current, plan_->rows.length, exchanges.after, scale);
    });
  }

  // Bluestein's method. The inverse transform takes the steps backwards, so its first shares a pass with the last of
  // the forward one.
  void byConvolution(const Crew& crew, Line from, Line to, Exchanges exchanges, double scale) const {
    const int64_t height = plan_->columns.length;
    const int64_t width = plan_->rows.length;
    const Line signal = crew.second;
    inPieces(crew, plan_->padded, [&](int64_t begin, int64_t end) {
      const int64_t middle = std::clamp(length_, begin, end);
      kernels_.multiplyLine(signal, from, plan_->chirp.data(), begin, middle, {.before = exchanges.before}, 1);
      std::memset(signal.data + middle * signal.stride, 0, (end - middle) * signal.stride);
    });
    transformColumns(crew, signal, crew.first, false);
    forEachBundle(crew, height, [&](Bundles bundles, int64_t first, int count) {
      const Lines lines = partOf(crew.first, first, count, 1, height);
      moves_.load(bundles.current, lines, width, false);
      runStages(plan_->rows, bundles);
      moves_.load(bundles.spare, partOf(denseAt(plan_->filter.data()), first, count, 1, height), width, false);
      kernels_.multiplyBundles(bundles.current, bundles.spare, width);
      runStages(plan_->rows, bundles);
      moves_.store(lines, bundles.current, width, false, 1);
    });
    forEachBundle(crew, width, [&](Bundles bundles, int64_t first, int count) {
      moves_.load(bundles.current, partOf(crew.first, first, count, height, 1), height, false);
      twiddle(bundles, first);
      runStages(plan_->columns, bundles);
      moves_.store(partOf(signal, first, count, 1, width), bundles.current, ceilDiv(length_, width), false, 1);
    });
    inPieces(crew, length_, [&](int64_t begin, int64_t end) {
      kernels_.multiplyLine(to, signal, plan_->chirp.data(), begin, end, {true, exchanges.after}, scale);
    });
  }

  const FourierParams& params_;
  Batch batch_;
  int64_t size_;
  BundleMoves moves_;
  FourierKernels kernels_;
  std::shared_ptr<const FourierPlan> plan_;
  int64_t length_;
  int64_t bundleBytes_;
};

void transform(const LaunchContext& /*context*/, const FourierParams& params) { Transform(params).run(); }

}  // namespace

TND_REGISTER_KERNEL(FourierParams, transform);

}  // namespace tandem::internal
