// The rows and cells of CSV text, as libcsv parses and quotes them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::internal {

struct CsvRow {
  /// The line that it starts on, from 1.
  int64_t line = 0;
  std::vector<std::string> cells;
};

/// Calls `visit` for each row after the first `skipLines` lines that is not blank, until it returns false. Throws for a
/// quote that is misplaced or never closed, unless `isLenient`.
void forEachCsvRow(std::string_view text, char separator, int64_t skipLines, bool isLenient,
                   const std::function<bool(const CsvRow&)>& visit);

/// Returns the text as one cell, in quotes.
std::string quotedCell(std::string_view text);

}  // namespace tandem::internal
