// Moving a view between the host and a device, or between devices, without its buffer.
#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/array/NDArray.h>

#include <optional>

namespace tandem::internal {

/// While it lives, this thread moves no part of these arrays alone. A kernel that writes its outputs in parts would
/// otherwise allocate between them, and could run out of memory with an output half written.
class KeptWhole {
 public:
  /// An entry may be null.
  explicit KeptWhole(List<const NDArray*> arrays);
  ~KeptWhole();
  KeptWhole(const KeptWhole&) = delete;
  KeptWhole& operator=(const KeptWhole&) = delete;

  static bool hasBufferOf(const NDArray& view);

 private:
  List<const NDArray*> arrays_;
  const KeptWhole* outer_;
};

/// Returns the side that has the view's values, if the view should move to or from the context's without its buffer.
std::optional<LaunchContext> sideToMoveAloneFrom(const NDArray& view, const LaunchContext& context);

/// Returns an array with the view's values and strides, in a buffer of its own on `target`. The values are on `source`.
NDArray movedAlone(const NDArray& view, const LaunchContext& source, const LaunchContext& target);

/// Does launchCopy() where an array's values are on another side than the context's, and leaves no copy of that array's
/// buffer behind. Returns false if the plain way is as good.
bool copiesBetweenSides(const LaunchContext& context, const NDArray& from, DataType type, const NDArray& to);

}  // namespace tandem::internal
