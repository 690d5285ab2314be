// The C interface to profiles and NaN checks.
#include <tandem/ops/NanCheck.h>
#include <tandem/ops/Profile.h>

#include "array/PerThread.h"
#include "native/OpenHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

using Profiles = OpenHandles<Profile, HandleKind::PROFILE>;
using NanChecks = OpenHandles<NanCheck, HandleKind::NAN_CHECK>;

std::shared_ptr<Profile> profileOf(tnd_profile handle, bool closes = false) {
  return Profiles::instance().get(handle, "profile", closes);
}

struct LatestResults {
  std::vector<Profile::Row> rows;
  std::vector<tnd_profile_row> inC;
  std::string table;
};

}  // namespace

int32_t tnd_profile_open(tnd_profile* out) {
  return guarded([&] {
    required(out, "out");
    *out = Profiles::instance().add(std::make_shared<Profile>());
  });
}

int32_t tnd_profile_stop(tnd_profile profile) {
  return guarded([&] { profileOf(profile)->stop(); });
}

int32_t tnd_profile_rows(tnd_profile profile, const tnd_profile_row** rows, int32_t* count, int64_t* peak_bytes) {
  return guarded([&] {
    required(rows, "rows");
    required(count, "count");
    const std::shared_ptr<Profile> found = profileOf(profile);
    auto& latest = perThread<LatestResults>();
    latest.rows = found->rows();
    latest.inC.clear();
    for (const Profile::Row& row : latest.rows) {
      latest.inC.push_back({row.op.c_str(), row.calls, row.seconds, row.deviceSeconds, row.bytes, row.launches,
                            row.transfers, row.transferredBytes, row.waits});
    }
    *rows = latest.inC.data();
    *count = static_cast<int32_t>(latest.inC.size());
    setIfWanted(peak_bytes, found->peakBytes());
  });
}

int32_t tnd_profile_to_string(tnd_profile profile, const char** text) {
  return guarded([&] {
    required(text, "text");
    *text = (perThread<LatestResults>().table = profileOf(profile)->toString()).c_str();
  });
}

int32_t tnd_profile_save_trace(tnd_profile profile, const char* path) {
  return guarded([&] { profileOf(profile)->saveTrace(required(path, "path")); });
}

int32_t tnd_profile_close(tnd_profile profile) {
  return guarded([&] { profileOf(profile, true); });
}

int32_t tnd_nan_check_open(tnd_nan_check* out) {
  return guarded([&] {
    required(out, "out");
    *out = NanChecks::instance().add(std::make_shared<NanCheck>());
  });
}

int32_t tnd_nan_check_close(tnd_nan_check check) {
  return guarded([&] { NanChecks::instance().get(check, "NaN check", true); });
}
