// Copies of an interleaved batch in which each matrix lies by itself. A block that has one matrix
// would use only a small part of each sector of memory that it loads from the batch itself.
#pragma once

#include <vector>

#include "kobalt/call/routine.hpp"
#include "kobalt/kernel/async_copy.hpp"
#include "src/gpu/launch.hpp"
#include "src/gpu/memory.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A block moves some entries of some matrices through shared memory, either way.
template <class T>
struct SeparateKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 4;
  static constexpr int matrices = 32;
  static constexpr int entries = 64;
  Batch<T> interleaved;
  T* separate;  ///< by rows, and back to back
  kobalt::Part part;
  bool back;

  KOBALT_FUNCTION std::int64_t groups() const { return (interleaved.count - 1) / matrices + 1; }
  Grid grid() const {
    return {groups() * tasks_for(interleaved.rows * interleaved.cols, entries), max_threads,
            sizeof(T) * entries * (matrices + 1) + sizeof(std::int64_t) * entries};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    constexpr int turns = matrices * entries / max_threads;
    auto* const tile = static_cast<T(*)[matrices + 1]>(shared);
    auto* const offsets = reinterpret_cast<std::int64_t*>(tile + entries);  // or -1, if not moved
    const std::int64_t size = interleaved.rows * interleaved.cols;
    const std::int64_t first = task % groups() * matrices;
    const std::int64_t start = task / groups() * entries;
    bool moved = false;
    if (const std::int64_t t = start + vector_lane(); vector_lane() < entries) {
      const std::int64_t i = t / interleaved.cols;
      const std::int64_t j = t - i * interleaved.cols;
      moved = t < size && is_in_part(i, j);
      offsets[vector_lane()] = moved ? i * interleaved.row_stride + j * interleaved.col_stride : -1;
    }
    if (__syncthreads_or(moved ? 1 : 0) == 0) return;
    // f(its place in memory, its place in the tile), with the threads along memory.
    const auto each = [&](bool in_interleaved, const auto& f) {
      unrolled<turns>([&](int turn) {
        const int t = turn * max_threads + vector_lane();
        const int b = in_interleaved ? t % matrices : t / entries;
        const int entry = in_interleaved ? t / matrices : t % entries;
        if (first + b >= interleaved.count || offsets[entry] < 0) return;
        f(in_interleaved ? interleaved.data + first + b + offsets[entry]
                         : separate + (first + b) * size + start + entry,
          tile[entry] + b);
      });
    };
    each(!back, [](const T* far, T* near) { start_copy_of(near, far); });
    finish_copies();
    __syncthreads();
    each(back, [](T* far, const T* near) { *far = *near; });
  }

 private:
  __device__ bool is_in_part(std::int64_t i, std::int64_t j) const {
    if (i == j) return part != kobalt::Part::strictly_lower && part != kobalt::Part::strictly_upper;
    return part == kobalt::Part::whole ||
           (i > j) == (part == kobalt::Part::lower || part == kobalt::Part::strictly_lower);
  }
};

/// Calls `run(x)` for chunks of the batch, with a copy in the place of each interleaved matrix of
/// T's. `each(x, f)` calls f(use, batch) for all of x's operands. It stops if `run` returns false,
/// as that may for the first chunk.
template <class T, class X, class Each, class Run>
bool with_separated(const char* label, const Space& space, X x, std::int64_t count,
                    const Each& each, const Run& run) {
  const auto is_copied = [&]<class E>(const Batch<E>& batch) {
    return std::same_as<const E, const T> && is_spaced_by(batch, 1) && batch.row_stride > 0 &&
           batch.col_stride >= 0 && batch.rows * batch.cols >= SeparateKernel<T>::entries;
  };
  std::size_t bytes = 0;
  each(x, [&](const auto& /*use*/, const auto& batch) {
    if (is_copied(batch)) bytes += sizeof(T) * batch.rows * batch.cols + 16;
  });
  const std::int64_t most = affordable(space, count, bytes);
  const StreamMemory memory(label, space, bytes * most);
  for (std::int64_t first = 0; first < count; first += most) {
    X own = x;
    T* next = static_cast<T*>(memory.data());
    std::vector<SeparateKernel<T>> returns;
    each(own, [&]<class E>(const auto& use, Batch<E>& batch) {
      batch = range_of(batch, first, smaller(most, count - first));
      if constexpr (std::same_as<const E, const T>) {
        if (!is_copied(batch)) return;
        const SeparateKernel<T> copy{{batch, const_cast<T*>(batch.data)}, next, use.part, false};
        if (use.read) launch(label, space, copy.grid(), copy);
        if (use.written) returns.push_back({copy.interleaved, next, use.part, true});
        batch = packed_batch<E>(next, batch.count, shape_of(batch));
        constexpr int aligned = 16 / sizeof(T);
        next += tasks_for(batch.count * batch.batch_stride, aligned) * aligned;
      }
    });
    if (!run(own)) return false;
    for (const SeparateKernel<T>& copy : returns) launch(label, space, copy.grid(), copy);
  }
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
