#include "io/NpyHeader.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <utility>

#include "array/fail.h"
#include "array/typeTable.h"
#include "io/formats.h"

namespace tandem::internal {
namespace {

// NumPy's name for a dtype without its byte order, such as "f4". It has none for bfloat16.
std::string typeCode(const TypeRow& row) {
  if (row.type == DataType::BFLOAT16) return "";
  return "buifc"[static_cast<int>(row.kind)] + std::to_string(row.size);
}

// Reads the few Python literals that a header holds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) failExpecting(text('\'', token, '\''));
  }

  void expectEnd() {
    skipSpace();
    if (!rest_.empty()) failExpecting("its end");
  }

  std::string_view string() {
    accept("u");
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) failExpecting("a string");
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) failExpecting("True or False");
    return false;
  }

  // Calls `item` for each entry of a list that ends with `close`; a comma may follow the last.
  template <class Item>
  void items(std::string_view close, const Item& item) {
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

  int64_t integer() {
    skipSpace();
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc()) failExpecting("a 64-bit integer");
    rest_.remove_prefix(end - rest_.begin());
    accept("L");  // Python 2's long integers.
    return value;
  }

 private:
  void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  [[noreturn]] void failExpecting(const std::string& wanted) const {
    fail(Status::FILE_ERROR, "the header is damaged: expected ", wanted, " at ", excerpt(rest_));
  }

  std::string_view rest_;
};

void readDescr(Scanner& scanner, NpyHeader& header) {
  if (scanner.accept("[")) fail(Status::BAD_DATA_TYPE, "structured dtypes are not supported");
  const std::string_view descr = scanner.string();
  header.bigEndian = descr.starts_with('>');
  std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  // NumPy also takes a dtype's name, and the letter of its C type.
  constexpr std::string_view kLetters[] = {"?",   "b", "h", "i", "lqp", "B", "H", "I",
                                           "LQP", "e", "",  "f", "d",   "F", "D"};
  const auto* row = std::ranges::find_if(kTypeTable, [&](const TypeRow& one) {
    return code == typeCode(one) || descr == one.name ||
           (code.size() == 1 && kLetters[typeIndex(one.type)].find(code) != std::string_view::npos);
  });
  if (row == kTypeTable.end() || row->type == DataType::BFLOAT16) {
    fail(Status::BAD_DATA_TYPE, "dtype ", excerpt(descr),
         " is not supported; only bools, integers, floats of up to 64 bits and pairs of those are");
  }
  header.type = row->type;
}

}  // namespace

NpyHeader NpyHeader::parse(std::string_view text) {
  NpyHeader header;
  std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
  Scanner scanner(text);
  scanner.expect("{");
  scanner.items("}", [&] {
    const std::string_view key = scanner.string();
    if (missing.erase(key) == 0) fail(Status::FILE_ERROR, "the header has an unknown or repeated key ", excerpt(key));
    scanner.expect(":");
    if (key == "descr") {
      readDescr(scanner, header);
    } else if (key == "fortran_order") {
      header.fortranOrder = scanner.boolean();
    } else {
      scanner.expect("(");
      scanner.items(")", [&] { header.extents.push_back(scanner.integer()); });
    }
  });
  scanner.expectEnd();
  if (!missing.empty()) fail(Status::FILE_ERROR, "the header has no '", *missing.begin(), "'");
  return header;
}

std::string NpyHeader::toString() const {
  const TypeRow& row = rowOf(type);
  if (typeCode(row).empty())
    fail(Status::BAD_DATA_TYPE, "the format has no ", type, "; cast the array to float32 first");
  std::string shape;
  for (const int64_t extent : extents) shape += text(shape.empty() ? "" : ", ", extent);
  return text("{'descr': '",
              row.size == 1 ? '|'
              : bigEndian   ? '>'
                            : '<',
              typeCode(row), "', 'fortran_order': ", fortranOrder ? "True" : "False", ", 'shape': (", shape,
              extents.size() == 1 ? "," : "", "), }");
}

}  // namespace tandem::internal
