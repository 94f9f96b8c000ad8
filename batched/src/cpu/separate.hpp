// Interleaved batches for a kernel that takes one matrix at a time. Each entry of such a matrix
// lies in a cache line of its own, which its neighbours share. So a few matrices go to contiguous
// copies together, and the kernel runs on those.
#pragma once

#include <algorithm>
#include <numeric>

#include "src/cpu/restride.hpp"
#include "src/cpu/single/blas.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The `Copies` of restride.hpp. Each keeps the order of its operand's rows and columns, by which a
/// kernel may round.
struct SeparateCopies {
  int width = 1;

  template <class E>
  static bool wanted(const Batch<E>& x) {
    return Scalar<std::remove_const_t<E>> && is_spaced_by(x, 1) && x.rows * x.cols >= 16;
  }
  template <class E>
  std::size_t bytes(const Batch<E>& x) const {
    return width * pitch(x) * sizeof(E);
  }
  template <class E>
  static Batch<E> laid_out(Batch<E> x) {
    const bool by_rows = x.rows > 1 && x.cols > 1 ? x.col_stride < x.row_stride : x.cols > 1;
    x.batch_stride = pitch(x);
    x.row_stride = by_rows ? x.cols : 1;
    x.col_stride = by_rows ? 1 : x.rows;
    return x;
  }

  /// A line of all the matrices is itself a matrix, which changes its order.
  template <class E, Form F>
  static void copy([[maybe_unused]] Batch<E> from, [[maybe_unused]] Batch<E> to,
                   [[maybe_unused]] const Use<F>& use, [[maybe_unused]] bool in) {
    using T = std::remove_const_t<E>;
    if constexpr (Scalar<T>) {
      bool lower = use.moved == Entries::lower || (in && is_lower_part(use.part));
      bool upper = in && is_upper_part(use.part);
      if ((in ? to : from).row_stride != 1 || to.rows == 1) {
        from = transpose_each(from);
        to = transpose_each(to);
        std::swap(lower, upper);
      }
      const auto [m, n] = shape_of(to);
      for (int j = 0; j < n; ++j) {
        const int top = lower ? j : 0;
        const auto line = [&](const Batch<E>& x) {
          return Matrix<T>{const_cast<T*>(x.data) + top * x.row_stride + j * x.col_stride,
                           (upper ? j + 1 : m) - top, static_cast<int>(x.count), x.row_stride,
                           x.batch_stride};
        };
        Blas<T>::copy(line(from).as_const(), line(to));
      }
    }
  }

 private:
  /// An odd number of cache lines.
  template <class E>
  static std::int64_t pitch(const Batch<E>& x) {
    constexpr std::int64_t line = 64 / std::gcd(sizeof(E), 64);
    return ((x.rows * x.cols + line - 1) / line | 1) * line;
  }
};

/// `launch_on_host`, on such copies if they help. They take no work from other threads, and stay
/// within the last cache.
template <Scalar T, ExecutionSpace Space, class Inner>
void launch_separated(const char* label, const Space& space, std::int64_t count,
                      const Inner& inner) {
  OnCopies<Inner, SeparateCopies> kernel{inner};
  const std::int64_t fitting =
      (std::size_t{16} << 20) / larger<std::size_t>(kernel.copies_bytes(), 1);
  kernel.width = kernel.copies.width = static_cast<int>(
      std::min({std::int64_t{64 / sizeof(T)}, count / space.concurrency(), fitting}));
  kernel.helps() && kernel.width > 1 ? launch_on_host(label, space, count, kernel)
                                     : launch_on_host(label, space, count, inner);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
