// A = Q T Q^H.
#pragma once

#include "kobalt/algorithm/schur.hpp"
#include "kobalt/call/candidates.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct SchurQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return 3 * static_cast<std::size_t>(larger(tall(a).rows, 1));
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Schur : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::schur";
  IterationOptions options;
  bool wants_q;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> t;
    Of<X> q;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output("T"), x.t...);
    f(output<Form::factor>("Q"), x.q...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape a = shape_of(x.a);
    const ShapeError of_t = like_square_error("T", shape_of(x.t), a);
    return of_t || !wants_q ? of_t : like_square_error("Q", shape_of(x.q), a);
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !Schur{{}, {}, x.q.rows > 0}.shape_error(x);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return SchurQuery{}(shape_of(x.a));
  }

  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    const int n = x.a.rows;
    return schur_form(worker, x.a, x.t, x.q, work.arena, stopping_for(options, n));
  }

  /// Lanes go only as far as there is room for Q too, so that T is the same with and without it.
  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_staged_lanes(c, {.blocks = 8, .columns_held = 0, .kilobytes = 56},
                          c.task.size.rows <= 16);
    otherwise_general(c);
  }
};

}  // namespace kobalt::impl
