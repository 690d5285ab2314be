// Files. A source is a path, a file object or bytes, and a save to None returns bytes.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/native/binding.h"

namespace tandem::python {
namespace {

std::filesystem::path pathOf(nb::handle object) {
  const auto encoded = nb::bytes(inPython("os", "fsencode")(object));
  return std::string(encoded.c_str(), encoded.size());
}

template <class Read>
auto readWith(const Read& read, nb::handle given) {
  const nb::object source = inPython("tandem._files", "path_or_bytes")(given);
  const bool isBytes = PyObject_CheckBuffer(source.ptr()) != 0 && !PyUnicode_Check(source.ptr());
  const nb::bytes bytes = isBytes ? nb::bytes(source) : nb::bytes("");
  const io::Source where =
      isBytes ? io::Source(std::span(static_cast<const std::byte*>(bytes.data()), bytes.size())) : pathOf(source);
  const Unlocked others;
  return read(where);
}

io::NamedArrays arraysOf(nb::handle mapping) {
  io::NamedArrays arrays;
  for (const nb::handle item : mapping.attr("items")()) {
    std::string name;
    if (!nb::try_cast(item[0], name)) throw nb::type_error("the name of an array must be a str that UTF-8 can hold");
    arrays.emplace_back(std::move(name), operandOf(item[1]).values);
  }
  return arrays;
}

Array onDefaultDevice(NDArray values) { return {std::move(values), LaunchContext::current().device()}; }

nb::tuple loadCsv(nb::handle source, std::vector<std::string> columns, DataType type, char separator, char decimal,
                  std::optional<bool> header, int64_t skipLines) {
  const io::CsvOptions options{std::move(columns), type, separator, decimal, header, skipLines};
  io::Table table = readWith([&](const io::Source& from) { return io::loadCsv(from, options); }, source);
  return nb::make_tuple(onDefaultDevice(std::move(table.values)), table.names);
}

}  // namespace

nb::object writeWith(nb::handle path, const std::function<void(const io::Target&)>& write) {
  const bool isPath = !path.is_none() && (nb::hasattr(path, "__fspath__") || !nb::hasattr(path, "write"));
  std::vector<std::byte> bytes;
  const io::Target target = isPath ? pathOf(path) : io::Target(&bytes);
  {
    const Unlocked others;
    write(target);
  }
  if (isPath) return nb::none();
  nb::object contents = nb::bytes(bytes.data(), bytes.size());
  return path.is_none() ? contents : inPython("tandem._files", "write_all")(path, contents);
}

void bindFiles(nb::module_& module) {
  using namespace nb::literals;
  using Released = nb::call_guard<Unlocked>;
  using io::Archive;
  nb::class_<Archive>(module, "Archive", "An open file of named arrays, which are read when they are asked for.")
      .def_prop_ro("names", &Archive::names, "In the order of the file.")
      .def_prop_ro("metadata", &Archive::metadata, "A .npz has none.")
      .def(
          "load", [](const Archive& self, const std::string& name) { return onDefaultDevice(self.load(name)); },
          "name"_a, Released(), "Reads one array.")
      .def(
          "map", [](const Archive& self, const std::string& name) { return onDefaultDevice(self.map(name)); }, "name"_a,
          Released(), "A read-only array, on the file's own pages if it is mappable, and otherwise a copy.")
      .def(
          "is_mappable", [](const Archive& self, const std::string& name) { return self.isMappable(name); }, "name"_a,
          "True in a safetensors file whose writer aligned the array.")
      .def(
          "load_all",
          [](nb::handle self) {
            nb::dict arrays;
            for (const nb::handle name : self.attr("names")) arrays[name] = self.attr("load")(name);
            return arrays;
          },
          "Reads them all.");

  module.def(
      "load_npy", [](nb::handle source) { return onDefaultDevice(readWith(io::loadNpy, source)); }, "source"_a,
      "Reads a NumPy file.");
  module.def(
      "load_nd4j", [](nb::handle source) { return onDefaultDevice(readWith(io::loadNd4j, source)); }, "source"_a,
      "Reads what ND4J's Nd4j.write or Nd4j.saveBinary wrote.");
  module.def(
      "open_npz", [](nb::handle source) { return readWith(Archive::openNpz, source); }, "source"_a,
      "Opens what NumPy's savez or savez_compressed wrote.");
  module.def(
      "open_safetensors", [](nb::handle source) { return readWith(Archive::openSafetensors, source); }, "source"_a,
      "Opens a safetensors file, or the .json index of a sharded checkpoint.");
  module.def(
      "open_nd4j", [](nb::handle source) { return readWith(Archive::openNd4j, source); }, "source"_a,
      "Opens what ND4J's DataSet.save or DL4J's ModelSerializer wrote.");
  module.def("load_csv", loadCsv, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def(
      "save_csv",
      [](nb::handle path, nb::handle array, const std::optional<std::vector<std::string>>& names) {
        return writeWith(path, [&, values = operandOf(array).values](const io::Target& to) {
          io::saveCsv(to, values, names.value_or(std::vector<std::string>()));
        });
      },
      "path"_a.none(), "values"_a, "names"_a = nb::none(),
      "Writes a matrix or a vector as CSV, or with no path gives its bytes.");
  module.def(
      "save_npy",
      [](nb::handle path, nb::handle array) {
        return writeWith(path, [values = operandOf(array).values](const io::Target& to) { io::saveNpy(to, values); });
      },
      "path"_a.none(), "array"_a, "Writes a NumPy file, or with no path gives its bytes.");
  module.def(
      "save_nd4j",
      [](nb::handle path, nb::handle array) {
        return writeWith(path, [values = operandOf(array).values](const io::Target& to) { io::saveNd4j(to, values); });
      },
      "path"_a.none(), "array"_a, "Writes an array as ND4J's Nd4j.write does, or with no path gives its bytes.");
  module.def(
      "save_npz",
      [](nb::handle path, nb::handle arrays, bool compress) {
        return writeWith(path,
                         [&, named = arraysOf(arrays)](const io::Target& to) { io::saveNpz(to, named, compress); });
      },
      "path"_a.none(), "arrays"_a, "compress"_a = false, "Writes a .npz file, or with no path gives its bytes.");
  module.def(
      "save_safetensors",
      [](nb::handle path, nb::handle arrays, const io::Metadata& metadata) {
        return writeWith(
            path, [&, named = arraysOf(arrays)](const io::Target& to) { io::saveSafetensors(to, named, metadata); });
      },
      "path"_a.none(), "arrays"_a, "metadata"_a = io::Metadata(),
      "Writes a safetensors file, or with no path gives its bytes.");
}

}  // namespace tandem::python
