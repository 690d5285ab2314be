#include "ops/helpers/cpu/KernelTable.h"

#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "array/fail.h"

namespace tandem::internal {

#define TND_DECLARE_TARGET(name)      \
  namespace name {                    \
  const KernelTable& kernelTable();   \
  }
TND_DECLARE_TARGET(scalar)
TND_DECLARE_TARGET(avx2)
TND_DECLARE_TARGET(avx512)
TND_DECLARE_TARGET(neon)

namespace {

struct Target {
  std::string_view name;
  int64_t highwayBit;  // 0 if every processor of the architecture has it.
  const KernelTable& (*table)();

  bool isSupported() const { return highwayBit == 0 || (hwy::SupportedTargets() & highwayBit) != 0; }
};

constexpr Target kTargets[] = {
    {"scalar", 0, scalar::kernelTable},
#ifdef __x86_64__
    {"avx2", HWY_AVX2, avx2::kernelTable},
    {"avx512", HWY_AVX3, avx512::kernelTable},
#else
    {"neon", 0, neon::kernelTable},
#endif
};

std::atomic<const KernelTable*> chosen = nullptr;

}  // namespace

std::vector<std::string_view> supportedSimdTargets() {
  std::vector<std::string_view> names;
  for (const Target& target : kTargets) {
    if (target.isSupported()) names.push_back(target.name);
  }
  return names;
}

void useSimdTarget(std::string_view name) {
  const Target* target = std::ranges::find(kTargets, name, &Target::name);
  if (target == std::end(kTargets) || !target->isSupported()) {
    std::string names;
    for (const std::string_view supported : supportedSimdTargets()) names.append(names.empty() ? "" : ", ").append(supported);
    fail(Status::BAD_PARAMS, "TANDEM_SIMD is '", name, "', but this processor has only ", names);
  }
  chosen = &target->table();
}

const KernelTable& kernels() {
  if (const KernelTable* table = chosen.load(std::memory_order_acquire)) return *table;
  const char* setting = std::getenv("TANDEM_SIMD");
  useSimdTarget(setting != nullptr && *setting != '\0' ? setting : supportedSimdTargets().back());
  return *chosen;
}

}  // namespace tandem::internal
