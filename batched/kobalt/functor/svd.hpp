// The SVD functors. A is destroyed, `tol` is absolute, and `max_iters` counts QR steps.
#pragma once

#include "kobalt/functor/forms.hpp"
#include "kobalt/svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class Mode, class... Member>
struct SvdFunctor {
  static constexpr int no_cap = std::numeric_limits<int>::max();

  template <class A, class U, class Vt, class S, class Work>
  KOBALT_INLINE static int invoke(const Member&... member, tags::SVD_USV_Tag /*job*/, const A& a,
                                  const U& u, const S& s, const Vt& vt, const Work& w,
                                  double tol = 0, int max_iters = no_cap) {
    using T = Entry<A>;
    const auto worker = worker_of<Mode>(member...);
    const Shape shape = columns_of(a).shape();
    const int k = smaller(shape.rows, shape.cols);
    Trimmer trim{"SVD"};
    // U or V, which is square if there is room for that.
    const auto factor = [&]<class X>(const char* name, const X& x, int rows,
                                     bool transposed) KOBALT_BODY {
      if constexpr (IsNone<X>) {
        return none;
      } else {
        const Matrix<T> given = columns_of(x);
        const int cols = (transposed ? given.rows : given.cols) >= rows ? rows : k;
        return Sliced<T, 2>{trim(name, given, transposed ? Shape{cols, rows} : Shape{rows, cols})};
      }
    };
    const auto left = factor("U", u, shape.rows, false);
    const auto right = factor("Vt", vt, shape.cols, true);
    const Sliced<Real<T>, 1> values{trim.matrix("s", s, {k, 1})};
    Status status = Status::invalid_argument;
    if (trim.fits && is_valid_tolerance(tol) && max_iters >= 0) {
      const auto run = [&](const auto& who) KOBALT_BODY {
        return svd_in_kernel(who, overwrite(a), left, values, right, w, {}, tol, max_iters).status;
      };
      if constexpr (SharesBarriers<std::remove_const_t<decltype(worker)>>) {
        // The data choose the method and its barriers, so one thread works, and posts the status.
        const bool posts = has_workspace(w, larger(tall(shape).rows, 1));
        between_barriers(worker, [&]() KOBALT_BODY {
          if (posts)
            worker.once([&] {
              StoredInteger<int>(work_column(w).data).set(static_cast<int>(run(Thread{})));
            });
        });
        status = posts ? static_cast<Status>(StoredInteger<int>(work_column(w).data).get())
                       : run(Thread{});
        worker.sync();
      } else {
        status = run(worker);
      }
    } else {
      between_barriers(worker, [] {});  // as any refused call
      if (SharesBarriers<std::remove_const_t<decltype(worker)>>) worker.sync();
    }
    if (status == Status::success) return 0;
    if (status != Status::invalid_argument) return -1;
    if (trim.fits)
      Kokkos::printf(
          "kobalt's SVD functor: W must have max(m, n) scalars, and tol and max_iters be finite "
          "and not negative\n");
    return refused;
  }

  template <class A, class S, class Work>
  KOBALT_INLINE static int invoke(const Member&... member, tags::SVD_S_Tag /*job*/, const A& a,
                                  const S& s, const Work& w, double tol = 0,
                                  int max_iters = no_cap) {
    return invoke(member..., tags::SVD_USV_Tag{}, a, none, s, none, w, tol, max_iters);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

using KokkosBatched::SVD_S_Tag;
using KokkosBatched::SVD_USV_Tag;

KOBALT_PLAIN_FORMS(SVD, SvdFunctor)

}  // namespace kobalt
