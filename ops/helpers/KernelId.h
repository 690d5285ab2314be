#pragma once

#include <atomic>
#include <string_view>
#include <typeinfo>

namespace tandem::internal {

/// Names a kernel in the registries of all back ends, and remembers what each of them found.
///
/// A kernel is named by a C++ type: a formula, an index kernel or a struct of parameters. Types compare by their
/// mangled names, so libtandem can ask for a CUDA kernel without linking to it.
class KernelId {
 public:
  /// Each registry has a slot in the cache. The CPU's instruction sets follow kFirstSimdSlot.
  static constexpr int kCpuSlot = 0, kDeviceSlot = 1, kFirstSimdSlot = 2, kSlotCount = 5;

  /// A user's formula is in no registry, and brings its own kernels. This returns those of an instruction set, "cuda"
  /// or "emulator", or null.
  using OwnKernels = const void* (*)(std::string_view target);

  constexpr explicit KernelId(const std::type_info& name, OwnKernels own = nullptr) : name_(name), own_(own) {}

  const std::type_info& name() const { return name_; }
  OwnKernels own() const { return own_; }

  /// Returns `find()`, which is called only the first time for each slot.
  template <class Find>
  const void* lookUp(int slot, const Find& find) const {
    const void* found = cache_[slot].load(std::memory_order_acquire);
    if (found == nullptr) cache_[slot].store(found = find(), std::memory_order_release);
    return found;
  }

 private:
  const std::type_info& name_;
  OwnKernels own_;
  mutable std::atomic<const void*> cache_[kSlotCount]{};
};

template <class Name>
inline constinit const KernelId kernelId{typeid(Name)};

}  // namespace tandem::internal
