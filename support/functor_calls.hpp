// A call of each functor under Kokkos Kernels' own names. The tests and the benchmarks compile it
// against `kobalt::drop_in`, in every form, and against the real library, in those that 4.5 has.
#pragma once

#include "support/kokkos_kernels_compat.hpp"

// The real library lists its compiled instances of scal, for a back end that this Kokkos may lack.
#define KOKKOSBLAS1_SCAL_ETI_SPEC_AVAIL_HPP_
#define KOKKOSBLAS1_SCAL_ETI_SPEC_DECL_HPP_
#define KOKKOSBLAS1_SCAL_MV_ETI_SPEC_AVAIL_HPP_
#define KOKKOSBLAS1_SCAL_MV_ETI_SPEC_DECL_HPP_
#include <KokkosBatched_Util.hpp>
//
#include <KokkosBatched_AddRadial_Decl.hpp>
#include <KokkosBatched_ApplyPivot_Decl.hpp>
#include <KokkosBatched_ApplyQ_Decl.hpp>
#include <KokkosBatched_Axpy.hpp>
#include <KokkosBatched_Copy_Decl.hpp>
#include <KokkosBatched_Dot.hpp>
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gesv.hpp>
#include <KokkosBatched_HadamardProduct.hpp>
#include <KokkosBatched_Iamax.hpp>
#include <KokkosBatched_InverseLU_Decl.hpp>
#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_Laswp.hpp>
#include <KokkosBatched_Pbtrf.hpp>
#include <KokkosBatched_Pbtrs.hpp>
#include <KokkosBatched_Pttrf.hpp>
#include <KokkosBatched_Pttrs.hpp>
#include <KokkosBatched_QR_Decl.hpp>
#include <KokkosBatched_QR_WithColumnPivoting_Decl.hpp>
#include <KokkosBatched_SVD_Decl.hpp>
#include <KokkosBatched_SetIdentity_Decl.hpp>
#include <KokkosBatched_SolveLU_Decl.hpp>
#include <KokkosBatched_SolveUTV_Decl.hpp>
#include <KokkosBatched_Tbsv.hpp>
#include <KokkosBatched_Trmm_Decl.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosBatched_Trtri_Decl.hpp>
#include <KokkosBatched_UTV_Decl.hpp>
#include <KokkosBatched_Vector.hpp>
#include <KokkosBatched_Xpay.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas1_set.hpp>
#include <KokkosBlas2_serial_gemv.hpp>
#include <KokkosBlas2_team_gemv.hpp>
//
#include <KokkosBatched_AddRadial_Impl.hpp>
#include <KokkosBatched_Trmm_Serial_Impl.hpp>
#include <KokkosBatched_Trtri_Serial_Impl.hpp>

#include "support/functor_cases.hpp"

#ifdef KOBALT_DROP_IN
#define KOBALT_LIBRARY drop_in
#else
#define KOBALT_LIBRARY upstream
#endif

namespace support::KOBALT_LIBRARY {

#ifdef KOBALT_DROP_IN
constexpr bool is_drop_in = true;
#else
constexpr bool is_drop_in = false;
#endif

namespace batched = KokkosBatched;
namespace blas = KokkosBlas;
using N = batched::Trans::NoTranspose;
using T = batched::Trans::Transpose;
using C = batched::Trans::ConjTranspose;
using Left = batched::Side::Left;
using Right = batched::Side::Right;
using Lower = batched::Uplo::Lower;
using Upper = batched::Uplo::Upper;
using Unit = batched::Diag::Unit;
using Any = batched::Diag::NonUnit;
using Forward = batched::Direct::Forward;
using Backward = batched::Direct::Backward;
using Two = batched::Algo::Level2::Unblocked;
using Three = batched::Algo::Level3::Unblocked;
constexpr double alpha = functor_alpha;
constexpr double beta = functor_beta;

/// One problem's slices, under the letters of `FunctorOperands`.
template <class Matrix, class Vector, class Work, class Integers, class Reals>
struct Slices {
  Matrix a, b, c, e;
  Vector x, y;
  Work w;
  Integers p;
  Reals d;
  int rank;
};

// A line has the call's name, the forms that upstream has and gets right, and the call. `Fast` is
// the blocked algorithm where that is asked for and upstream has it.
// clang-format off
#define KOBALT_FUNCTOR_CALLS(X)                                                                           \
  X(gemm_nn, STV, batched::, Gemm, (N, N, Fast<3, 2>), (alpha, o.a, o.b, beta, o.c))                      \
  X(gemm_tn, STV, batched::, Gemm, (T, N, Fast<3, 2>), (alpha, o.a, o.b, beta, o.c))                      \
  X(gemm_ct, NONE, batched::, Gemm, (C, T, Three), (alpha, o.a, o.b, beta, o.c))                          \
  X(gemm_nc, NONE, batched::, Gemm, (N, C, Three), (alpha, o.a, o.b, beta, o.c))                          \
  X(gemv_n, STV, blas::, Gemv, (N, Fast<2, 2>), (alpha, o.a, o.x, beta, o.y))                             \
  X(gemv_c, STV, blas::, Gemv, (C, Two), (alpha, o.a, o.x, beta, o.y))                                    \
  X(trsm_llnu, STV, batched::, Trsm, (Left, Lower, N, Unit, Fast<3, 2>), (alpha, o.a, o.b))               \
  X(trsm_lutn, STV, batched::, Trsm, (Left, Upper, T, Any, Fast<3, 2>), (alpha, o.a, o.b))                \
  X(trsm_runn, STV, batched::, Trsm, (Right, Upper, N, Any, Fast<3, 2>), (alpha, o.a, o.b))               \
  X(trsm_rlcn, NONE, batched::, Trsm, (Right, Lower, C, Any, Three), (alpha, o.a, o.b))                   \
  X(trsv_lnu, STV, batched::, Trsv, (Lower, N, Unit, Fast<2, 1>), (alpha, o.a, o.x))                      \
  X(trsv_unn, STV, batched::, Trsv, (Upper, N, Any, Fast<2, 1>), (alpha, o.a, o.x))                       \
  X(trsv_lcn, NONE, batched::, Trsv, (Lower, C, Any, Two), (alpha, o.a, o.x))                             \
  X(trmm_llnn, S, batched::, Trmm, (Left, Lower, N, Any, Three), (alpha, o.a, o.b))                       \
  X(trmm_rucu, NONE, batched::, Trmm, (Right, Upper, C, Unit, Three), (alpha, o.a, o.b))                  \
  X(trtri_un, S, batched::, Trtri, (Upper, Any, Three), (o.a))                                            \
  X(trtri_lu, NONE, batched::, Trtri, (Lower, Unit, Three), (o.a))                                        \
  X(lu, ST, batched::, LU, (Fast<3, 2>), (o.a))                                                           \
  X(solvelu_n, ST, batched::, SolveLU, (N, Fast<3, 2>), (o.a, o.b))                                       \
  X(solvelu_c, NONE, batched::, SolveLU, (C, Three), (o.a, o.b))                                          \
  X(inverselu, ST, batched::, InverseLU, (Fast<3, 2>), (o.a, o.w))                                        \
  X(gesv_static, S, batched::, Gesv, (batched::Gesv::StaticPivoting), (o.a, o.x, o.y, o.e))               \
  X(gesv_none, S, batched::, Gesv, (batched::Gesv::NoPivoting), (o.a, o.x, o.y, o.e))                     \
  X(getrf, NONE, batched::, Getrf, (Three), (o.a, o.p))                                                   \
  X(getrs_n, NONE, batched::, Getrs, (N, Three), (o.a, o.p, o.x))                                         \
  X(getrs_t, NONE, batched::, Getrs, (T, Three), (o.a, o.p, o.x))                                         \
  X(laswp_f, S, batched::, Laswp, (Forward), (o.p, o.a))                                                  \
  X(laswp_b, S, batched::, Laswp, (Backward), (o.p, o.a))                                                 \
  X(applypivot_lb, V, batched::, ApplyPivot, (Left, Backward), (o.p, o.a))                                \
  X(applypivot_rf, NONE, batched::, ApplyPivot, (Right, Forward), (o.p, o.a))                             \
  X(gbtrf, NONE, batched::, Gbtrf, (Three), (o.a, o.p, 2, 1))                                             \
  X(gbtrs_n, NONE, batched::, Gbtrs, (N, Three), (o.a, o.p, o.x, 2, 1))                                   \
  X(gbtrs_c, NONE, batched::, Gbtrs, (C, Three), (o.a, o.p, o.x, 2, 1))                                   \
  X(pbtrf_l1, S, batched::, Pbtrf, (Lower, Two), (o.a))                                                   \
  X(pbtrf_u2, NONE, batched::, Pbtrf, (Upper, Two), (o.a))                                                \
  X(pbtrs_l2, S, batched::, Pbtrs, (Lower, Two), (o.a, o.x))                                              \
  X(pbtrs_u2, S, batched::, Pbtrs, (Upper, Two), (o.a, o.x))                                              \
  X(pttrf, S, batched::, Pttrf, (Three), (o.d, o.y))                                                      \
  X(pttrs_l, S, batched::, Pttrs, (Lower, Three), (o.d, o.y, o.x))                                        \
  X(pttrs_u, S, batched::, Pttrs, (Upper, Three), (o.d, o.y, o.x))                                        \
  X(tbsv_unn2, S, batched::, Tbsv, (Upper, N, Any, Two), (o.a, o.x, 2))                                   \
  X(tbsv_lcu2, S, batched::, Tbsv, (Lower, C, Unit, Two), (o.a, o.x, 2))                                  \
  X(qr, SV, batched::, QR, (Three), (o.a, o.x, o.w))                                                      \
  X(applyq_lt, SV, batched::, ApplyQ, (Left, T, Two), (o.a, o.x, o.b, o.w))                               \
  X(applyq_rn, SV, batched::, ApplyQ, (Right, N, Two), (o.a, o.x, o.b, o.w))                              \
  X(qrp, V, batched::, QR_WithColumnPivoting, (Three), (o.a, o.x, o.p, o.w, o.rank))                      \
  X(utv, V, batched::, UTV, (Three), (o.a, o.p, o.c, o.e, o.w, o.rank))                                   \
  X(solveutv, V, batched::, SolveUTV, (Three), (o.rank, o.c, o.a, o.e, o.p, o.x, o.y, o.w))               \
  X(svd_usv, S, batched::, SVD, (), (batched::SVD_USV_Tag{}, o.a, o.c, o.d, o.e, o.w, 1e-15))             \
  X(svd_s, S, batched::, SVD, (), (batched::SVD_S_Tag{}, o.a, o.d, o.w, 1e-15))                           \
  X(copy_n, STV, batched::, Copy, (N), (o.a, o.b))                                                        \
  X(copy_c, NONE, batched::, Copy, (C), (o.a, o.b))                                                       \
  X(setidentity, ST, batched::, SetIdentity, (), (o.a))                                                   \
  X(set, STV, blas::, Set, (), (alpha, o.a))                                                              \
  X(scale, STV, blas::, Scale, (), (alpha, o.a))                                                          \
  X(addradial, ST, batched::, AddRadial, (), (beta, o.b))                                                 \
  X(axpy, STV, batched::, Axpy, (), (o.x, o.a, o.b))                                                      \
  X(xpay, STV, batched::, Xpay, (), (o.x, o.a, o.b))                                                      \
  X(hadamard, STV, batched::, HadamardProduct, (), (o.a, o.b, o.c))                                       \
  X(dot_n, STV, batched::, Dot, (N), (o.a, o.b, o.x))                                                     \
  X(dot_t, STV, batched::, Dot, (T), (o.a, o.b, o.x))                                                     \
  X(iamax, S, batched::, Iamax, (), (o.x))                                                                \
  X(lacgv, NONE, batched::, Lacgv, (), (o.x))                                                             \
  X(ger_t, NONE, batched::, Ger, (T), (alpha, o.x, o.y, o.a))                                             \
  X(ger_c, NONE, batched::, Ger, (C), (alpha, o.x, o.y, o.a))                                             \
  X(syr_lc, NONE, batched::, Syr, (Lower, C), (alpha, o.x, o.a))                                          \
  X(syr_ut, NONE, batched::, Syr, (Upper, T), (alpha, o.x, o.a))                                          \
  X(syr2_uc, NONE, batched::, Syr2, (Upper, C), (alpha, o.x, o.y, o.a))                                   \
  X(swap, NONE, batched::, Swap, (), (o.x, o.y))                                                          \
  X(rot, NONE, batched::, Rot, (true), (o.x, o.y, alpha, beta))
// clang-format on

/// Forms are numbered 0 for Serial, 1 for Team and 2 for TeamVector.
template <int Form, bool Blocked>
struct Calls {
  /// For a functor of this level, whose first `Forms` forms have a blocked algorithm.
  template <int Level, int Forms,
            class Algos =
                std::conditional_t<Level == 2, batched::Algo::Level2, batched::Algo::Level3>>
  using Fast = std::conditional_t<Blocked && (Form < Forms), typename Algos::Blocked,
                                  typename Algos::Unblocked>;

#define KOBALT_ALL(...) __VA_ARGS__
#define KOBALT_ANGLED(...) __VA_OPT__(<__VA_ARGS__>)
#define KOBALT_AFTER(...) __VA_OPT__(, __VA_ARGS__)
#define KOBALT_S(space, Name, tags, arguments) \
  if constexpr (Form == 0) return space Serial##Name KOBALT_ANGLED tags ::invoke arguments;
#define KOBALT_T(space, Name, tags, arguments) \
  if constexpr (Form == 1)                     \
    return space Team##Name<Member KOBALT_AFTER tags>::invoke(member, KOBALT_ALL arguments);
#define KOBALT_V(space, Name, tags, arguments) \
  if constexpr (Form == 2)                     \
    return space TeamVector##Name<Member KOBALT_AFTER tags>::invoke(member, KOBALT_ALL arguments);
#define KOBALT_ST(...) KOBALT_S(__VA_ARGS__) KOBALT_T(__VA_ARGS__)
#define KOBALT_SV(...) KOBALT_S(__VA_ARGS__) KOBALT_V(__VA_ARGS__)
#define KOBALT_STV(...) KOBALT_ST(__VA_ARGS__) KOBALT_V(__VA_ARGS__)
#define KOBALT_NONE(...)
#ifdef KOBALT_DROP_IN
#define KOBALT_IN(forms) KOBALT_STV
#else
#define KOBALT_IN(forms) KOBALT_##forms
#endif
#define KOBALT_CALL(call, forms, space, Name, tags, arguments)                                    \
  struct call##_call {                                                                            \
    static constexpr std::string_view name = #call;                                               \
    static constexpr bool upstream_has = std::string_view(#forms) != "NONE" &&                    \
                                         std::string_view(#forms).find("STV"[Form]) != name.npos; \
    static constexpr bool has_blocked = std::string_view(#tags).find("Fast") != name.npos;        \
    template <class Member, class Operands>                                                       \
    KOKKOS_FORCEINLINE_FUNCTION static auto invoke([[maybe_unused]] const Member& member,         \
                                                   [[maybe_unused]] Operands& o) {                \
      KOBALT_IN(forms)(space, Name, tags, arguments)                                              \
    }                                                                                             \
  };
  KOBALT_FUNCTOR_CALLS(KOBALT_CALL)

  /// f(each call that this library has in this form).
  template <class F>
  static void each(const F& f) {
#define KOBALT_VISIT(call, ...) \
  if constexpr (is_drop_in || call##_call::upstream_has) f(call##_call{});
    KOBALT_FUNCTOR_CALLS(KOBALT_VISIT)
  }
};

}  // namespace support::KOBALT_LIBRARY
