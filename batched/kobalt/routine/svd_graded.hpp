// A = U diag(S) Vh, with each value accurate relative to itself.
#pragma once

#include "kobalt/routine/svd.hpp"

namespace kobalt::impl {

/// It has the operands and options of the plain SVD.
template <KernelScalar T>
struct SvdGraded : Svd<T> {
  static constexpr bool has_fallback = false;

  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return Svd<T>::fallback_breadth(x);
  }

  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker,
                                  const typename Svd<T>::template Operands<Matrix, X>& x,
                                  Work<X> work) const {
    return this->fallback(worker, x, work);
  }

  using Registers = GradedInRegisters;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_registers(c, {.in_kernel = 4, .cpu_batch = 4, .gpu_batch = 4, .live = 6});
    consider_staged_lanes(c, {.columns_held = 4, .kilobytes = 56});
    otherwise_general(c);
  }
};

}  // namespace kobalt::impl
