#include <tandem/io/files.h>

#include <new>
#include <set>

#include "io/formats.h"

namespace tandem::io {

using internal::fail;

namespace {

template <class SourceOrTarget>
std::string placeOf(const SourceOrTarget& where) {
  const auto* path = std::get_if<std::filesystem::path>(&where);
  return path != nullptr ? path->native() + ": " : "";
}

// Puts the function's name and the place before the message of any failure.
template <class Action>
auto namingFailures(const char* function, const std::string& place, const Action& action) {
  try {
    // Files are host memory, so a device would only add transfers.
    const LaunchContext::Scope onHost(LaunchContext::cpu());
    return action();
  } catch (const Error& error) {
    throw Error(error.status(), internal::text(function, ": ", place, error.what()), error.errorNumber());
  } catch (const std::bad_alloc&) {
    fail(Status::OUT_OF_MEMORY, function, ": ", place, "out of host memory");
  } catch (const std::exception& error) {
    fail(Status::FILE_ERROR, function, ": ", place, error.what());
  }
}

template <class Read>
auto loadWith(const char* function, const Source& source, const Read& read) {
  return namingFailures(function, placeOf(source), [&] {
    const internal::Contents contents(source);
    internal::Input input = contents.from(0);
    auto result = read(input);
    contents.checkUnchanged();
    return result;
  });
}

template <class Write>
void saveWith(const char* function, const Target& target, const NamedArrays& arrays, const Write& write) {
  namingFailures(function, placeOf(target), [&] {
    std::set<std::string_view> names;
    for (const auto& [name, array] : arrays) {
      if (!names.insert(name).second) fail(Status::BAD_INPUT, "two arrays are named '", name, "'");
    }
    internal::Output output(target);
    write(output);
    output.commit();
  });
}

using Reader = std::shared_ptr<internal::ArchiveReader>;

Reader openWith(const char* function, const Source& source, Reader (*open)(const Source&)) {
  return namingFailures(function, placeOf(source), [&] {
    Reader reader = open(source);
    reader->place = placeOf(source);
    reader->indexNames();
    return reader;
  });
}

template <class Result>
Result ofArray(const char* function, internal::ArchiveReader& reader, std::string_view name,
               Result (internal::ArchiveReader::*method)(size_t)) {
  return namingFailures(function, internal::text(reader.place, '\'', name, "': "), [&] {
    const auto found = reader.indices.find(name);
    if (found == reader.indices.end()) fail(Status::BAD_INPUT, "there is no such array");
    return (reader.*method)(found->second);
  });
}

}  // namespace

NDArray loadNpy(const Source& source) { return loadWith("loadNpy", source, internal::readNpy); }
NDArray loadNd4j(const Source& source) { return loadWith("loadNd4j", source, internal::readNd4j); }

Table loadCsv(const Source& source, const CsvOptions& options) {
  return loadWith("loadCsv", source, [&](internal::Input& input) {
    return internal::readCsv(input.readText(input.bytesLeft(), "the text"), options);
  });
}

void saveNpy(const Target& target, const NDArray& array) {
  saveWith("saveNpy", target, {}, [&](internal::Output& output) {
    const internal::NpyParts parts(array);
    output.write(parts.header);
    output.writeElements(parts.elements);
  });
}

void saveNd4j(const Target& target, const NDArray& array) {
  saveWith("saveNd4j", target, {}, [&](internal::Output& output) { writeNd4j(output, array); });
}

void saveNpz(const Target& target, const NamedArrays& arrays, bool compress) {
  saveWith("saveNpz", target, arrays, [&](internal::Output& output) { writeNpz(output, arrays, compress); });
}

void saveSafetensors(const Target& target, const NamedArrays& arrays, const Metadata& metadata) {
  saveWith("saveSafetensors", target, arrays,
           [&](internal::Output& output) { writeSafetensors(output, arrays, metadata); });
}

Archive Archive::openNpz(const Source& source) { return Archive(openWith("openNpz", source, internal::openNpz)); }

Archive Archive::openSafetensors(const Source& source) {
  const auto* path = std::get_if<std::filesystem::path>(&source);
  const bool isIndex = path != nullptr && path->extension() == ".json";
  return Archive(openWith("openSafetensors", source, isIndex ? internal::openCheckpoint : internal::openSafetensors));
}

Archive Archive::openNd4j(const Source& source) {
  return Archive(openWith("openNd4j", source, [](const Source& file) {
    const bool isZip = internal::Contents(file).from(0).readText(1, "the signature") == "P";
    return isZip ? internal::openDl4jModel(file) : internal::openDataSet(file);
  }));
}

const std::vector<std::string>& Archive::names() const { return reader_->names; }
const Metadata& Archive::metadata() const { return reader_->metadata; }
NDArray Archive::load(std::string_view name) const {
  return ofArray("load", *reader_, name, &internal::ArchiveReader::load);
}
NDArray Archive::map(std::string_view name) const {
  return ofArray("map", *reader_, name, &internal::ArchiveReader::map);
}
bool Archive::isMappable(std::string_view name) const {
  return ofArray("isMappable", *reader_, name, &internal::ArchiveReader::isMappable);
}

NamedArrays Archive::loadAll() const {
  NamedArrays arrays;
  for (const std::string& name : names()) arrays.emplace_back(name, load(name));
  return arrays;
}

}  // namespace tandem::io

void tandem::internal::saveWith(const char* function, const io::Target& target,
                                const std::function<void(Output&)>& write) {
  io::saveWith(function, target, {}, write);
}
