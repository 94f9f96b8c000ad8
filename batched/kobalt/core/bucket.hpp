// The size that a kernel is compiled for.
#pragma once

#include "kobalt/core/config.hpp"

namespace kobalt::impl {

/// Matrices of up to `rows` x `cols`. A kernel ignores the fields that mean nothing to it.
struct Bucket {
  int rows = 0;
  int cols = 0;
  int lanes = 1;             ///< that share one matrix
  int bytes = 256;           ///< of the matrix that each of those may keep in its registers
  int blocks = 0;            ///< of a GPU launch, that should fit in a multiprocessor together
  bool values_only = false;  ///< no output is a matrix, such as U or an X of several columns
};

/// A `Bucket` as a type, since nvcc mishandles a struct as a template argument.
template <int Rows, int Cols, int Lanes = 1, int Bytes = 256, int Blocks = 0,
          bool ValuesOnly = false>
struct StaticBucket {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int order = Rows > Cols ? Rows : Cols;
  static constexpr int lanes = Lanes;
  static constexpr int bytes = Bytes;
  static constexpr int blocks = Blocks;
  static constexpr bool values_only = ValuesOnly;

  KOBALT_INLINE static constexpr Bucket value() {
    return {Rows, Cols, Lanes, Bytes, Blocks, ValuesOnly};
  }
};

}  // namespace kobalt::impl
