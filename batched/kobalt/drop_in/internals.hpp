// The internal names of Kokkos Kernels on which Compadre, Intrepid2 and Ifpack2 rely. A matrix is a
// pointer and two strides there, and a vector a pointer and one.
#pragma once

#include "kobalt/drop_in/names.hpp"

// NOLINTBEGIN(readability-identifier-naming): upstream's names
namespace KokkosBatched::inline kobalt_drop_in {

template <class ArgAlgo>
struct TeamVectorGemmInternal {
  template <class Member, class Alpha, class T, class Beta>
  KOKKOS_INLINE_FUNCTION static int invoke(const Member& member, int m, int n, int k, Alpha alpha,
                                           const T* a, int as0, int as1, const T* b, int bs0,
                                           int bs1, Beta beta, T* c, int cs0, int cs1) {
    return TeamVectorGemm<Member, Trans::NoTranspose, Trans::NoTranspose, ArgAlgo>::invoke(
        member, alpha, kobalt::matrix(a, m, k, as0, as1), kobalt::matrix(b, k, n, bs0, bs1), beta,
        kobalt::matrix(c, m, n, cs0, cs1));
  }
};

template <class ArgUplo, class ArgMode>
struct SubstituteInternal {
  template <class Member, class Alpha, class T>
  KOKKOS_INLINE_FUNCTION static int invoke(const Member& member, bool unit, int m, int n,
                                           Alpha alpha, const T* a, int as0, int as1, T* b, int bs0,
                                           int bs1) {
    namespace impl = kobalt::impl;
    impl::Trimmer trim{"Trsm"};
    const auto triangle = trim.whole("A", kobalt::matrix(a, m, m, as0, as1));
    const auto x = trim.whole("B", kobalt::matrix(b, m, n, bs0, bs1));
    using Sides = impl::Sliced<T, 2>;
    return impl::substitute_trimmed<0, Sides>(
        trim, impl::worker_of<ArgMode>(member),
        impl::one_substitution<impl::Entry<Sides>>({impl::is_lower<ArgUplo>, unit}, alpha),
        triangle, x);
  }
};

template <class ArgAlgo>
struct TeamVectorTrsmInternalLeftLower : SubstituteInternal<Uplo::Lower, Mode::TeamVector> {};
template <class ArgAlgo>
struct TeamVectorTrsmInternalLeftUpper : SubstituteInternal<Uplo::Upper, Mode::TeamVector> {};

template <class ArgAlgo>
struct SerialTrsvInternalUpper {
  template <class Alpha, class T>
  KOKKOS_INLINE_FUNCTION static int invoke(bool unit, int m, Alpha alpha, const T* a, int as0,
                                           int as1, T* b, int bs0) {
    return SubstituteInternal<Uplo::Upper, Mode::Serial>::invoke(0, unit, m, 1, alpha, a, as0, as1,
                                                                 b, bs0, 0);
  }
};

struct TeamVectorApplyPivotMatrixBackwardInternal {
  template <class Member, class P, class T>
  KOKKOS_INLINE_FUNCTION static int invoke(const Member& member, int columns, int count, const P* p,
                                           int ps0, T* a, int as0, int as1) {
    return TeamVectorApplyPivot<Member, Side::Left, Direct::Backward>::invoke(
        member, kobalt::vector(p, count, ps0),
        kobalt::matrix(a, std::numeric_limits<int>::max(), columns, as0, as1));
  }
};

struct SerialQR_Internal {
  template <class T>
  KOKKOS_INLINE_FUNCTION static int invoke(int m, int n, T* a, int as0, int as1, T* t, int ts,
                                           T* w) {
    return SerialQR<Algo::QR::Unblocked>::invoke(kobalt::matrix(a, m, n, as0, as1),
                                                 kobalt::vector(t, Kokkos::min(m, n), ts),
                                                 kobalt::vector(w, n));
  }
};

struct SerialApplyQ_RightForwardInternal {
  template <class T>
  KOKKOS_INLINE_FUNCTION static int invoke(int m, int n, int k, const T* a, int as0, int as1,
                                           const T* t, int ts, T* b, int bs0, int bs1, T* w) {
    return SerialApplyQ<Side::Right, Trans::NoTranspose, Algo::ApplyQ::Unblocked>::invoke(
        kobalt::matrix(a, n, k, as0, as1), kobalt::vector(t, k, ts),
        kobalt::matrix(b, m, n, bs0, bs1), w);
  }
};

}  // namespace KokkosBatched::inline kobalt_drop_in

namespace KokkosBatched::Impl {

using KokkosBatched::SerialApplyQ_RightForwardInternal;  // NOLINT(misc-unused-using-decls)
using KokkosBatched::SerialQR_Internal;                  // NOLINT(misc-unused-using-decls)
using KokkosBatched::SerialTrsvInternalUpper;            // NOLINT(misc-unused-using-decls)

}  // namespace KokkosBatched::Impl
// NOLINTEND(readability-identifier-naming)

// Ifpack2's statements.
#define KOBALT_IN_MODE(Functor, ArgMode, member, ...) \
  ::kobalt::impl::Functor<__VA_ARGS__, ArgMode, std::remove_cvref_t<decltype(member)>>::invoke

#define KOKKOSBATCHED_GEMV_NO_TRANSPOSE_INTERNAL_INVOKE(ArgMode, ArgAlgo, member, m, n, alpha, a, \
                                                        as0, as1, x, xs, beta, y, ys)             \
  {                                                                                               \
    KOBALT_IN_MODE(GemvFunctor, ArgMode, member, ::KokkosBatched::Trans::NoTranspose)             \
    (member, alpha, ::kobalt::matrix(a, m, n, as0, as1), ::kobalt::vector(x, n, xs), beta,        \
     ::kobalt::vector(y, m, ys));                                                                 \
  }

#define KOBALT_TRSV_INVOKE(ArgUplo, ArgMode, ArgAlgo, member, ArgDiag, m, alpha, a, as0, as1, b, \
                           bs)                                                                   \
  {                                                                                              \
    KOBALT_IN_MODE(TrsvFunctor, ArgMode, member, ::KokkosBatched::Uplo::ArgUplo,                 \
                   ::KokkosBatched::Trans::NoTranspose, ArgDiag)                                 \
    (member, alpha, ::kobalt::matrix(a, m, m, as0, as1), ::kobalt::vector(b, m, bs));            \
  }
#define KOKKOSBATCHED_TRSV_LOWER_NO_TRANSPOSE_INTERNAL_INVOKE(ArgMode, ArgAlgo, member, ArgDiag, \
                                                              m, n, ...)                         \
  KOBALT_TRSV_INVOKE(Lower, ArgMode, ArgAlgo, member, ArgDiag, m, __VA_ARGS__)
#define KOKKOSBATCHED_TRSV_UPPER_NO_TRANSPOSE_INTERNAL_INVOKE(ArgMode, ArgAlgo, member, ArgDiag, \
                                                              m, n, ...)                         \
  KOBALT_TRSV_INVOKE(Upper, ArgMode, ArgAlgo, member, ArgDiag, m, __VA_ARGS__)

#define KOKKOSBATCHED_COPY_VECTOR_NO_TRANSPOSE_INTERNAL_INVOKE(ArgMode, member, m, x, xs, y, ys) \
  {                                                                                              \
    KOBALT_IN_MODE(CopyFunctor, ArgMode, member, ::KokkosBatched::Trans::NoTranspose)            \
    (member, ::kobalt::vector(x, m, xs), ::kobalt::vector(y, m, ys));                            \
  }
