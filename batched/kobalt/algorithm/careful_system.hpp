// A square system of any scaling and condition, as LAPACK's gesvx: equilibrate, factor, test for
// singularity, and refine. It is the fallback of linear_system.hpp.
#pragma once

#include "kobalt/algorithm/equilibration.hpp"
#include "kobalt/algorithm/linear_system.hpp"
#include "kobalt/algorithm/noise_pivot.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether factors that have no zero pivot are of a regular matrix. If so, it refines x.
/// `notes` says what `equilibrate` did, if it ran, and its other three lists are free.
template <Worker W, KernelScalar T>
KOBALT_INLINE bool confirm_solution(const W& worker, const System<T>& given, Matrix<const T> lu,
                                    Matrix<T> x, Vector<T> notes, bool equilibrated) {
  const int n = lu.rows;
  const EquationNotes moves{bytes_of(notes), n};
  const Vector<int> pivots = as_pivots(notes.from(2 * n).first(n));
  const Vector<T> first = notes.from(3 * n).first(n);
  const Vector<T> second = notes.from(4 * n).first(n);
  const auto scaled = [&](int i, const T& entry) KOBALT_BODY {
    return equilibrated ? times_any_power(entry, moves.row(i).get()) : entry;
  };
  const auto move = [&](Vector<T> v, int k) KOBALT_BODY {
    if (equilibrated) exchange_rows(Thread{}, as_column(v), k, moves.owner(k).get());
  };
  const auto entry = [&](int i, int j)
                         KOBALT_BODY { return scaled(i, given.scale * given.a(i, j)); };
  const auto unpermute = [&](Vector<T> y) KOBALT_BODY {
    worker.once([&] {
      for (int k = n - 1; k >= 0; --k) exchange_rows(Thread{}, as_column(y), k, pivots[k]);
      for (int k = n - 1; k >= 0; --k) move(y, k);
    });
    worker.sync();
  };
  if (has_noise_pivot(worker, lu, entry, unpermute, first, second)) return false;

  const auto solve = [&](Vector<T> r) KOBALT_BODY {
    worker.for_each(n, [&](int i) KOBALT_BODY { r[i] = scaled(i, r[i]); });
    worker.sync();
    worker.once([&] {
      for (int k = 0; k < n; ++k) move(r, k);
    });
    solve_with_factors(worker, lu, pivots, r);
  };
  const int columns = is_finite(worker, x) ? given.b.cols : 0;
  worker.sync();
  for (int j = 0; j < columns; ++j)
    refine(worker, given.a, given.b.col(j), x.col(j), {first, real_parts(second)}, false, true, 3,
           solve);
  return true;
}

/// lu holds A and x holds B, which becomes A^-1 B. `given` has as much of the system as is not lost
/// by that; without its a, it has no b either. `notes` has `notes_a_row` n scalars, or with no
/// `given.a` perhaps none.
template <Worker W, KernelScalar T>
KOBALT_INLINE Result<> solve_system(const W& worker, const System<T>& given, Matrix<T> lu,
                                    Matrix<T> x, Vector<T> notes, const SolveOptions& options) {
  const int n = lu.rows;
  const int top = largest_exponent(worker, lu);
  const bool even = is_even(worker, lu, x);
  bool finite = even || (top < Format<Float<T>>::special && is_finite(worker, x));
  bool regular = true;
  worker.sync();
  if (finite) {
    if (!even && notes.size > 0) {
      equilibrate(worker, lu, x, {bytes_of(notes), n});
    } else if (!even) {
      worker.once([&] { equilibrate_alone(lu, x); });
      worker.sync();
    }
    const Vector<int> pivots =
        given.a.empty() ? Vector<int>{} : as_pivots(notes.from(2 * n).first(n));
    regular = eliminate(worker, lu, x, pivots, even ? 0 : assigned_favour).regular;
    substitute(worker, lu.as_const(), {false}, x);
    FieldRange<T> range = diagonal_range(worker, lu);
    // A pivot that overflowed would leave zeros in x, and any other overflow NaN or Inf.
    const bool pivots_finite = range.most < Format<Float<T>>::special;
    range.take(top);
    const bool plain = even && is_in_range(range) && is_narrow(range);
    if (regular && pivots_finite && !options.allow_near_singular && !plain && n > 0) {
      regular = given.a.empty()
                    ? !is_zero(found_once(worker, lu.row(0),
                                          [&] { return T(has_noise_pivot(lu) ? 0 : 1); }))
                    : confirm_solution(worker, given, lu.as_const(), x, notes, !even);
    }
    finite = !regular || (pivots_finite && is_finite(worker, x));
  }
  worker.sync();
  if (!finite || !regular) fill_nan_if(worker, true, x);
  return direct_result<T>(finite, regular, Status::singular);
}

/// The same in place, for a worker whose barriers take in other matrices. It says whether x is the
/// solution, and not NaN.
template <Worker W, Scalar T>
KOBALT_INLINE bool solve_in_step(const W& worker, Matrix<T> a, Matrix<T> x) {
  const bool even = is_even(Thread{}, a, x);
  worker.sync();
  worker.once([&] {
    if (!even && is_finite(Thread{}, a) && is_finite(Thread{}, x)) equilibrate_alone(a, x);
  });
  worker.sync();
  const bool regular = eliminate(worker, a, x, {}, even ? 0 : assigned_favour).regular;
  substitute(worker, a.as_const(), {false}, x);
  worker.once([&] {
    if (!regular || !is_finite(Thread{}, a) || has_noise_pivot(a)) fill_nan_if(Thread{}, true, x);
  });
  worker.sync();
  const bool solved = is_finite(worker, x);
  worker.sync();
  return solved;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
