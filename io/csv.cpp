// Finding the table of numbers among a CSV file's rows, and writing one.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/io/csv.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "array/Coherence.h"
#include "io/csvCells.h"
#include "io/csvRows.h"
#include "io/formats.h"
#include "io/json.h"

namespace tandem {
namespace internal {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
// The separator and the header are looked for in so many rows.
constexpr size_t kFirstRows = 100;

void checkIsReal(DataType type) {
  if (isComplex(type)) fail(Status::BAD_DATA_TYPE, "CSV has no ", type, ": give each part a column of its own");
}

template <class... Parts>
[[noreturn]] void failAt(int64_t line, const Parts&... cause) {
  fail(Status::FILE_ERROR, "line ", line, ": ", cause...);
}

bool isText(const std::string& cell) { return !isMissing(cell) && !isNumber(cell); }
int64_t filledCells(const CsvRow& row) { return std::ssize(row.cells) - std::ranges::count(row.cells, ""); }

// Which decimal marks the cells show.
class DecimalMarks {
 public:
  void add(const std::string& cell, int64_t line) {
    for (Mark& mark : marks_) {
      if (mark.isCertain || cell.find(mark.character) == std::string::npos || !isNumber(cell)) continue;
      mark.isCertain = !mayGroupThousands(cell, mark.character);
      if (mark.line == 0) mark.line = line, mark.example = cell;
    }
  }

  // Files with semicolons come from places where a point may group thousands.
  char decimal(char separator) const {
    const auto& [point, comma] = marks_;
    if (point.isCertain || comma.isCertain)
      return point.isCertain && (!comma.isCertain || point.line <= comma.line) ? '.' : ',';
    if (const Mark& doubtful = comma.line != 0 ? comma : point;
        doubtful.line != 0 && (comma.line != 0 || separator == ';')) {
      failAt(doubtful.line, "the '", doubtful.character, "' in ", excerpt(doubtful.example),
             " may be a decimal mark, or group thousands: set decimal, or save the numbers without grouping");
    }
    return '.';
  }

 private:
  struct Mark {
    char character;
    bool isCertain = false;
    int64_t line = 0;
    std::string example{};
  };
  Mark marks_[2]{{'.'}, {','}};
};

class TableReader {
 public:
  TableReader(std::string_view text, const io::CsvOptions& options) : text_(text), options_(options) {
    if (text_.starts_with(kByteOrderMark)) text_.remove_prefix(kByteOrderMark.size());
    if (text_.find('\0') != std::string_view::npos)
      fail(Status::FILE_ERROR, "it has NUL bytes, as UTF-16 and binary files do: save it as CSV in UTF-8");
    separator_ = options.separator != 0 ? options.separator : findSeparator();
    findHeader(firstRows(separator_, false));
  }

  io::Table read() {
    const int64_t rows = survey();
    io::Table table{NDArrayFactory::empty({rows, std::ssize(columns_)}, options_.dtype), names()};
    const char decimal = options_.decimal != 0 ? options_.decimal : marks_.decimal(separator_);
    std::byte* element = Coherence::address(LaunchContext::cpu(), table.values);
    forEachDataRow([&](const CsvRow& row) {
      for (const size_t column : columns_) {
        if (const std::string problem = storeCell(row.cells[column], decimal, options_.dtype, element);
            !problem.empty())
          failCell(row, column, problem);
        element += sizeOf(options_.dtype);
      }
    });
    return table;
  }

 private:
  std::vector<CsvRow> firstRows(char separator, bool isLenient) const {
    std::vector<CsvRow> rows;
    forEachCsvRow(text_, separator, options_.skipLines, isLenient, [&](const CsvRow& row) {
      rows.push_back(row);
      return rows.size() < kFirstRows;
    });
    return rows;
  }

  // No number has a tab or a semicolon, so one that parts a number from another cell is the separator.
  char findSeparator() const {
    for (const char separator : {'\t', ';'}) {
      const std::vector<CsvRow> rows = firstRows(separator, true);
      const auto isParted = [&](const CsvRow& row) {
        return row.cells.size() > 1 && (rows.size() == 1 || std::ranges::any_of(row.cells, isNumber));
      };
      if (std::ranges::any_of(rows, isParted)) return separator;
    }
    return ',';
  }

  void findHeader(const std::vector<CsvRow>& rows) {
    if (rows.empty()) fail(Status::FILE_ERROR, "it has no rows");
    const auto start = options_.columns.empty() ? firstAfterTitle(rows) : rowWithColumns(rows);
    const bool hasText = std::ranges::any_of(start->cells, isText);
    const bool isHeader = options_.header.value_or(hasText || !options_.columns.empty());
    if (isHeader && !options_.header && options_.columns.empty() && std::ranges::any_of(start->cells, isNumber)) {
      failAt(start->line, "it has both numbers and text, such as ",
             excerpt(*std::ranges::find_if(start->cells, isText)),
             ": set header if it is the header, or skip lines if it is a title");
    }
    if (!isHeader && start != rows.begin() && options_.separator == 0 && separator_ == ',' &&
        start->cells.size() == 2) {
      failAt(start->line,
             "this may be one column with decimal commas, or two with a title: set the separator to ';' or ','");
    }
    if (isHeader && options_.columns.empty()) checkLoneName(rows, start);
    if (!options_.header && !isHeader && numbersColumns(*start))
      failAt(start->line, "these may be numbers that name the columns, as pandas writes them: set header");
    first_ = *start;
    hasHeader_ = isHeader;
  }

  // In one column, a title looks like a header above a bad cell. So do the rows of a file with another separator.
  static void checkLoneName(const std::vector<CsvRow>& rows, std::vector<CsvRow>::const_iterator header) {
    if (filledCells(*header) > 1) return;
    const std::string& name = *std::ranges::max_element(header->cells);
    const bool followsText = header != rows.begin() && header[-1].line + 1 == header->line;
    const bool isLast = header + 1 == rows.end();
    if (isLast && (header != rows.begin() || name.find_first_of("0123456789+-.") == 0))
      failAt(header->line, excerpt(name),
             " is not a number, and no row has one: set the separator if it is not ',', ';' or a tab");
    if (followsText)
      failAt(header->line, excerpt(name), " is not a number: mend it, or if it is the header, skip the lines above it");
  }

  // Whether the cells are "", "0", "1" and so on.
  static bool numbersColumns(const CsvRow& row) {
    for (size_t at = 1; at < row.cells.size(); ++at) {
      if (row.cells[at] != std::to_string(at - 1)) return false;
    }
    return row.cells.size() > 1 && row.cells[0].empty();
  }

  static std::vector<CsvRow>::const_iterator firstAfterTitle(const std::vector<CsvRow>& rows) {
    auto start = rows.begin();
    while (start + 1 != rows.end() && isTitle(*start, start[1])) ++start;
    return start;
  }

  // A title has text. Above a header it is narrower than that, or one cell. Above numbers it is only the first cell of
  // several, as a header may lack some names.
  static bool isTitle(const CsvRow& row, const CsvRow& next) {
    if (std::ranges::none_of(row.cells, isText)) return false;
    const bool isAboveNames = std::ranges::any_of(next.cells, isText) && std::ranges::none_of(next.cells, isNumber);
    if (isAboveNames) return filledCells(row) == 1 || filledCells(row) < filledCells(next);
    return filledCells(row) == 1 && !row.cells[0].empty() && filledCells(next) > 1;
  }

  std::vector<CsvRow>::const_iterator rowWithColumns(const std::vector<CsvRow>& rows) const {
    const auto namesIn = [&](const CsvRow& row) {
      return std::ranges::count_if(options_.columns,
                                   [&](const std::string& name) { return !placesOf(name, row).empty(); });
    };
    return std::ranges::max_element(rows, {}, namesIn);
  }

  static std::vector<size_t> placesOf(const std::string& name, const CsvRow& header) {
    std::vector<size_t> places;
    for (size_t at = 0; at < header.cells.size(); ++at) {
      if (unguardedName(header.cells[at]) == name) places.push_back(at);
    }
    return places;
  }

  void forEachDataRow(const std::function<void(const CsvRow&)>& visit) const {
    forEachCsvRow(text_, separator_, first_.line - 1, false, [&](const CsvRow& row) {
      if (!hasHeader_ || row.line > first_.line) visit(row);
      return true;
    });
  }

  // Chooses the columns, notes the decimal marks and returns the number of rows. Columns at the edges that have neither
  // a name nor a value are a spreadsheet's margins.
  int64_t survey() {
    for (const std::string& name : options_.columns) {
      const std::vector<size_t> places = placesOf(name, first_);
      if (places.size() != 1) failAt(first_.line, "the header has ", places.size(), " columns named '", name, "'");
      columns_.push_back(places[0]);
    }
    size_t first = SIZE_MAX;
    size_t end = 0;
    const auto addRow = [&](const CsvRow& row) {
      for (size_t at = 0; at < row.cells.size(); ++at) {
        if (row.cells[at].empty()) continue;
        if (at >= first_.cells.size()) failWidth(row);
        first = std::min(first, at);
        end = std::max(end, at + 1);
      }
    };
    addRow(first_);
    int64_t rows = 0;
    forEachDataRow([&](const CsvRow& row) {
      ++rows;
      addRow(row);
      for (size_t at = 0; at < row.cells.size(); ++at) {
        if (columns_.empty() || std::ranges::count(columns_, at) > 0) marks_.add(row.cells[at], row.line);
      }
      shortest_ = std::min(shortest_, row.cells.size());
    });
    if (columns_.empty()) {
      columns_.resize(end - first);
      std::iota(columns_.begin(), columns_.end(), first);
    }
    // Nothing is allocated for cells that the file lacks.
    if (shortest_ < end)
      forEachDataRow([&](const CsvRow& row) {
        if (row.cells.size() < end) failWidth(row);
      });
    return rows;
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (size_t at = 0; hasHeader_ && at < columns_.size(); ++at) {
      all.push_back(unguardedName(first_.cells[columns_[at]]));
      if (!isUtf8(all.back()))
        failAt(first_.line, "the name ", excerpt(all.back()), " is not UTF-8: save the file as CSV in UTF-8");
    }
    return all;
  }

  [[noreturn]] void failWidth(const CsvRow& row) const {
    failAt(row.line, "it has ", row.cells.size(), " cells, but line ", first_.line, " has ", first_.cells.size());
  }

  [[noreturn]] void failCell(const CsvRow& row, size_t column, const std::string& problem) const {
    const std::string name = hasHeader_ ? text(" (", excerpt(first_.cells[column]), ')') : "";
    const bool mayBeLabel = hasHeader_ && options_.columns.empty() && isText(row.cells[column]);
    failAt(row.line, excerpt(row.cells[column]), " in column ", column + 1, name, ' ', problem,
           mayBeLabel ? ": mend it, or name the columns to read" : "");
  }

  std::string_view text_;
  const io::CsvOptions& options_;
  char separator_;
  /// The header, or without one the first row of numbers.
  CsvRow first_;
  bool hasHeader_ = false;
  std::vector<size_t> columns_;
  size_t shortest_ = SIZE_MAX;
  DecimalMarks marks_;
};

void checkOptions(const io::CsvOptions& options) {
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',')
    fail(Status::BAD_PARAMS, "the decimal mark must be '.' or ','");
  if (options.separator == '"' || options.separator == '\n' || options.separator == '\r')
    fail(Status::BAD_PARAMS, "the separator cannot be a quote or a line's end");
  if (options.skipLines < 0) fail(Status::BAD_PARAMS, "the lines to skip cannot be ", options.skipLines);
  if (options.header == false && !options.columns.empty()) fail(Status::BAD_PARAMS, "columns by name need a header");
}

std::string headerOf(const std::vector<std::string>& names) {
  std::string line;
  for (const std::string& name : names) {
    if (!isUtf8(name) || name.find('\0') != std::string::npos)
      fail(Status::BAD_INPUT, "the name ", excerpt(name), " is not UTF-8, or has a NUL character");
    if (name.empty()) fail(Status::BAD_INPUT, "a column's name is empty");
    line += quotedCell(guardedName(name)) + (&name == &names.back() ? '\n' : ',');
  }
  // Spreadsheets take a file for UTF-8 only with this mark.
  const bool isAscii = std::ranges::all_of(line, [](char c) { return static_cast<unsigned char>(c) < 128; });
  return isAscii ? line : std::string(kByteOrderMark) + line;
}

template <class T>
void writeRows(Output& output, const NDArray& matrix) {
  const int64_t columns = matrix.sizeAt(1);
  const int64_t step = std::max<int64_t>((1 << 16) / columns, 1);
  for (int64_t first = 0; first < matrix.sizeAt(0); first += step) {
    std::string lines;
    for (int64_t count = 0; const T value : matrix.slice({Slice{first, first + step}}).toVector<T>()) {
      char digits[32];
      lines.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
      lines += ++count % columns == 0 ? '\n' : ',';
    }
    output.write(lines);
  }
}

}  // namespace

io::Table readCsv(std::string_view text, const io::CsvOptions& options) {
  checkOptions(options);
  checkIsReal(options.dtype);
  return TableReader(text, options).read();
}

}  // namespace internal

namespace io {

using namespace internal;

NDArray Table::column(std::string_view name) const {
  if (const auto count = std::ranges::count(names, name); count != 1)
    fail(Status::BAD_INPUT, "column: the table has ", count, " columns named '", name, "'");
  return values.slice({Slice{}, std::ranges::find(names, name) - names.begin()});
}

void saveCsv(const Target& target, const NDArray& values, const std::vector<std::string>& names) {
  saveWith("saveCsv", target, [&](Output& output) {
    if (values.rankOf() != 1 && (values.rankOf() != 2 || values.sizeAt(1) == 0))
      fail(Status::BAD_SHAPE, "the values must be a vector, or a matrix with columns, but have shape ", values.shape());
    const NDArray matrix = values.rankOf() == 2 ? values : values.slice({Slice{}, Index::newAxis()});
    if (!names.empty() && std::ssize(names) != matrix.sizeAt(1))
      fail(Status::BAD_SHAPE, "there are ", names.size(), " names for ", matrix.sizeAt(1), " columns");
    const DataType type = values.dataType();
    checkIsReal(type);
    output.write(headerOf(names));
    (type == DataType::FLOAT64  ? writeRows<double>
     : isFloat(type)            ? writeRows<float>
     : type == DataType::UINT64 ? writeRows<uint64_t>
                                : writeRows<int64_t>)(output, matrix);
  });
}

}  // namespace io
}  // namespace tandem
