// Products and forward substitution in a strip of a few spans' width, a block of rows at a time in
// registers. A copy of the strip's known rows stays in the nearest cache, and the other matrix
// streams past it. Goto and van de Geijn, ACM Trans. Math. Softw. 35 (2008). The BLAS's
// counterparts are gemm and trsm.
#pragma once

#include "src/cpu/single/blas.hpp"
#include "src/cpu/single/scratch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The most columns of a strip.
template <Scalar T>
inline constexpr int widest_strip = 3 * Span<T>::size;

/// A strip of `Width` spans, of which the last need not be whole.
template <Scalar T, int Width>
class Strip {
  using S = Span<T>;
  using V = typename S::V;
  using R = Real<T>;

 public:
  using Row = V[Width];

  /// `room` has `parts<T>` times `widest_strip<T>` entries for each known row.
  KOBALT_HOST_INLINE Strip(int cols, const Scratch<T>& room)
      : known_(reinterpret_cast<Row*>(room.data)),
        last_{(Width - 1) * S::size, cols - (Width - 1) * S::size} {}

  /// l is a lower trapezoid, and b has as many rows, which are contiguous. Those beside l's
  /// triangle become the unknowns, and those below lose their multiples of them. Each entry takes
  /// its terms one by one and in order, so it is rounded just as it is in a pack.
  /// `divide(i, row)` divides row i by l's diagonal, which does not count here. Column i of l is
  /// not read before row i of b is stored.
  template <class Divide>
  KOBALT_HOST_KERNEL void solve(Factor<T> factor, Matrix<T> b, const Divide& divide) const {
    const Strip self = *this;  // No store can change a local copy, so it stays in registers.
    const Matrix<const T> l = factor.matrix;
    for (int top = 0, rows = 0; top < b.rows; top += rows) {
      // The triangle's short block is its first, where the sums are empty.
      const int left = l.cols - top;
      rows = left > 0 ? (left - 1) % height + 1 : smaller(height, b.rows - top);
      Block block(l, top, rows);
      unrolled<height>([&](int r) KOBALT_BODY {
        self.load(b.row(top + smaller(r, rows - 1)).data, block.sums[r]);
      });
      block.subtract(self.known_, smaller(top, l.cols));
      if (left <= 0) {
        in_order<height>(
            rows, [&](int r) KOBALT_BODY { self.store(b.row(top + r).data, block.sums[r]); });
        continue;
      }
      in_order<height>(rows, [&](int t) KOBALT_BODY {
        const int k = top + t;
        divide(k, block.sums[t]);
        self.store(b.row(k).data, block.sums[t]);
        self.keep(k, block.sums[t], factor.conjugated, [&](int part, const Row& x) KOBALT_BODY {
          block.add(t + 1, k * block.stride - part, x);
        });
      });
    }
  }

  /// c = alpha a b + beta c, for a b and a c with contiguous rows.
  KOBALT_HOST_KERNEL void multiply(T alpha, Factor<T> a, Factor<T> b, T beta, Matrix<T> c) const {
    const Strip self = *this;
    for (int k = 0; k < b.matrix.rows; ++k) {
      Row row;
      self.load(b.matrix.row(k).data, row);
      if (ComplexNumber<T> && b.conjugated)
        unrolled<Width>([&](int s) KOBALT_BODY { row[s] = S::conjugate(row[s]); });
      self.keep(k, row, a.conjugated, [](int /*part*/, const Row& /*x*/) {});
    }
    const bool reads = beta != T(0);
    for (int top = 0; top < c.rows; top += height) {
      const int rows = smaller(height, c.rows - top);
      Block block(a.matrix, top, rows);
      block.subtract(self.known_, b.matrix.rows);
      in_order<height>(rows, [&](int r) KOBALT_BODY {
        Row result = {};
        if (reads) self.load(c.row(top + r).data, result);
        unrolled<Width>([&](int s) KOBALT_BODY {
          const V sum = block.sums[r][s];
          if (reads && beta != T(1)) result[s] = S::product(beta, result[s]);
          result[s] = im(alpha) == 0
                          ? native::fused<R>(native::broadcast(-re(alpha)), sum, result[s])
                          : S::mul_add(-alpha, sum, S::times_i(sum), result[s]);
        });
        self.store(c.row(top + r).data, result);
      });
    }
  }

 private:
  /// The rows of a block, with enough sums to keep two units busy.
  static constexpr int height = Width == 1 || native::registers == 32 ? 8 : 4;
  /// A complex term is two real ones: the multiplier's imaginary part times i x, and then its real
  /// part times x.
  static constexpr int split = parts<T>;

  /// A short block repeats its last row.
  struct Block {
    Row sums[height] = {};
    const R* multipliers[height];
    std::int64_t stride;

    KOBALT_HOST_INLINE Block(Matrix<const T> a, int top, int rows) : stride(split * a.col_stride) {
      unrolled<height>([&](int r) KOBALT_BODY {
        multipliers[r] =
            reinterpret_cast<const R*>(a.row(top + smaller(r, rows - 1)).data) + split - 1;
      });
    }
    /// One real term, for the rows from `first` on.
    KOBALT_HOST_INLINE void add(int first, std::int64_t at, const Row& x) {
      unrolled<height>([&](int r) KOBALT_BODY {
        if (r < first) return;
        const V factor = native::broadcast(multipliers[r][at]);
        unrolled<Width>(
            [&](int s) KOBALT_BODY { sums[r][s] = native::fused<R>(factor, x[s], sums[r][s]); });
      });
    }
    /// The multiples of the first known rows. With both parts in one turn, GCC would spill sums.
    KOBALT_HOST_INLINE void subtract(const Row* known, int terms) {
      std::int64_t at = 0;
      std::int64_t step = split == 1 ? stride : -1;
      for (const Row* term = known; term != known + std::int64_t{split} * terms; ++term) {
        Row x;
        unrolled<Width>([&](int s) KOBALT_BODY { x[s] = native::held((*term)[s]); });
        add(0, at, x);
        at += step;
        if constexpr (split == 2) step = stride - step;
      }
    }
  };

  template <class F>
  KOBALT_HOST_INLINE void each_span(const F& f) const {
    unrolled<Width - 1>([&](int s) KOBALT_BODY { f(s, WholeSpan<T>{s * S::size}); });
    last_.count == S::size ? f(Width - 1, WholeSpan<T>{last_.first}) : f(Width - 1, last_);
  }
  KOBALT_HOST_INLINE void load(const T* line, Row& row) const {
    each_span([&](int s, auto span) KOBALT_BODY { row[s] = span.load(line); });
  }
  KOBALT_HOST_INLINE void store(T* line, const Row& row) const {
    each_span([&](int s, auto span) KOBALT_BODY { span.store(line, row[s]); });
  }

  /// Makes known row k, negated, for multipliers that may be `conjugated`. f(part, x) sees each of
  /// its real terms.
  template <class F>
  KOBALT_HOST_INLINE void keep(int k, const Row& row, bool conjugated, const F& f) const {
    const R turn = conjugated ? 1 : -1;
    unrolled<split>([&](int part) KOBALT_BODY {
      Row x;
      unrolled<Width>([&](int s) KOBALT_BODY {
        known_[split * k + part][s] = x[s] =
            part == split - 1 ? -row[s] : turn * S::times_i(row[s]);
      });
      f(part, x);
    });
  }

  Row* known_;
  PartSpan<T> last_;
};

/// f(first column, their number, `Strip`) for the strips of so many columns, with up to so many
/// `known` rows. The narrow one is the first, since staged rows end on a whole span.
template <Scalar T, class F>
KOBALT_HOST_INLINE void in_strips(int known, int cols, const F& f) {
  const Scratch<T> room(known * parts<T> * widest_strip<T>);
  for (int first = 0, width = 0; first < cols; first += width) {
    width = (cols - first - 1) % widest_strip<T> + 1;
    if (width > 2 * Span<T>::size) {
      f(first, width, Strip<T, 3>(width, room));
    } else if (width > Span<T>::size) {
      f(first, width, Strip<T, 2>(width, room));
    } else {
      f(first, width, Strip<T, 1>(width, room));
    }
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
