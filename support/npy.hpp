// NumPy's .npy files, format versions 1 to 3.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/dense.hpp"

namespace support {

/// A batch of matrices from a file, which may also hold a single matrix.
class NpyBatch {
 public:
  /// Throws std::runtime_error, with one line that names the file and the fault.
  explicit NpyBatch(const std::string& path);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int cols() const { return cols_; }
  [[nodiscard]] bool is_single_matrix() const { return single_matrix_; }
  /// The type to work in: the file's own, double for integers, and float for half precision.
  [[nodiscard]] ScalarKind kind() const;
  [[nodiscard]] Dense matrix(std::int64_t b) const;

 private:
  void read(const std::string& path);
  void parse_type(const std::string& descr);
  void parse_shape(const std::string& tuple);
  [[nodiscard]] double number_at(std::size_t offset, int bytes) const;

  std::int64_t count_ = 1;
  int rows_ = 0;
  int cols_ = 0;
  bool single_matrix_ = false;
  bool fortran_order_ = false;
  bool big_endian_ = false;
  char type_ = 0;
  int item_bytes_ = 0;
  std::vector<char> data_;
};

/// Writes C-ordered values. The file appears whole or not at all. Throws std::runtime_error.
void write_npy(const std::string& path, ScalarKind kind, const std::vector<std::int64_t>& shape,
               const void* values);

}  // namespace support
