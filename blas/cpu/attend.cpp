// Attention in the matrix engine's tiles, for 64 queries at a time. Everything is computed transposed, so that the keys
// and the values are read where they are. The result needs the scores of only one block of keys at once (Dao et al.,
// "FlashAttention", 2022). The gradients keep those of all the keys, and so need nothing from the forward pass.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "blas/cpu/attentionKernels.h"
#include "ops/helpers/cpu/blocks.h"
#include "ops/helpers/params/Window.h"
#include "ops/helpers/params/attention.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {
namespace {

using Operand = AttentionParams::Operand;

constexpr int64_t kKeyBlock = 16 * kTileRows;

// What the threads of one call share.
struct Kernels {
  explicit Kernels(DataType type)
      : tiles(simdLoopsFor<TileKernel>(type)),
        pack(simdLoopsFor<PackKernel>(type, type)),
        steps(simdLoopsFor<AttentionKernels>(type)) {}

  TileKernel tiles;
  PackKernel pack;
  AttentionKernels steps;
};

// The work of one thread.
template <class T>
class Attender {
 public:
  static int64_t bytesFor(const AttentionParams& p) { return Layout(p).rows * kRowBytes; }

  Attender(const AttentionParams& params, const Kernels& kernels, std::byte* memory, const TileSet& tileSet)
      : p_(params), kernels_(kernels), layout_(params), memory_(memory), tileSet_(tileSet) {}

  // A head of the queries is numbered as in [batch, heads, group].
  void forward(int64_t head, int64_t firstQuery) {
    start(head, firstQuery);
    const Strip sums = stripAt(layout_.sums, p_.valueWidth);
    std::memset(sums.data, 0, sums.rows * kRowBytes);
    for (int64_t first = 0; first < visibleKeys(); first += kKeyBlock) {
      const Strip scores = stripAt(layout_.scores, std::min(kKeyBlock, visibleKeys() - first));
      score(scores, first);
      kernels_.steps.weigh(scores, at(layout_.state), sums);
      addTransposedProduct(sums, rowsOf(p_.v, first), scores, 1);
    }
    kernels_.steps.normalize(sums, at(layout_.state));
    storeTransposed(rowsOf(p_.out, queries_.first), sums);
  }

  // It adds to the gradients of the keys and the values.
  void backward(int64_t head, int64_t firstQuery) {
    start(head, firstQuery);
    const Strip weights = stripAt(layout_.scores, visibleKeys());
    for (int64_t first = 0; first < weights.rows; first += kKeyBlock)
      score(stripAt(layout_.scores + first, std::min(kKeyBlock, weights.rows - first)), first);
    kernels_.steps.weigh(weights, at(layout_.state), {weights.data, 0, weights.cols});
    kernels_.steps.normalize(weights, at(layout_.state));
    addProduct(rowsOf(p_.dv, 0), weights, p_.out, p_.valueWidth, 1);

    const Strip slopes = stripAt(layout_.slopes, weights.rows);
    const Strip transposed = stripAt(layout_.sums, p_.valueWidth);
    loadTransposed(transposed, rowsOf(p_.out, queries_.first));
    multiply(slopes, rowsOf(p_.v, 0), transposed, 1);
    kernels_.steps.backward(weights, slopes.data);
    addProduct(rowsOf(p_.dk, 0), slopes, p_.q, p_.keyWidth, p_.options.scale);

    const Strip dq = stripAt(layout_.sums, p_.keyWidth);
    std::memset(dq.data, 0, dq.rows * kRowBytes);
    for (int64_t first = 0; first < slopes.rows; first += kKeyBlock) {
      addTransposedProduct(dq, rowsOf(p_.k, first),
                           stripAt(layout_.slopes + first, std::min(kKeyBlock, slopes.rows - first)), p_.options.scale);
    }
    storeTransposed(rowsOf(p_.dq, queries_.first), dq);
  }

  void clearGradients(int64_t head) {
    head_ = head;
    std::memset(rowsOf(p_.dk, 0).data, 0, p_.keys * p_.keyWidth * sizeof(T));
    std::memset(rowsOf(p_.dv, 0).data, 0, p_.keys * p_.valueWidth * sizeof(T));
  }

 private:
  static constexpr int64_t kSize = sizeof(T);
  static constexpr int64_t kRowBytes = kStripCols * kSize;

  // Where each strip starts in the thread's memory, in rows. Packing may write up to 16 rows too many.
  struct Layout {
    explicit Layout(const AttentionParams& p)
        : widest(roundUp(std::max(p.keyWidth, p.valueWidth), 16)),
          keys(p.dq.data != nullptr ? p.keys : kKeyBlock),
          sums(queries + widest),
          spare(sums + widest),
          scores(spare + widest),
          slopes(scores + keys),
          rows(slopes + (p.dq.data != nullptr ? keys : 0)) {}

    int64_t widest, keys;
    int64_t state = 0, queries = 2, sums, spare, scores, slopes, rows;
  };

  std::byte* at(int64_t row) const { return memory_ + row * kRowBytes; }
  Strip stripAt(int64_t row, int64_t rows) const {
    return {at(row), rows, roundUp(queries_.count, kernels_.steps.cols)};
  }
  Panels asPanels(Rows rows) const { return {rows.data, rows.stride, kernels_.tiles.panelCols * kSize}; }

  int64_t offsetOf(const Operand& operand) const {
    return head_ / p_.group / p_.heads * operand.strides[0] + head_ / p_.group % p_.heads * operand.strides[1] +
           head_ % p_.group * operand.strides[2];
  }
  Rows rowsOf(const Operand& operand, int64_t first) const {
    return Rows{operand.data + offsetOf(operand) * kSize, operand.strides[3] * kSize}.from(first);
  }

  int64_t visibleKeys() const {
    return std::min(p_.keys, p_.options.causalOffset.value_or(p_.keys) + queries_.first + queries_.count);
  }

  void start(int64_t head, int64_t firstQuery) {
    head_ = head;
    queries_ = {firstQuery, std::min(kStripCols, p_.queries - firstQuery)};
    loadTransposed(stripAt(layout_.queries, p_.keyWidth), rowsOf(p_.q, firstQuery));
    std::fill_n(reinterpret_cast<T*>(at(layout_.state)), kStripCols, -INFINITY);
    std::memset(at(layout_.state + 1), 0, kRowBytes);
  }

  // From a row for each query to a column for each, and back.
  void loadTransposed(const Strip& to, Rows from) const {
    if (queries_.count < to.cols) std::memset(to.data, 0, to.rows * kRowBytes);
    kernels_.pack.run(asPanels({to.data, kRowBytes}), {from.data, dataTypeOf<T>, kSize, from.stride},
                      {to.rows, queries_.count});
  }

  void storeTransposed(Rows to, const Strip& from) const {
    const Rows spare{at(layout_.spare), layout_.widest * kSize};
    kernels_.pack.run(asPanels(spare), {from.data, dataTypeOf<T>, kSize, kRowBytes}, {queries_.count, from.rows});
    for (int64_t row = 0; row < queries_.count; ++row)
      std::memcpy(to.from(row).data, spare.from(row).data, from.rows * kSize);
  }

  // to = alpha a b.
  void multiply(const Strip& to, Rows a, const Strip& b, double alpha) const {
    kernels_.tiles.run(
        {{to.rows, to.cols}, b.rows, a, asPanels({b.data, kRowBytes}), false, {}, {to.data, kRowBytes}, alpha});
  }

  // to += alpha a^T b.
  void addTransposedProduct(const Strip& to, Rows a, const Strip& b, double alpha) const {
    const Rows sums{to.data, kRowBytes};
    kernels_.tiles.run(
        {{to.rows, to.cols}, b.rows, a, asPanels({b.data, kRowBytes}), false, {}, sums, alpha, {}, 1, sums, true});
  }

  // to += alpha a b, where b is the queries' rows of an operand.
  void addProduct(Rows to, const Strip& a, const Operand& b, int64_t width, double alpha) const {
    const Rows given = rowsOf(b, queries_.first);
    const Panels panels = asPanels({at(layout_.spare), layout_.widest * kSize});
    kernels_.pack.run(panels, {given.data, dataTypeOf<T>, given.stride, kSize}, {queries_.count, width});
    kernels_.tiles.run({{a.rows, width}, queries_.count, {a.data, kRowBytes}, panels, false, {}, to, alpha, {}, 1, to});
  }

  void score(const Strip& scores, int64_t firstKey) const {
    multiply(scores, rowsOf(p_.k, firstKey), stripAt(layout_.queries, p_.keyWidth), p_.options.scale);
    if (const Operand& mask = p_.mask; mask.data != nullptr) {
      const int64_t size = sizeOf(p_.maskType);
      const int64_t offset = offsetOf(mask) + queries_.first * mask.strides[3] + firstKey * mask.strides[4];
      const Block tile = tileSet_.tile(0, dataTypeOf<T>, {scores.rows, kStripCols});
      if (queries_.count < scores.cols) std::memset(tile.data, 0, scores.rows * kRowBytes);
      tileSet_.copy(tile, tile.type,
                    {mask.data + offset * size, p_.maskType, mask.strides[4] * size, mask.strides[3] * size},
                    {scores.rows, queries_.count});
      kernels_.steps.mask(scores, tile.data, p_.maskType == DataType::BOOL);
    }
    const int64_t lastOfFirstQuery = p_.options.causalOffset.value_or(p_.keys) + queries_.first - firstKey;
    for (int64_t key = std::max<int64_t>(lastOfFirstQuery + 1, 0); key < scores.rows; ++key)
      std::fill_n(reinterpret_cast<T*>(scores.data + key * kRowBytes), key - lastOfFirstQuery, -INFINITY);
  }

  const AttentionParams& p_;
  const Kernels& kernels_;
  Layout layout_;
  std::byte* memory_;
  const TileSet& tileSet_;
  int64_t head_ = 0;
  Span queries_{};
};

// For the gradients a thread takes a whole head of the keys, as all of its queries add to the same rows.
template <class T>
void attendAs(const AttentionParams& p) {
  const Kernels kernels(p.type);
  const bool isForward = p.dq.data == nullptr;
  const int64_t blocks = ceilDiv(p.queries, kStripCols);
  const double scores = static_cast<double>(p.batch * p.heads * p.group * p.queries) * static_cast<double>(p.keys);
  const ThreadTeam team(
      static_cast<int64_t>(std::min(scores * static_cast<double>(p.keyWidth + p.valueWidth) / 8, 0x1p50)));
  const int64_t threadBytes = Attender<T>::bytesFor(p);
  Scratch scratch(team.size() * threadBytes);
  TileMemory tiles(team.size(), 1, p.mask.data != nullptr ? kKeyBlock * kStripCols : 0);
  team.parallelFor(p.batch * p.heads * (isForward ? p.group * blocks : 1), [&](int64_t begin, int64_t end, int thread) {
    const TileSet tileSet(tiles, thread);
    Attender<T> attender(p, kernels, scratch.data() + thread * threadBytes, tileSet);
    for (int64_t task = begin; task < end; ++task) {
      if (isForward) {
        attender.forward(task / blocks, task % blocks * kStripCols);
        continue;
      }
      attender.clearGradients(task * p.group);
      for (int64_t part = 0; part < p.group * blocks; ++part)
        attender.backward(task * p.group + part / blocks, part % blocks * kStripCols);
    }
  });
}

void attend(const LaunchContext& /*context*/, const AttentionParams& params) {
  TND_BUILD_SINGLE_SELECTOR(params.type, attendAs, (params), TND_COMPUTE_FLOAT_TYPES);
}

}  // namespace

TND_REGISTER_KERNEL(AttentionParams, attend);

}  // namespace tandem::internal
