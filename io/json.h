// Reads JSON without building a tree, which would take a hundred times the text's size, and memory to destroy.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace tandem::internal {

struct JsonValue {
  enum Kind : uint8_t { OBJECT, ARRAY, TEXT, SIZE, NONE, OTHER };

  Kind kind;
  std::string_view text{};
  /// An integer from 0 to 2^63 - 1.
  int64_t size = 0;
};

/// Visits each value up to three levels below the top, a container before its contents. The path has its key in each
/// container around it, which in an array is empty. It returns false if the text is no JSON.
bool visitJson(std::string_view text,
               const std::function<void(std::span<const std::string> path, const JsonValue&)>& visit);

bool isUtf8(const std::string& text);

/// The text as a JSON string. Throws unless it is UTF-8.
std::string jsonString(const std::string& text);

}  // namespace tandem::internal
