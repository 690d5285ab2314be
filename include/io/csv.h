// Tables of numbers as CSV files. A failure names the line and the cause.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "files.h"

namespace tandem::io {

struct TND_API Table {
  /// A matrix with a row for each row of the file.
  NDArray values;
  /// One for each column, or none if the file has no header.
  std::vector<std::string> names;

  /// Returns a view of the column with this name. Throws unless there is exactly one.
  NDArray column(std::string_view name) const;
};

/// What is left unset is taken from the file, and an error says which to set where the file is ambiguous.
struct CsvOptions {
  /// The names of the columns to read, in this order. The others may then hold text.
  std::vector<std::string> columns{};
  DataType dtype = DataType::FLOAT64;
  /// The character between cells, or 0 for whichever of a tab, ';' and ',' the file has.
  char separator = 0;
  /// '.' or ',', or 0.
  char decimal = 0;
  /// Whether a row of names comes before the numbers.
  std::optional<bool> header{};
  /// How many lines to leave out at the start.
  int64_t skipLines = 0;
};

/// Returns the table in a UTF-8 file. Blank rows and a title above the header are left out, and an empty cell is NaN.
TND_API Table loadCsv(const Source& source, const CsvOptions& options = {});

/// Writes a matrix, or a vector as one column, with the fewest digits that read back as the same values. A name that a
/// spreadsheet might take for a formula, a number or a date gets an apostrophe before it, which loadCsv takes off.
TND_API void saveCsv(const Target& target, const NDArray& values, const std::vector<std::string>& names = {});

}  // namespace tandem::io
