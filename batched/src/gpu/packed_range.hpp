// Moving entries that follow each other in memory as aligned words, wherever they start.
#pragma once

#include <cstdint>

#include "kobalt/kernel/word.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// Their copy in shared memory starts `skew` entries into its place, so that the same entries make
/// words of 16 bytes in both places.
template <class T>
struct PackedRange {
  static constexpr int word = word_size<T>;
  const T* first;
  int count;

  __host__ __device__ static constexpr int shared_size(int count) {
    return (count + 2 * word - 2) / word * word;
  }
  __device__ static int skew(const T* first) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(first) % 16 / sizeof(T));
  }

  /// f(the place of its first entry) for each whole word of this thread's. Returns the place of the
  /// entry that it should move singly, or one from `count` on.
  template <class F>
  __device__ int each_word(int thread, int threads, const F& f) const {
    const int head = smaller((word - skew(first)) % word, count);
    const int tail = head + (count - head) / word * word;
    KOBALT_NO_UNROLL
    for (int t = head + thread * word; t < tail; t += threads * word) f(t);
    return thread < head ? thread : tail + thread - head;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
