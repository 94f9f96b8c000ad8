// NumPy's .npy files, format versions 1 to 3.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/dense.hpp"

namespace support {

/// One of `parts` consecutive stretches of a batch, as near to equal as they can be.
struct Share {
  int part = 0;
  int parts = 1;
};

/// A batch of matrices from a file, which may also hold a single matrix.
class NpyBatch {
 public:
  /// Reads only the share. Throws std::runtime_error, with one line that names the file and the
  /// fault.
  explicit NpyBatch(const std::string& path, Share share = {});

  /// The matrices of the share, and the index in the file of the first of them.
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int cols() const { return cols_; }
  [[nodiscard]] bool is_single_matrix() const { return single_matrix_; }
  /// The shape of a file with one result for each matrix of this file. For vectors, `cols` is -1.
  [[nodiscard]] std::vector<std::int64_t> result_shape(int rows, int cols) const;
  /// The type to work in: the file's own, double for integers, and float for half precision.
  [[nodiscard]] ScalarKind kind() const;
  [[nodiscard]] Dense matrix(std::int64_t b) const;

 private:
  void read(const std::string& path, Share share);
  void parse_type(const std::string& descr);
  void parse_shape(const std::string& tuple);
  [[nodiscard]] double number_at(std::size_t offset, int bytes) const;

  std::int64_t total_ = 1;
  std::int64_t first_ = 0;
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

/// Refuses empty matrices, and a `prefix` under which the SVD's factors would replace the input.
void require_factorable(const NpyBatch& file, const std::string& path, const std::string& prefix);

/// All that comes before the values, which are in C order.
std::string npy_header(ScalarKind kind, const std::vector<std::int64_t>& shape);
/// Writes C-ordered values. The file appears whole or not at all. Throws std::runtime_error.
void write_npy(const std::string& path, ScalarKind kind, const std::vector<std::int64_t>& shape,
               const void* values);

}  // namespace support
