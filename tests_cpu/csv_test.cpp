// CSV files as people save them.
#include <span>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Names = std::vector<std::string>;

io::Table load(std::string_view text, const io::CsvOptions& options = {}) {
  return io::loadCsv(std::as_bytes(std::span(text)), options);
}

std::string saved(const NDArray& values, const Names& names = {}) {
  std::vector<std::byte> bytes;
  io::saveCsv(&bytes, values, names);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

TEST(Csv, GivesOneTableHoweverItWasSaved) {
  for (const char* text : {
           "a,b c\n1.5,-2\n,4e1\n",
           "a,b c\r\n1.5,-2\r\nNA,40",
           "a,b c\r1.5,-2\rnan,+40\r",
           "\xEF\xBB\xBF\"a\",\"b c\"\n\"1.5\",\"-2\"\n\"\",\"40\"\n",
           "a;b c\n1,5;-2\n;40\n",
           "sep=;\na;b c\n1.5;-2\n#N/A;40\n",
           "a\tb c\n1,5\t-2\n\t40,0\n",
           "a,b c\n\"1,5\",-2\n,40\n",
           "\n\na, b c \n\n 1.5 , -2\n,\n  \n,40\n\n,\n",
           "Results of 2024\n\na,b c\n1.5,-2\n,40\n",
           "\"Results,\nin full\";\nSecond line;\n;\na;b c\n1,5;-2\n;40\n",
           ",,,\n,a,b c,\n,1.5,-2,\n,,40,\n",
       }) {
    SCOPED_TRACE(text);
    const io::Table table = load(text);
    EXPECT_EQ(table.names, (Names{"a", "b c"}));
    EXPECT_EQ(table.values.shape(), (Shape{2, 2}));
    EXPECT_TRUE(holds(table.values, {1.5, -2, kNaN, 40}));
  }
}

TEST(Csv, NeedsNoHeaderAndNoRows) {
  EXPECT_TRUE(holds(load("1,2\n3,4").values, {1, 2, 3, 4}));
  EXPECT_TRUE(load("A title\n1,2,3\n").names.empty());
  EXPECT_EQ(load("a;b\n").values.shape(), (Shape{0, 2}));
  EXPECT_EQ(load("A title\n\nx\n1\n2\n").names, Names{"x"});
  EXPECT_TRUE(holds(load("x\n1\n\"\"\n\n3\n").values, {1, kNaN, 3}));
  EXPECT_EQ(load(",x\n0,5\n").names, (Names{"", "x"}));
}

TEST(Csv, NamesTheLineAndTheCause) {
  const std::pair<std::string_view, const char*> cases[] = {
      {"a,b\n1,2\n\n3,x\n", "line 4: 'x' in column 2 ('b') is not a number"},
      {"a,b\n1,x\n3,4\n", "line 2: 'x' in column 2"},
      {"a,b\nx,y\n3,4\n", "line 2: 'x' in column 1"},
      {"x\n#DIV/0!\n1\n", "line 2: '#DIV/0!' is not a number: mend it, or if it is the header"},
      {"1 2\n3 4\n", "line 2: '3 4' is not a number, and no row has one: set the separator"},
      {"1|2", "set the separator"},
      {",0,1\n0,5,6\n", "line 1: these may be numbers that name the columns"},
      {"1,x\n3,4\n", "line 1: it has both numbers and text"},
      {"a,b\n1,2\n3\n", "line 3: it has 1 cells, but line 1 has 2"},
      {"a,b\n1,2\n3,4,5\n", "line 3: it has 3 cells"},
      {"a;b\n1,234;5\n", "line 2: the ',' in '1,234' may be a decimal mark, or group thousands"},
      {"a;b\n1.234;5\n", "line 2: the '.' in '1.234' may be"},
      {"a;b\n1,5;1.234\n", "as the decimal mark is ','"},
      {"x\n1,5\n2,25\n", "line 2: this may be one column with decimal commas"},
      {"a,b\n\"1,2\n3,4\n", "line 2: a quote is misplaced, or never closed"},
      {"a\n9007199254740993\n", "more digits than float64 holds"},
      {"a\n1e999\n", "does not fit in float64"},
      {"gr\xF6\xDF"
       "e\n1\n",
       "is not UTF-8"},
      {{"\xFF\xFE"
        "1\0",
        4},
       "UTF-16"},
      {"\n \n", "it has no rows"},
  };
  for (const auto& [text, words] : cases) EXPECT_ERROR(FILE_ERROR, words, load(text));
}

TEST(Csv, TakesOptionsWhereAFileIsAmbiguous) {
  EXPECT_TRUE(holds(load("a;b\n1,250;5\n", {.decimal = ','}).values, {1.25, 5}));
  EXPECT_TRUE(holds(load("x\n1,5\n", {.separator = ';'}).values, {1.5}));
  EXPECT_TRUE(holds(load("1 2\n3 4\n", {.separator = ' '}).values, {1, 2, 3, 4}));
  EXPECT_EQ(load("2020,2021\n1,2\n", {.header = true}).names, (Names{"2020", "2021"}));
  EXPECT_EQ(load("from,me\na,b\n1,2\n", {.skipLines = 1}).names, (Names{"a", "b"}));
  const io::Table some =
      load("Title\nname,b,a\n\"Lee; A.\",1,9007199254740993\n", {.columns = {"a", "b"}, .dtype = INT64});
  EXPECT_TRUE(holds(some.column("a"), {9007199254740993}));
  EXPECT_TRUE(holds(some.column("b"), {1}));
  EXPECT_ERROR(BAD_INPUT, "0 columns named 'name'", some.column("name"));
  EXPECT_ERROR(FILE_ERROR, "0 columns named 'c'", load("a,b\n1,2\n", {.columns = {"a", "c"}}));
  EXPECT_ERROR(FILE_ERROR, "'1.5' in column 1 does not fit in int8", load("1.5\n", {.dtype = INT8}));
  EXPECT_ERROR(FILE_ERROR, "is missing", load("1,\n2,3\n", {.dtype = INT8}));
}

TEST(Csv, ReadsBackWhatItWrote) {
  const NDArray values = NDArrayFactory::create<double>({3, 2}, {0.1, -0.0, kNaN, kNaN, 6e4, -kInf});
  for (const DataType type : kAllTypes) {
    const NDArray x = values.cast(type).transpose();
    EXPECT_TRUE(identical(load(saved(x), {.dtype = type}).values, x)) << type;
  }
  const NDArray extremes = vectorOf({0x1p-1074, 0x1.fffffffffffffp1023, 0x1p60, 1e22, 1.234});
  EXPECT_TRUE(identical(load(saved(extremes, {"x"})).column("x"), extremes));
  EXPECT_ERROR(BAD_SHAPE, "1 names for 2 columns", saved(values, {"a"}));
}

TEST(Csv, KeepsNamesAsTextForASpreadsheet) {
  EXPECT_EQ(saved(counting({1, 4}), {"=1+1", "2020", "a\"b", "SEPT2"}),
            "\"'=1+1\",\"'2020\",\"a\"\"b\",\"'SEPT2\"\n0,1,2,3\n");
  const Names names{"@x", "-y", "'z", "true", "nan", "a;b\tc,d\ne", " x ", "größe", "NA"};
  const std::string text = saved(counting({1, 9}), names);
  EXPECT_TRUE(text.starts_with("\xEF\xBB\xBF"));
  EXPECT_EQ(load(text).names, names);
}

}  // namespace
}  // namespace tandem::testing
