#include "ops/helpers/cpu/FourierPlan.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <mutex>
#include <numbers>

#include "array/RecentlyUsed.h"
#include "array/lockAcrossForks.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/params/fourier.h"
#include "ops/helpers/registry.h"
#include "ops/math/Pair.h"

namespace tandem::internal {
namespace {

using Number = std::complex<double>;
using Table = FourierPlan::Table;

// exp(-2 pi i k / n). The angle is reduced exactly to at most pi / 4, and has twice a double's precision.
Number rootOfUnity(int64_t k, int64_t n) {
  const int64_t quarters = (4 * (k % n) + n / 2) / n;
  const math::Pair<double> share = math::Pair<double>{static_cast<double>(4 * (k % n) - quarters * n), 0} /
                                   math::Pair<double>{static_cast<double>(n), 0};
  const auto [high, low] = share * math::Pair<double>{std::numbers::pi / 2, 0x1.1a62633145c07p-54};
  const double cosine = std::cos(high) - low * std::sin(high);
  const double sine = std::sin(high) + low * std::cos(high);
  const Number turned[] = {{cosine, -sine}, {-sine, -cosine}, {-cosine, sine}, {sine, cosine}};
  return turned[quarters % 4];
}

Table tableOf(const std::vector<Number>& numbers, DataType type) {
  Table table(numbers.size() * 2 * sizeOf(type));
  const auto* parts = reinterpret_cast<const double*>(numbers.data());
  if (type == DataType::FLOAT32) {
    std::copy_n(parts, 2 * numbers.size(), reinterpret_cast<float*>(table.data()));
  } else {
    std::copy_n(parts, 2 * numbers.size(), reinterpret_cast<double*>(table.data()));
  }
  return table;
}

template <class Entry>
std::vector<Number> tabulated(int64_t count, const Entry& entry) {
  std::vector<Number> numbers(count);
  for (int64_t i = 0; i < count; ++i) numbers[i] = entry(i);
  return numbers;
}

// Two passes of 4 are cheaper than one of 8 and one of 2.
int nextRadix(int64_t rest) {
  if (rest % 8 == 0 && rest % 32 != 16) return 8;
  if (rest % 4 == 0) return 4;
  int radix = 2;
  while (rest % radix != 0) ++radix;
  return radix;
}

FourierPlan::Stages stagesOf(int64_t length, DataType type) {
  FourierPlan::Stages stages{length, {}, {}};
  std::vector<Number> numbers;
  for (int64_t rest = length; rest > 1;) {
    const int radix = nextRadix(rest);
    const FourierPass& pass =
        stages.passes.emplace_back(FourierPass{radix, rest / radix, length / rest, nullptr, nullptr});
    for (int j = 0; j < radix; ++j) numbers.push_back(rootOfUnity(j, radix));
    for (int64_t p = 0; p < pass.count; ++p) {
      for (int j = 1; j < radix; ++j) numbers.push_back(rootOfUnity(p * j, rest));
    }
    rest /= radix;
  }
  stages.twiddles = tableOf(numbers, type);
  const int64_t size = int64_t{2} * sizeOf(type);
  for (const std::byte* next = stages.twiddles.data(); FourierPass & pass : stages.passes) {
    pass.roots = next;
    pass.twiddles = next + pass.radix * size;
    next = pass.twiddles + pass.count * (pass.radix - 1) * size;
  }
  return stages;
}

// Returns the height of the matrix: near the square root, with both sides filling their bundles well.
int64_t heightFor(int64_t length) {
  int64_t best = 1;
  double least = math::kInfinity;
  for (int64_t height = 1; height * height <= length; ++height) {
    if (length % height != 0) continue;
    const int64_t width = length / height;
    const auto work = static_cast<double>(roundUp(width, kMostLines) * height + roundUp(height, kMostLines) * width);
    const double cost = work * (1 + 0.01 * static_cast<double>(width) / static_cast<double>(height));
    if (cost < least) least = cost, best = height;
  }
  return best;
}

void addFourSteps(FourierPlan& plan) {
  const DataType type = plan.key.type;
  const int64_t height = heightFor(plan.padded);
  const int64_t width = plan.padded / height;
  plan.columns = stagesOf(height, type);
  plan.rows = stagesOf(width, type);
  plan.ofBundles =
      tableOf(tabulated(ceilDiv(width, kMostLines) * height,
                        [&](int64_t i) { return rootOfUnity(i / height * kMostLines * (i % height), plan.padded); }),
              type);
  std::vector<Number> vectors(height * kMostLines);
  auto* parts = reinterpret_cast<double*>(vectors.data());
  for (int64_t row = 0; row < height; ++row, parts += ptrdiff_t{2} * kMostLines) {
    for (int lane = 0; lane < kMostLines; ++lane) {
      const Number root = rootOfUnity(row * lane, plan.padded);
      parts[lane] = root.real();
      parts[lane + kMostLines] = root.imag();
    }
  }
  plan.ofLanes = tableOf(vectors, type);
}

// j k = (j^2 + k^2 - (k - j)^2) / 2 turns a transform into a convolution. The filter is transformed in double.
void addChirp(FourierPlan& plan) {
  const int64_t n = plan.key.length;
  const std::vector<Number> chirp = tabulated(n, [=](int64_t j) { return rootOfUnity(j * j, 2 * n); });
  std::vector<Number> filter(plan.padded);
  for (int64_t j = 0; j < n; ++j) filter[j] = filter[(plan.padded - j) % plan.padded] = std::conj(chirp[j]);
  auto* data = reinterpret_cast<std::byte*>(filter.data());
  runKernel(LaunchContext::cpu(), FourierParams{FourierKind::FORWARD,
                                                DataType::FLOAT64,
                                                1 / static_cast<double>(plan.padded),
                                                {plan.padded},
                                                data,
                                                data,
                                                {sizeof(Number)},
                                                {sizeof(Number)}});
  plan.chirp = tableOf(chirp, plan.key.type);
  plan.filter = tableOf(filter, plan.key.type);
}

struct Cache {
  Cache() { lockAcrossForks<Cache>(mutex); }

  std::mutex mutex;
  RecentlyUsed<FourierPlan::Key, std::shared_ptr<const FourierPlan>> plans{64};
};

}  // namespace

bool isSmooth(int64_t length) {
  for (int factor = 2; factor <= kLargestRadix && length > 1; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

FourierPlan::FourierPlan(const Key& given)
    : key(given),
      padded(isSmooth(key.length) ? key.length : nextFastLength(2 * key.length - 1, key.isFourStep ? 256 : 16)) {
  if (key.isFourStep) {
    addFourSteps(*this);
  } else {
    columns = stagesOf(padded, key.type);
  }
  if (padded != key.length) addChirp(*this);
  // -i times the roots of the real line.
  if (key.isReal)
    untangling = tableOf(
        tabulated(key.length / 2 + 1, [&](int64_t k) { return rootOfUnity(2 * k + key.length, 4 * key.length); }),
        key.type);
}

int64_t FourierPlan::bytes() const {
  int64_t total = 0;
  for (const Table* table : {&columns.twiddles, &rows.twiddles, &ofBundles, &ofLanes, &chirp, &filter, &untangling})
    total += std::ssize(*table);
  return total;
}

std::shared_ptr<const FourierPlan> FourierPlan::of(const Key& key) {
  constexpr int64_t kMostBytes = 256 << 20;
  static auto* const cache = new Cache;
  auto& plans = cache->plans;
  std::unique_lock lock(cache->mutex);
  if (const auto* found = plans.find(key)) return *found;
  // Making a plan may need another, and should hold up no other thread.
  lock.unlock();
  auto plan = std::make_shared<const FourierPlan>(key);
  if (plan->bytes() > kMostBytes) return plan;
  lock.lock();
  plans.add(key, plan);
  plans.keepWithin(kMostBytes, [](const auto& kept) { return kept->bytes(); });
  return plan;
}

}  // namespace tandem::internal
