// A X = B, for a tridiagonal A.
#pragma once

#include "kobalt/algorithm/tridiagonal.hpp"
#include "kobalt/call/sweep.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// Two diagonals of U.
struct TridiagonalQuery {
  int nrhs = 0;  ///< X holds them, so they take no more

  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(2 * static_cast<std::size_t>(larger(a.rows, a.cols)), std::size_t{1});
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct TridiagonalSolve : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::tridiagonal_solve";
  static constexpr bool differentiable = true;
  static constexpr bool works_in_place = true;
  static constexpr int passes = 2;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> lower;
    Of<const X> a;  ///< the diagonal
    Of<const X> upper;
    Of<const X> b;
    Of<X> x;
    // U, which is no argument: a launcher that sweeps finds room for it.
    Of<X> near{};
    Of<X> far{};
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input<Form::vector>("lower"), x.lower...);
    f(input<Form::vector>("diagonal"), x.a...);
    f(input<Form::vector>("upper"), x.upper...);
    f(input<Form::columns>("B"), x.b...);
    f(output<Form::columns>("X"), x.x...);
  }
  template <class F, class... X>
  KOBALT_INLINE static void each_reach(int pass, const F& f, X&... x) {
    const bool down = pass == 0;
    if (down) {
      f(Reach{true, false, 1}, x.lower...);
      f(Reach{true, false}, x.a...);
      f(Reach{true, false}, x.upper...);
      f(Reach{true, false}, x.b...);
    }
    f(Reach{!down, true, down ? 1 : 2}, x.x...);
    f(Reach{!down, down, down ? 1 : 0}, x.near...);
    f(Reach{!down, down, down ? 1 : 0}, x.far...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    const int n = shape_of(x.a).rows;
    const auto beside = [&](const char* which, int length) KOBALT_BODY {
      return length == larger(n - 1, 0)
                 ? ShapeError{}
                 : ShapeError{which, of_length(length), "n - 1 long", "diagonal", of_length(n)};
    };
    if (const ShapeError lower = beside("lower", shape_of(x.lower).rows)) return lower;
    if (const ShapeError upper = beside("upper", shape_of(x.upper).rows)) return upper;
    return system_error({n, n}, shape_of(x.b), shape_of(x.x));
  }
  /// A copy with one right-hand side gives U the places of two of its diagonals.
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return of_a == Ownership::staged && x.x.cols == 1 ? 0 : 2 * static_cast<std::size_t>(x.a.rows);
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return x.x.cols;
  }

  /// B is staged where X will be.
  template <Worker W, Number X>
  KOBALT_INLINE static Operands<Matrix, X> stage(const W& /*worker*/, Arena<X>& arena,
                                                 const Operands<Batch>& x) {
    const auto place = [&](const Layout& given) KOBALT_BODY {
      const auto [m, n] = shape_of(given);
      const Vector<X> workspace = arena.vector(m * n);
      return Matrix<X>{workspace.data, m, n, n * workspace.stride, workspace.stride};
    };
    const Matrix<X> sides = place(x.x);
    return {place(x.lower).as_const(), place(x.a).as_const(), place(x.upper).as_const(),
            sides.as_const(), sides};
  }
  KOBALT_INLINE static std::size_t staged_size(const Operands<Batch>& x) {
    return x.a.rows * (3 + x.x.cols) + workspace(x, Ownership::staged);
  }

  template <Number X>
  struct Carried {
    TridiagonalElimination<X> down;
    Mask<X> finite{true};

    KOBALT_INLINE Result<X> outcome() const {
      return direct_result<X>(finite, down.regular, Status::singular);
    }
  };

  template <Worker W>
  KOBALT_INLINE static void sweep(int pass, const W& worker, const Operands<Matrix>& x,
                                  Carried<T>& carried, int first, int last) {
    const Tridiagonal<T> a{x.lower.col(0), x.a.col(0), x.upper.col(0), x.near.col(0), x.far.col(0)};
    worker.once([&] {
      const TridiagonalElimination<T> start = carried.down;
      for (int j = 0; j < x.x.cols; ++j) {
        if (pass == 0) {
          carried.down = start;
          carried.down.advance(a, true, x.b.col(j), x.x.col(j), first, last);
        } else {
          substitute_tridiagonal(a, x.x.col(j), first, last);
        }
      }
      if (pass == 1 && last == x.a.rows)
        carried.finite = start.finite() && is_finite(Thread{}, x.x.block(0, 0, 1, x.x.cols));
    });
  }
  /// What a failure leaves, once the sweeps are over.
  KOBALT_INLINE static void spoil(const Operands<Matrix>& x) { fill_nan_if(Thread{}, true, x.x); }

  template <Worker W, Number X>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                         Work<X> work) {
    const bool own_room = workspace(x, work.of_a) > 0;
    const Vector<X> near = own_room ? work.arena.vector(x.a.rows) : writable(x.lower).col(0);
    const Vector<X> far = own_room ? work.arena.vector(x.a.rows) : writable(x.a).col(0);
    return solve_tridiagonal<W, X>(worker, {x.lower.col(0), x.a.col(0), x.upper.col(0), near, far},
                                   x.b, x.x);
  }

  template <class X>
  KOBALT_INLINE static void describe(const X& x, Task& task) {
    task.sides = shape_of(x.x).cols;
  }

  /// A CPU has no windows here: the system has too few entries a row to gain by them.
  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_interleaved(c);
    consider_whole_bands(c);
    if (c.site.level == Level::gpu_batch) c.consider(Kernel::windows, {}, c.task.sides > 0);
    otherwise_general(c);
  }
};

}  // namespace kobalt::impl
