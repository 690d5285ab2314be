#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/ops/Profile.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>

#include "array/tally.h"

namespace tandem::internal {

/// What a profile has measured. All calls are thread-safe. Times are in seconds since it was made.
class ProfileData {
 public:
  static constexpr size_t kMaxEvents = 1'000'000;

  /// A bar of the trace, on the host's track or on a device's.
  struct Event {
    const std::string* name;
    int device;
    double start;
    double seconds;
    int64_t bytes;
  };

  /// A finished call or gradient rule.
  struct Measurement {
    std::string_view name;
    double start;
    int64_t bytes = 0;
    bool isOutermost = false;
    /// CUDA events around an outermost call on a device, or null.
    int device = -1;
    std::shared_ptr<void> before{};
    std::shared_ptr<void> after{};
  };

  ProfileData();

  double now() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin_).count(); }
  void add(Measurement measurement);
  /// Counts what the profile's thread has asked of devices since the last call. Other threads' calls do nothing.
  void addTrafficOutsideOps();
  void notePeak();

  std::vector<Profile::Row> rows();
  int64_t peakBytes() const { return peakBytes_; }
  /// Returns the trace, and how many events did not fit in it.
  std::pair<std::vector<Event>, int64_t> events();

  std::atomic<bool> isStopped = false;

 private:
  // A device's work, whose events have not been read yet.
  struct Queued {
    Profile::Row* row;
    Measurement call;
  };

  // The first event on a device, and the host's time then, which places the device's track in the trace.
  struct Origin {
    std::shared_ptr<void> event;
    double time;
  };

  Profile::Row& rowOf(std::string_view name);
  void addTraffic(Profile::Row& row);
  void addEvent(const Event& event);
  void readQueued(size_t left);

  const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  const std::thread::id thread_ = std::this_thread::get_id();
  std::atomic<int64_t> peakBytes_ = 0;
  std::mutex mutex_;
  DeviceTraffic counted_ = threadTraffic;
  std::map<std::string, Profile::Row, std::less<>> rows_;
  std::vector<Event> events_;
  int64_t droppedEvents_ = 0;
  std::deque<Queued> queued_;
  std::map<int, Origin> origins_;
};

}  // namespace tandem::internal
