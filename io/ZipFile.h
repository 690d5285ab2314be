// What reading and writing zip archives with libzip share.
#pragma once

#include <zip.h>

#include <exception>
#include <memory>
#include <new>
#include <utility>

#include "array/fail.h"

namespace tandem::internal {

struct DiscardZip {
  void operator()(zip_t* zip) const { zip_discard(zip); }
};
using Zip = std::unique_ptr<zip_t, DiscardZip>;

struct ZipError : zip_error_t {
  ZipError() : zip_error_t() { zip_error_init(this); }
  ~ZipError() { zip_error_fini(this); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
};

[[noreturn]] inline void failZip(zip_error_t* error) {
  if (zip_error_code_zip(error) == ZIP_ER_MEMORY) throw std::bad_alloc();
  fail(Status::FILE_ERROR, zip_error_code_zip(error) == ZIP_ER_NOZIP ? "it is no zip archive, or its end is missing"
                                                                     : zip_error_strerror(error));
}

/// A file of ours, as libzip sees it. An exception waits here while libzip unwinds.
class ZipFile {
 public:
  virtual ~ZipFile() = default;

  Zip open(int flags) {
    ZipError error;
    zip_source_t* source = zip_source_function_create(callback, this, &error);
    Zip zip(source != nullptr ? zip_open_from_source(source, flags, &error) : nullptr);
    if (zip) return zip;
    zip_source_free(source);
    failWith(&error);
  }

  [[noreturn]] void failWith(zip_error_t* error) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    failZip(error);
  }

 protected:
  virtual zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command) = 0;

  ZipError error_;

 private:
  static zip_int64_t callback(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& file = *static_cast<ZipFile*>(self);
    try {
      return command == ZIP_SOURCE_ERROR ? zip_error_to_data(&file.error_, data, size)
                                         : file.serve(data, size, command);
    } catch (...) {
      file.failure_ = std::current_exception();
      zip_error_set(&file.error_, ZIP_ER_INTERNAL, 0);
      return -1;
    }
  }

  std::exception_ptr failure_;
};

}  // namespace tandem::internal
