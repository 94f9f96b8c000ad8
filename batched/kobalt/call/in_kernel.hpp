// What every in-kernel call does around its kernel: the checks, and the two barriers.
#pragma once

#include "kobalt/call/dispatch.hpp"
#include "kobalt/lanes.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// For a routine that takes no workspace.
struct NoWork {};

template <class A, Wanted MatrixOut = Wanted::either>
using KnownOf = Known<Traits<A>::static_shape.rows, Traits<A>::static_shape.cols, MatrixOut>;

template <class A>
inline constexpr Ownership ownership_of =
    is_overwritten<std::remove_cvref_t<A>> ? Ownership::overwritten : Ownership::borrowed;

template <class R>
concept LosesDerivatives =
    !R::differentiable && NumberTraits<typename R::Value>::carries_derivatives;

template <class T, class Lent>
KOBALT_INLINE Work<T> work_in([[maybe_unused]] Lent& work, Ownership of_a) {
  if constexpr (std::same_as<std::remove_const_t<Lent>, NoWork>) {
    return {};
  } else {
    return {arena(work), of_a};
  }
}

/// The call of a routine that reports, and so refuses with `Status::invalid_argument`.
template <class K, Caller C, class R, class Lent = NoWork>
  requires(R::reports && !LosesDerivatives<R>)
KOBALT_INLINE Info call_in_kernel(const C& caller, const R& routine,
                                  const typename R::template Operands<Matrix>& x, Lent&& work = {},
                                  Ownership of_a = Ownership::borrowed) {
  Info info{Status::invalid_argument, 0, -1};
  if (!is_sound(caller)) return info;
  bool valid = !routine.misfit(x);
  if constexpr (requires { routine.options; }) valid = valid && is_valid(routine.options);
  if constexpr (!std::same_as<Lent, NoWork>)
    valid = valid && has_room(work, routine.workspace(x, of_a));
  routine.each([&](const auto&, const auto& operand)
                   KOBALT_BODY { valid = valid && !lacks_data(operand); },
               x);
  const auto worker = worker_for(caller);
  worker.sync();
  if (valid)
    info = make_info(run_routine<K>(worker, routine, x, work_in<typename R::Value>(work, of_a)));
  worker.sync();
  return info;
}

/// The call of one that does not, and so aborts.
template <class K, Caller C, class R, class Lent = NoWork>
  requires(!R::reports && !LosesDerivatives<R>)
KOBALT_INLINE void call_in_kernel(const C& caller, const R& routine,
                                  const typename R::template Operands<Matrix>& x,
                                  Lent&& work = {}) {
  require_sound(caller);
  const auto worker = worker_for(caller);
  worker.sync();
  require_fit(routine.name, routine.misfit(x));
  if constexpr (!std::same_as<Lent, NoWork>)
    require_room(routine.name, work, routine.workspace(x, Ownership::borrowed), routine.size(x));
  routine.each([&](const auto& use, const auto& operand)
                   KOBALT_BODY { require_data(routine.name, use.name, operand); },
               x);
  run_routine<K>(worker, routine, x, work_in<typename R::Value>(work, Ownership::borrowed));
  worker.sync();
}

template <class K, Caller C, LosesDerivatives R, class... Rest>
KOBALT_INLINE Info call_in_kernel(const C& /*caller*/, const R& /*routine*/,
                                  const typename R::template Operands<Matrix>& /*x*/,
                                  Rest&&... /*rest*/) {
  static_assert(R::differentiable,
                "kobalt: this routine would give wrong derivatives, so it takes no number type "
                "that carries them.");
  return {};
}

/// Hands a number that the call left in each lane's `own` to a place that a team may share.
template <Caller C, class T>
KOBALT_INLINE void return_number(const C& caller, const Info& info, const T& own, T& place) {
  if (info.status == Status::invalid_argument) return;
  const auto worker = worker_for(caller);
  place = from_first_group(worker, own);
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
