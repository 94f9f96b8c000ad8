// Partial pivoting in a few columns of a tall matrix, on a copy in which those are contiguous.
// LAPACK's counterpart is getf2.
#pragma once

#include "kobalt/step/elimination.hpp"
#include "kobalt/step/pivot.hpp"
#include "src/cpu/single/scratch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
class Panel {
  using S = Span<T>;
  using V = typename S::V;
  using R = Real<T>;

 public:
  static constexpr int width = larger(S::size, 8);
  /// Step k exchanged rows k and `places[k]`.
  int places[width] = {};

  /// `favour` and `on_diagonal` are as for `eliminate`.
  explicit Panel(int most_rows, R favour = 0, bool on_diagonal = false)
      : room_({most_rows, width}, false), favour_(favour), on_diagonal_(on_diagonal) {}

  /// The place for the next panel, which is no wider than it is tall.
  Matrix<T> take(Shape shape) {
    a_ = room_.block(0, 0, shape.rows, shape.cols);
    for (int j = 0; j < shape.cols; ++j)
      WholeSpan<T>{in_whole_spans<T>(shape.rows) - S::size}.store(column(j), V{});
    return a_;
  }

  /// Says whether no pivot was zero. A pivot's row waits aside, and zeros take its place, so that
  /// every step can take whole spans.
  KOBALT_HOST_KERNEL bool factor() {
    const int cols = a_.cols;
    T rows[width][width];
    bool regular = true;
    Search search;
    for (int i = 0; i < a_.rows; i += S::size) search.take(i, WholeSpan<T>{i}.load(column(0)));
    for (int k = 0; k < cols; ++k) {
      const int place = places[k] = choose(search.place(), k);
      T* const row = &rows[k][0];
      for (int j = 0; j < cols; ++j) {
        row[j] = column(j)[place];
        column(j)[place] = column(j)[k];
        column(j)[k] = T(0);
      }
      regular = regular && !is_zero(row[k]);
      search = step(k, row);
    }
    for_each_entry(Thread{}, {cols, cols},
                   [&](int k, int j) KOBALT_BODY { column(j)[k] = rows[k][j]; });
    return regular;
  }

 private:
  /// For the first largest entry of a column. NaN never counts.
  struct Search {
    using Places = typename S::Bits;
    V best{};
    Places spans{};

    KOBALT_HOST_INLINE void take(int first, V x) {
      x = S::sizes(x);
      spans = x > best ? Places{} + first : spans;
      best = S::larger(x, best);
    }
    KOBALT_HOST_INLINE int place() const {
      Places lanes{};
      unrolled<native::lanes<R>>([&](int lane) KOBALT_BODY { lanes[lane] = lane / parts<T>; });
      const Places found =
          best == S::largest(best) ? spans + lanes : Places{} + std::numeric_limits<int>::max();
      return static_cast<int>(
          S::folded(found, [](Places a, Places b) KOBALT_BODY { return a < b ? a : b; })[0]);
    }
  };

  KOBALT_HOST_INLINE T* column(int j) const { return a_.col(j).data; }

  /// A search among zeros gives row 0.
  KOBALT_HOST_INLINE int choose(int largest, int k) const {
    if (on_diagonal_ || largest <= k) return k;
    return favour_ > 0 && !(pivot_size(column(k)[largest]) > favour_ * pivot_size(column(k)[k]))
               ? k
               : largest;
  }

  /// Eliminates with the pivot's `row`, and searches the next column on the way.
  KOBALT_HOST_INLINE Search step(int k, const T* row) const {
    const Divisor<T> divide(one_for_zero(row[k]));
    const Matrix<T> a = a_;
    [[maybe_unused]] T turned[width];  // i times the row
    if constexpr (ComplexNumber<T>) {
      for (int j = k + 1; j < a.cols; ++j) turned[j] = T(-row[j].imag(), row[j].real());
    }
    Search search;
    for (int i = (k + 1) / S::size * S::size; i < a.rows; i += S::size) {
      const WholeSpan<T> span{i};
      V l = span.load(a.col(k).data);
      if constexpr (ComplexNumber<T>) {
        l = S::product(conjugate(divide.by), divide.scale * l) / abs2(divide.by);
      } else {
        l /= divide.by;
      }
      span.store(a.col(k).data, l);
      const auto update = [&, reals = S::template part<0>(-l),
                           imaginaries = S::template part<parts<T> - 1>(-l)](int j) KOBALT_BODY {
        // As in a pack, l is the first factor.
        V x = span.load(a.col(j).data);
        if constexpr (ComplexNumber<T>) x = native::fused<R>(imaginaries, S::each(turned[j]), x);
        x = native::fused<R>(reals, S::each(row[j]), x);
        span.store(a.col(j).data, x);
        return x;
      };
      if (k + 1 < a.cols) search.take(i, update(k + 1));
      for (int j = k + 2; j < a.cols; ++j) update(j);
    }
    return search;
  }

  Scratch<T> room_;
  Matrix<T> a_;
  R favour_;
  bool on_diagonal_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
