// The least-squares solution of least norm.
#pragma once

#include "kobalt/algorithm/least_squares.hpp"
#include "kobalt/call/candidates.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct LstsqQuery {
  int nrhs;

  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(LstsqWorkspace<T>::size(a, nrhs), std::size_t{1});
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Lstsq : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::lstsq";
  static constexpr bool works_in_place = true;
  RankOptions options;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<const X> b;
    Of<X> x;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(input<Form::columns>("B"), x.b...);
    f(output<Form::columns>("X"), x.x...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return system_error(shape_of(x.a), shape_of(x.b), shape_of(x.x));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return LstsqQuery<T>{shape_of(x.b).cols}(shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return larger(x.a.rows > 128 ? reflector_breadth(x.a) : x.a.cols, x.b.cols);
  }

  /// The operands are staged in their places in the workspace, which `general` takes again.
  template <Worker W, Number X>
  KOBALT_INLINE static Operands<Matrix, X> stage(const W& /*worker*/, Arena<X>& arena,
                                                 const Operands<Batch>& x) {
    const auto own = LstsqWorkspace<X>::template take<W>(arena, shape_of(x.a), shape_of(x.b).cols);
    return {own.a.as_const(), own.b().as_const(), own.x()};
  }
  KOBALT_INLINE static std::size_t staged_size(const Operands<Batch>& x) {
    return workspace(x, Ownership::staged);
  }

  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    const bool copies = work.of_a != Ownership::staged;
    const auto own = LstsqWorkspace<X>::template take<W>(work.arena, x.a.shape(), x.b.cols);
    const bool projects =
        Projection<X>::template suits<W> && copies && Projection<X>::repays(x.a.shape(), x.b.cols);
    if (copies && !projects) copy_matrix(worker, x.b, own.b());
    const Result<X> outcome = least_squares(worker, copies ? x.a : own.a.as_const(),
                                            projects ? x.b : Matrix<const X>{}, own, options);
    if (copies) copy_matrix(worker, own.x().as_const(), x.x);
    return outcome;
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    if (c.site.level == Level::gpu_batch) {
      const auto [m, n] = c.task.size;
      const bool able = n > 0 && m >= n;
      c.consider(Kernel::gram_schmidt, {.rows = 64, .lanes = 16}, able && m <= 64);
      c.consider(Kernel::gram_schmidt, {.rows = 512, .lanes = 32}, able && m <= 512);
    }
    consider_staged_lanes(c, {});
    otherwise_general(c);
  }
};

}  // namespace kobalt::impl
