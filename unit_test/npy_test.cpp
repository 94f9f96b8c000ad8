// Reading and writing .npy files.
#include "support/npy.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace {

using support::Complex;
using support::NpyBatch;
using support::ScalarKind;
using namespace std::string_literals;

struct Npy : testing::Test {
  std::string path = testing::TempDir() + "kobalt_" + std::to_string(getpid()) + ".npy";

  ~Npy() override { std::filesystem::remove(path); }

  static std::string file(const std::string& type, const std::string& shape,
                          const std::string& data, const std::string& fortran = "False",
                          char version = 1) {
    const std::string header =
        "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
    return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
           std::string(version == 1 ? 1 : 3, '\0') + header + data;
  }

  [[nodiscard]] NpyBatch load(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return NpyBatch(path);
  }

  [[nodiscard]] std::string complaint(const std::string& bytes) const {
    try {
      static_cast<void>(load(bytes));
    } catch (const std::runtime_error& error) {
      return std::string(error.what()).substr(path.size() + 2);
    }
    return "(accepted)";
  }
};

TEST_F(Npy, ReadsAShareInEitherOrder) {
  for (const bool fortran : {false, true}) {
    static_cast<void>(
        load(file("'|u1'", "(5, 1, 2)", "\0\1\2\3\4\5\6\7\10\11"s, fortran ? "True" : "False")));
    const NpyBatch last(path, {1, 2});
    EXPECT_EQ(last.first(), 3);
    EXPECT_EQ(last.count(), 2);
    EXPECT_EQ(last.matrix(0).entries,
              (fortran ? std::vector<Complex>{3, 8} : std::vector<Complex>{6, 7}));
    EXPECT_EQ(NpyBatch(path, {6, 7}).count(), 0);
  }
}

TEST_F(Npy, ReadsEachTypeInBothByteOrders) {
  const auto only = [&](const std::string& type, const std::string& data) {
    return load(file("'" + type + "'", "(1, 1)", data)).matrix(0)(0, 0);
  };
  EXPECT_EQ(only("|i1", "\xfe"), -2.0);
  EXPECT_EQ(only("|u1", "\xfe"), 254.0);
  EXPECT_EQ(only("|b1", "\1"), 1.0);
  EXPECT_EQ(only("<i2", "\0\xff"s), -256.0);
  EXPECT_EQ(only(">i2", "\0\xff"s), 255.0);
  EXPECT_EQ(only(">i4", "\xff\xff\xff\xfd"), -3.0);
  EXPECT_EQ(only("<u8", "\0\0\0\0\0\0\0\x80"s), 0x1p63);
  EXPECT_EQ(only("<f2", "\0\xbe"s), -1.5);
  EXPECT_EQ(only("<f2", "\1\0"s), 0x1p-24);
  EXPECT_EQ(only(">f4", "\x3f\xc0\0\0"s), 1.5);
  EXPECT_EQ(only("<f8", "\0\0\0\0\0\0\xf8\x3f"s), 1.5);
  EXPECT_EQ(only(">c8", "\x3f\xc0\0\0\xc0\0\0\0"s), Complex(1.5, -2));
}

TEST_F(Npy, ReadsBothOrdersAndAllVersions) {
  const std::string data = "\0\1\2\3\4\5\6\7\10\11\12\13"s;
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(load(file("'|u1'", "(2, 3, 2)", data, "False", version)).matrix(1)(1, 0), 8.0);
    EXPECT_EQ(load(file("'|u1'", "(2, 3, 2)", data, "True", version)).matrix(1)(1, 0), 3.0);
  }
  const NpyBatch single = load(file("'|u1'", "(3, 4)", data, "True"));
  EXPECT_TRUE(single.is_single_matrix());
  EXPECT_EQ(single.kind(), ScalarKind::float64);
  EXPECT_EQ(single.matrix(0)(1, 2), 7.0);
}

TEST_F(Npy, NamesWhatIsWrong) {
  EXPECT_EQ(complaint(""), "not a NumPy .npy file (write one with numpy.save)");
  EXPECT_EQ(complaint("1.0, 2.0\n3.0, 4.0\n"), "not a NumPy .npy file (write one with numpy.save)");
  for (const char* start : {"PK\3\4", "PK\5\6"}) {  // The second is an empty archive.
    EXPECT_EQ(
        complaint(start + std::string(18, '\0')),
        "a zip archive, as a NumPy .npz file is (unzip it, and pass one of the .npy files inside)");
  }
  EXPECT_EQ(complaint(file("'<f8'", "(2, 2)", "short")),
            "truncated: the array that its header describes needs 32 bytes, but 5 are left");
  EXPECT_EQ(complaint(file("'<f8'", "(99999999999999999, 1000, 1000)", "")),
            "its header claims more data than any file holds");
  EXPECT_EQ(complaint(file("'<f8'", "(4,)", "")),
            "its shape is (4,), not (rows, columns) or (batch, rows, columns)");
  EXPECT_EQ(complaint(file("'<f8'", "(-1, 2)", "")),
            "its header's 'shape' is not a tuple of sizes");
  EXPECT_EQ(complaint(file("[('x', '<f8')]", "(1, 1)", "")),
            "its header's 'descr' is not a plain number type");
  EXPECT_EQ(complaint(file("'|O'", "(1, 1)", "")),
            "its type '|O' is not an integer, float16, 32 or 64, or complex64 or 128");
  EXPECT_EQ(complaint(file("'<f8'", "(1, 1)", "", "False", 4)),
            ".npy format version 4 is not one of 1 to 3");
}

TEST_F(Npy, RefusesEveryTruncation) {
  const std::string whole = file("'<i2'", "(2, 2)", "abcdefgh");
  EXPECT_EQ(complaint(whole), "(accepted)");
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_NE(complaint(whole.substr(0, length)), "(accepted)") << length;
  }
}

TEST_F(Npy, ReadsBackWhatItWrites) {
  const std::vector<std::complex<float>> values{{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12}};
  support::write_npy(path, ScalarKind::complex64, {1, 2, 3}, values.data());
  EXPECT_EQ(std::filesystem::file_size(path) % 64, 48U);
  EXPECT_EQ(NpyBatch(path).kind(), ScalarKind::complex64);
  EXPECT_EQ(NpyBatch(path).matrix(0)(1, 0), Complex(7, 8));
  EXPECT_THROW(support::write_npy(path + "/x", ScalarKind::complex64, {6}, values.data()),
               std::runtime_error);
}

}  // namespace
