// The Schur form A = Q T Q^H: reduce to Hessenberg form, iterate, standardise.
// As LAPACK's gees: Golub and Van Loan, Matrix Computations, 4th edition, section 7.5.
#pragma once

#include "kobalt/algorithm/balance.hpp"
#include "kobalt/algorithm/francis_step.hpp"
#include "kobalt/algorithm/hessenberg.hpp"
#include "kobalt/algorithm/hyman.hpp"
#include "kobalt/algorithm/standard_blocks.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Zeroes the subdiagonal entries up to row `last` that are no larger than `floor`, or are rounding
/// errors beside their neighbours on the diagonal. Unless the matrix is `hurried`, they must not
/// move the eigenvalue below them either: Ahues and Tisseur, LAPACK Working Note 122 (1997).
/// Returns what is then left to do.
template <Worker W, Number T>
KOBALT_INLINE Unreduced<T> deflate(const W& worker, Matrix<T> h, const Index<T>& last,
                                   const Real<T>& floor, const Mask<T>& hurried) {
  using R = Real<T>;
  using I = Index<T>;
  const int most = highest(last);
  worker.for_each(most, [&](int k) KOBALT_BODY {
    const R size = pivot_size(h(k + 1, k));
    const R corner = R(epsilon<T>) * pivot_size(h(k + 1, k + 1));
    const Mask<T> counts = size > mul_add(R(epsilon<T>), pivot_size(h(k, k)), corner) ||
                           (!hurried && size * pivot_size(h(k, k + 1)) >
                                            corner * pivot_size(T(h(k, k) - h(k + 1, k + 1))));
    const Mask<T> stays = (counts && size > floor) || !(I(k) < last);
    h(k + 1, k) = select(stays, h(k + 1, k), T(0));
  });
  worker.sync();
  Unreduced<T> block;
  I start(0);
  for (int k = 1; k <= most; ++k) {
    start = select(is_zero(h(k, k - 1)), I(k), start);
    const Mask<T> long_enough = start < I(k + 1 - shifts_of<T>);
    block = {select(long_enough, start, block.lo), select(long_enough, I(k), block.hi)};
  }
  return block;
}

/// The exponent field of a scaled matrix's largest entry. Its squares are then still in range, and
/// so are those of entries far below epsilon times it.
template <Number T>
inline constexpr int schur_level = Format<Float<T>>::bias * 13 / 10;

/// The notes of `scaled_schur`, n entries each.
template <Number T>
struct SchurWorkspace {
  Vector<T> tau;
  Vector<T> spare;
  Indices<T> places;
  Vector<Real<T>> exponents;  ///< of the balancing, or none if there is to be none
};

template <Number T>
struct ScaledSchur {
  Result<T> outcome;
  Index<T> exponent;  ///< of the factor that scales it back
  ActiveBlock<T> active;
  Mask<T> balanced;
  Real<T> fine_norm;   ///< as scaled: Frobenius' norm, or less if the matrix is graded
  Index<T> unreduced;  ///< the leading rows that the iteration has not finished
};

/// Writes `input` to t, exchanged, balanced and scaled. A matrix with NaN or Inf goes on as zeros.
template <Worker W, Number T>
KOBALT_INLINE ScaledSchur<T> prepare_schur(const W& worker, Matrix<const T> input, Matrix<T> t,
                                           const SchurWorkspace<T>& work) {
  using I = Index<T>;
  using F = Format<Float<T>>;
  const I level(schur_level<T>);
  I top = largest_exponent(worker, input);
  const Mask<T> finite = top < I(F::special);
  // Until it is balanced, it moves down no further than it must.
  I shift = smaller(larger(top, level), I(F::special - 1 - growth_headroom)) - top;
  const Real<T> first =
      power_of_two(I(F::bias) + smaller(shift, I(F::bias)), std::type_identity<Real<T>>{});
  shift = smaller(shift, I(F::bias));
  worker.sync();
  for_each_entry(worker, t.shape(), [&](int i, int j) KOBALT_BODY {
    t(i, j) = select(finite, first * input(i, j), T(0));
  });
  worker.sync();
  top = select(finite, top + shift, level);

  const ActiveBlock<T> active = isolate_eigenvalues(worker, t, work.places);
  const Mask<T> balanced = work.exponents.size > 0 ? is_unbalanced(worker, t) : Mask<T>(false);
  if (any_at_work(worker, balanced)) {
    balance(worker, t, active, balanced, work.exponents);
    const I now = largest_exponent(worker, t);
    top = select(balanced, now, top);
  }
  worker.sync();
  shift_entries(worker, t, level - top);
  return {direct_result<T>(finite), top - level - shift, active, balanced, Real<T>(0), I(0)};
}

/// `root_shifts` by one thread, for all.
template <Worker W, Number T>
KOBALT_INLINE Shifts<T> seek_root(const W& worker, Matrix<T> h, const Unreduced<T>& block,
                                  const Shifts<T>& other, const Real<T>& norm,
                                  const SchurWorkspace<T>& work) {
  worker.sync();
  worker.once([&] {
    const Shifts<T> root = root_shifts(h, block, choose_shifts(h, block, Mask<T>(false), 0), other,
                                       norm + norm, {as_column(work.tau), as_column(work.spare)});
    work.tau[0] = root.centre;
    work.spare[0] = T(root.height2);
  });
  worker.sync();
  return {work.tau[0], re(work.spare[0])};
}

/// Leaves in t the Schur form of what `prepare_schur` makes of `input`, which is not empty and may
/// be t. `whole` is as for `francis_step`. An empty q is not computed.
template <Worker W, Number T>
KOBALT_INLINE ScaledSchur<T> scaled_schur(const W& worker, Matrix<const T> input, Matrix<T> t,
                                          Matrix<T> q, const SchurWorkspace<T>& work, bool whole,
                                          const Stopping& stopping) {
  using R = Real<T>;
  using I = Index<T>;
  constexpr int patience = 7;  // steps between two looks at the progress
  const int n = t.rows;
  ScaledSchur<T> found = prepare_schur(worker, input, t, work);
  const R norm2 = sum_for_all<R>(
      worker, n, [&](int i, R& sum) KOBALT_BODY { sum = sum + squared_norm(Thread{}, t.row(i)); });
  const R norm = larger(square_root(norm2), R(Scaling<T>::least_norm));
  // A graded matrix may have eigenvalues as small as the square of its least row's share.
  const FieldRange<T> rows = field_range<T, true>(
      worker, n, [&](int i) KOBALT_BODY { return largest_field_in(t.row(i)); });
  const I depth = larger(rows.most - rows.least - I(8), I(0));
  found.fine_norm =
      larger(times_power_of_two(norm, -depth - depth), R(square_root(safe_square<T>) / epsilon<T>));
  worker.sync();
  hessenberg(worker, t, work.tau, q);

  // Small entries stay, unless they hold the iteration up for longer and longer.
  const R asked = R(static_cast<Float<T>>(stopping.relative)) * norm;
  const R rounding = R(epsilon<T>) * found.fine_norm;
  const R fine = larger(asked, larger(R(epsilon<T>) * rounding, R(square_root(safe_square<T>))));
  Unreduced<T> block{I(0), I(n - 1)};
  I sweeps(0);
  I seen(n - 1);
  I stalls(0);
  Mask<T> sought(false);
  int sweep = 0;
  for (std::int64_t step = 0;; ++step) {
    const R coarse = select(stalls > I(3), R(epsilon<T>) * norm, rounding);
    block = deflate(worker, t, block.hi, select(stalls > I(0), larger(coarse, fine), fine),
                    stalls > I(1));
    if (!any_at_work(worker, block.found()) || step == stopping.max_steps) break;
    if (step == std::int64_t{sweep} * n) ++sweep;
    sweeps = select(block.found(), I(sweep), sweeps);
    const bool looks = step % patience == patience - 1;
    stalls = select(block.hi == seen, stalls + I(looks), I(0));
    if (looks) seen = block.hi;
    Shifts<T> shifts = choose_shifts(t, block, stalls > I(0) && Mask<T>(looks),
                                     static_cast<int>(step / patience % 6));
    // From the second stall on, every other look seeks a root.
    const Mask<T> seeks = Mask<T>(looks) && block.found() && stalls > I(1) && !sought;
    sought = looks ? seeks : sought;
    if (!KOBALT_LIKELY(!any_at_work(worker, seeks))) {
      const Shifts<T> root = seek_root(worker, t, block, shifts, norm, work);
      shifts = {select(seeks, root.centre, shifts.centre),
                select(seeks, root.height2, shifts.height2)};
    }
    const Mask<T> graded = depth > I(0);
    const I from = any(graded) ? latest_start(t, block, shifts, graded) : block.lo;
    const Bulge<T> start = first_bulge(t, from, shifts);
    worker.sync();
    francis_step(worker, t, q, whole, block, from, start, shifts.centre);
  }
  found.unreduced = select(block.found(), block.hi + I(1), I(0));
  worker.sync();
  if constexpr (RealNumber<T>)
    standardise_blocks(worker, t, q, whole, found.unreduced, rounding + rounding);
  found.outcome = {sweeps, !block.found(), found.outcome.finite};
  return found;
}

/// Whether a result with this exponent field stays finite when it is scaled back.
template <Number T>
KOBALT_INLINE Mask<T> can_restore(const ScaledSchur<T>& schur, const Index<T>& field) {
  return schur.outcome.finite && field + schur.exponent < Index<T>(Format<Float<T>>::special);
}

/// The same with no balancing, which would cost Q its unitarity, and scaled back. It takes 3 n
/// scalars of `arena`. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Result<T> schur_form(const W& worker, Matrix<const T> input, Matrix<T> t, Matrix<T> q,
                                   Arena<T> arena, const Stopping& stopping) {
  if (t.empty()) return direct_result<T>(Mask<T>(true));
  const SchurWorkspace<T> work{
      arena.vector(t.rows), arena.vector(t.rows), {arena.vector(t.rows)}, {}};
  ScaledSchur<T> found = scaled_schur(worker, input, t, q, work, true, stopping);
  const Mask<T> finite = can_restore(found, largest_exponent(worker, t));
  worker.sync();
  undo_isolation(worker, found.active, work.places, q);
  shift_entries(worker, t, found.exponent);
  if (!all(finite)) {
    fill_nan_if(worker, !finite, t);
    fill_nan_if(worker, !finite, q);
  }
  found.outcome.finite = finite;
  return found.outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
