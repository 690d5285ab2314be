#include "ops/transforms/ProfileData.h"

#include <tandem/array/counters.h>

#include <algorithm>
#include <utility>

#include "array/DeviceBackend.h"

namespace tandem::internal {
namespace {

// A device that is this many calls behind the host is waited for, which bounds the number of events.
constexpr size_t kMaxQueued = 1024;

}  // namespace

ProfileData::ProfileData() { notePeak(); }

// Only the profile's own thread raises it.
void ProfileData::notePeak() { peakBytes_ = std::max(peakBytes_.load(), counters().liveBytes); }

Profile::Row& ProfileData::rowOf(std::string_view name) {
  const auto found = rows_.find(name);
  return found != rows_.end() ? found->second : rows_.emplace(name, Profile::Row{std::string(name)}).first->second;
}

void ProfileData::addTraffic(Profile::Row& row) {
  const DeviceTraffic before = std::exchange(counted_, threadTraffic);
  row.launches += counted_.launches - before.launches;
  row.transfers += counted_.transfers - before.transfers;
  row.transferredBytes += counted_.transferredBytes - before.transferredBytes;
  row.waits += counted_.waits - before.waits;
}

void ProfileData::addTrafficOutsideOps() {
  if (std::this_thread::get_id() != thread_ || isStopped || counted_ == threadTraffic) return;
  const std::scoped_lock lock(mutex_);
  addTraffic(rowOf("(outside ops)"));
}

void ProfileData::addEvent(const Event& event) {
  if (events_.size() < kMaxEvents) {
    events_.push_back(event);
  } else {
    ++droppedEvents_;
  }
}

void ProfileData::add(Measurement measurement) {
  const double seconds = now() - measurement.start;
  const std::scoped_lock lock(mutex_);
  Profile::Row& row = rowOf(measurement.name);
  addEvent({&row.op, -1, measurement.start, seconds, measurement.bytes});
  if (!measurement.isOutermost) return;
  ++row.calls;
  row.seconds += seconds;
  row.bytes += measurement.bytes;
  addTraffic(row);
  if (measurement.after == nullptr) return;
  origins_.try_emplace(measurement.device, Origin{measurement.before, measurement.start});
  queued_.push_back({&row, std::move(measurement)});
  readQueued(kMaxQueued);
}

void ProfileData::readQueued(size_t left) {
  for (; queued_.size() > left; queued_.pop_front()) {
    const auto& [row, call] = queued_.front();
    const Origin& origin = origins_.at(call.device);
    const double seconds = deviceBackend().secondsBetween(call.device, call.before.get(), call.after.get());
    const double start =
        origin.time + deviceBackend().secondsBetween(call.device, origin.event.get(), call.before.get());
    row->deviceSeconds += seconds;
    addEvent({&row->op, call.device, start, seconds, call.bytes});
  }
}

std::vector<Profile::Row> ProfileData::rows() {
  addTrafficOutsideOps();
  const std::scoped_lock lock(mutex_);
  readQueued(0);
  std::vector<Profile::Row> all;
  for (const auto& [name, row] : rows_) {
    // An op that only ran inside others has an entry for its name alone.
    if (row.calls + row.launches + row.transfers + row.waits > 0) all.push_back(row);
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const Profile::Row& row) { return std::max(row.seconds, row.deviceSeconds); });
  return all;
}

std::pair<std::vector<ProfileData::Event>, int64_t> ProfileData::events() {
  const std::scoped_lock lock(mutex_);
  readQueued(0);
  return {events_, droppedEvents_};
}

}  // namespace tandem::internal
