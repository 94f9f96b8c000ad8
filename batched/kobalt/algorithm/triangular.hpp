// Solving with a triangular matrix, and with the two of an LU or a Cholesky factorisation.
// Forward and back substitution: Golub and Van Loan, Matrix Computations, 4th edition, section 3.1.
// The counterparts are the BLAS's trsm, and LAPACK's getrs and potrs.
#pragma once

#include "kobalt/step/elimination.hpp"

namespace kobalt::impl {

/// `trsm`, `lu_solve` and `cholesky_solve` as one: exchange B's rows, scale it, and substitute once
/// or twice. For the adjoint of an LU, the exchanges are undone at the end instead.
template <KernelScalar T>
struct Substitutions {
  TriangleOf first;
  TriangleOf second{};
  bool twice = false;
  T alpha = T(1);
  bool exchanges_last = false;
};

}  // namespace kobalt::impl

namespace kobalt::impl::inline KOBALT_ABI {

/// Finds the `Height` unknowns that follow the first `known`, in the order of the substitution.
/// Their sums stay in registers.
template <int Height, bool Lower, template <class> class By, Number T>
KOBALT_INLINE void substitute_strip(Matrix<const T> a, TriangleOf form, Vector<T> b, int known) {
  using Strip = Run<T, Height>;
  const int top = Lower ? known : b.size - known - Height;
  Strip sums = Strip::load(&b[top], b.stride);
  for (int t = 0; t < known; ++t) {
    const int k = Lower ? t : b.size - 1 - t;
    Strip column = Strip::load(&a(top, k), a.row_stride);
    if constexpr (ComplexNumber<T>)
      column =
          Strip::of([&](int r) KOBALT_BODY { return conjugate_if(form.conjugated, column[r]); });
    sums.add(-b[k], column);
  }
  const auto entry = [&](int i, int j) KOBALT_BODY {
    return conjugate_if<T>(form.conjugated, a(top + i, top + j));
  };
  T x[Height];
  KOBALT_UNROLL
  for (int step = 0; step < Height; ++step) {
    const int i = Lower ? step : Height - 1 - step;
    T rest = sums[i];
    KOBALT_UNROLL
    for (int t = 0; t < Height; ++t) {
      const int j = Lower ? t : Height - 1 - t;
      if (t < step) rest = mul_add(-x[j], entry(i, j), rest);
    }
    x[i] = form.unit ? rest : By<T>(entry(i, i))(rest);
    b[top + i] = x[i];
  }
}

/// One column, in strips of 4 rows, or of 1. The odd rows go first, where their sums are short.
template <int Height, bool Lower, template <class> class By, Number T>
KOBALT_INLINE void substitute_strips(Matrix<const T> a, TriangleOf form, Vector<T> b) {
  int known = b.size & (Height - 1);
  if constexpr (Height == 4) {
    if ((known & 1) != 0) substitute_strip<1, Lower, By>(a, form, b, 0);
    if (known == 2) substitute_strip<2, Lower, By>(a, form, b, 0);
    if (known == 3) substitute_strip<2, Lower, By>(a, form, b, 1);
  }
  for (; known < b.size; known += Height) substitute_strip<Height, Lower, By>(a, form, b, known);
}

template <int Height, template <class> class By = Divisor, Number T>
KOBALT_INLINE void substitute_column(Matrix<const T> a, TriangleOf form, Vector<T> b) {
  form.lower ? substitute_strips<Height, true, By>(a, form, b)
             : substitute_strips<Height, false, By>(a, form, b);
}

/// The same for `Width` columns of a lower triangle's system, from row `top` on.
/// `divided(r, row)` is that row of the block over its entry of the diagonal.
template <int Height, int Width, Number T, class Divided>
KOBALT_INLINE void substitute_block(Matrix<const T> a, TriangleOf form, Matrix<T> b, int top,
                                    const Divided& divided) {
  using Row = Run<T, Width>;
  const auto entry = [&](int r, int k)
                         KOBALT_BODY { return conjugate_if<T>(form.conjugated, a(top + r, k)); };
  Row sums[Height];
  unrolled<Height>([&](int r) KOBALT_BODY { sums[r] = Row::load(&b(top + r, 0), b.col_stride); });
  for (int k = 0; k != top; ++k) {  // With <, GCC 13 warns of an overflow that cannot happen.
    const Row known = in_registers(Row::load(&b(k, 0), b.col_stride));
    unrolled<Height>([&](int r) KOBALT_BODY { sums[r].add(-entry(r, k), known); });
  }
  unrolled<Height>([&](int r) KOBALT_BODY {
    in_order<Height - 1>(r, [&](int t) KOBALT_BODY { sums[r].add(-entry(r, top + t), sums[t]); });
    if (!form.unit) sums[r] = divided(r, sums[r]);
    sums[r].store(&b(top + r, 0), b.col_stride);
  });
}

/// An upper triangle's system is a lower one's with the unknowns and equations in reverse order.
template <Number T>
KOBALT_INLINE void make_lower(TriangleOf form, Matrix<const T>& a, Matrix<T>& b) {
  if (form.lower) return;
  a = reversed(a, true);
  b = reversed(b, false);
}

/// One thread's way with several columns: each entry of b is written once.
template <std::floating_point T>
KOBALT_INLINE void substitute_blocks(Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  if (b.empty()) return;
  make_lower(form, a, b);
  const auto strip = [&](int j, auto width) KOBALT_BODY {
    in_runs<4>(0, b.rows, [&](int top, auto height) KOBALT_BODY {
      substitute_block<decltype(height)::value, decltype(width)::value>(
          a, form, b.from(0, j), top,
          [&](int r, const auto& row) KOBALT_BODY { return row.over(a(top + r, top + r)); });
    });
  };
  constexpr int widest = strip_columns<T>;
  const int whole = b.cols & ~(smaller(widest, 4) - 1);
  int j = 0;
  for (; j + widest <= whole; j += widest) strip(j, std::integral_constant<int, widest>{});
  if constexpr (widest > 4) {
    if (j < whole) strip(j, std::integral_constant<int, 4>{});
  }
  if constexpr (widest > 2) {
    if ((b.cols & 2) != 0) strip(whole, std::integral_constant<int, 2>{});
  }
  if ((b.cols & 1) != 0) strip(b.cols - 1, std::integral_constant<int, 1>{});
}

template <Number T, int N>
KOBALT_INLINE Run<T, N> over_scaled(const Run<T, N>& row, const T& pivot) {
  const Reciprocal<T> over(pivot);
  return Run<T, N>::of([&](int s) KOBALT_BODY { return over(row[s]); });
}

/// So many rows of a lower triangle's system, from `top` on.
template <Number T>
KOBALT_RARE void substitute_by_entries(Matrix<const T> a, TriangleOf form, Matrix<T> b, int top,
                                       int rows) {
  for_each_entry(Thread{}, {rows, b.cols}, [&](int r, int j) {
    substitute_block<1, 1>(a, form, b.from(0, j), top + r, [&](int /*r*/, const Run<T, 1>& row) {
      return over_scaled(row, a(top + r, top + r));
    });
  });
}

/// The same for packs, whose divisions are slow: each entry of the diagonal is inverted once. A
/// triangle of the static order N is one block.
template <int N, Packed T>
KOBALT_INLINE void substitute_packs(Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  if (b.empty()) return;
  if (form.transposed) a = a.transposed();
  make_lower(form, a, b);
  const auto block_row = [&](int top, auto rows) KOBALT_BODY {
    constexpr int height = decltype(rows)::value;
    const auto pivot = [&](int r) KOBALT_BODY {
      return conjugate_if(form.conjugated, a(top + r, top + r));
    };
    // Only a complex or a subnormal pivot needs more than its inverse.
    T inverse[height] = {};
    if constexpr (RealNumber<T>) {
      T least(1);
      in_order<height>(form.unit ? 0 : height, [&](int r) KOBALT_BODY {
        inverse[r] = 1 / pivot(r);
        least = smaller(magnitude(pivot(r)), least);
      });
      if (!KOBALT_LIKELY(!any(least < std::numeric_limits<Float<T>>::min())))
        return substitute_by_entries(a, form, b, top, height);
    }
    in_tiles<(N > 0 ? 1 : pack_tile<T>)>(b.cols, [&](int j, auto cols) KOBALT_BODY {
      substitute_block<height, decltype(cols)::value>(
          a, form, b.from(0, j), top, [&](int r, const auto& row) KOBALT_BODY {
            return RealNumber<T> ? row.times(inverse[r]) : over_scaled(row, pivot(r));
          });
    });
  };
  if constexpr (N > 0) {
    block_row(0, std::integral_constant<int, N>{});
  } else {
    in_tiles<pack_tile<T>>(b.rows, block_row);
  }
}

/// A thread that takes one column at a time, in its caller's own code. A triangle of the static
/// size N is one strip.
template <int N>
struct ByColumn : Thread {
  static constexpr int height = N;
};

template <int N, Number T>
KOBALT_INLINE void substitute(const ByColumn<N>& /*worker*/, Matrix<const T> a, TriangleOf form,
                              Matrix<T> b) {
  if (form.transposed) a = a.transposed();
  for (int j = 0; j < b.cols; ++j) {
    if constexpr (N == 0) {
      substitute_column<4, EarlyDivisor>(a, form, b.col(j));
    } else {
      form.lower ? substitute_strip<N, true, EarlyDivisor>(a, form, b.col(j), 0)
                 : substitute_strip<N, false, EarlyDivisor>(a, form, b.col(j), 0);
    }
  }
}

template <int N, Packed T>
KOBALT_INLINE void substitute(const ByColumn<N>& /*worker*/, Matrix<const T> a, TriangleOf form,
                              Matrix<T> b) {
  substitute_packs<N>(a, form, b);
}

/// b = a^-1 b, whatever lies outside a's triangle.
template <Worker W, Number T>
KOBALT_INLINE void substitute(const W& worker, Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  if (form.transposed) a = a.transposed();
  if constexpr (TakesColumns<W>) {
    if (b.cols >= b.rows) {
      worker.for_each(b.cols, [&](int j) KOBALT_BODY { substitute_column<1>(a, form, b.col(j)); });
      return worker.sync();
    }
  } else if constexpr (std::same_as<W, Thread> && std::floating_point<T>) {
    if (b.cols == 1) return substitute_column<4>(a, form, b.col(0));
    return substitute_blocks(a, form, b);
  }
  in_order(worker, a.rows, [&](int step) KOBALT_BODY {
    const int k = form.lower ? step : a.rows - 1 - step;
    if (!form.unit) {
      const Divisor<T> divide(conjugate_if(form.conjugated, a(k, k)));
      worker.for_each(b.cols, [&](int j) KOBALT_BODY { b(k, j) = divide(b(k, j)); });
      worker.sync();
    }
    const int top = form.lower ? k + 1 : 0;
    const int rest = a.rows - 1 - step;
    subtract_outer(worker, a.col(k).from(top).first(rest), form.conjugated, b.row(k).as_const(),
                   b.block(top, 0, rest, b.cols));
    worker.sync();
  });
}

/// The same by a thread a column, with no barrier between the steps, where that leaves no thread
/// too much to do alone.
template <GpuTeam W, Number T>
KOBALT_INLINE void substitute_by_team(const W& team, Matrix<const T> a, TriangleOf form,
                                      Matrix<T> b) {
  if (b.empty() || b.cols <= (b.rows - 1) / 8) return substitute(team, a, form, b);
  if (form.transposed) a = a.transposed();
  make_lower(form, a, b);
  team.for_each(b.cols, [&](int j) KOBALT_BODY {
    substitute_strips<WithDerivatives<T> ? 1 : 4, true, Divisor>(a, form, b.col(j));
  });
  team.sync();
}

/// Exchanges rows k and `pivots[k]` for each k in turn, and says whether all those are rows of b.
template <Worker W, Number T, class P>
KOBALT_INLINE Mask<T> exchange_in_turn(const W& worker, Vector<const P> pivots, bool backwards,
                                       Matrix<T> b) {
  using I = Index<T>;
  Mask<T> valid(true);
  const auto exchange = [&](int k) KOBALT_BODY {
    const I place = as_index(pivots[k]);
    valid = valid && !(place < I(0)) && place < I(b.rows);
    if constexpr (Sequential<W> && !Packed<T>) {
      if (b.cols == 1) {  // A test for `place == k` would be mispredicted.
        const T old = b(k, 0);
        b(k, 0) = b(valid ? place : k, 0);
        b(valid ? place : k, 0) = old;
        return;
      }
    }
    if constexpr (Sequential<W> && Packed<T>) {
      // Among a few rows, selections are faster than moves lane by lane.
      if (b.rows - k <= 6 && all(valid && place >= I(k))) {
        for (int i = k + 1; i < b.rows; ++i)
          swap_columns_if(worker, place == I(i), b.transposed(), k, i);
        return;
      }
    }
    exchange_rows(worker, b, k, select(valid, place, I(k)));
    worker.sync();
  };
  for (int k = 0; k < pivots.size; ++k) exchange(backwards ? pivots.size - 1 - k : k);
  return valid;
}

template <Worker W, Number T>
KOBALT_INLINE void scale_sides(const W& worker, const T& factor, Matrix<T> b) {
  for_each_entry(worker, b.shape(),
                 [&](int i, int j) KOBALT_BODY { b(i, j) = product(factor, b(i, j)); });
}

/// With alpha = 0, b becomes zero whatever a and b hold. A pivot that is no row of b makes b NaN.
template <Worker W, KernelScalar S, Number T, class P>
KOBALT_INLINE void substitute_all(const W& worker, const Substitutions<S>& plan, Matrix<const T> a,
                                  Vector<const P> pivots, Matrix<T> b) {
  Mask<T> valid(true);
  if (!plan.exchanges_last) valid = exchange_in_turn(worker, pivots, false, b);
  // Matrices that share barriers may each have their own alpha, so no barrier depends on it.
  if (!is_just(plan.alpha, 1)) scale_sides(worker, broadcast<T>(plan.alpha), b);
  worker.sync();
  if constexpr (requires { W::height; }) {  // Each of these knows its form at compile time.
    substitute(worker, a, plan.first, b);
    if (plan.twice) substitute(worker, a, plan.second, b);
  } else {
    for (int pass = 0; pass < (plan.twice ? 2 : 1); ++pass) {
      const TriangleOf form = pass == 0 ? plan.first : plan.second;
      if constexpr (Packed<T> && Sequential<W>) {
        substitute_packs<0>(a, form, b);
      } else if constexpr (GpuTeam<W>) {
        substitute_by_team(worker, a, form, b);
      } else {
        substitute(worker, a, form, b);
      }
    }
  }
  if (plan.exchanges_last) valid = exchange_in_turn(worker, pivots, true, b);
  if (const Mask<S> zero = where_just(plan.alpha, 0); any(zero)) {
    for_each_entry(worker, b.shape(), [&](int i, int j) KOBALT_BODY {
      b(i, j) = select(Mask<T>(zero), T(0), T(b(i, j)));
    });
  }
  if (!all(valid)) fill_nan_if(worker, !valid, b);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
