#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "../array/platform.h"

namespace tandem {

namespace internal {
class ProfileData;
}

/// Measures the ops that its thread calls, from its creation until stop() or its end, and marks each as an NVTX range.
/// Any thread may stop it and read it. Reading waits for the device work that it has timed.
class TND_API Profile {
 public:
  /// The totals of the program's own calls of one op, with all that they did inside.
  struct Row {
    /// A backward pass is listed as "exp (gradient)", and transfers and waits between calls as "(outside ops)".
    std::string op;
    int64_t calls = 0;
    /// On the host. For a call on a device that is the time to queue it.
    double seconds = 0;
    /// From the start of each call's work on its stream to the end.
    double deviceSeconds = 0;
    /// The sizes of the inputs and the outputs.
    int64_t bytes = 0;
    int64_t launches = 0;
    /// Uploads and downloads.
    int64_t transfers = 0;
    int64_t transferredBytes = 0;
    int64_t waits = 0;
  };

  Profile();
  ~Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;

  /// Stopping again does nothing.
  void stop();

  /// Returns a row for each op, with the slowest first.
  std::vector<Row> rows() const;
  /// Returns the most that counters().liveBytes has been, at the start and whenever the thread made an array.
  int64_t peakBytes() const;
  /// Returns the rows and the peak as a table.
  std::string toString() const;
  /// Writes the first million calls, nested ones too, in Chrome's trace format, to a file or a vector. Throws
  /// FILE_ERROR.
  void saveTrace(const std::variant<std::filesystem::path, std::vector<std::byte>*>& target) const;

 private:
  std::shared_ptr<internal::ProfileData> data_;
};

/// Writes toString(), and returns the stream.
TND_API std::ostream& operator<<(std::ostream& stream, const Profile& profile);

}  // namespace tandem
