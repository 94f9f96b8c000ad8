// What callers of Kokkos Kernels use beside the plain functors.
#include <cblas.h>

#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_HostLevel_Gemm.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <Kokkos_ArithTraits.hpp>

#include "functors/in_team.hpp"

namespace test::functors {

using namespace KokkosBatched;
namespace blas = KokkosBlas::Experimental;
using No = Trans::NoTranspose;
using Plain = Algo::Level3::Unblocked;
using Matrix = Kokkos::View<double**, Kokkos::LayoutRight>;
constexpr double one = 1;  // A GPU can take its value, but no reference to it.

static_assert(KOKKOSKERNELS_VERSION == 10000 * KOKKOSKERNELS_VERSION_MAJOR +
                                           100 * KOKKOSKERNELS_VERSION_MINOR +
                                           KOKKOSKERNELS_VERSION_PATCH);

void spelled_out_and_by_mode() {
  const Matrix a = holding<double**>({1, 2, 9, 3, 4, 9, 9, 9, 9}, 3, 3);
  const auto left = Kokkos::subview(a, Kokkos::ALL, std::pair(0, 2));
  const auto c = holding<double[2][2]>({NAN, NAN, NAN, NAN});
  const Kokkos::DynRankView<double> d("d", 2, 2);
  const auto x = holding<double*>({7, 10}, 2);
  in_team(KOKKOS_LAMBDA(const Member& member) {
    using Left = std::remove_const_t<decltype(left)>;
    using Fixed = std::remove_const_t<decltype(c)>;
    TeamGemm<Member, No, No, Plain>::invoke<double, Left, Matrix, Fixed>(member, one, left, a, 0,
                                                                         c);
    Copy<Member, Trans::Transpose, Mode::TeamVector>::invoke(member, c, d);
    LU<Member, Mode::TeamVector, Algo::LU::Blocked>::invoke(member, d, 100);
    SolveLU<Member, No, Mode::Team, Plain>::invoke(member, d, x);
    Kokkos::single(Kokkos::PerTeam(member), [&] {
      Gemm<Member, No, No, Mode::Serial, Plain>::invoke(
          member, one, Kokkos::subview(a, Kokkos::ALL, Kokkos::pair(0, 0)), a, 2, c);
    });
  });
  expect_entries(c, {14, 20, 30, 44});
  expect_entries(x, {1, 0}, 1e-13);
}
TEST(DropIn, TakesSpelledOutArgumentsModesAndDynRankViews) { spelled_out_and_by_mode(); }

void partly_static_views() {
  using Lower = SerialTrsm<Side::Left, Uplo::Lower, No, Diag::NonUnit, Plain>;
  const auto tall = holding<double* [2]>({1, 2, 3, 4, 5, 6}, 3);
  const auto gram = holding<double* [2]>({}, 2);
  const auto x = holding<double*>({1, 10}, 2);
  const auto y = holding<double*>({}, 3);
  const auto l = holding<double* [2]>({1, 0, 1, 2}, 2);
  const auto rows = holding<double* [3]>({1, 2, 3, 3, 6, 9, 7, 7, 7}, 3);
  const Kokkos::View<double* [3], Kokkos::LayoutRight> first_two(rows.data(), 2);
  in_team(KOKKOS_LAMBDA(const Member& member) {
    TeamGemm<Member, Trans::Transpose, No, Plain>::invoke(member, one, tall, tall, 0, gram);
    blas::team_gemv(member, 'N', one, tall, x, 0.0, y);
    Kokkos::single(Kokkos::PerTeam(member), [&] { Lower::invoke(one, l, first_two); });
  });
  expect_entries(gram, {35, 44, 44, 56});
  expect_entries(y, {21, 43, 65});
  expect_entries(rows, {1, 2, 3, 1, 2, 3, 7, 7, 7});
}
TEST(DropIn, TakesViewsWithOneStaticExtent) { partly_static_views(); }

void blas_functions() {
  const Matrix a = holding<double**>({1, 2, 3, 4, 5, 6}, 2, 3);
  const auto x = holding<double*>({3, -4, 0}, 3);
  const auto y = holding<double*>({NAN, NAN}, 2);
  const auto z = holding<double*>({NAN, NAN, NAN}, 3);
  const auto far = holding<double**>({3e200, 3e-200, 4e200, 4e-200}, 2, 2);
  const auto found = holding<double*>({}, 5);
  in_team(KOKKOS_LAMBDA(const Member& member) {
    blas::team_gemv(member, 'N', one, a, x, 0.0, y);  // -5 -8
    blas::Gemv<Mode::TeamVector, Algo::Gemv::Default>::invoke(member, 't', one, a, y, 0.0, z);
    blas::abs(member, z, z);                  // 37 50 63
    blas::axpby(member, 2, x, 1, z);          // 43 42 63
    blas::mult(member, 1, z, -1, x, x);       // 34 26 63
    blas::update(member, 1, x, 1, x, -1, z);  // -28 -34 -63
    blas::scal(member, z, -1, z);
    blas::axpy(member, 1, x, z);  // 31 30 63
    member.team_barrier();
    const double dot = blas::dot(member, x, z);
    const double length = blas::nrm2(member, x);
    Kokkos::single(Kokkos::PerTeam(member), [&] {
      found(0) = dot;
      found(1) = length;
      KokkosBlas::serial_nrm2(far, Kokkos::subview(found, Kokkos::pair(2, 4)));
      found(3) *= 1e200;
      KokkosBlas::serial_axpy(2, x, z);
      found(4) = KokkosBlas::serial_nrm2(x);
      blas::serial_gemv('n', one, a, x, 2.0, y);
    });
  });
  expect_entries(found, {-27, 5, 5e200, 5, 5});
  expect_entries(z, {37, 22, 63});
  expect_entries(y, {-15, -24});
  KokkosBlas::gemv("T", 1, a, y, -1, z);
  expect_entries(z, {-148, -172, -252});
  EXPECT_THROW(KokkosBlas::gemv("N", 1, a, y, 0, z), std::runtime_error);
}
TEST(DropIn, OffersKokkosBlas) { blas_functions(); }

void batches() {
  const auto a = holding<double***>({1, 2, 3, 4, 5, 6, 7, 8}, 2, 2, 2);
  const auto x = holding<double**>({1, -1, 2, 0}, 2, 2);
  const auto y = holding<double**>({1, 1, 1, 1}, 2, 2);
  const auto twice = holding<double*>({2, 2}, 2);
  in_team(KOKKOS_LAMBDA(const Member& member) {
    TeamVectorGemv<Member, Trans::Transpose, Algo::Gemv::Unblocked>::invoke(member, one, a, x, one,
                                                                            y);
    TeamXpay<Member>::invoke<Matrix, Kokkos::View<double*, Kokkos::LayoutRight>>(member, twice, x,
                                                                                 y);
  });
  expect_entries(y, {-1, -3, 24, 26});

  const auto c = holding<double***>({}, 2, 2, 2);
  BatchedGemmHandle handle(GemmKokkosBatchedAlgos::KK_DBLBUF);
  EXPECT_EQ((BatchedGemm<No, Trans::Transpose, BatchLayout::Left>(&handle, 1.0, a, a, 0.0, c)), 0);
  expect_entries(c, {5, 11, 11, 25, 61, 83, 83, 113});
  BatchedGemm<No, No, BatchLayout::Right>(&handle, 1.0, a, a, 0.0, c);
  expect_entries(c, {16, 28, 24, 40, 40, 60, 64, 88});
}
TEST(DropIn, MultipliesBatches) { batches(); }

void internals() {
  const auto a = holding<double**>({3, 1, 4, 2}, 2, 2);
  const auto b = holding<double**>({}, 2, 2);
  const auto q = holding<double**>({1, 0, 0, 1}, 2, 2);
  const auto v = holding<double**>({5, 4}, 4, 2);
  const auto p = holding<int*>({1}, 1);
  in_team(KOKKOS_LAMBDA(const Member& member) {
    using Vectors = Algo::Gemv::Unblocked;
    double* const x = v.data();
    TeamVectorGemmInternal<Plain>::invoke(member, 2, 2, 2, one, a.data(), 1, 2, q.data(), 2, 1, 0.0,
                                          b.data(), 2, 1);
    TeamVectorTrsmInternalLeftLower<Plain>::invoke(member, true, 2, 2, one, a.data(), 2, 1,
                                                   b.data(), 2, 1);
    TeamVectorTrsmInternalLeftUpper<Plain>::invoke(member, true, 2, 2, 2.0, a.data(), 2, 1,
                                                   b.data(), 2, 1);
    TeamVectorApplyPivotMatrixBackwardInternal::invoke(member, 2, 1, p.data(), 1, b.data(), 2, 1);
    KOKKOSBATCHED_COPY_VECTOR_NO_TRANSPOSE_INTERNAL_INVOKE(Mode::Team, member, 2, x, 1, x + 2, 1);
    KOKKOSBATCHED_TRSV_UPPER_NO_TRANSPOSE_INTERNAL_INVOKE(
        Mode::Team, Vectors, member, Diag::NonUnit, 2, 2, one, a.data(), 2, 1, x, 1);
    KOKKOSBATCHED_TRSV_LOWER_NO_TRANSPOSE_INTERNAL_INVOKE(Mode::Team, Vectors, member, Diag::Unit,
                                                          2, 2, one, a.data(), 2, 1, x, 1);
    KOKKOSBATCHED_GEMV_NO_TRANSPOSE_INTERNAL_INVOKE(Mode::Team, Vectors, member, 2, 2, -one,
                                                    a.data(), 2, 1, x, 1, one, x + 2, 1);
    Kokkos::single(Kokkos::PerTeam(member), [&] {
      SerialTrsvInternalUpper<Vectors>::invoke(true, 2, one, a.data(), 2, 1, x + 2, 1);
      Impl::SerialQR_Internal::invoke(2, 2, a.data(), 2, 1, x + 4, 1, x + 6);
      SerialApplyQ_RightForwardInternal::invoke(2, 2, 2, a.data(), 2, 1, x + 4, 1, q.data(), 2, 1,
                                                x + 6);
    });
  });
  expect_entries(b, {-22, -28, 28, 36});
  expect_entries(Kokkos::subview(v, std::pair(0, 2), Kokkos::ALL), {1, -2, 0, 4});
  expect_entries(a, {-5, -2.2, 0.5, -0.4});
  expect_entries(q, {-0.6, 0.8, -0.8, -0.6});
}
TEST(DropIn, OffersTheInternalsThatCallersUse) { internals(); }

template <class T>
using Number = Kokkos::View<T, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
template <class T>
using List = Number<T*>;

TEST(DropIn, RotgAndRotmgAreTheBlas) {
  using N = Number<double>;
  for (const auto& [p, q] :
       std::vector<std::pair<double, double>>{{3, 4}, {-4, 3}, {0, -2}, {2, 0}, {0, 0}}) {
    std::array<double, 4> ours{p, q}, theirs{p, q};
    Rotg::invoke(N(&ours[0]), N(&ours[1]), N(&ours[2]), N(&ours[3]));
    cblas_drotg(&theirs[0], &theirs[1], &theirs[2], &theirs[3]);
    for (int t = 0; t < 4; ++t) EXPECT_NEAR(ours.at(t), theirs.at(t), 1e-15) << p << ", " << q;
  }
  using Z = Kokkos::complex<double>;
  Z a(0, 3e200), b(4e200, 0), s;
  double c = 0;
  Rotg::invoke(Number<Z>(&a), Number<Z>(&b), N(&c), Number<Z>(&s));
  EXPECT_LT(abs(a / 1e200 - Z(0, 5)) + std::abs(c - 0.6) + abs(s - Z(0, 0.8)), 1e-14);

  for (const std::array<double, 4> given : std::vector<std::array<double, 4>>{
           {2, 1, 3, 1}, {1, 2, 1, 3}, {1e-9, 1e-12, 1, 2}, {1e9, 1e10, 1, 2}, {1, 2, 3, 0}}) {
    auto [d1, d2, x, y] = given;
    std::array<double, 5> param{};
    Rotmg::invoke(N(&d1), N(&d2), N(&x), N(&y), List<double>(param.data(), 5));
    EXPECT_NEAR(d1 * x * x / (given[0] * given[2] * given[2] + given[1] * y * y), 1, 1e-14);
    EXPECT_TRUE(d1 > 0x1p-24 && d1 < 0x1p24 && d2 > 0x1p-24 && d2 < 0x1p24);
    std::array<double, 2> ours{given[2], y}, theirs = ours;
    SerialRotm::invoke(List<double>(&ours[0], 1), List<double>(&ours[1], 1),
                       List<double>(param.data(), 5));
    cblas_drotm(1, &theirs[0], 1, &theirs[1], 1, param.data());
    for (const auto& found : {ours, theirs}) {
      EXPECT_NEAR(found[0] / x, 1, 1e-14);
      EXPECT_NEAR(found[1], 0, 1e-11);
    }
  }
}

TEST(DropIn, NormsAndTraits) {
  using Z = Kokkos::complex<float>;
  std::array x{Z(3e30F, 4e30F), Z(0, -12e30F), Z(12e30F, 0)};
  std::array<float, 3> norms{};
  const List<Z> all(x.data(), 2);
  SerialNrm<Norm::L1>::invoke(all, Number<float>(&norms[0]));
  SerialNrm<Norm::L2>::invoke(all, Number<float>(&norms[1]));
  SerialNrm<Norm::LInf>::invoke(all, Number<float>(&norms[2]));
  EXPECT_FLOAT_EQ(norms[0], 17e30F);
  EXPECT_FLOAT_EQ(norms[1], 13e30F);
  EXPECT_FLOAT_EQ(norms[2], 12e30F);
  EXPECT_EQ(SerialIamax::invoke(List<Z>(x.data(), 3)), 1U);
  EXPECT_EQ(SerialIamax::invoke(List<Z>(x.data(), 0)), 0U);

  using Traits = KokkosKernels::ArithTraits<Z>;
  static_assert(std::is_same_v<Traits::mag_type, float> && Traits::is_complex);
  EXPECT_EQ(Traits::conj(Z(1, 2)), Z(1, -2));
  EXPECT_EQ(Traits::abs(Z(3, 4)), 5);
  EXPECT_EQ(Traits::epsilon(), 0x1p-23F);
  EXPECT_TRUE(Traits::isNan(Traits::nan()));
  EXPECT_EQ(Kokkos::ArithTraits<int>::abs(-3), 3);
}

TEST(DropIn, TheSvdHasUpstreamsCodesUnderBothNames) {
  static_assert(std::same_as<SerialSVD, kobalt::SerialSVD>);
  const auto capped = []<class Functor>(Functor /*functor*/, int values) {
    const Kokkos::View<double**, Kokkos::HostSpace> a("A", 6, 6);
    const Kokkos::View<double*, Kokkos::HostSpace> s("s", values), w("w", 6);
    for (int t = 0; t < 36; ++t) a.data()[t] = std::sin(t * t);
    return Functor::invoke(SVD_S_Tag{}, a, s, w, 0.0, 1);
  };
  EXPECT_EQ(capped(SerialSVD{}, 7), -1);
  EXPECT_EQ(capped(SerialSVD{}, 5), 1);
}

}  // namespace test::functors
