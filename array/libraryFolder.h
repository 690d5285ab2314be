#pragma once

#include <filesystem>

namespace tandem::internal {

/// Returns the folder that libtandem was loaded from. The libraries that it loads on first use lie there too.
const std::filesystem::path& libraryFolder();

}  // namespace tandem::internal
