// Tiny static shapes in one thread: the `InLine` kernel in the caller's own code, and whatever it
// declines out of that code's way.
#pragma once

#include "kobalt/call/dispatch.hpp"

namespace kobalt::impl {

/// `run_declined` for float and double, as the library has it compiled. So a user's file that calls
/// a closed form compiles little else.
template <class R>
Info run_declined_in_library(const R& routine, const typename R::template Operands<Batch>& x);

inline namespace KOBALT_ABI {

template <class Entry, class... Rest>
Entry first_of(List<Entry, Rest...> list);
template <class R>
using FirstKernel = decltype(first_of(typename R::Kernels{}));

template <class K, class W, class R>
KOBALT_INLINE constexpr bool starts_in_line() {
  if constexpr (Sequential<W> && std::derived_from<FirstKernel<R>, InLine>) {
    return FirstKernel<R>::template suits<K, typename R::Value>();
  } else {
    return false;
  }
}

/// The routine's other kernels, on a problem that is small enough for its closed form.
template <class R>
KOBALT_RARE Report run_declined(R routine, typename R::template Operands<Matrix> x) {
  using T = typename R::Value;
  T own[small_workspace<R, FirstKernel<R>::most>];
  return run_routine<Known<>>(Thread{}, routine, x, Work<T>{Arena<T>(&own[0])});
}

template <class R>
KOBALT_INLINE Report hand_over(const R& routine, const typename R::template Operands<Matrix>& x) {
  if constexpr (std::floating_point<typename R::Value> && !on_device) {
    typename R::template Operands<Batch> one;
    routine.each(
        [](const auto& /*use*/, const auto& a, auto& batch)
            KOBALT_BODY { batch = {{1, a.rows, a.cols, 0, a.row_stride, a.col_stride}, a.data}; },
        x, one);
    KOKKOS_IF_ON_HOST((return report_of(run_declined_in_library(R(routine), one));))
    KOKKOS_IF_ON_DEVICE((return run_declined(routine, x);))  // on another kind of device
  } else {
    return run_declined(routine, x);
  }
}

/// `run_routine` for a call that `starts_in_line`. A GPU's threads would wait long for one of them
/// that left their code, so there the next kernel follows in line too.
template <class K, class R, class X, class T>
KOBALT_INLINE Report run_in_line(const R& routine, const X& x, [[maybe_unused]] Work<T> work) {
  Report report{};
  const bool taken = FirstKernel<R>::template attempt<K>(routine, routine.oriented(x), report);
  if constexpr (is_closed_form<FirstKernel<R>>) {
    if (KOBALT_LIKELY(taken)) return report;
    if constexpr (on_device && Scalar<T>) {
      return run_routine<K>(Thread{}, routine, x, work);
    } else {
      return on_copies<K::rows>(
          routine, x, [&](const X& copies) KOBALT_BODY { return hand_over(routine, copies); });
    }
  } else {
    static_cast<void>(taken);
    return report;
  }
}

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl
