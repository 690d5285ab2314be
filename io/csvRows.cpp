#include "io/csvRows.h"

#include <csv.h>

#include <algorithm>
#include <new>

#include "array/fail.h"

namespace tandem::internal {
namespace {

// Each cell of a row takes 32 bytes, even if it is empty.
constexpr size_t kMostCells = 1 << 22;

class Parser {
 public:
  Parser(char separator, bool isLenient) {
    csv_init(&state_, isLenient ? 0 : CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&state_, separator);
    // It grows a cell's memory by this much at a time.
    csv_set_blk_size(&state_, 1 << 16);
  }
  ~Parser() { csv_free(&state_); }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  /// Each returns whether the row is now whole.
  bool addLine(std::string_view text, int64_t number) {
    if (row.line == 0) row.line = number;
    return check(csv_parse(&state_, text.data(), text.size(), addCell, endRow, this) == text.size());
  }
  bool finish() { return check(csv_fini(&state_, addCell, endRow, this) == 0); }

  void startRow() {
    row.cells.clear();
    row.line = 0;
    isWhole_ = false;
  }

  CsvRow row;

 private:
  // An exception must not pass through C.
  static void addCell(void* text, size_t size, void* self) noexcept {
    auto& parser = *static_cast<Parser*>(self);
    if (parser.row.cells.size() == kMostCells) {
      parser.isTooWide_ = true;
      return;
    }
    try {
      parser.row.cells.emplace_back(std::string_view(static_cast<const char*>(text), size));
    } catch (const std::bad_alloc&) {
      parser.isOutOfMemory_ = true;
    }
  }
  static void endRow(int /*terminator*/, void* self) noexcept { static_cast<Parser*>(self)->isWhole_ = true; }

  bool check(bool succeeded) {
    if (isOutOfMemory_ || (!succeeded && csv_error(&state_) != CSV_EPARSE)) throw std::bad_alloc();
    if (isTooWide_) fail(Status::FILE_ERROR, "line ", row.line, ": it has more cells than the limit of ", kMostCells);
    if (!succeeded) fail(Status::FILE_ERROR, "line ", row.line, ": a quote is misplaced, or never closed");
    return isWhole_;
  }

  csv_parser state_{};
  bool isWhole_ = false;
  bool isTooWide_ = false;
  bool isOutOfMemory_ = false;
};

// Returns the length of the first line, with its LF, CRLF or CR.
size_t lineLength(std::string_view text) {
  const auto end =
      static_cast<size_t>(std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
  return std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

}  // namespace

// The parser gets a line at a time, so that a row knows its line.
void forEachCsvRow(std::string_view text, char separator, int64_t skipLines, bool isLenient,
                   const std::function<bool(const CsvRow&)>& visit) {
  Parser parser(separator, isLenient);
  std::string_view line;
  bool isOneColumn = false;
  const auto deliver = [&] {
    // pandas writes "" for a missing value that is alone in its row.
    const bool isBlank = std::ranges::all_of(parser.row.cells, &std::string::empty) &&
                         !(isOneColumn && parser.row.cells.size() == 1 && line.starts_with('"'));
    if (!isBlank) isOneColumn = parser.row.cells.size() == 1;
    const bool goesOn = isBlank || visit(parser.row);
    parser.startRow();
    return goesOn;
  };
  for (int64_t number = 1; !text.empty(); ++number) {
    line = text.substr(0, lineLength(text));
    text.remove_prefix(line.size());
    if (number <= skipLines) continue;
    if (parser.addLine(line, number) && !deliver()) return;
    // libcsv reports no row for a line of blanks.
    if (parser.row.line == number && parser.row.cells.empty() &&
        line.find_first_not_of(" \t\r\n") == std::string_view::npos)
      parser.startRow();
  }
  if (parser.finish()) deliver();
}

std::string quotedCell(std::string_view text) {
  std::string cell(2 * text.size() + 2, '\0');
  cell.resize(csv_write(cell.data(), cell.size(), text.empty() ? "" : text.data(), text.size()));
  return cell;
}

}  // namespace tandem::internal
