// When an iteration stops.
#pragma once

#include "kobalt/core/result.hpp"
#include "kobalt/step/scaling.hpp"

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

/// Whether the QR iteration, at about 3 sweeps, might meet a cap that Jacobi's method does not.
KOBALT_INLINE bool is_low_cap(const Stopping& stopping, int k) {
  return stopping.max_steps < std::int64_t{20} * k;
}

/// What bisection counts as. It has no steps that a cap or a tolerance could save.
inline constexpr int bisection_sweeps = 3;

/// Whether the caller wants less than bisection does.
template <Number T>
KOBALT_INLINE bool stops_early(const Stopping& stopping, int k) {
  return stopping.max_steps < std::int64_t{bisection_sweeps} * k ||
         stopping.relative > 3 * epsilon<T>;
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

KOBALT_INLINE bool is_valid(const SolveOptions& /*options*/) { return true; }

/// The default stands above what rounding leaves of an exact zero: up to 4 epsilon in the smallest
/// matrices, and more with each step and with each term of a sum, until those are taken in blocks.
template <Number T>
KOBALT_INLINE double rcond_for(const RankOptions& options, Shape a) {
  const auto [m, n] = tall(a);
  const double noise = (6.0 + larger(n, smaller(m, 128))) * epsilon<T>;
  return smaller(options.rcond < 0 ? noise : options.rcond, 1.0);
}

/// The rule for valid options, on a matrix with k = min(m, n).
KOBALT_INLINE Stopping stopping_for(const IterationOptions& options, int k) {
  const int sweeps = options.max_sweeps > 0 ? options.max_sweeps : default_max_sweeps;
  return {smaller(options.tolerance, 1.0), 0.0, static_cast<std::int64_t>(sweeps) * k};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
