// The first try at a square system, by LU on a copy, as LAPACK's gesv. It does least, and succeeds
// only where nothing is in doubt; careful_system.hpp takes what it leaves. Golub and Van Loan,
// Matrix Computations, 4th edition, sections 3.2 and 3.4.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/algorithm/refinement.hpp"
#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/step/leading_diagonal.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// What is known of B.
enum class KnownSides : bool { any, identity };

/// The vectors of n entries that `try_system` takes as workspace.
inline constexpr int try_vectors = 4;

/// `room` as a list of pivots.
template <Number T>
KOBALT_INLINE Vector<Place<T, int>> as_pivots(Vector<T> room) {
  if constexpr (Packed<T>) {
    return real_parts(room);
  } else {
    const Bytes bytes = bytes_of(room);
    return {static_cast<int*>(bytes.data), room.size, bytes.stride / std::int64_t{sizeof(int)}};
  }
}

/// r becomes U^-1 L^-1 r.
template <Worker W, Number T>
KOBALT_INLINE void solve_with_factors(const W& worker, Matrix<const T> lu, Vector<T> r) {
  in_order<(bound_of<W> > 0 ? 2 : 0)>(2, [&](int pass) KOBALT_BODY {
    substitute(worker, lu, {pass == 0, pass == 0}, as_column(r));
  });
}

/// r becomes U^-1 L^-1 P r.
template <Worker W, Number T, class P>
KOBALT_INLINE void solve_with_factors(const W& worker, Matrix<const T> lu, Vector<P> pivots,
                                      Vector<T> r) {
  if constexpr (bound_of<W> > 0) {
    in_order(worker, r.size,
             [&](int k) KOBALT_BODY { exchange_rows(worker, as_column(r), k, pivots[k]); });
  } else {
    worker.once([&] {
      for (int k = 0; k < r.size; ++k) exchange_rows(Thread{}, as_column(r), k, pivots[k]);
    });
  }
  worker.sync();
  solve_with_factors(worker, lu, r);
}

/// Multiplies each equation by its factor.
template <Worker W, Number T>
KOBALT_INLINE void scale_equations(const W& worker, Matrix<T> a, Matrix<T> b, KnownSides sides,
                                   Vector<Real<T>> factors) {
  const auto scale = [&](int i) KOBALT_BODY {
    const Real<T> factor = factors[i];  // NOLINT(performance-unnecessary-copy-initialization)
    scale_equation(a, sides == KnownSides::any ? b : Matrix<T>{}, i, factor);
    if (sides == KnownSides::identity) b(i, i) = T(factor);
  };
  if constexpr (Sequential<W>) {
    in_order(worker, a.rows, scale);
  } else {
    worker.for_each(a.rows, scale);
  }
  worker.sync();
}

/// That, and then `eliminate`. Without `pivots`, it need not keep L.
template <Worker W, Number T, class P>
KOBALT_INLINE void eliminate_scaled(const W& worker, Matrix<T> a, Matrix<T> b, KnownSides sides,
                                    Vector<Real<T>> factors, Vector<P> pivots) {
  scale_equations(worker, a, b, sides, factors);
  eliminate(worker, a, b, pivots);
}

/// The workspace of `try_system`.
template <Number T>
struct TryVectors {
  Vector<Real<T>> factors;
  Vector<T> spare;
  Vector<Place<T, int>> pivots;
  Vector<Real<T>> sizes;
};

/// A worker with fast products overloads this, to refine at once all columns of x that one step
/// settles. It returns which those are.
template <Worker W, Number T>
KOBALT_INLINE auto settle_columns(const W& /*worker*/, const System<T>& /*given*/, Matrix<T> /*x*/,
                                  Matrix<const T> /*lu*/, const TryVectors<T>& /*work*/) {
  return [](int /*j*/) { return false; };
}

template <KnownSides Sides, Worker W, Number T, class Original>
KOBALT_INLINE Result<T> try_system_in(const W& worker, Matrix<T> a, Matrix<T> x,
                                      const TryVectors<T>& work, const Original& original) {
  const RowScaling<T> rows =
      choose_row_factors(worker, a.as_const(), work.factors, real_parts(work.spare));
  // One thread has no registers to spare for L, and would rather factor its small matrix again.
  constexpr bool factors_again = bound_of<W> > 0 && !Packed<T>;
  constexpr bool can_always_look = bound_of<W> > 0 || Sides == KnownSides::identity;
  const bool keeps_l = Sides == KnownSides::any && !factors_again &&
                       (can_always_look || any_at_work(worker, !rows.level));
  // A solution is refined, which makes up for poor pivots. An inverse is not.
  Mask<T> on_diagonal(false);
  Mask<T> steady(false);
  if constexpr (Sides == KnownSides::identity && SeeksLeadingDiagonal<W>) {
    on_diagonal = has_leading_diagonal(worker, a.as_const(), !rows.level);
    scale_equations(worker, a, x, Sides, work.factors);
    eliminate(worker, a, x, work.pivots.first(0), 0, on_diagonal);
    steady = has_steady_diagonal(worker, a.as_const(), on_diagonal);
  } else {
    eliminate_scaled(worker, a, x, Sides, work.factors, work.pivots.first(keeps_l ? a.rows : 0));
  }
  substitute(worker, a.as_const(), {false}, x);

  FieldRange<T> pivots = diagonal_range(worker, a);
  pivots.take(Index<T>(common_level<T>));
  const Mask<T> x_finite = is_finite(worker, x);
  const Mask<T> sound = is_in_range(pivots) && x_finite && (steady || !on_diagonal);
  // Only where no multiplier is large does a pivot of noise lie below the entries of its column.
  const Mask<T> deep = has_suspect_pivot(worker, a, pivots);
  const Mask<T> suspect = deep || on_diagonal;
  const Mask<T> looks =
      sound && (!rows.level || (Mask<T>(can_always_look) && suspect)) && Mask<T>(x.cols > 0);
  if (KOBALT_LIKELY(!any_at_work(worker, looks))) return first_try<T>(sound && !suspect);

  const System<T> given = original();
  worker.sync();
  Mask<T> fails(false);
  if constexpr (Sides == KnownSides::identity) {
    fails = inverse_fails(worker, given, x, suspect, work.factors, work.spare, work.sizes);
    // Wrong units would hide a poor column of x in that combination.
    const Mask<T> sparse = is_sparse(worker, given.a);
    fails = fails || (sparse && !on_diagonal && !is_narrow(pivots));
  } else {
    const auto solve = [&](Vector<T> r) KOBALT_BODY {
      if constexpr (factors_again) {
        copy_matrix(worker, given.a.block(0, 0, a.rows, a.cols), a);
        eliminate_scaled(worker, a, as_column(r), Sides, work.factors, work.pivots.first(0));
        substitute(worker, a.as_const(), {false}, as_column(r));
      } else {
        worker.for_each(r.size, [&](int i) KOBALT_BODY { r[i] = work.factors[i] * r[i]; });
        worker.sync();
        solve_with_factors(worker, a.as_const(), work.pivots, r);
      }
    };
    const auto is_settled = settle_columns(worker, given, x, a.as_const(), work);
    for (int j = 0; j < x.cols; ++j) {
      if (j > 0 && is_settled(j)) continue;  // The first may have to be probed.
      const Mask<T> own =
          refine(worker, given.a, given.b.col(j), x.col(j), {work.spare, work.sizes},
                 looks && suspect && Mask<T>(j == 0), looks && !fails, 1, solve);
      fails = fails || own;
    }
    const Mask<T> still_finite = is_finite(worker, x);
    fails = fails || !still_finite;
  }
  return first_try<T>(sound && ((looks && !fails) || (!looks && !suspect)));
}

/// x holds B, and becomes A^-1 B. Only for a second look, it calls `original()` for the
/// `System`. The caller synchronises afterwards.
template <KnownSides Sides, Worker W, Number T, class Original>
KOBALT_INLINE Result<T> try_system([[maybe_unused]] const W& worker, [[maybe_unused]] Matrix<T> a,
                                   [[maybe_unused]] Matrix<T> x, [[maybe_unused]] Arena<T> arena,
                                   [[maybe_unused]] const Original& original) {
  if constexpr (WithDerivatives<T>) {  // Those of a quotient would overflow in lifted rows.
    return first_try<T>(false);
  } else if constexpr (constexpr int n = bound_of<W>; n > 0) {
    Real<T> factors[n];
    T spare[n];
    Place<T, int> pivots[n];
    Real<T> sizes[n];
    return try_system_in<Sides>(
        worker, a, x, {slice(factors), slice(spare), slice(pivots), slice(sizes)}, original);
  } else {
    return try_system_in<Sides>(worker, a, x,
                                {real_parts(arena.vector(a.rows)), arena.vector(a.rows),
                                 as_pivots(arena.vector(a.rows)), real_parts(arena.vector(a.rows))},
                                original);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
