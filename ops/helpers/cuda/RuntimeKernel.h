// Kernels that are compiled while the program runs.
#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/array/List.h>

#include <memory>
#include <string>

namespace tandem::internal::cuda {

struct EmbeddedHeader {
  const char* path;
  const char* contents;
};

/// The formulas' headers, which the build puts into the back end.
List<EmbeddedHeader> embeddedHeaders();

/// Returns the machine code of a source for a compute capability such as 90, from the cache on disk or else from NVRTC.
/// Throws DEVICE_ERROR if NVRTC is missing or fails.
std::string machineCodeOf(const std::string& source, int capability);

/// The kernel `fused` of a source, loaded on one device. Its parameter is a list of words.
class RuntimeKernel {
 public:
  /// Equal sources share a kernel. Throws DEVICE_ERROR if it cannot be compiled or loaded.
  static std::shared_ptr<const RuntimeKernel> of(const std::string& source, int device);

  virtual ~RuntimeKernel() = default;
  /// The context's device must be the current one.
  virtual void launch(const LaunchContext& context, unsigned blocks, List<uint64_t> words) const = 0;
};

/// Compiles and loads a kernel. The emulator has a definition of its own.
std::shared_ptr<const RuntimeKernel> loadRuntimeKernel(const std::string& source, int device);

}  // namespace tandem::internal::cuda
