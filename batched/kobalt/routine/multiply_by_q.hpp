// `form_q` and `apply_q`: C becomes Q, or a product with it.
#pragma once

#include "kobalt/call/candidates.hpp"
#include "kobalt/core/operand.hpp"
#include "kobalt/routine/qr.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct QQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape /*c*/) const { return 0; }
};

/// Only for the batch level, to form the Q of a square matrix.
struct FormQInRegisters : InRegisters {
  static constexpr bool only_writes = true;

  template <class B, class R, class X, class T>
  KOBALT_INLINE static Result<T> run(const R& /*routine*/, const X& x, Work<T> /*work*/) {
    expand_q(Unrolled<B::order>{}, x.a, x.tau.col(0), x.c);
    return {};
  }
};

/// Kokkos Kernels keeps the reciprocals of tau.
template <Scalar T>
struct Reciprocals {
  Vector<const T> t;
  int size;
  KOBALT_INLINE T operator[](int k) const { return reciprocal(t[k]); }
};

}  // namespace KOBALT_ABI

template <KernelScalar T, bool Reciprocal = false>
struct MultiplyByQ : Routine {
  using Value = T;
  static constexpr bool reports = false;
  static constexpr bool differentiable = true;
  static constexpr bool factors = false;
  const char* name;
  QSide side;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<const X> tau;
    Of<X> c;
  };

  template <class F, class... X>
  KOBALT_INLINE void each(const F& f, X&... x) const {
    f(input("QR").only(Part::strictly_lower), x.a...);
    f(input<Form::vector>("tau"), x.tau...);
    f(side.how == QProduct::formed ? output("Q") : in_place("C"), x.c...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape qr = shape_of(x.a);
    const Shape c = shape_of(seen_from(side.from_right, x.c));
    if (side.how == QProduct::formed) {
      if (c != Shape{qr.rows, smaller(qr.rows, qr.cols)} && c != Shape{qr.rows, qr.rows})
        return {"Q", c, "m x min(m, n) or m x m", "QR", qr};
    } else if ((side.from_right ? c.cols : c.rows) != qr.rows) {
      return {"C", c, side.from_right ? "m wide" : "m tall", "QR", qr};
    }
    return steps_error("tau", shape_of(x.tau).rows, "QR", qr);
  }
  KOBALT_INLINE void take_vector_as_row(Operands<Matrix>& x) const {
    if (side.from_right) x.c = x.c.transposed();
  }
  /// With only the columns that hold reflectors, and as a product from the left.
  template <class X>
  KOBALT_INLINE X oriented(X x) const {
    x.a.cols = x.tau.rows;
    return {x.a, x.tau, as_from_left(side.from_right, x.c)};
  }
  template <class X>
  KOBALT_INLINE static Shape size(const X& x) {
    return shape_of(x.c);
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return reflector_breadth(x.c);
  }

  template <class X>
  KOBALT_INLINE static auto taus(const X& x) {
    if constexpr (Reciprocal) {
      return Reciprocals<T>{x.tau.col(0), x.tau.rows};
    } else {
      return x.tau.col(0);
    }
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> /*work*/) const {
    product_with_q(worker, x.a, taus(x), x.c, side);
    return {};
  }
  template <class Holder>
  KOBALT_LANE void on_columns(Holder& holder, const Operands<Matrix>& x) const {
    holder.multiply(x.a, taus(x), x.c, side);
  }

  using Registers = FormQInRegisters;
  using OnLanes = ReflectorsOnTile;

  template <class X>
  KOBALT_INLINE void describe(const X& /*x*/, Task& task) const {
    task.forms_q = side.how == QProduct::formed;
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const Task& task = c.task;
    consider_registers(c,
                       {.cpu_batch = 4, .gpu_batch = c.site.number.is_complex ? 4 : 7, .live = 3},
                       task.forms_q && task.a.rows == task.a.cols);
    // The lanes take a wide C in strips, and enough of them share the loading of the reflectors.
    consider_staged_columns(c, smaller(larger(task.size.cols, task.a.cols), 32));
    otherwise_long_reflectors(c);
  }
};

inline namespace KOBALT_ABI {

/// The rule for static extents: `form_q`'s, or `apply_q`'s from either side.
template <QProduct How>
struct QRule : NoWork {
  using Rule = QRule;
  template <class X>
  static constexpr bool fits(const X& x) {
    const auto from = [&](bool right) {
      return !MultiplyByQ<double>{{}, nullptr, {right, How}}.shape_error(x);
    };
    return from(false) || (How != QProduct::formed && from(true));
  }
};

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl
