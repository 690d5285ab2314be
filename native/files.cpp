// The C interface to files and DLPack.
#include <tandem/io/csv.h>
#include <tandem/io/dlpack.h>
#include <tandem/io/files.h>

#include <memory>

#include "array/PerThread.h"
#include "native/LastingHandles.h"
#include "native/OpenHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

io::Source sourceOf(const char* path, const void* data, int64_t bytes) {
  if (path != nullptr && data != nullptr) fail(Status::BAD_ARGUMENTS, "give a path or data, and not both");
  if (path != nullptr) return path;
  if (bytes < 0) fail(Status::BAD_INPUT, "the count of bytes is ", bytes);
  return std::span(static_cast<const std::byte*>(bytes == 0 ? data : required(data, "data")), bytes);
}

[[noreturn]] void failFormat(int32_t format, const char* allowed) {
  fail(Status::BAD_PARAMS, "the format must be ", allowed, ", not ", format);
}

bool hasOneArray(int32_t format) { return format == TND_NPY || format == TND_ND4J; }

struct OpenArchive {
  explicit OpenArchive(const io::Archive& opened) : archive(opened) {
    const auto inC = [](const std::string& text) {
      if (text.find('\0') != std::string::npos)
        fail(Status::FILE_ERROR, "a name or some metadata has a NUL character, which only C++ and Python can read");
      return text.c_str();
    };
    for (const std::string& name : archive.names()) names.push_back(inC(name));
    for (const auto& [key, value] : archive.metadata()) metadata.insert(metadata.end(), {inC(key), inC(value)});
  }

  io::Archive archive;
  std::vector<const char*> names;
  std::vector<const char*> metadata;
};

using Archives = OpenHandles<OpenArchive, HandleKind::ARCHIVE>;

std::shared_ptr<OpenArchive> archiveOf(tnd_archive handle, bool closes = false) {
  return Archives::instance().get(handle, "archive", closes);
}

int32_t giveTexts(tnd_archive archive, std::vector<const char*> OpenArchive::* list, const char* const** texts,
                  int32_t* count) {
  return guarded([&] {
    const std::shared_ptr<OpenArchive> open = archiveOf(archive);
    required(texts, "the pointer for the texts");
    *required(count, "count") = static_cast<int32_t>(((*open).*list).size());
    *texts = ((*open).*list).data();
  });
}

void save(int32_t format, const io::Target& target, const io::NamedArrays& arrays, List<const char*> texts) {
  if (texts.size() % 2 != 0 || (!texts.empty() && format != TND_SAFETENSORS))
    fail(Status::BAD_ARGUMENTS, "metadata is pairs of a key and a value, and only safetensors has any");
  io::Metadata metadata;
  for (size_t i = 0; i < texts.size(); i += 2)
    metadata[required(texts[i], "a key")] = required(texts[i + 1], "a value");
  if (format == TND_SAFETENSORS) return io::saveSafetensors(target, arrays, metadata);
  if (format == TND_NPZ || format == TND_NPZ_DEFLATED) return io::saveNpz(target, arrays, format != TND_NPZ);
  if (!hasOneArray(format)) failFormat(format, "TND_NPY, TND_ND4J, TND_NPZ, TND_NPZ_DEFLATED or TND_SAFETENSORS");
  if (arrays.size() != 1) fail(Status::BAD_ARGUMENTS, "a file of this format has one array, not ", arrays.size());
  (format == TND_NPY ? io::saveNpy : io::saveNd4j)(target, arrays[0].second);
}

template <class Write>
void saveTo(const char* path, tnd_array* contents, const Write& write) {
  if ((path == nullptr) == (contents == nullptr)) fail(Status::BAD_ARGUMENTS, "give either a path or contents");
  const auto bytes = std::make_shared<std::vector<std::byte>>();
  write(path != nullptr ? io::Target(path) : bytes.get());
  if (contents == nullptr) return;
  const int64_t size = std::ssize(*bytes);
  *contents = newHandle({DataBuffer::wrap(bytes->data(), size, false, [bytes] {}), {DataType::UINT8, {size}}});
}

std::vector<std::string> namesAt(const char* const* names, int32_t count) {
  std::vector<std::string> all;
  for (const char* name : listAt(names, count, "names")) all.emplace_back(required(name, "a name"));
  return all;
}

io::CsvOptions csvOptionsOf(const tnd_csv_options& given) {
  return {namesAt(given.columns, given.column_count),
          given.dtype != 0 ? static_cast<DataType>(given.dtype) : DataType::FLOAT64,
          given.separator,
          given.decimal,
          given.header != 0 ? std::optional(given.header > 0) : std::nullopt,
          given.skip_lines};
}

struct ColumnNames {
  std::vector<std::string> texts;
  std::vector<const char*> pointers;
};

}  // namespace

int32_t tnd_load_npy(const char* path, tnd_array* out) {
  return giveArray(out, [&] { return io::loadNpy(required(path, "path")); });
}

int32_t tnd_save_npy(const char* path, tnd_array a) {
  return guarded([&] { io::saveNpy(required(path, "path"), *Pin(a)); });
}

int32_t tnd_load(int32_t format, const char* path, const void* data, int64_t bytes, tnd_array* out) {
  return giveArray(out, [&] {
    if (!hasOneArray(format)) failFormat(format, "TND_NPY or TND_ND4J");
    return (format == TND_NPY ? io::loadNpy : io::loadNd4j)(sourceOf(path, data, bytes));
  });
}

int32_t tnd_save(int32_t format, const char* path, const char* const* names, const tnd_array* arrays, int32_t count,
                 const char* const* metadata, int32_t metadata_count, tnd_array* contents) {
  return guarded([&] {
    io::NamedArrays named;
    for (const tnd_array array : listAt(arrays, count, "arrays")) {
      const char* name = hasOneArray(format) ? "" : required(required(names, "names")[named.size()], "a name");
      named.emplace_back(name, *Pin(array, "array", static_cast<int>(named.size())));
    }
    saveTo(path, contents, [&](const io::Target& target) {
      save(format, target, named, listAt(metadata, metadata_count, "metadata"));
    });
  });
}

int32_t tnd_archive_open(int32_t format, const char* path, const void* data, int64_t bytes, tnd_archive* out) {
  return guarded([&] {
    required(out, "out");
    if (format < TND_ND4J || format > TND_SAFETENSORS) failFormat(format, "TND_NPZ, TND_SAFETENSORS or TND_ND4J");
    const auto open = format == TND_SAFETENSORS ? io::Archive::openSafetensors
                      : format == TND_ND4J      ? io::Archive::openNd4j
                                                : io::Archive::openNpz;
    *out = Archives::instance().add(std::make_shared<OpenArchive>(open(sourceOf(path, data, bytes))));
  });
}

int32_t tnd_archive_names(tnd_archive archive, const char* const** names, int32_t* count) {
  return giveTexts(archive, &OpenArchive::names, names, count);
}

int32_t tnd_archive_metadata(tnd_archive archive, const char* const** metadata, int32_t* count) {
  return giveTexts(archive, &OpenArchive::metadata, metadata, count);
}

int32_t tnd_archive_load(tnd_archive archive, const char* name, int32_t mapped, tnd_array* out) {
  return giveArray(out, [&] {
    const std::shared_ptr<OpenArchive> open = archiveOf(archive);
    return mapped != 0 ? open->archive.map(required(name, "name")) : open->archive.load(required(name, "name"));
  });
}

int32_t tnd_archive_is_mappable(tnd_archive archive, const char* name, int32_t* is_mappable) {
  return guarded([&] {
    *required(is_mappable, "is_mappable") = archiveOf(archive)->archive.isMappable(required(name, "name")) ? 1 : 0;
  });
}

int32_t tnd_archive_close(tnd_archive archive) {
  return guarded([&] { archiveOf(archive, true); });
}

int32_t tnd_load_csv(const char* path, const void* data, int64_t bytes, const tnd_csv_options* options,
                     tnd_array* values, const char* const** names, int32_t* name_count) {
  return guarded([&] {
    required(values, "values");
    io::Table table =
        io::loadCsv(sourceOf(path, data, bytes), csvOptionsOf(options != nullptr ? *options : tnd_csv_options{}));
    ColumnNames found{std::move(table.names), {}};
    for (const std::string& name : found.texts) found.pointers.push_back(name.c_str());
    auto& latest = perThread<ColumnNames>();
    *values = newHandle(table.values);
    latest = std::move(found);
    setIfWanted(names, latest.pointers.data());
    setIfWanted(name_count, static_cast<int32_t>(latest.pointers.size()));
  });
}

int32_t tnd_save_csv(const char* path, tnd_array values, const char* const* names, int32_t name_count,
                     tnd_array* contents) {
  return guarded([&] {
    saveTo(path, contents,
           [&](const io::Target& target) { io::saveCsv(target, *Pin(values), namesAt(names, name_count)); });
  });
}

int32_t tnd_to_dlpack(tnd_array a, tnd_context consumer, DLManagedTensorVersioned** out) {
  return guarded([&] {
    required(out, "out");
    *out = io::toDlpack(*Pin(a), contextOf(consumer));
  });
}

int32_t tnd_from_dlpack(DLManagedTensorVersioned* tensor, tnd_array* out) {
  return guarded([&] {
    required(out, "out");
    // The handle comes first, as the tensor stays the caller's unless all succeeds.
    const tnd_array handle = newHandle(NDArray());
    try {
      const_cast<NDArray&>(*Pin(handle)) = io::fromDlpack(tensor);
    } catch (...) {
      releaseHandle(handle);
      throw;
    }
    *out = handle;
  });
}
