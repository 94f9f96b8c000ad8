// The functions of KokkosBlas that run in a kernel. They return no code, so an operand that is too
// small aborts them.
#pragma once

#include "kobalt/functor/gemm.hpp"
#include "kobalt/functor/reductions.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

KOBALT_INLINE void require_done(int code) {
  if (code != 0) Kokkos::abort("kobalt: an operand of a KokkosBlas function is too small");
}

template <class Mode, class Member, class Alpha, class A, class X, class Beta, class Y>
KOBALT_INLINE void gemv_by_letter(const Member& member, char trans, Alpha alpha, const A& a,
                                  const X& x, Beta beta, const Y& y) {
  const auto with = [&]<class Trans>(Trans /*tag*/) KOBALT_BODY {
    require_done(GemvFunctor<Trans, Mode, Member>::invoke(member, alpha, a, x, beta, y));
  };
  if (trans == 'N' || trans == 'n') return with(tags::Trans::NoTranspose{});
  if (trans == 'T' || trans == 't') return with(tags::Trans::Transpose{});
  if (trans == 'C' || trans == 'c') return with(tags::Trans::ConjTranspose{});
  Kokkos::abort("kobalt's gemv: trans must be N, T or C");
}

/// Each entry of the result becomes `value(it, the same of x, the same of y)`, by a team's threads.
template <class Member, class Result, class X, class Y, class F>
KOBALT_INLINE void combine(const char* name, const Member& member, const Result& result,
                           const X& first, const Y& second, const F& value) {
  Trimmer trim{name};
  const auto x = trim.whole("x", first);
  const auto y = trim.matrix("the second vector", second, x.shape());
  const auto r = trim.matrix("the result", result, x.shape());
  require_done(each_place(trim, TeamThreads<Member>{member}, r, [&](int i, int j) KOBALT_BODY {
    r(i, j) = value(r(i, j), x(i, j), y(i, j));
  }));
}

/// A coefficient for the result Y. It takes no part in deduction, so a caller's literal converts.
template <class Y>
using Factor = std::type_identity_t<typename Y::non_const_value_type>;

/// With a factor of 0, x is not read.
template <class T>
KOBALT_INLINE T times(const T& factor, const T& x) {
  return factor == T(0) ? T(0) : factor * x;
}

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

template <class Alpha, class X, class Y>
KOBALT_INLINE void serial_axpy(Alpha alpha, const X& x, const Y& y) {
  const auto factor = impl::factor_for<impl::Entry<Y>>(alpha);
  impl::require_done(impl::each_pair({"serial_axpy"}, impl::Thread{}, x, y,
                                     [&](const auto& p, auto& q) KOBALT_BODY { q += factor * p; }));
}

template <class X>
KOBALT_INLINE auto serial_nrm2(const X& x) {
  return impl::length_of(impl::Thread{}, impl::columns_of(x).col(0));
}

/// Of each column.
template <class X, class R>
KOBALT_INLINE int serial_nrm2(const X& columns, const R& norms) {
  impl::Trimmer trim{"serial_nrm2"};
  const auto x = trim.whole("X", columns);
  const auto r = trim.vector("R", norms, x.cols);
  for (int j = 0; trim.fits && j < x.cols; ++j) r[j] = impl::length_of(impl::Thread{}, x.col(j));
  return trim.fits ? 0 : impl::refused;
}

namespace Experimental {

template <class Mode, class Algo>
struct Gemv {
  template <class Member, class A, class X, class Y, class Alpha, class Beta>
  KOBALT_INLINE static void invoke(const Member& member, char trans, Alpha alpha, const A& a,
                                   const X& x, Beta beta, const Y& y) {
    impl::gemv_by_letter<Mode>(member, trans, alpha, a, x, beta, y);
  }
};

template <class Algo = void, class A, class X, class Y, class Alpha, class Beta>
KOBALT_INLINE void serial_gemv(char trans, Alpha alpha, const A& a, const X& x, Beta beta,
                               const Y& y) {
  impl::gemv_by_letter<KokkosBatched::Mode::Serial>(0, trans, alpha, a, x, beta, y);
}

template <class Algo = void, class Member, class A, class X, class Y, class Alpha, class Beta>
KOBALT_INLINE void team_gemv(const Member& member, char trans, Alpha alpha, const A& a, const X& x,
                             Beta beta, const Y& y) {
  impl::gemv_by_letter<KokkosBatched::Mode::Team>(member, trans, alpha, a, x, beta, y);
}

template <class Algo = void, class Member, class A, class X, class Y, class Alpha, class Beta>
KOBALT_INLINE void teamvector_gemv(const Member& member, char trans, Alpha alpha, const A& a,
                                   const X& x, Beta beta, const Y& y) {
  impl::gemv_by_letter<KokkosBatched::Mode::TeamVector>(member, trans, alpha, a, x, beta, y);
}

/// x^H y
template <class Member, class X, class Y>
KOBALT_INLINE auto dot(const Member& member, const X& left, const Y& right) {
  impl::Trimmer trim{"dot"};
  const auto x = trim.whole("x", left).col(0);
  const auto y = trim.vector("y", right, x.size);
  impl::require_done(trim.fits ? 0 : impl::refused);
  return impl::dot_of(impl::WholeTeam<Member>{member}, x, y);
}

template <class Member, class X>
KOBALT_INLINE auto nrm2(const Member& member, const X& x) {
  return impl::length_of(impl::WholeTeam<Member>{member}, impl::columns_of(x).col(0));
}

/// z = a x + b y + c z
template <class Member, class X, class Y, class Z, class T = impl::Factor<Z>>
KOBALT_INLINE void update(const Member& member, impl::Factor<Z> a, const X& x, impl::Factor<Z> b,
                          const Y& y, impl::Factor<Z> c, const Z& z) {
  impl::combine("update", member, z, x, y, [&](const T& r, const T& p, const T& q) KOBALT_BODY {
    return impl::times(a, p) + impl::times(b, q) + impl::times(c, r);
  });
}

/// y = a x + b y
template <class Member, class X, class Y, class T = impl::Factor<Y>>
KOBALT_INLINE void axpby(const Member& member, impl::Factor<Y> a, const X& x, impl::Factor<Y> b,
                         const Y& y) {
  impl::combine("axpby", member, y, x, x, [&](const T& r, const T& p, const T&) KOBALT_BODY {
    return impl::times(a, p) + impl::times(b, r);
  });
}

template <class Member, class X, class Y>
KOBALT_INLINE void axpy(const Member& member, impl::Factor<Y> a, const X& x, const Y& y) {
  Experimental::axpby(member, a, x, 1, y);
}

/// r = a x
template <class Member, class R, class X>
KOBALT_INLINE void scal(const Member& member, const R& r, impl::Factor<R> a, const X& x) {
  Experimental::axpby(member, a, x, 0, r);
}

template <class Member, class R, class X>
KOBALT_INLINE void abs(const Member& member, const R& r, const X& x) {
  impl::combine("abs", member, r, x, x, [](const auto&, const auto& p, const auto&) KOBALT_BODY {
    return impl::modulus(p);
  });
}

/// y = c y + a d x, entry by entry.
template <class Member, class Y, class D, class X, class T = impl::Factor<Y>>
KOBALT_INLINE void mult(const Member& member, impl::Factor<Y> c, const Y& y, impl::Factor<Y> a,
                        const D& d, const X& x) {
  impl::combine("mult", member, y, x, d, [&](const T& r, const T& p, const T& q) KOBALT_BODY {
    return impl::times(c, r) + impl::times(a, T(q * p));
  });
}

}  // namespace Experimental
}  // namespace kobalt
