// The Schur form A = Q T Q^H: reduce to Hessenberg form, iterate, standardise.
// Golub and Van Loan, Matrix Computations, 4th edition, section 7.5. There is no balancing, which
// can ruin the residuals of eigenvectors: Watkins, Electron. Trans. Numer. Anal. 23 (2006).
#pragma once

#include "kobalt/algorithm/francis_step.hpp"
#include "kobalt/algorithm/hessenberg.hpp"
#include "kobalt/algorithm/standard_blocks.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Zeroes the subdiagonal entries up to row `last` that are rounding errors beside their neighbours
/// on the diagonal, or no larger than `floor`. Returns what is then left to do.
template <Worker W, Number T>
KOBALT_INLINE Unreduced<T> deflate(const W& worker, Matrix<T> h, const Index<T>& last,
                                   const Real<T>& floor) {
  using R = Real<T>;
  using I = Index<T>;
  const int most = highest(last);
  worker.for_each(most, [&](int k) KOBALT_BODY {
    const R rounding = R(epsilon<T>) * (pivot_size(h(k, k)) + pivot_size(h(k + 1, k + 1)));
    const Mask<T> stays = pivot_size(h(k + 1, k)) > larger(rounding, floor) || !(I(k) < last);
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

template <Number T>
struct ScaledSchur {
  Outcome<T> outcome;
  Scaling<T> scaling;
  Real<T> norm;        ///< Frobenius', as scaled
  Index<T> unreduced;  ///< the leading rows that the iteration has not finished
};

/// Leaves the Schur form of the scaled `input`, which is not empty, in t. That may be `input`.
/// `work` has n entries, and `whole` is as for `francis_step`. An empty q is not computed.
template <Worker W, Number T>
KOBALT_INLINE ScaledSchur<T> scaled_schur(const W& worker, Matrix<const T> input, Matrix<T> t,
                                          Matrix<T> q, Vector<T> work, bool whole,
                                          const Stopping& stopping) {
  using R = Real<T>;
  using I = Index<T>;
  constexpr int patience = 7;  // steps between two looks at the progress
  const int n = t.rows;
  const Scaling<T> scaling = copy_scaled(worker, input, t);
  const R norm2 = sum_for_all<R>(
      worker, n, [&](int i, R& sum) KOBALT_BODY { sum = sum + squared_norm(Thread{}, t.row(i)); });
  const R norm = larger(square_root(norm2), R(Scaling<T>::least_norm));
  worker.sync();
  hessenberg(worker, t, work, q);

  // A graded matrix keeps its small entries, unless they hold the iteration up.
  const R fine = R(stopping.tolerance<T>(epsilon<T>)) * norm;
  const R coarse = R(stopping.tolerance<T>(1)) * norm;
  Unreduced<T> block{I(0), I(n - 1)};
  I sweeps(0);
  I seen(n - 1);
  Mask<T> stalled(false);
  int sweep = 0;
  for (std::int64_t step = 0;; ++step) {
    block = deflate(worker, t, block.hi, select(stalled, coarse, fine));
    if (!any_at_work(worker, block.found()) || step == stopping.max_steps) break;
    if (step == std::int64_t{sweep} * n) ++sweep;
    sweeps = select(block.found(), I(sweep), sweeps);
    const bool looks = step % patience == patience - 1;
    stalled = block.hi == seen && (stalled || Mask<T>(looks));
    if (looks) seen = block.hi;
    const Bulge<T> start =
        first_bulge(t, block, stalled && Mask<T>(looks), static_cast<int>(step / patience % 6));
    worker.sync();
    francis_step(worker, t, q, whole, block, start);
  }
  const I unreduced = select(block.found(), block.hi + I(1), I(0));
  worker.sync();
  if constexpr (RealNumber<T>)
    standardise_blocks(worker, t, q, whole, unreduced, R(2 * epsilon<T>) * norm);
  return {{sweeps, !block.found(), scaling.finite()}, scaling, norm, unreduced};
}

/// The same, scaled back. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> schur_form(const W& worker, Matrix<const T> input, Matrix<T> t,
                                    Matrix<T> q, Vector<T> work, const Stopping& stopping) {
  if (t.empty()) return direct_outcome<T>(Mask<T>(true));
  ScaledSchur<T> found = scaled_schur(worker, input, t, q, work, true, stopping);
  const Mask<T> finite = found.scaling.can_restore(largest_exponent(worker, t));
  const Real<T> up = select(finite, found.scaling.up(), Real<T>(0));
  worker.sync();
  for_each_entry(worker, t.shape(), [&](int i, int j) {
    t(i, j) = up * t(i, j);
    set_nan_if(!finite, t(i, j));
  });
  if (!all(finite)) fill_nan_if(worker, !finite, q);
  found.outcome.finite = finite;
  return found.outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
