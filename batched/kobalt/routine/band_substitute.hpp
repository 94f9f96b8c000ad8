// `band_lu_solve` and `band_cholesky_solve`: B becomes the solution, a column at a time.
#pragma once

#include "kobalt/algorithm/band_triangular.hpp"
#include "kobalt/call/sweep.hpp"
#include "kobalt/kernel/band_registers.hpp"

namespace kobalt::impl {

template <KernelScalar T, PlaceNumber I = int>
struct BandSubstitute : Routine {
  using Value = T;
  static constexpr bool reports = false;
  static constexpr bool differentiable = true;
  static constexpr int passes = 2;
  const char* name;
  bool of_lu = false;
  Band band{};

  KOBALT_INLINE static BandSubstitute for_lu(Band band) {
    return {{}, "kobalt::band_lu_solve", true, band};
  }
  KOBALT_INLINE static BandSubstitute for_cholesky() { return {{}, "kobalt::band_cholesky_solve"}; }

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<const Place<X, I>> pivots;
    Of<X> b;
  };

  template <class F, class... X>
  KOBALT_INLINE void each(const F& f, X&... x) const {
    f(of_lu ? input("AB").in_band(band, false) : input("AB").in_lower_band(), x.a...);
    f(input<Form::vector>("pivots"), x.pivots...);
    f(in_place<Form::columns>("B"), x.b...);
  }
  template <class F, class X, class... Rest>
  KOBALT_INLINE void each_reach(int pass, const F& f, X& x, Rest&... rest) const {
    const int wide = width(shape_of(x.a));
    const bool exchanges = of_lu && pass == 0;
    const int lag = of_lu == (pass == 1) ? wide : 0;
    f(Reach{true, false, lag}.of_band(exchanges ? wide + 1 : 0, exchanges ? band.lower : wide + 1),
      x.a, rest.a...);
    if (exchanges) f(Reach{true, false}, x.pivots, rest.pivots...);
    f(exchanges ? Reach{true, true, 0, band.lower} : Reach{true, true, wide}, x.b, rest.b...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape ab = shape_of(x.a);
    if (x.b.rows != ab.cols) return {"B", shape_of(x.b), "n tall", "AB", ab};
    return of_lu ? band_lu_error(band, ab, shape_of(x.pivots).rows) : band_cholesky_error(ab);
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return x.b.rows == x.a.cols && (x.pivots.rows == 0 || x.pivots.rows == x.a.cols);
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return x.b.cols;
  }
  /// Of U, or of Cholesky's L.
  KOBALT_INLINE int width(Shape ab) const { return of_lu ? band.lower + band.upper : ab.rows - 1; }

  template <Number X>
  struct Carried {};

  /// B may hold packs where the factors do not.
  template <Worker W, class X, class C>
  KOBALT_INLINE void sweep(int pass, const W& worker, const X& x, C& /*carried*/, int first,
                           int last) const {
    const int wide = width(x.a.shape());
    const auto a = unbanded(x.a, of_lu ? wide : 0, x.a.cols);
    const bool adjoint = !of_lu && pass == 1;
    const TriangleOf form{pass == 0, false, adjoint, adjoint};
    if constexpr (TakesBlocks<W>) {
      if (of_lu && pass == 0 ? try_wide_band_l(worker, a, band.lower, x.pivots.col(0), x.b)
                             : try_wide_band_triangle(worker, a, form, wide, x.b))
        return;
    }
    worker.for_each(x.b.cols, [&](int j) KOBALT_BODY {
      if (of_lu && pass == 0) {
        apply_band_l(a, band.lower, x.pivots.col(0), x.b.col(j), first, last);
      } else {
        substitute_band(a, form, wide, x.b.col(j), first, last);
      }
    });
  }
  template <Worker W, class X, Number E>
  KOBALT_INLINE Result<E> general(const W& worker, const X& x, Work<E> /*work*/) const {
    Carried<E> nothing;
    sweep(0, worker, x, nothing, 0, x.a.cols);
    worker.sync();
    sweep(1, worker, x, nothing, 0, x.a.cols);
    return {};
  }

  template <class X>
  KOBALT_INLINE void describe(const X& x, Task& task) const {
    describe_windows(*this, x, task);
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const bool one_a = c.task.shared_a;
    consider_interleaved(c);
    consider_whole_bands(c, !one_a);
    if (c.site.level == Level::cpu_batch)
      c.consider(Kernel::shared_factors, {}, c.task.shared_factors);
    otherwise_band(c, 128, !one_a);
  }
};

}  // namespace kobalt::impl
