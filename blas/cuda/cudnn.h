// Running one operation in cuDNN, which is loaded on first use. Its plans are cached.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "array/cuda/runtime.h"
#include "blas/cuda/cudnnApi.h"
#include "ops/helpers/params/convolution.h"

namespace tandem::internal::cudnn {

/// One of cuDNN's backend descriptors. After any call on it has failed, it does nothing more.
class Descriptor {
 public:
  explicit Descriptor(Constant kind);

  template <class T>
  Descriptor& set(Constant name, Constant type, const std::vector<T>& values) {
    return setValues(name, type, std::ssize(values), static_cast<const void*>(values.data()));
  }
  template <class T>
  Descriptor& set(Constant name, Constant type, const T& value) {
    return setValues(name, type, 1, static_cast<const void*>(&value));
  }
  /// It keeps the other alive.
  Descriptor& set(Constant name, const Descriptor& other);
  Descriptor& finalize();

  /// Reads up to `room` values. Returns their number, or -1 if it fails.
  int64_t get(Constant name, Constant type, int64_t room, void* values) const;
  /// Returns up to `room` descriptors of this kind.
  std::vector<Descriptor> descriptorsAt(Constant name, Constant kind, int64_t room) const;

  explicit operator bool() const { return isValid_; }
  void* raw() const { return raw_.get(); }

 private:
  Descriptor& setValues(Constant name, Constant type, int64_t count, const void* values);

  std::vector<Descriptor> parts_;
  std::shared_ptr<void> raw_;
  bool isValid_;
};

/// An array as cuDNN sees it. The strides count elements.
struct Tensor {
  const void* data;
  DataType type;
  std::vector<int64_t> extents, strides;
  /// It is one number in the host's memory.
  bool isByValue = false;
};

struct Operation {
  std::vector<Tensor> tensors;
  /// All that `describe` depends on, beside the tensors. The first number tells the kinds of operation apart.
  std::vector<int64_t> settings;
  /// Returns the operation's descriptor from those of its tensors.
  std::function<Descriptor(const std::vector<Descriptor>&)> describe;
  /// If it is set, it is called once there is a plan, and before that runs.
  std::function<void()> prepare{};
};

/// Queues the operation. Returns false if cuDNN is absent, or has no engine for it that is deterministic and sums in
/// full precision.
bool run(const LaunchContext& context, const Operation& operation);

/// The same for a convolution. With a bias, `fillWithBias` must write that to each pixel of the result.
bool convolve(const LaunchContext& context, const ConvolutionParams& params, const std::function<void()>& fillWithBias);

}  // namespace tandem::internal::cudnn
