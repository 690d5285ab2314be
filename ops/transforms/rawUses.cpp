// The prepare/register protocol for a program's own kernels. It is here, above the arrays, as tapes must hear of it.
#include "array/Coherence.h"
#include "ops/transforms/TapeMark.h"

namespace tandem {

using internal::Coherence;

using internal::User;

void NDArray::preparePrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::preparePrimaryUse(writes, reads, User::PROGRAM);
}

void NDArray::registerPrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::registerPrimaryUse(writes, reads, User::PROGRAM);
  internal::markRawWritesAsLost(writes, reads);
}

void NDArray::prepareSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::prepareSpecialUse(internal::currentDevice(), writes, reads, User::PROGRAM);
}

void NDArray::registerSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  Coherence::registerSpecialUse(internal::currentDevice(), writes, reads, User::PROGRAM);
  internal::markRawWritesAsLost(writes, reads);
}

}  // namespace tandem
