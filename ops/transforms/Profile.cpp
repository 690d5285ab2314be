// The interceptor that measures, and the table.
#include <tandem/ops/Profile.h>

#include <algorithm>
#include <iomanip>

#ifdef TND_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include "array/DeviceBackend.h"
#include "array/Fence.h"
#include "array/fail.h"
#include "ops/dispatch/Watcher.h"
#include "ops/transforms/ProfileData.h"

namespace tandem {
namespace internal {
namespace {

int64_t bytesOf(const NDArray& x) { return x.isWeakScalar() ? 0 : x.lengthOf() * sizeOf(x.dataType()); }

// One level of nesting, which is also an NVTX range. That does nothing unless a tool such as Nsight Systems listens.
class Level {
 public:
  Level(int& depth, [[maybe_unused]] const std::string& name) : depth_(++depth) {
#ifdef TND_WITH_NVTX
    nvtxRangePushA(name.c_str());
#endif
  }
  ~Level() {
    --depth_;
#ifdef TND_WITH_NVTX
    nvtxRangePop();
#endif
  }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

 private:
  int& depth_;
};

class ProfileWatcher final : public Watcher {
 public:
  explicit ProfileWatcher(const std::shared_ptr<ProfileData>& data) : Watcher({data, &data->isStopped}), data_(*data) {}

 private:
  bool needsEveryOp() const override { return false; }

  // `run` returns the bytes. A call that throws is not listed.
  template <class Run>
  void measure(const std::string& name, const LaunchContext& context, const Run& run) {
    const bool isOutermost = depth_ == 0;
    if (isOutermost) data_.addTrafficOutsideOps();
    ProfileData::Measurement measured{name, data_.now(), 0, isOutermost, context.device()};
    const bool isTimedOnDevice = isOutermost && !context.isCpu() && !isCapturing(context);
    if (isTimedOnDevice) measured.before = recordEvent(context, /*isTimed=*/true);
    {
      const Level level(depth_, name);
      measured.bytes = run();
    }
    if (isTimedOnDevice) measured.after = recordEvent(context, /*isTimed=*/true);
    data_.add(std::move(measured));
  }

  void onCall(InterceptedCall& intercepted) override {
    if (isStopped()) return intercepted.proceed();
    const Context& call = intercepted.context();
    measure(intercepted.op().name(), LaunchContext(call.launchContext()), [&] {
      int64_t bytes = 0;
      for (int i = 0; i < call.inputCount(); ++i) bytes += bytesOf(call.input(i));
      intercepted.proceed();
      for (int o = 0; o < call.outputCount(); ++o) bytes += call.wantsOutput(o) ? bytesOf(call.output(o)) : 0;
      return bytes;
    });
  }

  void onGradient(InterceptedGradient& rule) override {
    if (isStopped()) return rule.proceed();
    measure(rule.op().name() + " (gradient)", LaunchContext::current(), [&] {
      rule.proceed();
      int64_t bytes = 0;
      for (const List<NDArray> gradients : {rule.outputGradients(), rule.inputGradients()}) {
        for (const NDArray& gradient : gradients) bytes += bytesOf(gradient);
      }
      return bytes;
    });
  }

  void onBuffer() noexcept override { data_.notePeak(); }

  // The stop flag keeps it alive.
  ProfileData& data_;
  int depth_ = 0;
};

std::string sizeText(int64_t bytes) {
  auto size = static_cast<double>(bytes);
  int unit = 0;
  for (; size >= 1000; ++unit) size /= 1000;
  return unit == 0 ? text(bytes, " B") : text(std::fixed, std::setprecision(1), size, ' ', "kMGTPE"[unit - 1], 'B');
}

}  // namespace
}  // namespace internal

Profile::Profile() : data_(std::make_shared<internal::ProfileData>()) {
  internal::Watcher::keep(std::make_unique<internal::ProfileWatcher>(data_));
}

Profile::~Profile() {
  data_->isStopped = true;
  internal::Watcher::removeStopped();
}

void Profile::stop() {
  data_->addTrafficOutsideOps();
  data_->isStopped = true;
  internal::Watcher::removeStopped();
}

std::vector<Profile::Row> Profile::rows() const { return data_->rows(); }

int64_t Profile::peakBytes() const { return data_->peakBytes(); }

std::string Profile::toString() const {
  using internal::sizeText, internal::text;
  const std::vector<Row> all = rows();
  int width = 2;
  for (const Row& row : all) width = std::max(width, static_cast<int>(row.op.size()));
  std::string table;
  const auto addLine = [&](const std::string& name, const auto&... cells) {
    table += text(std::left, std::setw(width), name);
    ((table += text(' ', std::fixed, std::setprecision(3), std::setw(10), cells)), ...);
    table += '\n';
  };
  addLine("op", "calls", "host ms", "device ms", "bytes", "launches", "transfers", "moved", "waits");
  for (const Row& row : all) {
    addLine(row.op, row.calls, row.seconds * 1e3, row.deviceSeconds * 1e3, sizeText(row.bytes), row.launches,
            row.transfers, sizeText(row.transferredBytes), row.waits);
  }
  return table + "peak memory of arrays: " + sizeText(peakBytes());
}

std::ostream& operator<<(std::ostream& stream, const Profile& profile) { return stream << profile.toString(); }

}  // namespace tandem
