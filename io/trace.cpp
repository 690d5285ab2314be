// A profile in Chrome's trace event format, which Perfetto and chrome://tracing open.
#include <nlohmann/json.hpp>
#include <set>

#include "io/formats.h"
#include "ops/transforms/ProfileData.h"

namespace tandem {

void Profile::saveTrace(const io::Target& target) const {
  using nlohmann::json;
  const auto [events, dropped] = data_->events();
  internal::saveWith("saveTrace", target, [&, &events = events, dropped = dropped](internal::Output& output) {
    std::string pending = R"({"traceEvents":[)";
    const auto add = [&](const json& event, const char* after) { pending += event.dump() + after; };
    std::set<int> devices;
    for (const internal::ProfileData::Event& event : events) {
      const int track = event.device + 1;
      if (devices.insert(event.device).second) {
        const std::string name = event.device < 0 ? "host" : internal::text("cuda:", event.device);
        add({{"ph", "M"}, {"name", "thread_name"}, {"pid", 0}, {"tid", track}, {"args", {{"name", name}}}}, ",\n");
      }
      add({{"ph", "X"},
           {"name", *event.name},
           {"pid", 0},
           {"tid", track},
           {"ts", event.start * 1e6},
           {"dur", event.seconds * 1e6},
           {"args", {{"bytes", event.bytes}}}},
          ",\n");
      if (pending.size() > 1 << 16) output.write(std::exchange(pending, {}));
    }
    const std::string title = dropped > 0 ? internal::text("Tandem, without the last ", dropped, " events") : "Tandem";
    add({{"ph", "M"}, {"name", "process_name"}, {"pid", 0}, {"args", {{"name", title}}}}, "]}\n");
    output.write(pending);
  });
}

}  // namespace tandem
