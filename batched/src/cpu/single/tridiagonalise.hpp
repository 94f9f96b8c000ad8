// The reduction of one large Hermitian matrix to a tridiagonal one, in its lower triangle. One pass
// makes a step's update of rank two, and multiplies the result by the next step's reflector. Golub
// and Van Loan, Matrix Computations, 4th edition, section 8.3.1. LAPACK's counterpart is hetd2.
#pragma once

#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/workers.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// a -= v w^H + w v^H, and then y += a x, from row and column `first` on. The order of a is a
/// multiple of a span, and the squares of one span on its diagonal are kept in full. The vectors
/// are zero before `first`.
template <Scalar T>
KOBALT_HOST_KERNEL void update_and_multiply(Matrix<T> a, int first, const T* v, const T* w,
                                            const T* x, T* y) {
  using S = Span<T>;
  constexpr int count = smaller(S::size, native::registers / 8 / parts<T>);
  for (int j = first / count * count; j < a.cols; j += count) {
    T of_v[count];
    T of_w[count];
    T of_x[count];
    SpanDot<T> dots[count];
    unrolled<count>([&](int c) KOBALT_BODY {
      of_v[c] = -conjugate(v[j + c]);
      of_w[c] = -conjugate(w[j + c]);
      of_x[c] = x[j + c];
    });
    const auto pass = [&](int i, bool below) KOBALT_BODY {
      const WholeSpan<T> span{i};
      const auto own_v = span.load(v);
      const auto own_w = span.load(w);
      const auto own_x = span.load(x);
      auto sum = span.load(y);
      unrolled<count>([&](int c) KOBALT_BODY {
        auto entries = S::mul_add(of_w[c], own_v, S::times_i(own_v), span.load(a.col(j + c).data));
        entries = S::mul_add(of_v[c], own_w, S::times_i(own_w), entries);
        span.store(a.col(j + c).data, entries);
        sum = S::mul_add(of_x[c], entries, S::times_i(entries), sum);
        if (below) dots[c].add(entries, own_x);
      });
      span.store(y, sum);
    };
    const int top = j / S::size * S::size;
    for (int i = a.rows - S::size; i > top; i -= S::size) pass(i, true);
    pass(top, false);
    unrolled<count>([&](int c) KOBALT_BODY { y[a.rows + j + c] = dots[c].total(true); });
  }
  for (int i = 0; i < a.rows; i += S::size) {
    const WholeSpan<T> span{i};
    span.store(y, span.load(y) + span.load(y + a.rows));
  }
}

/// It works on a copy, in which zeros before the first row and column make up whole spans.
template <Scalar T>
void Steps<T>::tridiagonalise(Matrix<T> given, const Diagonals<R>& t) {
  using S = Span<T>;
  const int n = in_whole_spans<T>(given.rows);
  const int lead = n - given.rows;
  const Scratch<T> a({n, n}, false);
  a.clear();
  Blas<T>::copy(given.as_const(), a.from(lead, lead));
  const Scratch<T> vectors({4, 2 * n}, true);
  vectors.clear();
  T* v = vectors.row(0).data;  // of the update that is still to be made, with w
  T* x = vectors.row(1).data;
  T* const w = vectors.row(2).data;
  T* const y = vectors.row(3).data;
  for (int k = lead; k < n; ++k) {
    T* const column = a.col(k).data;
    const int top = k / S::size * S::size;
    const T of_v = -conjugate(v[k]);
    const T of_w = -conjugate(w[k]);
    for (int i = top; i < n; i += S::size) {
      const WholeSpan<T> span{i};
      const auto sum = S::mul_add(of_w, span.load(v), S::times_i(span.load(v)), span.load(column));
      span.store(column, S::mul_add(of_v, span.load(w), S::times_i(span.load(w)), sum));
    }
    t.d[k - lead] = re(column[k]);
    if (k + 1 == n) break;
    const T tau = reduce_column(ColumnWorker{}, Vector<T>{column + k + 1, n - k - 1},
                                [&](R beta, const T& own) {
                                  t.e[k - lead] = beta;
                                  column[k + 1] = own;
                                });
    std::fill_n(x, k + 1, T(0));
    x[k + 1] = T(1);
    std::copy(column + k + 2, column + n, x + k + 2);
    v[k] = w[k] = T(0);
    std::fill_n(y, 2 * n, T(0));
    update_and_multiply(a.matrix(), k + 1, v, w, x, y);
    std::fill_n(y, k + 1, T(0));
    const R along = -abs2(tau) * re(overlap(x + top, y + top, n - top)) / 2;
    for (int i = top; i < n; i += S::size) {
      const WholeSpan<T> span{i};
      span.store(w, S::product(tau, span.load(y)) + along * span.load(x));
    }
    std::swap(v, x);
  }
  Blas<T>::copy(a.from(lead, lead).as_const(), given, Entries::lower);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
