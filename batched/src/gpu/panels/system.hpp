// The steps around a square system's LU, for a block that works in panels: the scaling of its
// equations, and the second look at a panel of its solutions at once.
// LAPACK's counterparts are laqge and gerfs.
#pragma once

#include "kobalt/algorithm/linear_system.hpp"
#include "src/gpu/panels/lu.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
KOBALT_PANEL_STEP void scale_rows(Matrix<T> a, Vector<Real<T>> factors) {
  assign_entries<loads_in_flight<T>>(a, Entries::all, true,
                                     [&](int i, int j) { return factors[i] * a(i, j); });
}

template <Scalar T>
__device__ __forceinline__ void scale_equations(const PanelWorker& worker, Matrix<T> a, Matrix<T> b,
                                                KnownSides sides, Vector<Real<T>> factors) {
  scale_rows(a, factors);
  scale_rows(sides == KnownSides::any ? b : as_column(b.diagonal()), factors);
  worker.sync();
}

template <Scalar T>
__device__ __forceinline__ void solve_with_factors(const PanelWorker& worker, Matrix<const T> lu,
                                                   Vector<int> pivots, Vector<T> r) {
  exchange_in_runs(pivots.as_const(), false, as_column(r), {});
  solve_with_factors(worker, lu, r);
}

/// What the residual says of each column of a panel.
template <Scalar T>
struct ColumnVerdicts {
  static constexpr int needs_a_step = 1;
  static constexpr int unsettled = 2;
  int of[panel_columns<T>];
};

/// Leaves in r the residuals of a panel x, in the scaled equations, and fills in the verdicts.
template <Scalar T>
KOBALT_PANEL_STEP void find_residuals(Matrix<const T> a, Matrix<const T> b, Matrix<T> x,
                                      Vector<Real<T>> factors, Matrix<T> r) {
  using Verdicts = ColumnVerdicts<T>;
  constexpr int height = 4;
  for_each_entry(Block{}, {(x.rows + height - 1) / height, x.cols}, [&](int strip, int j) {
    const auto row = [&](int t) { return smaller(strip * height + t, x.rows - 1); };
    T rest[height];
    Real<T> sizes[height];
    unrolled<height>([&](int t) {
      rest[t] = b(row(t), j);
      sizes[t] = pivot_size(rest[t]);
    });
    for (int k = 0; k < x.rows; ++k) {
      unrolled<height>([&](int t) {
        rest[t] = mul_add(T(-a(row(t), k)), x(k, j), rest[t]);
        sizes[t] = mul_add(pivot_size(a(row(t), k)), pivot_size(x(k, j)), sizes[t]);
      });
    }
    int excess = 0;
    unrolled<height>([&](int t) {
      excess = larger(excess, weigh_residual(rest[t], sizes[t]));
      r(row(t), j) = factors[row(t)] * rest[t];
    });
    if (excess > unrefined_excess)
      atomicOr(&shared_room<Verdicts>().of[j],
               excess > unconfirmed_excess ? Verdicts::unsettled : Verdicts::needs_a_step);
  });
}

/// The first column has its own look. Each later panel is refined when its first is asked about.
template <Scalar T>
__device__ __forceinline__ auto settle_columns(const PanelWorker& worker, const System<T>& given,
                                               Matrix<T> all, Matrix<const T> lu,
                                               const TryVectors<T>& work) {
  return [&worker, &given, &work, all, lu](int column) {
    using Verdicts = ColumnVerdicts<T>;
    const int own = (column - 1) % panel_columns<T>;
    Verdicts& verdicts = shared_room<Verdicts>();
    if (own == 0) {
      const int cols = smaller(panel_columns<T>, all.cols - column);
      const Matrix<T> x = all.block(0, column, all.rows, cols);
      const Matrix<T> r{static_cast<T*>(worker.spare), x.rows, cols, cols, 1};
      worker.sync();
      worker.for_each(cols, [&](int j) { verdicts.of[j] = 0; });
      worker.sync();
      find_residuals(given.a, given.b.block(0, column, x.rows, cols), x, work.factors, r);
      worker.sync();
      exchange_in_runs(work.pivots.as_const(), false, r, {});
      substitute(worker, lu, {true, true}, r);
      substitute(worker, lu, {false}, r);
      assign_entries(x, Entries::all, true, [&](int i, int j) {
        return x(i, j) + select(verdicts.of[j] == Verdicts::needs_a_step, r(i, j), T(0));
      });
      worker.sync();
    }
    return verdicts.of[own] < Verdicts::unsettled;
  };
}

}  // namespace kobalt::impl::inline KOBALT_ABI
