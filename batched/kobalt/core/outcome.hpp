// What a routine has to report of its matrix, or of each matrix of a pack.
#pragma once

#include "kobalt/core/number.hpp"
#include "kobalt/core/types.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class I, class M>
struct Verdict {
  I sweeps;
  M converged;
  M finite;
  I rank{-1};
  Status otherwise =
      Status::not_converged;  ///< of a finite one that is not `converged` after 0 sweeps
  /// If so, nothing else counts: the routine's `fallback` must start again from the inputs.
  M needs_fallback{false};
};

template <Number T>
using Outcome = Verdict<Index<T>, Mask<T>>;
/// The outcome for one matrix, of any scalar type.
using Report = Verdict<int, bool>;

/// Of a routine that does not iterate.
template <Number T>
KOBALT_INLINE Outcome<T> direct_outcome(const Mask<T>& finite,
                                        const Mask<T>& succeeded = Mask<T>(true),
                                        Status otherwise = Status::success) {
  return {Index<T>(0), succeeded, finite, Index<T>(-1), otherwise};
}

/// Of a first try, which leaves each matrix that it is not `sure` of to the fallback.
template <Number T>
KOBALT_INLINE Outcome<T> first_try(const Mask<T>& sure) {
  Outcome<T> outcome = direct_outcome<T>(Mask<T>(true));
  outcome.needs_fallback = !sure;
  return outcome;
}

/// It marks such a matrix between two launches of a batch call, and never reaches the user.
inline constexpr Status awaits_fallback = static_cast<Status>(-1);

/// Of an iteration whose result counts only for a `definite` input.
template <Number T>
KOBALT_INLINE Outcome<T> if_definite(const Outcome<T>& iterated, const Mask<T>& definite,
                                     const Mask<T>& input_finite, const Mask<T>& result_finite) {
  return {select(definite, iterated.sweeps, Index<T>(0)), iterated.converged && definite,
          input_finite && (result_finite || !definite), Index<T>(-1),
          Status::not_positive_definite};
}

KOBALT_INLINE Info make_info(int sweeps, bool converged, bool finite, int rank = -1,
                             Status otherwise = Status::not_converged) {
  if (!finite) return {Status::non_finite, sweeps, -1};
  return {converged ? Status::success : (sweeps > 0 ? Status::not_converged : otherwise), sweeps,
          rank};
}

KOBALT_INLINE Report report_of(const Info& info) {
  return {info.sweeps, info.status == Status::success, info.status != Status::non_finite, info.rank,
          info.status, info.status == awaits_fallback};
}

KOBALT_INLINE Info make_info(const Report& outcome) {
  if (outcome.needs_fallback) return {awaits_fallback, 0, -1};
  return make_info(outcome.sweeps, outcome.converged, outcome.finite, outcome.rank,
                   outcome.otherwise);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
