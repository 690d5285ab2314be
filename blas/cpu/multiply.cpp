// The CPU's matrix engine: sharing a batch of products among threads. Plan.h chooses the method, Multiplier.h runs it,
// and kernels.h has the order of the additions.
#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "array/fail.h"
#include "blas/cpu/Multiplier.h"
#include "blas/cpu/PackedWeights.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/registry.h"
#include "ops/math/formulas/Arithmetic.h"

namespace tandem::internal {
namespace {

using enum ProductParams::Operand;
using Axis = ProductParams::Axis;

// The products of a batch, numbered with its first axis fastest.
class Batch {
 public:
  Batch(const Plan& plan, List<Axis> axes) : plan_(plan), axes_(axes) {}

  int64_t count() const {
    int64_t count = 1;
    for (const Axis& axis : axes_) count *= axis.extent;
    return count;
  }

  Axis axis(size_t index) const {
    Axis axis = index < axes_.size() ? axes_[index] : Axis{1, {}};
    if (plan_.isTransposed) std::swap(axis.strides[A], axis.strides[B]);
    return axis;
  }

  Product at(int64_t number) const {
    Product product = plan_.first;
    for (size_t index = 0; number > 0; number /= axes_[index++].extent)
      product = product.moved(axis(index), number % axes_[index].extent);
    return product;
  }

 private:
  const Plan& plan_;
  List<Axis> axes_;
};

// In additions of a plain loop, each of which takes as long as several multiply-adds of a tile.
int64_t workOf(const Plan& plan, int64_t count) {
  const auto [m, n, k] = std::array{static_cast<double>(plan.first.m), static_cast<double>(plan.first.n),
                                    static_cast<double>(plan.first.k)};
  const double each = (m * n * k / 8 + (m + n) * k / 2 + m * n) * static_cast<double>(plan.elementBytes) / 4;
  return static_cast<int64_t>(std::min(static_cast<double>(count) * each, 0x1p50));
}

// Threads take runs of products along the inner axis, or of rows if the products are tall.
void multiplySmall(const Plan& plan, const Batch& batch, const ThreadTeam& team) {
  constexpr int64_t kRows = 256;
  const auto kernel = simdLoopsFor<SmallKernel>(plan.computeType).run;
  const int64_t parts = ceilDiv(plan.first.m, kRows);
  const Axis inner = batch.axis(0);
  team.parallelFor(batch.count() * parts, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t count = 1; begin < end; begin += count) {
      const Product p = batch.at(begin / parts).part(begin % parts * kRows, 0, {kRows, plan.first.n});
      if (parts == 1) count = std::min(end - begin, inner.extent - begin % inner.extent);
      kernel({p.m, p.n, p.k, p.a, p.b, p.c, plan.alpha, p.residual.data != nullptr ? plan.beta : 0, count,
              inner.strides[A] * plan.elementBytes, inner.strides[B] * plan.elementBytes,
              inner.strides[C] * plan.elementBytes});
    }
  });
}

// For products of at most one span.
void multiplyParts(const ProductParams& params, bool isSummed = false) {
  Plan plan(params, isSummed);
  const Batch batch(plan, params.batch);
  const ThreadTeam team(workOf(plan, batch.count()));
  if (plan.method == Method::SMALL) return multiplySmall(plan, batch, team);
  const bool hasOneB = std::ranges::all_of(params.batch, [](const Axis& axis) { return axis.strides[B] == 0; });
  const std::optional<PackedWeights> packed = params.weights != nullptr && hasOneB && !plan.isTransposed
                                                  ? PackedWeights::find(plan, *params.weights, team)
                                                  : std::nullopt;
  plan.packedB = packed ? &*packed : nullptr;
  plan.cut(batch.count(), team.size());
  const int64_t down = ceilDiv(plan.first.m, plan.part.rows);
  const int64_t parts = down * ceilDiv(plan.first.n, plan.part.cols);
  Workspace workspace(plan, team.size());
  team.parallelFor(batch.count() * parts, [&](int64_t begin, int64_t end, int thread) {
    Multiplier multiplier(plan, workspace, thread);
    for (int64_t unit = begin; unit < end; ++unit) {
      const int64_t row = unit % down * plan.part.rows;
      const int64_t col = unit % parts / down * plan.part.cols;
      const Product product = batch.at(unit / parts);
      Product part = product.part(row, col, plan.part);
      if (isSummed) part.a = startingAt(part.a, 0, col);
      multiplier.run(part);
    }
  });
}

// Each span of a longer product is a product of its own, so that threads can share a long sum with few results.
void multiplyBySpans(const ProductParams& params) {
  constexpr int64_t kMaxPartials = 1 << 20;
  const DataType type = sumTypeOfProduct(params.type);
  const int64_t size = sizeOf(type);

  // A span's result is dense, with its rows along the same axis as those of c.
  ProductParams spans = params;
  std::vector<Axis> axes(params.batch.begin(), params.batch.end());
  const bool byRows = std::abs(params.n.strides[C]) <= std::abs(params.m.strides[C]);
  int64_t length = 1;
  const auto layOut = [&](Axis& axis) { axis.strides[C] = std::exchange(length, length * axis.extent); };
  layOut(byRows ? spans.n : spans.m);
  layOut(byRows ? spans.m : spans.n);
  std::ranges::for_each(axes, layOut);

  const int64_t round = std::clamp<int64_t>(kMaxPartials / length, 1, params.k.extent / kSpan);
  Scratch memory((round + 1) * length * size);
  const auto resultOf = [&](int64_t span) { return Block{memory.data() + span * length * size, type, 0, size}; };
  axes.push_back({0, {kSpan * params.k.strides[A], kSpan * params.k.strides[B], length}});
  spans.type = spans.types[C] = type;
  spans.data[BIAS] = spans.data[RESIDUAL] = nullptr;
  spans.batch = axes;
  spans.alpha = 1;
  spans.activation = nullptr;
  spans.weights = nullptr;
  const auto add = simdLoops<MapKernel>(kernelId<math::Add>, type);
  for (int64_t done = 0; done < params.k.extent; done += axes.back().extent * spans.k.extent) {
    spans.k.extent = std::min(params.k.extent - done, kSpan);
    axes.back().extent = std::min((params.k.extent - done) / spans.k.extent, round);
    for (const int operand : {A, B})
      spans.data[operand] = params.data[operand] + done * params.k.strides[operand] * sizeOf(params.types[operand]);
    // The first span's result is the total so far.
    spans.data[C] = resultOf(done == 0 ? 0 : 1).data;
    multiplyParts(spans);
    for (int64_t span = 1; span < axes.back().extent + (done == 0 ? 0 : 1); ++span) {
      const Block operands[] = {resultOf(0), resultOf(span), resultOf(0)};
      runMapKernel(add, operands, {1, length}, false);
    }
  }

  // The totals take the place of a, with the columns of c as its axis k.
  ProductParams last = params;
  last.data[A] = memory.data();
  last.types[A] = type;
  last.m.strides[A] = spans.m.strides[C];
  last.n.strides[A] = spans.n.strides[C];
  if (!byRows) std::swap(last.m, last.n);
  last.k = {1, {1}};
  last.data[B] = nullptr;
  axes.pop_back();
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    axes[axis].strides[A] = std::exchange(axes[axis].strides[C], params.batch[axis].strides[C]);
  }
  last.batch = axes;
  multiplyParts(last, true);
}

void multiply(const LaunchContext& /*context*/, const ProductParams& params) {
  params.k.extent > kSpan ? multiplyBySpans(params) : multiplyParts(params);
}

}  // namespace

TND_REGISTER_KERNEL(ProductParams, multiply);

bool productsUseBlas() {
  static const bool usesBlas = [] {
    const char* variable = std::getenv("TANDEM_MATMUL");
    const std::string_view setting = variable != nullptr ? variable : "";
    if (setting == "blas" || setting == "tandem") return setting == "blas";
    if (!setting.empty()) fail(Status::BAD_PARAMS, "TANDEM_MATMUL must be tandem or blas, not '", setting, "'");
#ifdef __x86_64__
    return !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("avx2");
#else
    return false;
#endif
  }();
  return usesBlas;
}

}  // namespace tandem::internal
