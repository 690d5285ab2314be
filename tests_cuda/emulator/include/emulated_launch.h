// Launches, and what the translator puts in place of `<<<>>>` and of `extern __shared__`.
#pragma once

#include <functional>
#include <initializer_list>
#include <tuple>
#include <type_traits>

#include "cuda_runtime_api.h"

#pragma GCC visibility push(default)
inline namespace emulated {

/// `name` begins with the kernel's name, and is null for one of Tandem's own. `pointers` has each argument that is one,
/// and null for the others.
cudaError_t queueKernel(const cudaLaunchConfig_t& config, std::function<void()> thread, const char* name = nullptr,
                        std::initializer_list<const volatile void*> pointers = {});
void* dynamicSharedMemory();
/// Is called where a static `__shared__` variable is declared. The first call in a block poisons it.
bool declareShared(const volatile void* variable, size_t bytes);

}  // namespace emulated
#pragma GCC visibility pop

namespace emulated_detail {

template <class T>
const volatile void* pointerIn(const T& argument) {
  if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) {
    return static_cast<const volatile void*>(argument);
  } else {
    return nullptr;
  }
}

// The arguments are copied now, as a launch does, and again for each thread.
template <class Call, class... Values>
cudaError_t queue(const char* name, const cudaLaunchConfig_t& config, Call call, Values... values) {
  static_assert(sizeof(std::tuple<Values...>) <= 4096, "a kernel's parameters are limited to 4 KiB");
  return queueKernel(config, [=] { call(values...); }, name, {pointerIn(values)...});
}

template <class... Parameters, class... Arguments>
cudaError_t launchNamed(const char* name, const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                        const Arguments&... arguments) {
  return queue(name, *config, kernel, static_cast<Parameters>(arguments)...);
}

/// For a kernel whose template arguments are deduced from those of the launch.
template <class Call>
struct DeducingLaunch {
  const char* name;
  cudaLaunchConfig_t config;
  Call call;

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    queue(name, config, call, arguments...);
  }
};

/// For a kernel whose parameters are known, so that arguments such as NULL convert to them.
template <class Call, class... Parameters>
struct ExactLaunch : DeducingLaunch<Call> {
  void operator()(Parameters... arguments) const { queue(this->name, this->config, this->call, arguments...); }

  template <class... Arguments>
    requires(sizeof...(Arguments) != sizeof...(Parameters))
  void operator()(Arguments... arguments) const {
    queue(this->name, this->config, this->call, arguments...);
  }
};

template <class Call>
struct ProberOf {
  template <class... Parameters>
  static ExactLaunch<Call, Parameters...>* launchOf(void (*kernel)(Parameters...));
};

/// `kernel<<<...>>>` becomes a call of this. `probe` can be called only if `kernel` names one function.
template <class Probe, class Call>
auto launchOf(const char* name, Probe /*probe*/, Call call, dim3 blocks, dim3 threads, size_t sharedBytes = 0,
              cudaStream_t stream = nullptr) {
  const DeducingLaunch<Call> launch{name, {blocks, threads, sharedBytes, stream}, call};
  if constexpr (std::is_invocable_v<Probe, ProberOf<Call>>) {
    return std::remove_pointer_t<std::invoke_result_t<Probe, ProberOf<Call>>>{launch};
  } else {
    return launch;
  }
}

struct DynamicShared {
  template <class Array>
  operator Array&() const {
    return *static_cast<Array*>(dynamicSharedMemory());
  }
};

}  // namespace emulated_detail

#ifdef __CUDACC__
#define cudaLaunchKernelEx(config, ...) ::emulated_detail::launchNamed(#__VA_ARGS__, config, __VA_ARGS__)
#else
#define cudaLaunchKernelEx(config, ...) ::emulated_detail::launchNamed(nullptr, config, __VA_ARGS__)
#endif
