// Copies of the inputs that an output overlaps, so that no kernel need read all before it writes.
// It follows a back end's `launch_each`, `Temporary` and `affordable`.
#pragma once

#include <deque>

#include "src/call.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class T>
struct CopyTask {
  Batch<const T> from;
  Batch<T> to;

  std::int64_t breadth() const { return larger(to.rows, to.cols); }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    copy_matrix(worker, matrix_at(from, b), matrix_at(to, b));
  }
};

/// `run(first, count)` for chunks that cover the batch. Meanwhile, each of `inputs` is a copy of
/// that chunk.
template <class T, class Space>
void with_copies(const char* label, const Space& space, const std::vector<Batch<const T>*>& inputs,
                 const std::function<void(std::int64_t, std::int64_t)>& run) {
  std::vector<Batch<const T>> whole;
  std::size_t bytes = 0;
  for (const Batch<const T>* input : inputs) {
    whole.push_back(*input);
    bytes += sizeof(T) * input->rows * input->cols;
  }
  const std::int64_t all = whole.front().count;
  const std::int64_t most = affordable(space, all, bytes);
  std::deque<Temporary<T>> workspaces;
  for (const Batch<const T>& input : whole)
    workspaces.emplace_back(label, space, most, shape_of(input));
  for (std::int64_t first = 0; first < all; first += most) {
    const std::int64_t count = smaller(most, all - first);
    for (std::size_t i = 0; i < whole.size(); ++i) {
      Batch<T> copy = workspaces[i].first(count);
      copy.rank = whole[i].rank;
      launch_each(label, space, count, CopyTask<T>{range_of(whole[i], first, count), copy});
      *inputs[i] = viewed_as<const T>(copy);
    }
    run(first, count);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
