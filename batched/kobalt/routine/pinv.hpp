// The pseudo-inverse.
#pragma once

#include "kobalt/algorithm/from_svd.hpp"
#include "kobalt/call/dispatch.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/routine/svd.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct ThinSvdQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    const int k = smaller(a.rows, a.cols);
    return SvdQuery<T>{}(a) + Arena<T>::matrix_size(a.rows, k) + Arena<T>::matrix_size(k, a.cols) +
           static_cast<std::size_t>(k);
  }
};

/// The SVD's own choice of kernel, with its thin factors in `work`, and then the routine's
/// `finish`.
struct AfterSvd : Kernel {
  template <class K, Worker W, class R, class X, class T>
  KOBALT_INLINE static Report run(const W& worker, const R& routine, const X& x, Work<T> work) {
    const int k = smaller(x.a.rows, x.a.cols);
    Arena<T>& arena = work.arena;
    ThinSvd<T> svd{
        arena.matrix(x.a.rows, k), real_parts(arena.vector(k)), arena.matrix(k, x.a.cols), {}};
    Matrix<const T> a = x.a;
    if (routine.scales_columns()) {  // in the place that the SVD would have copied it to
      const Matrix<T> own =
          x.a.rows < x.a.cols ? work.place_for(a.transposed()).transposed() : work.place_for(a);
      copy_unit_columns(worker, a, own, [](int, const Real<T>&) {});
      a = own.as_const();
      work.of_a = Ownership::staged;
    }
    svd.outcome = run_routine<KnownTall<K, Wanted::yes>>(
        worker, Svd<T>{{}, nullptr, {}, true, true}, {a, svd.u, as_column(svd.s), svd.vh}, work);
    worker.sync();
    return routine.finish(worker, svd, x);
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Pinv : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::pinv";
  static constexpr bool works_in_place = true;
  RankOptions options;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> x;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output("X"), x.x...);
  }

  template <class X>
  KOBALT_INLINE static Misfit misfit(const X& x) {
    const Shape a = shape_of(x.a);
    const Shape given = shape_of(x.x);
    return given == Shape{a.cols, a.rows} ? Misfit{} : Misfit{"X", given, "n x m", "A", a};
  }
  template <class X>
  KOBALT_INLINE static std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return ThinSvdQuery<T>{}(shape_of(x.a));
  }

  KOBALT_INLINE bool scales_columns() const { return options.scale_columns; }
  template <Worker W>
  KOBALT_INLINE Report finish(const W& worker, const ThinSvd<T>& svd,
                              const Operands<Matrix>& x) const {
    return pinv_from(worker, svd, x.a, x.x, options);
  }

  using Kernels = List<AfterBatchSvd, AfterSvd>;
};

}  // namespace kobalt::impl
