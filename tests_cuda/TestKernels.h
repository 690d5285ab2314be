#pragma once

#include <tandem/array/LaunchContext.h>

#include <cstdint>

namespace tandem::testing {

/// What the tests need of CUDA itself. kernels.cu is built once for a GPU and once for the emulator, and the tests load
/// the one that matches their back end. Kernels run on the current context's stream, on int32 elements.
struct TestKernels {
  void* (*createStream)(int device);
  void (*destroyStream)(void* stream);
  /// to = from + 1, for arrays with these device shapeInfos.
  void (*increment)(const void* from, const int64_t* fromInfo, void* to, const int64_t* toInfo);
  /// Reverses 64 elements through shared memory.
  void (*reverse)(void* data, bool withBarrier);
  void (*writeOne)(void* data, int64_t index);
  /// Only some threads reach a barrier.
  void (*diverge)();
  /// Tries to launch too many threads, and gives CUDA's message.
  const char* (*launchTooMany)();

  /// A capture is in CUDA's strictest mode. Its end gives the executable graph, or null if it has failed.
  void (*beginCapture)(void* stream);
  void* (*endCapture)(void* stream);
  void (*launchGraph)(void* graph, void* stream);
  void (*destroyGraph)(void* graph);
  /// Makes later work on one stream follow what is queued on another.
  void (*follow)(void* later, void* earlier);
};

}  // namespace tandem::testing

extern "C" TND_API const tandem::testing::TestKernels* test_kernels();
