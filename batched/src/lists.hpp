// The lists of integers that a call makes in its execution space's memory. They last as long as
// their maker does, and for the work that was enqueued by then.
#pragma once

#include <memory>
#include <vector>

#include "kobalt/core/batch.hpp"

namespace kobalt::impl {

/// A batch of integers of any type.
struct Integers : Layout {
  void* data;
  std::size_t bytes;
  bool is_signed;
};

/// One of a batch's leading indices, in one operand.
struct BatchAxis {
  std::int64_t extent;
  std::int64_t stride;
};

struct Selected {
  const std::int64_t* indices;
  std::int64_t count;
};

class Lists {
 public:
  Lists() = default;
  Lists(const Lists&) = delete;
  Lists& operator=(const Lists&) = delete;
  virtual ~Lists() = default;

  /// Of each matrix in turn, with the last axis running fastest.
  virtual const std::int64_t* offsets(const std::vector<BatchAxis>& axes) = 0;
  /// Those of the mask's matrices, as its `indices` number them, that are not 0. It waits.
  virtual Selected select(const Integers& mask) = 0;
  /// Room for as many vectors of `int`, back to back.
  virtual Integers plain_like(const Layout& vectors) = 0;
  /// What is negative, or too large for an `int`, becomes -1.
  virtual void copy(const Integers& from, const Integers& to) = 0;
};

template <class Space>
std::unique_ptr<Lists> lists_on(const char* label, const Space& space);

}  // namespace kobalt::impl
