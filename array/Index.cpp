#include <tandem/array/NDArrayFactory.h>

#include <charconv>

#include "array/fail.h"

namespace tandem {
namespace {

std::string_view trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

// Returns the parts between separators that are outside brackets.
std::vector<std::string_view> partsOf(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t at = 0, depth = 0; at < text.size(); ++at) {
    if (text[at] == '[') ++depth;
    if (text[at] == ']') --depth;
    if (text[at] != separator || depth != 0) continue;
    parts.push_back(trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  parts.push_back(trimmed(text.substr(start)));
  return parts;
}

// As in Python, a list may be empty, or end in a comma.
std::vector<std::string_view> itemsOf(std::string_view text) {
  std::vector<std::string_view> items = partsOf(text, ',');
  if (items.back().empty()) items.pop_back();
  return items;
}

[[noreturn]] void failEntry(std::string_view entry) {
  internal::fail(Status::BAD_PARAMS, "the index '", entry,
                 "' is none of 3, start:stop:step, [0, 2], None, ... and ?, with integers of 64 bits");
}

int64_t integerOf(std::string_view text, std::string_view entry) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) failEntry(entry);
  return value;
}

Index entryOf(std::string_view entry) {
  if (entry == "None" || entry == "newaxis") return Index::newAxis();
  if (entry == "...") return Index::ellipsis();
  if (entry.starts_with('[') && entry.ends_with(']')) {
    std::vector<int64_t> positions;
    for (const std::string_view item : itemsOf(entry.substr(1, entry.size() - 2)))
      positions.push_back(integerOf(item, entry));
    return NDArrayFactory::fromRange(positions);
  }
  const std::vector<std::string_view> bounds = partsOf(entry, ':');
  if (bounds.size() == 1) return integerOf(entry, entry);
  if (bounds.size() > 3) failEntry(entry);
  const auto bound = [&](size_t at) {
    return at < bounds.size() && !bounds[at].empty() ? std::optional(integerOf(bounds[at], entry)) : std::nullopt;
  };
  return Slice{bound(0), bound(1), bound(2).value_or(1)};
}

}  // namespace

Index::Index(const NDArray& array) : kind_(Kind::ARRAY), array_(std::make_shared<const NDArray>(array)) {}

std::vector<Index> Index::parse(std::string_view text) { return parse(text, {}); }

std::vector<Index> Index::parse(std::string_view text, const std::vector<NDArray>& arrays) {
  const std::vector<std::string_view> entries = itemsOf(text);
  if (const auto wanted = std::ranges::count(entries, "?"); wanted != std::ssize(arrays))
    internal::fail(Status::BAD_PARAMS, "the index '", text, "' takes ", wanted, " arrays, not ", arrays.size());
  std::vector<Index> indices;
  indices.reserve(entries.size());
  for (size_t next = 0; const std::string_view entry : entries)
    indices.push_back(entry == "?" ? Index(arrays[next++]) : entryOf(entry));
  return indices;
}

}  // namespace tandem
