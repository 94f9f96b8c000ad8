// P A = L U in band storage.
#pragma once

#include "kobalt/algorithm/band_lu.hpp"
#include "kobalt/call/sweep.hpp"

namespace kobalt::impl {

template <KernelScalar T, PlaceNumber I = int>
struct BandLu : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::band_lu";
  static constexpr bool differentiable = true;
  static constexpr int passes = 1;
  Band band;
  int largest_pivot = std::numeric_limits<int>::max();

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
    Of<Place<X, I>> pivots;
  };

  template <class F, class... X>
  KOBALT_INLINE void each(const F& f, X&... x) const {
    f(in_place("AB").in_band(band, true), x.a...);
    f(output<Form::vector>("pivots"), x.pivots...);
  }
  template <class F, class... X>
  KOBALT_INLINE void each_reach(int /*pass*/, const F& f, X&... x) const {
    f(Reach{true, true, 0, width()}.of_band(0, width() + band.lower + 1, band.lower), x.a...);
    f(Reach{false, true}, x.pivots...);
  }

  template <class X>
  static constexpr bool can_fit(const X& x) {
    return x.pivots.rows == x.a.cols;
  }
  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape ab = shape_of(x.a);
    const ShapeError storage = band_lu_error(band, ab, shape_of(x.pivots).rows);
    return storage ? storage : places_error("pivots", ab.cols, ab.cols, largest_pivot, ab);
  }
  template <class X>
  KOBALT_INLINE std::int64_t breadth(const X& /*x*/) const {
    return band.lower < 3 ? 1 : width();
  }
  KOBALT_INLINE int width() const { return band.lower + band.upper; }

  template <Number X>
  struct Carried : BandElimination<X> {
    Mask<X> finite{true};

    KOBALT_INLINE Result<X> outcome() const {
      return direct_result<X>(finite, this->regular, Status::singular);
    }
  };

  /// No step removes a NaN or an Inf, so the factors show those of the input and any overflow.
  template <Worker W, Number X>
  KOBALT_INLINE void sweep(int /*pass*/, const W& worker, const Operands<Matrix, X>& x,
                           Carried<X>& carried, int first, int last) const {
    const Matrix<X> a = unbanded(x.a, width(), x.a.cols);
    carried.advance(worker, a, band, x.pivots.col(0), first, last);
    const Mask<X> finite = is_band_finite(worker, a, {band.lower, width()}, first, last);
    carried.finite = carried.finite && finite;
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> /*work*/) const {
    return sweep_once<X>(*this, worker, x);
  }

  /// A complex product there takes its factors in the other order.
  template <class X>
  int order_rounded_as_packs(const X& /*x*/) const {
    return RealNumber<T> && band.lower >= least_blocked_band ? width() : 0;
  }

  template <class X>
  KOBALT_INLINE void describe(const X& x, Task& task) const {
    describe_windows(*this, x, task);
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) { otherwise_band(c, 96); }
};

}  // namespace kobalt::impl
