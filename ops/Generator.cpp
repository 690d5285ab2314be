#include <tandem/ops/random.h>

namespace tandem {

Generator Generator::split() {
  const LaunchContext::Scope onHost(LaunchContext::cpu());
  return Generator(ops::random_integers(next(), INT64_MIN, INT64_MAX).e<int64_t>());
}

}  // namespace tandem
