#pragma once

#include <tandem/array/Error.h>

#include <locale>
#include <sstream>
#include <string>

namespace tandem::internal {

/// The parts, printed one after the other.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(15);
  (stream << ... << parts);
  return stream.str();
}

/// Throws an Error. It is out of line so that a check costs its caller only a branch.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Status status, const Parts&... parts) {
  throw Error(status, text(parts...));
}

}  // namespace tandem::internal
