#include "support/npy.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <regex>
#include <stdexcept>

namespace support {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint64_t longest_header = 10000;  // NumPy's own limit

[[noreturn]] void refuse(const std::string& why) { throw std::runtime_error(why); }

std::uint64_t unsigned_at(const char* bytes, int count, bool big_endian) {
  std::uint64_t value = 0;
  for (int i = 0; i < count; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : count - 1 - i]);
  }
  return value;
}

int bytes_of(ScalarKind kind) { return (is_single(kind) ? 4 : 8) * (is_complex(kind) ? 2 : 1); }

double from_half(std::uint64_t bits) {
  const int field = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double size = std::ldexp(field == 0 ? 2 * fraction : 1024 + fraction, field - 25);
  if (field == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

/// The part of `key`'s value that the group in `pattern` matches.
std::string header_value(const std::string& header, const std::string& key,
                         const std::string& pattern, const std::string& expected) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex("['\"]" + key + "['\"] *: *" + pattern))) {
    refuse("its header's '" + key + "' is not " + expected);
  }
  return match[1];
}

}  // namespace

NpyBatch::NpyBatch(const std::string& path, Share share) {
  try {
    read(path, share);
  } catch (const std::runtime_error& error) {
    refuse(path + ": " + error.what());
  }
}

void NpyBatch::read(const std::string& path, Share share) {
  std::error_code error;
  std::uint64_t left = std::filesystem::file_size(path, error);
  if (error) refuse(error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse(std::strerror(errno));
  const auto require = [&](std::uint64_t bytes, const std::string& what) {
    if (bytes > left) {
      refuse("truncated: " + what + " needs " + std::to_string(bytes) + " bytes, but " +
             std::to_string(left) + " are left");
    }
  };
  const auto take = [&](std::uint64_t bytes, const std::string& what) {
    require(bytes, what);
    left -= bytes;
    std::vector<char> piece(bytes);
    if (!file.read(piece.data(), static_cast<std::streamsize>(bytes))) refuse("cannot be read");
    return piece;
  };

  const std::vector<char> start =
      take(std::min<std::uint64_t>(left, magic.size()), "the signature");
  const std::string_view signature(start.data(), start.size());
  if (signature.starts_with("PK\3\4") || signature.starts_with("PK\5\6")) {
    refuse(
        "a zip archive, as a NumPy .npz file is (unzip it, and pass one of the .npy files inside)");
  }
  if (signature != magic) refuse("not a NumPy .npy file (write one with numpy.save)");
  const int version = static_cast<unsigned char>(take(2, "the version")[0]);
  if (version < 1 || version > 3) {
    refuse(".npy format version " + std::to_string(version) + " is not one of 1 to 3");
  }
  const int width = version == 1 ? 2 : 4;
  const std::uint64_t length = unsigned_at(take(width, "the header").data(), width, false);
  if (length > longest_header)
    refuse("its header claims to be " + std::to_string(length) + " bytes");
  const std::vector<char> text = take(length, "the header");
  const std::string header(text.begin(), text.end());

  parse_type(header_value(header, "descr", "['\"]([!-&(-~]{1,32})['\"]", "a plain number type"));
  fortran_order_ = header_value(header, "fortran_order", "(True|False)", "True or False") == "True";
  parse_shape(header_value(header, "shape", R"(\(([0-9, L]{0,512})\))", "a tuple of sizes"));

  std::uint64_t bytes = 0;
  if (__builtin_mul_overflow(std::int64_t{rows_} * cols_, total_, &bytes) ||
      __builtin_mul_overflow(bytes, item_bytes_, &bytes)) {
    refuse("its header claims more data than any file holds");
  }
  require(bytes, "the array that its header describes");

  const auto start_of = [&](std::int64_t part) {
    return total_ / share.parts * part + std::min(part, total_ % share.parts);
  };
  first_ = start_of(share.part);
  count_ = start_of(share.part + 1) - first_;
  if (bytes == 0) return;
  // In C order a share is one stretch of the file; in Fortran order, one for each entry.
  const std::int64_t entries = std::int64_t{rows_} * cols_;
  const std::int64_t stretches = fortran_order_ ? entries : 1;
  const std::int64_t unit = entries / stretches * item_bytes_;
  const std::streamoff origin = file.tellg();
  data_.resize(count_ * entries * item_bytes_);
  for (std::int64_t s = 0; s < stretches; ++s) {
    file.seekg(origin + (s * total_ + first_) * unit);
    if (!file.read(data_.data() + s * count_ * unit, count_ * unit)) refuse("cannot be read");
  }
}

void NpyBatch::parse_type(const std::string& descr) {
  std::smatch match;
  if (!std::regex_match(descr, match, std::regex("([<>|=]?)([iu][1248]|b1|f[248]|c8|c16)"))) {
    refuse("its type '" + descr + "' is not an integer, float16, 32 or 64, or complex64 or 128");
  }
  big_endian_ = match[1] == ">" || (match[1] != "<" && std::endian::native == std::endian::big);
  type_ = match.str(2)[0];
  item_bytes_ = std::stoi(match.str(2).substr(1));
}

void NpyBatch::parse_shape(const std::string& tuple) {
  std::vector<std::int64_t> shape;
  const std::regex digits("[0-9]+");
  for (std::sregex_iterator it(tuple.begin(), tuple.end(), digits), end; it != end; ++it) {
    const std::string word = it->str();
    if (std::from_chars(word.data(), word.data() + word.size(), shape.emplace_back()).ec !=
        std::errc{}) {
      refuse("its header claims more data than any file holds");
    }
  }
  if (shape.size() != 2 && shape.size() != 3) {
    refuse("its shape is (" + tuple + "), not (rows, columns) or (batch, rows, columns)");
  }
  single_matrix_ = shape.size() == 2;
  if (single_matrix_) shape.insert(shape.begin(), 1);
  if (std::max(shape[1], shape[2]) > std::numeric_limits<int>::max()) {
    refuse("its shape is (" + tuple + "), but a matrix has fewer than 2^31 rows and columns");
  }
  total_ = shape[0];
  rows_ = static_cast<int>(shape[1]);
  cols_ = static_cast<int>(shape[2]);
}

ScalarKind NpyBatch::kind() const {
  if (type_ == 'c') return item_bytes_ == 8 ? ScalarKind::complex64 : ScalarKind::complex128;
  return type_ == 'f' && item_bytes_ < 8 ? ScalarKind::float32 : ScalarKind::float64;
}

double NpyBatch::number_at(std::size_t offset, int bytes) const {
  const std::uint64_t bits = unsigned_at(&data_[offset], bytes, big_endian_);
  if (type_ == 'u' || type_ == 'b') return static_cast<double>(bits);
  if (type_ == 'i') {
    const int spare = 64 - 8 * bytes;
    return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  if (bytes == 2) return from_half(bits);
  if (bytes == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

Dense NpyBatch::matrix(std::int64_t b) const {
  Dense a(rows_, cols_);
  const int half = item_bytes_ / 2;
  for (int i = 0; i < rows_; ++i) {
    for (int j = 0; j < cols_; ++j) {
      const std::int64_t item =
          fortran_order_ ? b + count_ * (i + std::int64_t{rows_} * j) : (b * rows_ + i) * cols_ + j;
      const std::size_t at = item * item_bytes_;
      a(i, j) = type_ == 'c' ? Complex(number_at(at, half), number_at(at + half, half))
                             : Complex(number_at(at, item_bytes_));
    }
  }
  return a;
}

std::vector<std::int64_t> NpyBatch::result_shape(int rows, int cols) const {
  std::vector<std::int64_t> shape;
  if (!single_matrix_) shape.push_back(total_);
  shape.push_back(rows);
  if (cols >= 0) shape.push_back(cols);
  return shape;
}

void require_factorable(const NpyBatch& file, const std::string& path, const std::string& prefix) {
  for (const char* name : {"_U.npy", "_S.npy", "_Vh.npy"}) {
    std::error_code absent;
    if (!prefix.empty() && std::filesystem::equivalent(path, prefix + name, absent))
      refuse(path + ": the prefix " + prefix + " would overwrite this input");
  }
  if (file.rows() == 0 || file.cols() == 0) refuse(path + ": its matrices are empty");
}

std::string npy_header(ScalarKind kind, const std::vector<std::int64_t>& shape) {
  std::string header = std::string("{'descr': '") +
                       (std::endian::native == std::endian::big ? '>' : '<') +
                       (is_complex(kind) ? 'c' : 'f') + std::to_string(bytes_of(kind)) +
                       "', 'fortran_order': False, 'shape': (";
  for (const std::int64_t extent : shape) header += std::to_string(extent) + ", ";
  header += "), }";
  // The data starts at a multiple of 64, after 10 bytes of signature, version and length.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  return std::string(magic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

void write_npy(const std::string& path, ScalarKind kind, const std::vector<std::int64_t>& shape,
               const void* values) {
  std::int64_t bytes = bytes_of(kind);
  for (const std::int64_t extent : shape) bytes *= extent;
  const std::string partial = path + ".partial";
  std::ofstream file(partial, std::ios::binary);
  file << npy_header(kind, shape);
  file.write(static_cast<const char*>(values), bytes);
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (file) std::filesystem::rename(partial, path, error);
  if (!file || error) {
    const std::string why = error.message();
    std::filesystem::remove(partial, error);
    refuse(path + ": cannot be written: " + why);
  }
}

}  // namespace support
