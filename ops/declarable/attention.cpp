// Scaled dot-product attention, and rotary position embedding.
#include <tandem/ops/Tape.h>
#include <tandem/ops/activations.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/matrices.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/specialForms.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/StepOp.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/attention.h"
#include "ops/math/formulas/Layers.h"

namespace tandem::internal {
namespace {

struct Attention {
  bool isCausal = false;
  std::optional<double> scale;
  bool enableGqa = false;
  int64_t queryOffset = 0;
};

// The step takes its arrays as AttentionInputs has them, and the offset only if it is causal.
struct Attend {
  double scale = 1;
  std::optional<int64_t> causalOffset;
};

AttentionInputs inputsOf(const Context& call) {
  return {call.input(0),
          call.input(1),
          call.input(2),
          call.inputCount() > 3 ? &call.input(3) : nullptr,
          {call.args<Attend>().scale, call.args<Attend>().causalOffset}};
}

// Attention from products and softmax, for some of the queries. All the heads that share a head of keys are one matrix.
class QueryBlock {
 public:
  QueryBlock(const AttentionInputs& in, int64_t first, int64_t count)
      : in_(in),
        first_(first),
        count_(count),
        keys_(std::min(in.k.sizeAt(3), in.options.causalOffset.value_or(in.k.sizeAt(3)) + first + count)) {}

  // Blocks are as long as keeps the scores within a fixed size, or else a few rows.
  template <class Visitor>
  static void forEach(const AttentionInputs& in, const Visitor& visit) {
    constexpr int64_t kMaxScores = 1 << 24;
    const int64_t queries = in.q.sizeAt(3);
    const int64_t heads = in.q.sizeAt(0) * in.q.sizeAt(1) * in.q.sizeAt(2);
    const int64_t length = std::max<int64_t>(kMaxScores / heads / in.k.sizeAt(3), 32);
    for (int64_t first = 0; first < queries; first += length)
      visit(QueryBlock(in, first, std::min(length, queries - first)));
  }

  // Views of this block's part of an array that has a row for each query, for each key, or a score for each pair.
  NDArray ofQueries(const NDArray& x) const { return narrowed(x, 3, first_, count_); }
  NDArray ofKeys(const NDArray& x) const { return narrowed(x, 3, 0, keys_); }
  NDArray ofScores(const NDArray& x) const {
    return narrowed(x.sizeAt(3) == 1 ? x : ofQueries(x), 4, 0, std::min(keys_, x.sizeAt(4)));
  }

  static NDArray merged(const NDArray& x) { return x.reshape({x.sizeAt(0), x.sizeAt(1), 1, -1, x.sizeAt(4)}); }
  NDArray split(const NDArray& x) const { return x.reshape({x.sizeAt(0), x.sizeAt(1), -1, count_, x.sizeAt(4)}); }

  NDArray queries() const { return merged(widened(ofQueries(in_.q))); }

  NDArray weights() const {
    NDArray scores = split(ops::matmul(queries(), ofKeys(in_.k), {.transB = true, .alpha = in_.options.scale}));
    const int64_t lastOfFirst = first_ + in_.options.causalOffset.value_or(keys_);
    if (lastOfFirst + 1 < keys_) {
      const NDArray last = ops::range(lastOfFirst, lastOfFirst + count_, 1).reshape({count_, 1});
      scores = ops::select(ops::range(keys_) <= last, scores, -INFINITY);
    }
    if (in_.mask == nullptr) return merged(ops::softmax(scores));
    const NDArray mask = ofScores(*in_.mask);
    scores = isFloat(mask.dataType()) ? scores + asType(mask, scores.dataType()) : ops::select(mask, scores, -INFINITY);
    const NDArray seesNothing = scores.max({-1}, true) == -INFINITY;
    return merged(ops::select(seesNothing, 0, ops::softmax(ops::select(seesNothing, 0, scores))));
  }

 private:
  const AttentionInputs& in_;
  int64_t first_, count_, keys_;
};

void attend(const Context& call) {
  const AttentionInputs in = inputsOf(call);
  const NDArray& out = call.output(0);
  if (in.q.isEmpty() || in.k.isEmpty()) return void(out.assign(0));
  if (attendInKernel(in, out)) return;
  QueryBlock::forEach(in, [&](const QueryBlock& block) {
    block.ofQueries(out).assign(block.split(ops::matmul(block.weights(), block.ofKeys(in.v))));
  });
}

void attendBackward(const Context& call, Backward& grads) {
  const AttentionInputs in = inputsOf(call);
  std::vector<NDArray> all(call.inputCount(), 0);
  const NDArray dOut = grads.dOut(0);
  const auto giveAll = [&] {
    for (int i = 0; i < std::ssize(all); ++i) grads.give(i, all[i]);
  };
  if (in.k.isEmpty() || dOut.isEmpty()) return giveAll();
  if (!Tape::isRecording() && !grads.needs(3)) {
    all = attentionGradientsInKernel(in, dOut);
    if (!all.empty()) return giveAll();
  }
  all.clear();
  for (int i = 0; i < (grads.needs(3) ? 4 : 3); ++i)
    all.push_back(zeros(call.input(i).shape(), computeTypeOf(dOut.dataType())));
  QueryBlock::forEach(in, [&](const QueryBlock& block) {
    const NDArray weights = block.weights();
    const NDArray g = QueryBlock::merged(widened(block.ofQueries(dOut)));
    const NDArray byWeights = ops::matmul(g, block.ofKeys(in.v), {.transB = true});
    const NDArray byScores = weights * (byWeights - unsqueezed(ops::vecdot(weights, byWeights), oneAxis(4)));
    block.ofQueries(all[0]).assign(block.split(ops::matmul(byScores, block.ofKeys(in.k), {.alpha = in.options.scale})));
    block.ofKeys(all[1]) += ops::matmul(byScores, block.queries(), {.transA = true, .alpha = in.options.scale});
    block.ofKeys(all[2]) += ops::matmul(weights, g, {.transA = true});
    if (grads.needs(3)) block.ofScores(all[3]) += summedTo(block.split(byScores), block.ofScores(all[3]).shape());
  });
  giveAll();
}

// A call's shapes, which it has checked.
struct Heads {
  explicit Heads(const Context& call) {
    const NDArray& q = call.input(0);
    const NDArray& k = call.input(1);
    const NDArray& v = call.input(2);
    const auto& args = call.args<Attention>();
    const auto refuse = [&](Status status, const char* why) {
      fail(status, "query ", q.shape(), ", key ", k.shape(), " and value ", v.shape(), ' ', why);
    };
    if (std::min({q.rankOf(), k.rankOf(), v.rankOf()}) < 2) refuse(Status::BAD_RANK, "must each have at least 2 axes");
    if (q.sizeAt(-1) != k.sizeAt(-1) || q.sizeAt(-1) == 0)
      refuse(Status::BAD_SHAPE, "do not match: a query and a key must have the same length, which is not 0");
    if (k.sizeAt(-2) != v.sizeAt(-2)) refuse(Status::BAD_SHAPE, "do not match: there must be a value for each key");
    if (args.queryOffset < 0 || (args.queryOffset > 0 && !args.isCausal))
      fail(Status::BAD_PARAMS, "queryOffset must not be negative, and needs isCausal, but is ", args.queryOffset);
    const auto leadingOf = [](const NDArray& x) { return replaceDims(x.shape(), x.rankOf() - 2, 2, {}); };
    Shape ofKeys = leadingOf(k);
    leading = leadingOf(q);
    if (!broadcastInto(ofKeys, leadingOf(v))) refuse(Status::BAD_SHAPE, "do not broadcast");
    ofKey = ofKeys.size() > 0 ? ofKeys.end()[-1] : 1;
    if (args.enableGqa && ofKey > 1 && q.rankOf() > 2) {
      if (q.sizeAt(-3) % ofKey != 0)
        refuse(Status::BAD_SHAPE, "do not match: the keys' heads must divide the queries'");
      ofKeys.end()[-1] = 1;
    }
    if (!broadcastInto(leading, ofKeys)) refuse(Status::BAD_SHAPE, "do not broadcast; grouped heads need enableGqa");
    const Shape scores = withMatrix(q.sizeAt(-2), k.sizeAt(-2));
    if (call.inputCount() > 3 && !broadcastsTo(extentsOf(call.input(3)), scores))
      fail(Status::BAD_SHAPE, "mask ", call.input(3).shape(), " does not broadcast to the scores ", scores);
  }

  Shape withMatrix(int64_t rows, int64_t columns) const {
    return replaceDims(leading, static_cast<int>(leading.size()), 0, {rows, columns});
  }

  // Returns [batch, heads of the keys, group, rows, columns]. Heads that x does not have stay broadcast if `keepsOnes`.
  NDArray grouped(const NDArray& x, int64_t heads, bool keepsOnes) const {
    const int64_t rows = x.rankOf() > 1 ? x.sizeAt(-2) : 1;
    const int64_t columns = x.rankOf() > 0 ? x.sizeAt(-1) : 1;
    if (leading.size() == 0) return x.reshape({1, 1, 1, rows, columns});
    const bool isShared = keepsOnes && (x.rankOf() < 3 || x.sizeAt(-3) == 1);
    Shape extents = withMatrix(rows, columns);
    extents.end()[-3] = isShared ? 1 : heads;
    const int64_t batch = ShapeInfo(DataType::BOOL, leading).length() / leading.end()[-1];
    const NDArray whole = x.shape() == extents ? x : x.broadcastTo(extents);
    return whole.reshape({batch, isShared ? 1 : ofKey, isShared ? 1 : heads / ofKey, rows, columns});
  }

  int64_t ofQuery() const { return leading.size() > 0 ? leading.end()[-1] : 1; }

  // The result's axes before its matrices, of which the last is the heads.
  Shape leading;
  int64_t ofKey;
};

NDArray attention(const Context& call) {
  static const StepOp op({
      .name = "attend",
      .inputs = {{"query"}, {"key"}, {"value"}, {"mask", kAnyType, Arity::OPTIONAL}},
      .tArgs = {argument("scale", &Attend::scale)},
      .iArgs = {argument("causalOffset", &Attend::causalOffset)},
      .shape =
          [](Context& step) {
            step.declareOutput(withExtent(step.input(0).shape(), 4, step.input(2).sizeAt(4)), step.input(0).dataType(),
                               'c');
          },
      .kernel = attend,
      .gradient = {attendBackward, Keep::INPUTS},
  });
  const auto& args = call.args<Attention>();
  const Heads heads(call);
  const NDArray& q = call.input(0);
  const int64_t keys = call.input(1).sizeAt(-2);
  std::vector inputs{heads.grouped(q, heads.ofQuery(), false), heads.grouped(call.input(1), heads.ofKey, false),
                     heads.grouped(call.input(2), heads.ofKey, false)};
  if (call.inputCount() > 3) inputs.push_back(heads.grouped(call.input(3), heads.ofQuery(), true));
  const bool hidesKeys = args.isCausal && args.queryOffset < keys - 1;
  return op(inputs, std::span(&args.queryOffset, hidesKeys ? 1 : 0),
            {args.scale.value_or(1 / std::sqrt(static_cast<double>(q.sizeAt(-1))))})
      .reshape(heads.withMatrix(q.sizeAt(-2), call.input(2).sizeAt(-1)));
}

struct Rotary {
  bool interleaved = false;
};

// The first or the second member of each pair.
NDArray halfOf(const NDArray& x, int which, bool interleaved) {
  const int64_t pairs = x.sizeAt(-1) / 2;
  return interleaved ? x.slice({Index::ellipsis(), Slice{which, {}, 2}})
                     : narrowed(x, x.rankOf() - 1, which * pairs, pairs);
}

void declareRotated(Context& call) {
  const NDArray& x = call.input(0);
  if (x.rankOf() == 0 || x.sizeAt(-1) % 2 != 0)
    fail(Status::BAD_SHAPE, "the last axis of x ", x.shape(), " must have an even length");
  const Shape pairs = withExtent(x.shape(), x.rankOf() - 1, x.sizeAt(-1) / 2);
  for (const int i : {1, 2}) {
    if (!broadcastsTo(extentsOf(call.input(i)), pairs))
      fail(Status::BAD_SHAPE, i == 1 ? "cos " : "sin ", call.input(i).shape(), " does not broadcast to the pairs ",
           pairs);
  }
  call.declareOutput(x.shape(), x.dataType());
}

DataType rotationTypeOf(const Context& call) { return computeTypeOf(call.input(0).dataType()); }

void rotate(const Context& call) {
  const auto half = [&](const NDArray& x, int which) { return halfOf(x, which, call.args<Rotary>().interleaved); };
  map(kernelId<math::Rotate>, rotationTypeOf(call),
      {half(call.input(0), 0), half(call.input(0), 1), call.input(1), call.input(2)},
      {half(call.output(0), 0), half(call.output(0), 1)});
}

NDArray rotatedByOps(const Context& call) {
  const bool interleaved = call.args<Rotary>().interleaved;
  const NDArray& x = call.input(0);
  const auto half = [&](int which) { return widened(halfOf(x, which, interleaved)); };
  const NDArray cos = asType(call.input(1), rotationTypeOf(call));
  const NDArray sin = asType(call.input(2), rotationTypeOf(call));
  const NDArray halves[] = {half(0) * cos - half(1) * sin, half(1) * cos + half(0) * sin};
  return asType(interleaved ? ops::stack(halves, -1).reshape(x.shape()) : ops::concat(halves, -1), x.dataType());
}

}  // namespace

void declareAttention(Declarations& family) {
  family.push_back({
      .name = "scaled_dot_product_attention",
      .doc =
          "softmax(scale query key^T + mask) value, over the last two axes, as in PyTorch. A mask of bools is true "
          "where a query sees a key, and a query that sees none gives zeros. With isCausal, query i sees the keys up "
          "to i + queryOffset. With enableGqa, each head of the keys serves several of the queries. Memory grows with "
          "the sequences, and not with their product.",
      .accuracy =
          {4, 4,
           "The ulp is that of the greatest value, times 1 plus the greatest sum of the sizes of a score's terms. "
           "cuDNN also rounds the weights of 16-bit floats."},
      .inputs = {{"query", kFloats},
                 {"key", kFloats},
                 {"value", kFloats},
                 {"mask",
                  {DataType::BOOL, DataType::FLOAT16, DataType::BFLOAT16, DataType::FLOAT32, DataType::FLOAT64},
                  Arity::OPTIONAL,
                  InputRole::UNPROMOTED}},
      .tArgs = {argument("scale", &Attention::scale)},
      .iArgs = {argument("queryOffset", &Attention::queryOffset)},
      .bArgs = {argument("isCausal", &Attention::isCausal), argument("enableGqa", &Attention::enableGqa)},
      .signatures = {"query key value | mask isCausal scale enableGqa queryOffset",
                     "query key value isCausal | scale enableGqa queryOffset"},
      .cppSignatures = {"query key value | mask isCausal scale enableGqa queryOffset"},
      .promotion = Promotion::COMMON,
      .shape =
          [](Context& call) {
            const Heads heads(call);
            call.declareOutput(heads.withMatrix(call.input(0).sizeAt(-2), call.input(2).sizeAt(-1)),
                               call.promotedType(), 'c');
          },
      .composite = attention,
  });
  family.push_back({
      .name = "rotary_embedding",
      .doc =
          "x with pairs of its last axis rotated by the angles whose cos and sin are given, one for each pair. Element "
          "i pairs with i + n / 2, as in Llama, or with interleaved with its neighbour. The result has the dtype of x.",
      .accuracy = {2, 2, kUlpOfAbsoluteSum},
      .inputs = {{"x", kFloats}, {"cos", kFloats}, {"sin", kFloats}},
      .bArgs = {argument("interleaved", &Rotary::interleaved)},
      .shape = declareRotated,
      .kernel = rotate,
      .composite = rotatedByOps,
  });
}

}  // namespace tandem::internal
