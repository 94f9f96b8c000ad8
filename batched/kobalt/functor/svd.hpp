// SerialSVD, TeamSVD and TeamVectorSVD.
#pragma once

#include <KokkosBatched_SVD_Decl.hpp>

#include "kobalt/algorithm/svd_call.hpp"
#include "kobalt/functor/forms.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A is destroyed, `tol` is absolute, and `max_iters` counts QR steps. The result is the `Status`.
struct SvdFunctor {
  static constexpr int no_cap = std::numeric_limits<int>::max();

  template <Worker W, class A, class U, class S, class Vt, class Work>
  KOBALT_INLINE static int run(const W& worker, KokkosBatched::SVD_USV_Tag /*job*/, const A& a,
                               const U& u, const S& s, const Vt& vt, const Work& work,
                               double tol = 0, int max_iters = no_cap) {
    const auto stop = [&](int k) {
      const std::int64_t cap = stopping_for({}, k).max_steps;
      return Stopping{0, tol, smaller<std::int64_t>(max_iters, cap)};
    };
    const Info info = svd_in_kernel(worker, overwrite(with_rank<2>(a)), with_rank<2>(u),
                                    with_rank<1>(s), with_rank<2>(vt), with_rank<1>(work),
                                    is_valid_tolerance(tol) && max_iters >= 0, stop);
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
