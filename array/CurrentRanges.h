#pragma once

#include <boost/icl/interval_set.hpp>
#include <cstdint>
#include <map>

namespace tandem::internal {

/// Which bytes of a buffer are current in each of its copies. The host's has the number -1.
class CurrentRanges {
 public:
  using Bytes = boost::icl::interval_set<int64_t>;

  static Bytes span(int64_t first, int64_t count) {
    return Bytes(Bytes::interval_type::right_open(first, first + count));
  }

  const std::map<int, Bytes>& byDevice() const { return current_; }
  bool has(int device, const Bytes& bytes) { return boost::icl::contains(current_[device], bytes); }
  Bytes missing(int device, const Bytes& bytes) { return bytes - (bytes & current_[device]); }
  void add(int device, const Bytes& bytes) { current_[device] += bytes; }

  void makeOnlyCurrent(int device, const Bytes& bytes) {
    add(device, bytes);
    for (auto& [other, current] : current_) {
      if (other != device) current -= bytes;
    }
  }

  /// Makes the bytes stale on a device, as far as another copy has them.
  void distrust(int device, const Bytes& bytes) {
    Bytes& own = current_[device];
    for (const auto& [other, current] : current_) {
      if (other != device) own -= bytes & current;
    }
  }

 private:
  std::map<int, Bytes> current_;
};

}  // namespace tandem::internal
