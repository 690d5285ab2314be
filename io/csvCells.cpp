#include "io/csvCells.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "array/fail.h"
#include "array/typeTable.h"

namespace tandem::internal {
namespace {

using enum DataType;

bool isOneOf(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, cell) != words.end();
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }

// Returns the cell as std::from_chars reads numbers.
std::string plainNumber(std::string_view cell, char decimal) {
  if (isOneOf(cell, {"TRUE", "True", "true"})) return "1";
  if (isOneOf(cell, {"FALSE", "False", "false"})) return "0";
  std::string number(cell.starts_with('+') && !cell.starts_with("+-") ? cell.substr(1) : cell);
  for (char& c : number) c = c == decimal ? '.' : c == '.' ? ',' : c;
  return number;
}

template <class T>
std::errc parse(const std::string& number, T& value) {
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
  return end == number.data() + number.size() ? error : std::errc::invalid_argument;
}

template <class T>
std::string storeInteger(T value, DataType type, void* element) {
  T back = 0;
  const bool fits = convertIfItFits(dataTypeOf<T>, &value, type, element);
  // Narrower floats were asked for, and so is their rounding.
  if (isFloat(type) && type != FLOAT64) return "";
  if (fits && convertIfItFits(type, element, dataTypeOf<T>, &back) && back == value) return "";
  return type == FLOAT64 ? "has more digits than float64 holds: set dtype to an integer"
                         : text("does not fit in ", type);
}

// A spreadsheet runs what starts with one of =+-@, even after blanks. With a digit it may be a date, as MARCH1 is.
bool needsGuard(std::string_view name) {
  if (name.empty()) return false;
  std::string lower(name);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const auto startsLower = [&](std::string_view start) { return lower.starts_with(start); };
  const std::string_view months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                     "jul", "aug", "sep", "oct", "nov", "dec"};
  return isDigit(name[0]) || std::string_view("=+-@'.,($#% \t\r\n").find(name[0]) != std::string_view::npos ||
         isNumber(lower) || isMissing(name) || (isDigit(name.back()) && std::ranges::any_of(months, startsLower));
}

}  // namespace

bool isMissing(std::string_view cell) {
  return isOneOf(cell, {"", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None"});
}

bool isNumber(std::string_view cell) {
  double value = 0;
  return parse(plainNumber(cell, cell.find(',') != std::string_view::npos ? ',' : '.'), value) !=
         std::errc::invalid_argument;
}

bool mayGroupThousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
         std::ranges::count_if(cell, isDigit) + 1 == std::ssize(cell);
}

std::string storeCell(std::string_view cell, char decimal, DataType type, void* element) {
  const std::string number = isMissing(cell) ? "nan" : plainNumber(cell, decimal);
  // -0 is no integer.
  if (int64_t value = 0; parse(number, value) == std::errc() && value != 0 && sizeOf(type) != 2)
    return storeInteger(value, type, element);
  if (uint64_t value = 0; parse(number, value) == std::errc() && value > INT64_MAX)
    return storeInteger(value, type, element);
  double value = 0;
  float single = 0;
  const std::errc error = parse(number, value);
  if (error == std::errc::invalid_argument)
    return isNumber(cell) ? text("is not a number, as the decimal mark is '", decimal, "'") : "is not a number";
  if (!isFloat(type) && std::isnan(value)) return text("is missing, which ", type, " cannot hold");
  // Reading a float as a double would round it twice.
  if (type == FLOAT32 && parse(number, single) == std::errc()) value = single;
  double back = 0;
  const bool fits = error == std::errc() && convertIfItFits(FLOAT64, &value, type, element);
  if (fits) convertElement(type, element, FLOAT64, &back);
  const bool isKept = isFloat(type) ? std::isinf(back) == std::isinf(value) : back == value && std::abs(value) < 0x1p53;
  return fits && isKept ? "" : text("does not fit in ", type);
}

std::string guardedName(const std::string& name) { return needsGuard(name) ? '\'' + name : name; }

std::string unguardedName(const std::string& cell) {
  return cell.starts_with('\'') && needsGuard(std::string_view(cell).substr(1)) ? cell.substr(1) : cell;
}

}  // namespace tandem::internal
