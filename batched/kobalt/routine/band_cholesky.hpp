// A = L L^H in band storage.
#pragma once

#include "kobalt/algorithm/band_cholesky.hpp"
#include "kobalt/call/sweep.hpp"
#include "kobalt/kernel/band_registers.hpp"

namespace kobalt::impl {

template <KernelScalar T>
struct BandCholesky : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::band_cholesky";
  static constexpr bool differentiable = true;
  static constexpr int passes = 1;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(in_place("AB").in_lower_band(), x.a...);
  }
  template <class F, class X, class... Rest>
  KOBALT_INLINE static void each_reach(int /*pass*/, const F& f, X& x, Rest&... rest) {
    const int rows = shape_of(x.a).rows;
    f(Reach{true, true, rows - 1}.of_band(0, rows), x.a, rest.a...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return band_cholesky_error(shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return x.a.rows < 5 ? 1 : x.a.rows;
  }

  template <Number X>
  struct Carried {
    Mask<X> finite{true};
    Mask<X> definite{true};

    KOBALT_INLINE Result<X> outcome() const {
      return direct_result<X>(finite, definite, Status::not_positive_definite);
    }
  };

  template <Worker W, Number X>
  KOBALT_INLINE static void sweep(int /*pass*/, const W& worker, const Operands<Matrix, X>& x,
                                  Carried<X>& carried, int first, int last) {
    const Matrix<X> a = unbanded(x.a, 0, x.a.cols);
    const Mask<X> finite = is_band_finite(worker, a, {x.a.rows - 1, 0}, first, last);
    carried.finite = carried.finite && finite;
    factor_band_columns(worker, a, x.a.rows - 1, first, last, carried.definite);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> /*work*/) const {
    Result<X> outcome = direct_result<X>(Mask<X>(true));
    if (try_band_cholesky_in_registers(worker, unbanded(x.a, 0, x.a.cols), x.a.rows - 1, outcome))
      return outcome;
    return sweep_once<X>(*this, worker, x);
  }

  template <class X>
  static int order_rounded_as_packs(const X& x) {
    return shape_of(x.a).rows;
  }

  template <class X>
  KOBALT_INLINE void describe(const X& x, Task& task) const {
    describe_windows(*this, x, task);
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_interleaved(c, c.task.a.rows <= widest_cholesky(c.site.number.bytes) + 1);
    otherwise_band(c, 48);
  }
};

}  // namespace kobalt::impl
