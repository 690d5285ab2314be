// The prepare/register protocol for a program's own kernels. It is here, above the arrays, as tapes must hear of it.
#include "array/Coherence.h"
#include "ops/tape/TapeMark.h"

namespace tandem {

using internal::Coherence;
using internal::Outcome;
using internal::User;

void NDArray::preparePrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::prepare(LaunchContext::cpu(), writes, reads, User::PROGRAM);
}

void NDArray::registerPrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::finish(LaunchContext::cpu(), writes, reads, User::PROGRAM, Outcome::SUCCEEDED);
  internal::markRawWritesAsLost(writes, reads);
}

void NDArray::prepareSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::prepare(internal::currentDevice(), writes, reads, User::PROGRAM);
}

void NDArray::registerSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::finish(internal::currentDevice(), writes, reads, User::PROGRAM, Outcome::SUCCEEDED);
  internal::markRawWritesAsLost(writes, reads);
}

}  // namespace tandem
