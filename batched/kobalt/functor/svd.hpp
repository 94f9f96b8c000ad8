// SerialSVD, TeamSVD and TeamVectorSVD.
#pragma once

#include <KokkosBatched_SVD_Decl.hpp>

#include "kobalt/functor/forms.hpp"
#include "kobalt/svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A is destroyed, `tol` is absolute, and `max_iters` counts QR steps. The result is the `Status`.
struct SvdFunctor {
  static constexpr int no_cap = std::numeric_limits<int>::max();

  template <Worker W, class A, class U, class S, class Vt, class Work>
  KOBALT_INLINE static int run(const W& worker, KokkosBatched::SVD_USV_Tag /*job*/, const A& a,
                               const U& u, const S& s, const Vt& vt, const Work& work,
                               double tol = 0, int max_iters = no_cap) {
    if (!is_valid_tolerance(tol) || max_iters < 0) {
      worker.sync();  // as any refused call does, twice
      worker.sync();
      return static_cast<int>(Status::invalid_argument);
    }
    const Info info = svd_in_kernel(worker, overwrite(a), u, s, vt, work, {}, tol, max_iters);
    return static_cast<int>(info.status);
  }

  template <Worker W, class A, class S, class Work>
  KOBALT_INLINE static int run(const W& worker, KokkosBatched::SVD_S_Tag /*job*/, const A& a,
                               const S& s, const Work& work, double tol = 0,
                               int max_iters = no_cap) {
    return run(worker, KokkosBatched::SVD_USV_Tag{}, a, none, s, none, work, tol, max_iters);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

using KokkosBatched::SVD_S_Tag;
using KokkosBatched::SVD_USV_Tag;

struct SerialSVD : impl::SerialForm<impl::SvdFunctor> {};
template <class Member>
struct TeamSVD : impl::TeamForm<Member, impl::SvdFunctor> {};
template <class Member>
struct TeamVectorSVD : impl::TeamVectorForm<Member, impl::SvdFunctor> {};

}  // namespace kobalt
