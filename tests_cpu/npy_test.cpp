// Damaged files and failed saves. numpy_files.py checks good files against NumPy itself.
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using namespace std::string_literals;
namespace fs = std::filesystem;

class Npy : public ::testing::Test {
 protected:
  Npy() { fs::create_directories(folder_); }
  ~Npy() override { fs::remove_all(folder_); }

  NDArray loadBytes(const std::string& bytes) const {
    std::ofstream(path_, std::ios::binary) << bytes;
    return io::loadNpy(path_);
  }

  NDArray loadWith(const std::string& header, const std::string& data = "") const {
    return loadBytes("\x93NUMPY\1\0"s + static_cast<char>(header.size()) + static_cast<char>(header.size() >> 8) +
                     header + data);
  }

  NDArray loadShape(const std::string& descr, const std::string& shape) const {
    return loadWith("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}");
  }

  fs::path folder_ = fs::temp_directory_path() / ("tandem-npy-" + std::to_string(getpid()));
  fs::path path_ = folder_ / "données {0} %s 'x'.npy";
};

TEST_F(Npy, ReadsABigEndianFortranFile) {
  std::string data;
  for (const char value : {1, 4, 2, 5, 3, 6}) data += "\0\0\0"s + value;
  const NDArray a = loadWith("{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3), }\n", data);
  EXPECT_TRUE(identical(a, counting({2, 3}, INT32, 1)));
  EXPECT_EQ(a.ordering(), 'f');
}

TEST_F(Npy, ReadsHeadersAsOtherWritersSpellThem) {
  for (const char* header : {R"({"shape":(2,),"fortran_order":False,"descr":"u1"})",
                             "{u'descr': u'<u1', 'fortran_order': False, 'shape': (2L,), }  \r\n",
                             " { 'descr' : '=u1' ,\n'fortran_order' : False , 'shape' : ( 2 ) }"}) {
    EXPECT_TRUE(identical(loadWith(header, "\1\2 and whatever follows"), vectorOf<uint8_t>({1, 2}))) << header;
  }
}

TEST_F(Npy, SavesTheLogicalElementsOfAnyView) {
  const NDArray a = counting({4, 5}, FLOAT16);
  const NDArray wide = counting({1000}, FLOAT64).broadcastTo({1, 5000, 1000});
  for (const NDArray& view : {a, a.transpose(), a.slice({Slice{.step = -2}, 1}), a.slice({1}).broadcastTo({2, 5}),
                              a.slice({1, 1}), NDArray(), wide}) {
    io::saveNpy(path_, view);
    EXPECT_TRUE(identical(io::loadNpy(path_), view));
  }
}

TEST_F(Npy, RefusesEveryTruncationOfAFile) {
  io::saveNpy(path_, counting({2, 3}));
  for (auto size = fs::file_size(path_); size-- > 1;) {
    fs::resize_file(path_, size);
    EXPECT_ERROR(FILE_ERROR, "loadNpy: " + path_.string() + ": the file is truncated", io::loadNpy(path_)) << size;
  }
}

TEST_F(Npy, NamesWhatIsWrongWithAFile) {
  EXPECT_ERROR(FILE_ERROR, "No such file", io::loadNpy(folder_ / "missing.npy"));
  EXPECT_ERROR(FILE_ERROR, "it is a folder", io::loadNpy(folder_));
  ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
  EXPECT_ERROR(FILE_ERROR, "not a regular file", io::loadNpy(folder_ / "pipe"));
  EXPECT_ERROR(FILE_ERROR, "the file is empty", loadBytes(""));
  EXPECT_ERROR(FILE_ERROR, "not a .npy file", loadBytes("1,2,3\n4,5,6\n"));
  EXPECT_ERROR(FILE_ERROR, "zip archive", loadBytes("PK\3\4......"));
  EXPECT_ERROR(FILE_ERROR, "version 4.0", loadBytes("\x93NUMPY\4\0\0\0\0\0"s));
  EXPECT_ERROR(FILE_ERROR, "the header takes 4294967295 bytes", loadBytes("\x93NUMPY\2\0\xff\xff\xff\xff"s));
  EXPECT_ERROR(FILE_ERROR, "the limit is", loadBytes("\x93NUMPY\2\0\0\0\x20\0"s + std::string(2 << 20, ' ')));
  EXPECT_ERROR(FILE_ERROR, "has no 'shape'", loadWith("{'descr': '<f4', 'fortran_order': False}"));
  EXPECT_ERROR(FILE_ERROR, "unknown or repeated key 'descr'", loadWith("{'descr': '<f4', 'descr': '<f8'}"));
  EXPECT_ERROR(FILE_ERROR, "expected True or False", loadWith("{'fortran_order': 1}"));
  EXPECT_ERROR(FILE_ERROR, "expected a string", loadWith("{'descr"));
  EXPECT_ERROR(FILE_ERROR, "expected a 64-bit integer", loadShape("'<f4'", "(99999999999999999999,)"));
  EXPECT_ERROR(FILE_ERROR, "takes 4000000000000000 bytes, but only 0 are left",
               loadShape("'<f4'", "(1000000000000000,)"));
  EXPECT_ERROR(BAD_SHAPE, "overflows", loadShape("'<f4'", "(4294967296, 4294967296)"));
  EXPECT_ERROR(BAD_SHAPE, "negative extent", loadShape("'<f4'", "(-1,)"));
  for (const char* descr : {"'|O'", "'<c32'", "'<U3'", "'<f16'", "'<'", "[('a', '<f4')]"}) {
    EXPECT_ERROR(BAD_DATA_TYPE, "not supported", loadShape(descr, "()")) << descr;
  }
}

TEST_F(Npy, AFailedSaveLeavesTheOldFileAndNothingElse) {
  const NDArray old = counting({3});
  io::saveNpy(path_, old);
  EXPECT_ERROR(BAD_DATA_TYPE, "cast the array to float32", io::saveNpy(path_, old.cast(BFLOAT16)));
  EXPECT_ERROR(FILE_ERROR, "No such file", io::saveNpy(folder_ / "missing" / "a.npy", old));
  EXPECT_ERROR(FILE_ERROR, "Is a directory", io::saveNpy(folder_, old));

  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{1000, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const NDArray large = counting({1000});
  const ::testing::AssertionResult results[] = {
      fails(Status::FILE_ERROR, "File too large", [&] { io::saveNpy(path_, large); }),
      fails(Status::FILE_ERROR, "File too large", [&] { io::saveNpz(path_, {{"a", large}}); }),
      fails(Status::FILE_ERROR, "File too large", [&] { io::saveSafetensors(path_, {{"a", large}}); })};
  setrlimit(RLIMIT_FSIZE, &limit);
  std::ignore = std::signal(SIGXFSZ, handler);
  for (const auto& result : results) EXPECT_TRUE(result);
  EXPECT_TRUE(identical(io::loadNpy(path_), old));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(Npy, SavingKeepsALinkAndThePermissions) {
  io::saveNpy(path_, 1);
  fs::permissions(path_, fs::perms(0640));
  fs::create_symlink(path_, folder_ / "link.npy");
  io::saveNpy(folder_ / "link.npy", 2);
  EXPECT_TRUE(holds(io::loadNpy(path_), {2}));
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms(0640));
  fs::create_symlink("new.npy", folder_ / "ahead.npy");
  io::saveNpy(folder_ / "ahead.npy", 3);
  EXPECT_TRUE(holds(io::loadNpy(folder_ / "new.npy"), {3}));
}

}  // namespace
}  // namespace tandem::testing
