// LayoutLeft with a length that is a multiple of a large power of two. All entries of a pack then
// fall into one set of the cache, which fetches them one at a time. So several packs' worth of each
// entry go to a copy with a harmless stride, and the kernel runs on that.
#pragma once

#include <cstring>
#include <utility>

#include "kobalt/call/routine.hpp"
#include "kobalt/kernel/simd/lane_matrices.hpp"
#include "src/cpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `bytes` of each entry, from one interleaved batch to another.
KOBALT_HOST_KERNEL inline void copy_entries(const Batch<const char>& from, const Batch<char>& to,
                                            std::size_t bytes, Entries which) {
  for_each_entry(Thread{}, shape_of(to), which, [&](int i, int j) {
    std::memcpy(to.data + i * to.row_stride + j * to.col_stride,
                from.data + i * from.row_stride + j * from.col_stride, bytes);
  });
}

struct RestridedCopies {
  /// Eight cache lines of each entry in double.
  static constexpr int width = 64;

  template <class E>
  static bool wanted(const Batch<E>& x) {
    const std::int64_t step = x.rows > 1 ? x.row_stride : x.col_stride;
    return is_spaced_by(x, 1) && x.rows * x.cols >= 24 && x.rows * x.cols <= 1024 &&
           step * sizeof(E) % 2048 == 0;
  }
  template <class E>
  static std::size_t bytes(const Batch<E>& x) {
    return x.rows * x.cols * pitch<E> * sizeof(E);
  }
  template <class E>
  static Batch<E> laid_out(Batch<E> x) {
    x.col_stride = pitch<E>;
    x.row_stride = pitch<E> * x.cols;
    return x;
  }
  template <class E, Form F>
  static void copy(Batch<E> from, Batch<E> to, const Use<F>& use, bool /*in*/) {
    const Part part = use.written ? Part::whole : use.part;
    if (is_upper_part(part)) {
      from = transpose_each(from);
      to = transpose_each(to);
    }
    copy_entries(as_bytes<const char>(from), as_bytes<char>(to), to.count * sizeof(E),
                 part == Part::whole ? use.moved : Entries::lower);
  }

 private:
  /// An odd number of cache lines.
  template <class E>
  static constexpr std::int64_t pitch = width + 64 / sizeof(E);

  template <class Byte, class E>
  static Batch<Byte> as_bytes(Batch<E> x) {
    x.row_stride *= sizeof(E);
    x.col_stride *= sizeof(E);
    return {x, reinterpret_cast<Byte*>(const_cast<std::remove_const_t<E>*>(x.data))};
  }
};

/// Runs `Inner`, which has `each_operand(f)` for f(use, batch) on its operands and its `info`.
/// `Copies` says which are `wanted` as copies of `width` matrices, and makes those.
template <class Inner, class Copies>
struct OnCopies {
  Inner inner;
  Copies copies{};
  int width = copies.width;

  bool helps() const { return copies_bytes() > 0; }
  std::size_t copies_bytes() const {
    std::size_t bytes = 0;
    Inner(inner).each_operand([&](const auto& /*use*/, const auto& x) {
      bytes += copies.wanted(x) ? copies.bytes(x) : 0;
    });
    return bytes;
  }
  std::size_t workspace_bytes() const { return own_bytes() + copies_bytes(); }

  void run(std::int64_t first, std::int64_t last, void* workspace) const {
    for (; first < last; first += width) {
      const std::int64_t count = smaller<std::int64_t>(width, last - first);
      const auto move = [&](bool in) {
        Inner part = inner;
        char* next = static_cast<char*>(workspace) + own_bytes();
        part.each_operand([&]<class E>(const auto& use, Batch<E>& x) {
          x = range_of(x, first, count);
          if (!copies.wanted(x)) return;
          Batch<E> copy = copies.laid_out(x);
          copy.data = reinterpret_cast<E*>(std::exchange(next, next + copies.bytes(x)));
          if (in && use.read) copies.copy(x, copy, use, true);
          if (!in && use.written) copies.copy(copy, x, use, false);
          x = copy;
        });
        return part;
      };
      move(true).run(0, count, workspace);
      move(false);
    }
  }

 private:
  std::size_t own_bytes() const { return (inner.workspace_bytes() + 63) / 64 * 64; }
};

/// `launch_on_host`, on restrided copies if they help.
template <ExecutionSpace Space, class Inner>
void launch_restrided(const char* label, const Space& space, std::int64_t count,
                      const Inner& inner) {
  const OnCopies<Inner, RestridedCopies> kernel{inner};
  kernel.helps() ? launch_on_host(label, space, count, kernel)
                 : launch_on_host(label, space, count, inner);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
