// The UTV and SolveUTV functors: A P^T = U T V, from a pivoted QR and, below full rank, the QR of
// its R transposed. T is then lower triangular, and else upper.
#pragma once

#include "kobalt/functor/gemm.hpp"
#include "kobalt/functor/pivots.hpp"
#include "kobalt/functor/qr.hpp"
#include "kobalt/functor/triangular.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// f(worker), whose barriers depend on the rank. Where matrices share them, one thread does it all.
template <Worker W, class F>
KOBALT_INLINE void by_rank(const W& worker, const F& f) {
  if constexpr (SharesBarriers<W>) {
    between_barriers(worker, [&]() KOBALT_BODY { worker.once([&] { f(Thread{}); }); });
  } else {
    f(worker);
  }
}

template <class Mode, class... Member>
struct UtvFunctor {
  template <class A, class P, class U, class V, class Work>
  KOBALT_FLATTEN static int invoke(const Member&... member, const A& given, const P& p,
                                   const U& left, const V& right, const Work& w, int& rank) {
    using T = Entry<A>;
    const auto all = worker_of<Mode>(member...);
    Trimmer trim{"UTV"};
    const Matrix<T> a = trim.whole("A", given);
    const int k = smaller(a.rows, a.cols);
    const auto steps = trim.vector("p", p, larger(k, smaller(columns_of(p).rows, a.cols)));
    // 3 m scalars may not hold a wide matrix's norms, but its V is written in any case.
    const bool in_v = a.rows < a.cols && columns_of(w).rows < k + 2 * a.cols;
    const Vector<T> work = trim.vector("w", w, k + 2 * (in_v ? k : a.cols));
    const Matrix<T> norms =
        in_v ? trim.matrix("V", right, {smaller(k, 2), a.cols})
             : Matrix<T>{work.from(k).data, 2, a.cols, a.cols * work.stride, work.stride};
    if (!trim.fits) return refused;
    const Vector<T> tau = work.first(k);
    all.sync();
    const int found = k == 0 ? 0
                             : larger(qr_with_steps(all, a, tau, steps, norms.row(0),
                                                    norms.row(norms.rows - 1), true)
                                          .rank,
                                      0);
    rank = found;
    const Matrix<T> u = trim.matrix("U", left, {a.rows, found});
    const Matrix<T> v = found < a.cols ? trim.matrix("V", right, {found, a.cols}) : Matrix<T>{};
    all.sync();
    by_rank(all, [&](const auto& worker) KOBALT_BODY {
      if (!trim.fits) return;
      const Matrix<T> r = a.block(0, 0, found, a.cols);
      // Callers apply only `rank` exchanges, so that of the first pivot that did not count goes.
      if (found < k)
        exchange_rows(worker, r.transposed(), found, found + static_cast<int>(steps[found]));
      expand_q(worker, a.block(0, 0, a.rows, found).as_const(), tau.first(found).as_const(), u);
      worker.for_each(steps.size - found, [&](int i) { steps[found + i] = 0; });
      clear_below_diagonal(worker, r);
      if (found == a.cols) return;
      scaled_qr(worker, r.transposed(), tau.first(found), real_parts(work.from(k)));
      expand_q(worker, r.transposed().as_const(), tau.first(found).as_const(), v.transposed());
      clear_below_diagonal(worker, r.transposed());
    });
    return trim.fits ? 0 : refused;
  }

 private:
  template <Worker W, class T>
  KOBALT_INLINE static void clear_below_diagonal(const W& worker, Matrix<T> a) {
    for_each_entry(worker, a.shape(), [&](int i, int j) KOBALT_BODY {
      if (i > j) a(i, j) = T(0);
    });
    worker.sync();
  }
};

template <class Mode, class... Member>
struct SolveUtvFunctor {
  template <class U, class Triangle, class V, class P, class X, class B, class Work>
  KOBALT_FUNCTION static int invoke(const Member&... member, int rank, const U& left,
                                    const Triangle& middle, const V& right, const P& p,
                                    const X& solution, const B& sides, const Work& w) {
    using T = Entry<X>;
    const int m = columns_of(middle).rows;
    const int n = columns_of(middle).cols;
    const bool full = rank == n;
    Trimmer trim{"SolveUTV"};
    const auto b = trim.sides("B", sides, m).as_const();
    const Matrix<T> x = trim.matrix("X", solution, {n, b.cols});
    const auto u = trim.matrix("U", left, {m, rank});
    const auto t = trim.matrix("T", middle, {rank, rank});
    const auto v = trim.matrix("V", right, {full ? 0 : rank, full ? 0 : n});
    const Matrix<T> y = trim.room("w", w, {rank, b.cols});
    // Upstream's UTV has made one more exchange than it has rank.
    const auto steps = trim.vector(
        "p", p, larger(rank, smaller(rank + 1, smaller(smaller(m, n), columns_of(p).rows))));
    if (!trim.fits) return refused;
    const auto multiply = [](const auto& worker, auto q, Matrix<const T> c, Matrix<T> result)
                              KOBALT_BODY {
                                kobalt::gemm(worker, 1, as_input<0, 0, true>(q.transposed()),
                                             as_input<0, 0, false>(c), 0, Sliced<T, 2>{result});
                              };
    return alone_if_one(worker_of<Mode>(member...), [&](const auto& all) KOBALT_BODY {
      multiply(all, u, b, y);
      by_rank(all, [&](const auto& worker) KOBALT_BODY {
        substitute_trimmed<0, B>(trim, worker, one_substitution<T>({!full}, 1), t, y);
        full ? copy_matrix(worker, y.as_const(), x) : multiply(worker, v, y.as_const(), x);
      });
      return exchange_listed("SolveUTV", all, x, steps.size, false,
                             [&](int k) KOBALT_BODY { return k + static_cast<int>(steps[k]); });
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(UTV, (class Algo), UtvFunctor)
KOBALT_FORMS(SolveUTV, (class Algo), SolveUtvFunctor)

}  // namespace kobalt
