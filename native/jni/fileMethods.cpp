// The native methods for files. A source is a path or else bytes.
#include <vector>

#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

// Calls a function of the C interface that takes a format and a source, and returns a handle.
template <auto kFunction>
jlong fromSource(Jni jni, jint format, jbyteArray path, jbyteArray bytes) {
  const std::string given = jni.text(path != nullptr ? path : bytes);
  uint64_t handle = 0;
  jni.check(path != nullptr ? kFunction(format, given.c_str(), nullptr, 0, &handle)
                            : kFunction(format, nullptr, given.data(), std::ssize(given), &handle));
  return static_cast<jlong>(handle);
}

// With no path it returns the contents as an array.
jlong save(Jni jni, jint format, jbyteArray path, jobjectArray names, jlongArray arrays, jobjectArray metadata) {
  const std::vector<std::string> nameList = jni.texts(names);
  const std::vector<std::string> metadataList = jni.texts(metadata);
  const std::vector<const char*> pairs = pointersTo(metadataList);
  const auto handles = jni.handles(arrays);
  tnd_array contents = 0;
  jni.check(tnd_save(format, path != nullptr ? jni.text(path).c_str() : nullptr, pointersTo(nameList).data(),
                     handles.data(), countOf(handles), pairs.data(), countOf(pairs),
                     path != nullptr ? nullptr : &contents));
  return static_cast<jlong>(contents);
}

// The caller alone has the handle.
jobjectArray archiveTexts(Jni jni, jlong archive, jboolean ofMetadata) {
  const char* const* texts = nullptr;
  int32_t count = 0;
  jni.check((ofMetadata ? tnd_archive_metadata : tnd_archive_names)(archive, &texts, &count));
  return jni.textArray(std::span(texts, count));
}

jboolean isMappable(Jni jni, jlong archive, jbyteArray name) {
  int32_t answer = 0;
  jni.check(tnd_archive_is_mappable(archive, jni.text(name).c_str(), &answer));
  return answer != 0;
}

jlong loadNamed(Jni jni, jlong archive, jbyteArray name, jboolean mapped) {
  tnd_array array = 0;
  jni.check(tnd_archive_load(archive, jni.text(name).c_str(), mapped, &array));
  return static_cast<jlong>(array);
}

// The numbers are the dtype, the header, the separator, the decimal mark and the lines to skip. It returns the names,
// and puts the handle of the values in the numbers' first place.
jobjectArray loadCsv(Jni jni, jbyteArray path, jbyteArray bytes, jobjectArray columns, jlongArray numbers) {
  const std::vector<std::string> wanted = jni.texts(columns);
  const std::vector<const char*> pointers = pointersTo(wanted);
  const auto n = jni.longs(numbers);
  const tnd_csv_options options{pointers.data(),
                                countOf(pointers),
                                static_cast<int32_t>(n[0]),
                                static_cast<int32_t>(n[1]),
                                static_cast<char>(n[2]),
                                static_cast<char>(n[3]),
                                n[4]};
  const std::string given = jni.text(path != nullptr ? path : bytes);
  tnd_array values = 0;
  const char* const* names = nullptr;
  int32_t count = 0;
  jni.check(path != nullptr
                ? tnd_load_csv(given.c_str(), nullptr, 0, &options, &values, &names, &count)
                : tnd_load_csv(nullptr, given.data(), std::ssize(given), &options, &values, &names, &count));
  try {
    jobjectArray texts = jni.textArray(std::span(names, count));
    const auto handle = static_cast<jlong>(values);
    jni->SetLongArrayRegion(numbers, 0, 1, &handle);
    return texts;
  } catch (...) {
    tnd_array_release(values);
    throw;
  }
}

jlong saveCsv(Jni jni, jbyteArray path, jlong values, jobjectArray names) {
  const std::vector<std::string> texts = jni.texts(names);
  tnd_array contents = 0;
  jni.check(tnd_save_csv(path != nullptr ? jni.text(path).c_str() : nullptr, values, pointersTo(texts).data(),
                         countOf(texts), path != nullptr ? nullptr : &contents));
  return static_cast<jlong>(contents);
}

void closeArchive(Jni jni, jlong archive) { jni.check(tnd_archive_close(archive)); }

}  // namespace

std::span<const JNINativeMethod> fileMethods() {
  static const JNINativeMethod kMethods[] = {
      method<fromSource<tnd_load>>("load", "(I[B[B)J"),
      method<save>("save", "(I[B[[B[J[[B)J"),
      method<fromSource<tnd_archive_open>>("openArchive", "(I[B[B)J"),
      method<archiveTexts>("archiveTexts", "(JZ)[[B"),
      method<isMappable>("isMappable", "(J[B)Z"),
      method<loadNamed>("loadNamed", "(J[BZ)J"),
      method<loadCsv>("loadCsv", "([B[B[[B[J)[[B"),
      method<saveCsv>("saveCsv", "([BJ[[B)J"),
      method<closeArchive>("closeArchive", "(J)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni
