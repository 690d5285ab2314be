// Profiles and NaN checks, as context managers.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/Block.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

// Unlike a Block, it keeps its results after the with block.
struct ProfileBlock {
  std::shared_ptr<Profile> begun() const {
    if (!profile) throw nb::value_error("a profile measures inside its with block");
    return profile;
  }

  // Reading may wait for a device.
  template <class Read>
  auto read(const Read& action) const {
    const std::shared_ptr<Profile> held = begun();
    const Unlocked others;
    return action(*held);
  }

  std::shared_ptr<Profile> profile;
};

std::string tableOf(const ProfileBlock& self) {
  return self.profile ? self.read([](const Profile& profile) { return profile.toString(); })
                      : "<a profile that has not begun>";
}

}  // namespace

void bindProfiles(nb::module_& module) {
  using namespace nb::literals;
  using Row = Profile::Row;
  nb::class_<Row>(module, "ProfileRow", "The totals of the program's own calls of one op.")
      .def_ro("op", &Row::op)
      .def_ro("calls", &Row::calls)
      .def_ro("seconds", &Row::seconds, "On the host. For a call on a device that is the time to queue it.")
      .def_ro("device_seconds", &Row::deviceSeconds)
      .def_ro("bytes", &Row::bytes, "The sizes of the inputs and the outputs.")
      .def_ro("launches", &Row::launches)
      .def_ro("transfers", &Row::transfers, "Uploads and downloads.")
      .def_ro("transferred_bytes", &Row::transferredBytes)
      .def_ro("waits", &Row::waits)
      .def("__repr__", [](const Row& row) {
        return nb::str("<{}: {} calls, {:.3g} s, {} bytes>").format(row.op, row.calls, row.seconds, row.bytes);
      });

  nb::class_<ProfileBlock>(module, "profile",
                           "Measures the ops that its thread runs inside its with block. Print it for a table.")
      .def(nb::init<>())
      .def("__enter__",
           [](ProfileBlock& self) {
             self.profile = std::make_shared<Profile>();
             return nb::find(self);
           })
      .def("__exit__",
           [](ProfileBlock& self, const nb::args& /*exception*/) {
             if (self.profile) self.profile->stop();
           })
      .def("__repr__", tableOf)
      .def_prop_ro(
          "rows",
          [](const ProfileBlock& self) { return self.read([](const Profile& profile) { return profile.rows(); }); },
          "A row for each op, with the slowest first.")
      .def_prop_ro(
          "peak_bytes",
          [](const ProfileBlock& self) {
            return self.read([](const Profile& profile) { return profile.peakBytes(); });
          },
          "The most memory that the process's arrays have had.")
      .def(
          "save_trace",
          [](const ProfileBlock& self, nb::handle path) {
            const std::shared_ptr<Profile> profile = self.begun();
            writeWith(path, [&](const io::Target& target) { profile->saveTrace(target); });
          },
          "path"_a, "Writes the calls in Chrome's trace format, which Perfetto opens.");

  bindBlock<NanCheck>(module, "check_nans",
                      "Inside its with block, an op or a gradient that makes a NaN raises FloatingPointError.");
}

}  // namespace tandem::python
