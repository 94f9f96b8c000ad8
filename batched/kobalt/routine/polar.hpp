// A = R P.
#pragma once

#include "kobalt/call/kernels.hpp"
#include "kobalt/routine/pinv.hpp"

namespace kobalt::impl {

template <KernelScalar T>
struct Polar : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::polar";
  static constexpr bool works_in_place = true;
  PolarOptions wanted;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> r;
    Of<X> p;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output("R"), x.r...);
    f(output("P"), x.p...);
  }

  template <class X>
  KOBALT_INLINE Misfit misfit(const X& x) const {
    const Shape a = shape_of(x.a);
    const Shape p = shape_of(x.p);
    if (wanted.proper && (ComplexNumber<T> || a.rows != a.cols))
      return {"A", a, "real and square for a proper rotation"};
    if (shape_of(x.r) != a) return {"R", shape_of(x.r), "m x n", "A", a};
    return p == Shape{a.cols, a.cols} ? Misfit{} : Misfit{"P", p, "n x n", "A", a};
  }
  template <class X>
  KOBALT_INLINE static std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return ThinSvdQuery<T>{}(shape_of(x.a));
  }

  KOBALT_INLINE static constexpr bool scales_columns() { return false; }
  template <Worker W>
  KOBALT_INLINE Report finish(const W& worker, const ThinSvd<T>& svd,
                              const Operands<Matrix>& x) const {
    return polar_from(worker, svd, x.r, x.p, wanted);
  }

  using Kernels = List<AfterBatchSvd, AfterSvd>;
};

}  // namespace kobalt::impl
