// `trsm`, `lu_solve` and `cholesky_solve`: B becomes the solution of one or two triangular systems.
#pragma once

#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/lane_tile.hpp"
#include "kobalt/kernel/row_worker.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

KOBALT_INLINE bool is_valid(Side side, Triangle triangle, Diagonal diagonal) {
  return (side == Side::left || side == Side::right) &&
         (triangle == Triangle::lower || triangle == Triangle::upper) &&
         (diagonal == Diagonal::unit || diagonal == Diagonal::non_unit);
}

/// A column at a time, in strips of as many rows as the bucket has.
struct SubstituteInLine {
  template <class K, class B, class R, class X>
  KOBALT_INLINE static void run(const R& routine, const X& x) {
    routine.general(ByColumn<B::rows>{}, x, {});
  }
};

struct SubstituteInRegisters : InRegisters {
  template <class B, class R, class X, Packed P>
  KOBALT_INLINE static Result<P> run(const R& routine, X x, Work<P> work) {
    if (!routine.pivoted) x.pivots.rows = 0;
    return routine.general(ByColumn<B::order>{}, x, work);
  }
};

struct SubstituteOnRows {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& routine, const X& x, Work<T> work) {
    return routine.general(RowWorker<G, B::rows>{{group}}, x, work);
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T, PlaceNumber I = int, KernelScalar S = Lane<T>>
struct Substitute : Routine {
  using Value = T;
  static constexpr bool reports = false;
  static constexpr bool differentiable = true;
  static constexpr bool spreads_packs = true;
  const char* name;
  const char* name_of_a;
  Substitutions<S> plan;
  bool from_right = false;
  bool pivoted = false;

  KOBALT_INLINE static Substitute for_lu(const char* name, const char* name_of_a, bool pivoted,
                                         bool transposed, bool conjugated) {
    const Substitutions<S> plain{{true, true}, {false}, true};
    const Substitutions<S> mirrored{
        {true, false, true, conjugated}, {false, true, true, conjugated}, true, S(1), true};
    return {{}, name, name_of_a, transposed ? mirrored : plain, false, pivoted};
  }
  KOBALT_INLINE static Substitute for_lu_solve(Op op) {
    return for_lu("kobalt::lu_solve", "LU", true, op == Op::adjoint, true);
  }
  KOBALT_INLINE static Substitute for_cholesky() {
    return {{}, "kobalt::cholesky_solve", "L", {{true}, {false, false, true, true}, true}};
  }
  KOBALT_INLINE static Substitute for_trsm(Side side, Triangle triangle, Diagonal diagonal,
                                           bool conjugated, const S& alpha) {
    const bool right = side == Side::right;
    const TriangleOf form{right != (triangle == Triangle::lower), diagonal == Diagonal::unit, right,
                          conjugated};
    return {{}, "kobalt::trsm", "A", {form, {}, false, alpha}, right};
  }

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<const Place<X, I>> pivots;
    Of<X> b;
  };

  template <class F, class... X>
  KOBALT_INLINE void each(const F& f, X&... x) const {
    const bool reads = !is_just(plan.alpha, 0);
    f(Use<Form::matrix>{name_of_a, reads, false, part_of_a()}, x.a...);
    f(input<Form::vector>("pivots"), x.pivots...);
    f(Use<Form::columns>{"B", reads, true}, x.b...);
  }
  KOBALT_INLINE Part part_of_a() const {
    const TriangleOf form = plan.first;
    if (plan.twice) return form.unit || form.transposed ? Part::whole : Part::lower;
    if (form.lower != form.transposed) return form.unit ? Part::strictly_lower : Part::lower;
    return form.unit ? Part::strictly_upper : Part::upper;
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape a = shape_of(x.a);
    const Shape b = shape_of(seen_from(from_right, x.b));
    if ((from_right ? b.cols : b.rows) != a.rows)
      return {"B", b, from_right ? "n wide" : "n tall", name_of_a, a};
    if (a.rows != a.cols || !pivoted) return square_error(name_of_a, a);
    return steps_error("pivots", shape_of(x.pivots).rows, name_of_a, a);
  }
  /// From the left.
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return x.a.rows == x.a.cols && x.b.rows == x.a.rows &&
           (x.pivots.rows == 0 || x.pivots.rows == x.a.rows);
  }
  KOBALT_INLINE void take_vector_as_row(Operands<Matrix>& x) const {
    if (from_right) x.b = x.b.transposed();
  }
  template <class X>
  KOBALT_INLINE X oriented(const X& x) const {
    return {x.a, x.pivots, as_from_left(from_right, x.b)};
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return larger(x.b.rows, x.b.cols);
  }
  template <class X>
  static std::int64_t panel_breadth(const X& x) {
    return larger<std::int64_t>(x.b.rows / 4, x.b.cols);
  }

  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> /*work*/) const {
    substitute_all(worker, plan, x.a, x.pivots.col(0), x.b);
    return {};
  }

  template <class X>
  static int order_rounded_as_packs(const X& x) {
    return shape_of(x.a).rows;
  }

  using InLine = SubstituteInLine;
  using Registers = SubstituteInRegisters;
  using OnLanes = SubstituteOnRows;

  template <class X>
  KOBALT_INLINE static void describe(const X& x, Task& task) {
    task.sides = shape_of(x.b).cols;
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const Site& site = c.site;
    const bool one = c.task.sides == 1;
    if (site.level == Level::thread && site.number.is_built_in_real()) {
      const int n = site.is_static() && site.known.rows <= 8 ? site.known.rows : 0;
      if (site.matrix_out == Wanted::no || (n > 0 && n <= 3)) c.take(Kernel::in_line, {n, n});
    }
    if (site.level == Level::thread && site.number.is_pack && !site.number.is_complex) {
      const int n = site.is_static() && site.known.rows <= 8 ? site.known.rows : 0;
      c.take(Kernel::in_line, {n, n});
    }
    if (!site.number.is_complex) consider_registers(c, {.cpu_batch = 4}, one);
    consider_staged_rows(c, one);
    consider_staged_lanes(c, elimination_needs(site));
    for_each_lane_bucket(site, [&](const Bucket& bucket) {
      const int held = divide_up(bucket.rows, bucket.lanes) * site.number.bytes;
      if (held <= bucket.bytes / 4 && bucket.rows <= 64)
        c.consider(Kernel::lane_rows, bucket, one && c.fits(bucket));
    });
    if (site.level == Level::gpu_batch) {
      const bool able = c.task.size.rows > 0;
      c.consider(Kernel::streamed_triangle, {.cols = 1}, able && one);
      c.consider(Kernel::streamed_triangle, {.cols = 4}, able && c.task.sides <= 4);
      c.consider(Kernel::streamed_triangle, {.cols = 8}, able, c.task.sides <= 8);
    }
    // With few sides, to take interleaved triangles apart would cost more than to solve with them.
    const bool stays_packed = c.task.interleaved && c.task.sides <= 2;
    consider_unstaged_panels(c, !c.task.interleaved || c.task.sides <= 8);
    // Sides that fill a register need no packs, and packing them would cost more than it gains.
    const int n = c.task.size.rows;
    const bool fills = !c.task.interleaved && n >= 24 &&
                       c.task.sides >= site.lanes / (site.number.is_complex ? 4 : 2) &&
                       std::int64_t{n} * smaller(c.task.sides, 24) >= 320;
    const int beyond = stays_packed ? any_order : in_blocks(c, c.task.sides).beyond;
    otherwise_general(c, Kernel::panels, {Kernel::general, beyond, fills});
  }
};

}  // namespace kobalt::impl
