// The formats are those of cgroups(7) and proc_pid_mountinfo(5).
#include "ops/helpers/cpu/cpuQuota.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <optional>
#include <sstream>

namespace tandem::internal {
namespace {

bool namesCpu(const std::string& controllers) { return ("," + controllers + ",").find(",cpu,") != std::string::npos; }

// Each line is "number:controllers:path", and that of version 2 has no controllers.
std::optional<std::string> groupOfProcess(const std::string& root, bool isVersion2) {
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(file, number, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (isVersion2 ? controllers.empty() : namesCpu(controllers)) return path;
  }
  return {};
}

// No limit is written as "max" in version 2, and as -1 in version 1.
int quotaOfGroup(const std::string& folder, bool isVersion2) {
  double time = 0;
  double period = 0;
  if (isVersion2) {
    std::ifstream(folder + "/cpu.max") >> time >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> time;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? static_cast<int>(std::min<double>(std::ceil(time / period), INT_MAX)) : INT_MAX;
}

}  // namespace

int cpuQuota(const std::string& root) {
  int quota = INT_MAX;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::string skipped;
    std::string top;
    std::string mountPoint;
    std::string type;
    std::string options;
    std::istringstream fields(line);
    fields >> skipped >> skipped >> skipped >> top >> mountPoint;
    while (fields >> skipped && skipped != "-") {
    }
    fields >> type >> skipped >> options;
    const bool isVersion2 = type == "cgroup2";
    if (!isVersion2 && !(type == "cgroup" && namesCpu(options))) continue;
    // A container's mount shows only the groups from `top` down.
    std::string path = groupOfProcess(root, isVersion2).value_or("");
    if (top != "/") path = path.starts_with(top) ? path.substr(top.size()) : "";
    // The limits of the groups above apply too.
    const std::string mount = root + mountPoint;
    for (size_t end = path.size(); end != std::string::npos;
         end = end == 0 ? std::string::npos : path.rfind('/', end - 1))
      quota = std::min(quota, quotaOfGroup(mount + path.substr(0, end), isVersion2));
  }
  return quota;
}

}  // namespace tandem::internal
