// When an iteration stops, and what it has to report.
#pragma once

#include "kobalt/algorithm/scaling.hpp"
#include "kobalt/core/types.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Jacobi takes up to about 20 sweeps on graded input of the sizes it is used for, and QR about 3.
inline constexpr int default_max_sweeps = 60;

struct Stopping {
  double relative;         ///< a tolerance in [0, 1]
  double absolute;         ///< a tolerance in the units of the matrix; only the functors set it
  std::int64_t max_steps;  ///< QR steps; a Jacobi sweep counts as min(m, n) of them

  /// The relative tolerance, raised to `least` epsilons.
  template <Number T>
  KOBALT_INLINE Float<T> tolerance(Float<T> least) const {
    return larger(static_cast<Float<T>>(relative), least * epsilon<T>);
  }
};

/// What may be dropped from a scaled matrix of this norm: never less than `least` epsilons of it.
/// `stopping.absolute` is in scaled units.
template <Number T>
KOBALT_INLINE Real<T> negligible_size(const Stopping& stopping, Float<T> least,
                                      const Real<T>& norm) {
  using R = Real<T>;
  const Float<T> rounding = least * epsilon<T> * Scaling<T>::least_norm;
  return larger(R(stopping.tolerance<T>(least)) * norm,
                R(larger(rounding, static_cast<Float<T>>(stopping.absolute))));
}

KOBALT_INLINE bool is_valid_tolerance(const double& tolerance) {
  return exponent_field(tolerance) != Format<double>::special && tolerance >= 0;
}

KOBALT_INLINE bool is_valid(const IterationOptions& options) {
  return is_valid_tolerance(options.tolerance) && options.max_sweeps >= 0;
}

KOBALT_INLINE bool is_valid(const RankOptions& options) {
  return exponent_field(options.rcond) != Format<double>::special;
}

template <Number T>
KOBALT_INLINE double rcond_for(const RankOptions& options, Shape a) {
  return smaller(
      options.rcond < 0 ? larger(a.rows, a.cols) * static_cast<double>(epsilon<T>) : options.rcond,
      1.0);
}

/// The rule for valid options, on a matrix with k = min(m, n).
KOBALT_INLINE Stopping stopping_for(const IterationOptions& options, int k) {
  const int sweeps = options.max_sweeps > 0 ? options.max_sweeps : default_max_sweeps;
  return {smaller(options.tolerance, 1.0), 0.0, static_cast<std::int64_t>(sweeps) * k};
}

template <Number T>
struct Outcome {
  Index<T> sweeps;
  Mask<T> converged;
  Mask<T> finite;
  Index<T> rank{-1};
  Status otherwise = Status::not_converged;  ///< of a finite matrix that is not `converged`
};

/// Of a routine that does not iterate.
template <Number T>
KOBALT_INLINE Outcome<T> direct_outcome(const Mask<T>& finite,
                                        const Mask<T>& succeeded = Mask<T>(true),
                                        Status otherwise = Status::success) {
  return {Index<T>(0), succeeded, finite, Index<T>(-1), otherwise};
}

KOBALT_INLINE Info make_info(int sweeps, bool converged, bool finite, int rank = -1,
                             Status otherwise = Status::not_converged) {
  if (!finite) return {Status::non_finite, sweeps, -1};
  return {converged ? Status::success : otherwise, sweeps, rank};
}

template <Scalar T>
KOBALT_INLINE Info make_info(const Outcome<T>& outcome) {
  return make_info(outcome.sweeps, outcome.converged, outcome.finite, outcome.rank,
                   outcome.otherwise);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
