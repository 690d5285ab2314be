// Chooses the instruction set at run time, and finds its vector loops.
#include <tandem/ops/threads.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "array/fail.h"
#include "ops/helpers/cpu/simdRegistry.h"

namespace tandem::internal {

// The build generates each target's list of tables, which ends with null.
#define TND_DECLARE_TARGET(name)           \
  namespace name {                         \
  extern const SimdEntry* const kTables[]; \
  }
TND_DECLARE_TARGET(scalar)
TND_DECLARE_TARGET(avx2)
TND_DECLARE_TARGET(avx512)
TND_DECLARE_TARGET(neon)

namespace {

struct Target {
  std::string_view name;
  bool (*isSupported)();
  const SimdEntry* const* tables;
};

#ifdef __x86_64__
[[maybe_unused]] bool hasAvx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}

[[maybe_unused]] bool hasAvx512() {
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
}
#endif

constexpr Target kTargets[] = {
#ifdef TND_WITH_SCALAR
    {"scalar", [] { return true; }, scalar::kTables},
#endif
#ifdef TND_WITH_AVX2
    {"avx2", hasAvx2, avx2::kTables},
#endif
#ifdef TND_WITH_AVX512
    {"avx512", hasAvx512, avx512::kTables},
#endif
#ifdef TND_WITH_NEON
    {"neon", [] { return true; }, neon::kTables},
#endif
};

static_assert(KernelId::kFirstSimdSlot + std::size(kTargets) <= KernelId::kSlotCount);

std::atomic<int> chosen = -1;

}  // namespace

int currentSimdTarget() {
  if (const int target = chosen.load(std::memory_order_relaxed); target >= 0) return target;
  const char* setting = std::getenv("TANDEM_SIMD");
  useSimdTarget(setting != nullptr && *setting != '\0' ? setting : simdTargets().back());
  return chosen;
}

const void* findSimdEntry(int target, const KernelId& id) {
  if (id.own() != nullptr) {
    if (const void* select = id.own()(kTargets[target].name)) return select;
    fail(Status::KERNEL_FAILURE, "its formula was not built for ", kTargets[target].name,
         ": build it against a Tandem without TANDEM_HOST_SIMD_ONLY");
  }
  const std::type_info& name = id.name();
  for (const SimdEntry* const* table = kTargets[target].tables; *table != nullptr; ++table) {
    for (const SimdEntry* entry = *table; entry->name != nullptr; ++entry) {
      if (*entry->name == name) return entry->select;
    }
  }
  fail(Status::KERNEL_FAILURE, "no CPU kernel is registered for ", name.name());
}

}  // namespace tandem::internal

namespace tandem {

using namespace internal;

std::vector<std::string_view> simdTargets() {
  std::vector<std::string_view> names;
  for (const Target& target : kTargets) {
    if (target.isSupported()) names.push_back(target.name);
  }
  if (names.empty()) {
    fail(Status::BAD_PARAMS, "this processor lacks ", kTargets[0].name,
         ", the only instruction set that Tandem was built for: build it without TANDEM_HOST_SIMD_ONLY");
  }
  return names;
}

void useSimdTarget(std::string_view name) {
  const Target* target = std::ranges::find(kTargets, name, &Target::name);
  if (target == std::end(kTargets) || !target->isSupported()) {
    std::string names;
    for (const std::string_view supported : simdTargets()) names.append(names.empty() ? "" : ", ").append(supported);
    fail(Status::BAD_PARAMS, "the instruction set '", name, "' was asked for, but this build and processor have only ",
         names);
  }
  chosen = static_cast<int>(target - kTargets);
}

}  // namespace tandem
