// A V = B V diag(w), from the lower triangles.
#pragma once

#include "kobalt/algorithm/definite_pencil.hpp"
#include "kobalt/routine/around_eigh.hpp"

namespace kobalt::impl {

template <KernelScalar T>
struct EighGeneralized : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::eigh_generalized";
  static constexpr bool lower_only = true;
  static constexpr bool has_fallback = true;
  IterationOptions options;
  bool wants_v;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<const X> b;
    Of<Real<X>> w;
    Of<X> v;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A").lower(), x.a...);
    f(input("B").lower(), x.b...);
    f(output<Form::vector>("w"), x.w...);
    f(output<Form::factor>("V"), x.v...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape a = shape_of(x.a);
    const ShapeError of_b = like_square_error("B", shape_of(x.b), a);
    return of_b ? of_b : eigen_error(a, shape_of(x.w).rows, shape_of(x.v), wants_v);
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !EighGeneralized{{}, {}, x.v.rows > 0}.shape_error(x);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return AroundEighQuery<T>{}(shape_of(x.a), of_a);
  }

  KOBALT_INLINE IterationOptions iteration() const { return options; }
  template <Worker W, Number X>
  KOBALT_INLINE static PencilScale<X> survey(const W& worker, const Operands<Matrix, X>& x) {
    return PencilScale<X>::of(worker, x.a, x.b);
  }
  template <Worker W, Number X>
  KOBALT_INLINE static void reduce(const W& worker, const Operands<Matrix, X>& x,
                                   const PencilScale<X>& scale,
                                   const EighWorkspace<Matrix, X>& workspace) {
    reduce_pencil(worker, scale, x.a, x.b, workspace.c, workspace.square);
  }
  template <class X, class Room>
  KOBALT_INLINE static auto eigh_operands(const X& x, const Room& /*workspace*/) {
    return Kokkos::make_pair(x.w, x.v);
  }
  template <Worker W, Number X>
  KOBALT_INLINE static Result<X> finish(const W& worker, const Operands<Matrix, X>& x,
                                        const PencilScale<X>& scale,
                                        const EighWorkspace<Matrix, X>& workspace,
                                        const Result<X>& outcome) {
    return restore_pencil(worker, scale, outcome, workspace.square, x.w.col(0), x.v);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    return around_general_eigh(worker, *this, x, work);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> fallback(const W& worker, const Operands<Matrix, X>& x,
                                   Work<X> work) const {
    return around_graded_eigh(worker, *this, x, work);
  }

  using Registers = AroundEighInRegisters;
  using OnAnyWorker = AroundEigh;

  KOBALT_INLINE static constexpr void choose(Chooser& c) { choose_around_eigh(c); }
  KOBALT_INLINE static constexpr void choose_fallback(Chooser& c) { choose_graded_fallback(c, 3); }
};

}  // namespace kobalt::impl
