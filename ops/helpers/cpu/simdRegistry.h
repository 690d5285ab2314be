#pragma once

#include "ops/helpers/KernelId.h"

namespace tandem::internal {

// The files in simd/ are compiled once for each instruction set. Each lists its vector loops in a constant table, as a
// static initialiser would run that set's instructions on processors that lack them. loops/ declares what they provide.

/// An entry of such a table. The table ends with a null name.
struct SimdEntry {
  const std::type_info* name;
  /// Points to a `Loops::Select`: a function that returns the loops for a dtype.
  const void* select;
};

template <class Loops, typename Loops::Select kSelect>
inline constexpr typename Loops::Select kSimdSelector = kSelect;

/// Makes the entry for a struct of loops. Formulas and index kernels share such a struct, and each has its own name.
template <class Loops, typename Loops::Select kSelect, class Name = Loops>
constexpr SimdEntry simdEntry() {
  return {&typeid(Name), static_cast<const void*>(&kSimdSelector<Loops, kSelect>)};
}

/// Returns the number of the best instruction set that the processor has, or of the one that TANDEM_SIMD names. The
/// first call throws if there is none, so it must not be made on a worker thread.
int currentSimdTarget();

/// Returns SimdEntry::select. Throws KERNEL_FAILURE if the target has no entry of that name.
const void* findSimdEntry(int target, const KernelId& id);

/// Returns the current instruction set's loops for `keys`, which are usually one dtype.
template <class Loops, class... Keys>
Loops simdLoops(const KernelId& id, Keys... keys) {
  const int target = currentSimdTarget();
  const void* select = id.lookUp(KernelId::kFirstSimdSlot + target, [&] { return findSimdEntry(target, id); });
  return (*static_cast<const typename Loops::Select*>(select))(keys...);
}

template <class Loops, class... Keys>
Loops simdLoopsFor(Keys... keys) {
  return simdLoops<Loops>(kernelId<Loops>, keys...);
}

}  // namespace tandem::internal
