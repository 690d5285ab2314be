#pragma once

#include <filesystem>

#include "../array/NDArray.h"

namespace tandem::io {

/// Reads a NumPy file of format 1.0 to 3.0, in either byte order. A Fortran-ordered file gives an array in order 'f'.
TND_API NDArray loadNpy(const std::filesystem::path& path);

/// Writes the array's elements as a NumPy file. An existing file is replaced only once the new one is whole.
TND_API void saveNpy(const std::filesystem::path& path, const NDArray& array);

}  // namespace tandem::io
