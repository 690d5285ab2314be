#pragma once

#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/params/InputSource.h"

namespace tandem::internal {

/// Gives a reduction the blocks of an operand that an InputSource computes. They are the blocks that it would read from
/// memory, so the result has the same bits.
class SourcedInput {
 public:
  /// The plan's operand 0 is dense, and its blocks have up to this size. Unless the loop `takesPieces`, and
  /// each is one run of elements or a few long ones, it is computed whole, at once.
  SourcedInput(InputSource& source, LoopPlan& plan, BlockSize size, const ThreadTeam& team, bool takesPieces)
      : source_(source), origin_(plan.data[0]), element_(sizeOf(plan.type[0])) {
    const Block block{nullptr, plan.type[0], plan.axes[1].stride[0], plan.axes[0].stride[0]};
    source.start(team.size());
    isWhole_ = !takesPieces || (block.colStride != element_ && !isOneRun(transposed(block), {size.cols, size.rows}));
    threadBytes_ = roundUp(size.rows * size.cols * element_, kCacheLine);
    memory_ = makeHostBlock(isWhole_ ? plan.length * element_ : team.size() * threadBytes_);
    if (!isWhole_) return;
    constexpr int64_t kPiece = 4096;
    plan.data[0] = memory_.get();
    team.parallelFor(ceilDiv(plan.length, kPiece), [&](int64_t begin, int64_t end, int thread) {
      source.produce(thread, begin * kPiece, std::min(end * kPiece, plan.length) - begin * kPiece,
                     memory_.get() + begin * kPiece * element_);
    });
  }

  /// Computes a block of the plan's operand, and returns where it is. That holds until the thread's next block.
  Block computed(const Block& block, BlockSize size, int thread) const {
    if (isWhole_) return block;
    const int64_t first = (block.data - origin_) / element_;
    std::byte* to = memory_.get() + thread * threadBytes_;
    if (block.colStride != element_ || isOneRun(block, size)) {
      source_.produce(thread, first, size.rows * size.cols, to);
      return {to, block.type, block.rowStride, block.colStride};
    }
    for (int64_t row = 0; row < size.rows; ++row)
      source_.produce(thread, first + row * block.rowStride / element_, size.cols, to + row * size.cols * element_);
    return {to, block.type, size.cols * element_, element_};
  }

 private:
  bool isOneRun(const Block& block, BlockSize size) const {
    return block.colStride == element_ && block.rowStride == size.cols * element_;
  }

  InputSource& source_;
  const std::byte* origin_;
  int64_t element_;
  bool isWhole_;
  int64_t threadBytes_;
  HostBlock memory_;
};

}  // namespace tandem::internal
