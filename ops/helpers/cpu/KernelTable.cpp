#include "ops/helpers/cpu/KernelTable.h"

#include <tandem/ops/threads.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "array/fail.h"

namespace tandem::internal {

#define TND_DECLARE_TARGET(name)    \
  namespace name {                  \
  const KernelTable& kernelTable(); \
  }
TND_DECLARE_TARGET(scalar)
TND_DECLARE_TARGET(avx2)
TND_DECLARE_TARGET(avx512)
TND_DECLARE_TARGET(neon)

namespace {

struct Target {
  std::string_view name;
  bool (*isSupported)();
  const KernelTable& (*table)();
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
    {"scalar", [] { return true; }, scalar::kernelTable},
#endif
#ifdef TND_WITH_AVX2
    {"avx2", hasAvx2, avx2::kernelTable},
#endif
#ifdef TND_WITH_AVX512
    {"avx512", hasAvx512, avx512::kernelTable},
#endif
#ifdef TND_WITH_NEON
    {"neon", [] { return true; }, neon::kernelTable},
#endif
};

std::atomic<const KernelTable*> chosen = nullptr;

}  // namespace

const KernelTable& kernels() {
  if (const KernelTable* table = chosen.load(std::memory_order_acquire)) return *table;
  const char* setting = std::getenv("TANDEM_SIMD");
  useSimdTarget(setting != nullptr && *setting != '\0' ? setting : simdTargets().back());
  return *chosen;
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
  chosen = &target->table();
}

}  // namespace tandem
