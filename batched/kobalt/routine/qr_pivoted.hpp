// A P = Q R in place, and the rank.
#pragma once

#include "kobalt/algorithm/pivoted_qr.hpp"
#include "kobalt/call/candidates.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct PivotedQrQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return 2 * static_cast<std::size_t>(larger(a.cols, 1));
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T, PlaceNumber I = int>
struct QrPivoted : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::qr_pivoted";
  RankOptions options;
  int largest_column = std::numeric_limits<int>::max();

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
    Of<X> tau;
    Of<Place<X, I>> columns;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(in_place("A"), x.a...);
    f(output<Form::vector>("tau"), x.tau...);
    f(output<Form::vector>("columns"), x.columns...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape a = shape_of(x.a);
    const int columns = shape_of(x.columns).rows;
    if (columns != a.cols) return {"columns", of_length(columns), "n long", "A", a};
    const ShapeError steps = steps_error("tau", shape_of(x.tau).rows, "A", a);
    return steps ? steps : places_error("columns", columns, columns, largest_column, a);
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !QrPivoted{}.shape_error(x);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return PivotedQrQuery{}(shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return reflector_breadth(x.a);
  }

  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    return permuted_qr(worker, x.a, x.tau.col(0), x.columns.col(0), work.arena, options);
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_staged_lanes(c, {});
    otherwise_general(c, Kernel::block, {.sooner = has_long_columns(c)});
  }
};

}  // namespace kobalt::impl
