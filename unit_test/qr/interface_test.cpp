// The QR routines' static operands, queries and refusals.
#include <kobalt/qr.hpp>

#include "harness/cases.hpp"
#include "harness/launch.hpp"
#include "harness/refusal.hpp"
#include "support/lapack.hpp"
#include "support/views.hpp"

namespace test::qr_interface {

using kobalt::Op;
using kobalt::Side;
using kobalt::ThisThread;
using Kokkos::View;
using Space = Kokkos::DefaultExecutionSpace;

template <class T, int M, int N>
void check_static(bool by_team) {
  constexpr int k = std::min(M, N);
  constexpr ScalarKind kind = support::kind_of<T>;
  const Matrices batch = hard_matrices(kind, M, N, 1);
  const View<T* [M][N]> a("A", batch.size());
  const View<T* [M][k]> q("Q", batch.size());
  const auto input = support::on_host(a);
  for (std::size_t b = 0; b < batch.size(); ++b) support::store_at(input, b, batch[b]);
  Kokkos::deep_copy(a, input);
  const View<T* [k]> taus("tau", batch.size());
  const View<T* [N]> works("work", batch.size());
  Kokkos::parallel_for(
      "static", team_policy(by_team ? static_cast<int>(batch.size()) : 0, 0),
      KOKKOS_LAMBDA(const Member& team) {
        const int b = team.league_rank();
        kobalt::qr(team, Kokkos::subview(a, b, Kokkos::ALL, Kokkos::ALL),
                   Kokkos::subview(taus, b, Kokkos::ALL), Kokkos::subview(works, b, Kokkos::ALL));
      });
  Kokkos::parallel_for(
      "static", batch.size(), KOKKOS_LAMBDA(int b) {
        T tau[k];
        for (int i = 0; i < k; ++i) tau[i] = taus(b, i);
        T work[kobalt::qr_workspace<T>(M, N)];
        const auto own = Kokkos::subview(a, b, Kokkos::ALL, Kokkos::ALL);
        if (!by_team) kobalt::qr(ThisThread{}, own, tau, work);
        kobalt::form_q(ThisThread{}, own, tau, Kokkos::subview(q, b, Kokkos::ALL, Kokkos::ALL),
                       work);
      });
  for (std::size_t b = 0; b < batch.size(); ++b) {
    const Dense formed = support::dense_at(support::on_host(q), b);
    const Dense r = upper_triangle(support::dense_at(support::on_host(a), b));
    const auto [e, d] = support::bounds_for(batch[b], kind);
    EXPECT_LE(support::residual(batch[b], formed, Dense(k, 1, 1), r), d) << b;
    EXPECT_LE(support::orthogonality_error(formed), e) << b;
  }
}

TEST(QrOperands, StaticExtentsAndCArrays) {
  for (const bool by_team : {false, true}) {
    check_static<double, 3, 3>(by_team);
    check_static<float, 3, 5>(by_team);
    check_static<Kokkos::complex<double>, 4, 2>(by_team);
  }
}

TEST(QrOperands, OneFactorisationServesTheWholeBatch) {
  const View<double***> qr("QR", 1, 4, 1);
  const View<double**> tau("tau", 1, 1);
  const View<double**> x("x", 50, 4);
  Kokkos::deep_copy(qr, 1.0);
  Kokkos::deep_copy(x, 3.0);
  kobalt::qr(Space{}, qr, tau);
  kobalt::apply_q(Space{}, Side::left, Op::adjoint, qr, tau, x);
  EXPECT_NEAR(support::on_host(x)(49, 0), -6, 1e-14);
  EXPECT_NEAR(support::on_host(x)(49, 3), 0, 1e-14);
}

TEST(QrOperands, QueriesReduceOverShapes) {
  const View<kobalt::Shape*> shapes("shapes", 10);
  Kokkos::deep_copy(shapes, kobalt::Shape{7, 3});
  EXPECT_EQ(kobalt::qr_workspace<float>(Space{}, shapes).total,
            10 * kobalt::qr_workspace<float>(7, 3));
  EXPECT_EQ(kobalt::qr_pivoted_workspace<float>(Space{}, shapes).largest,
            kobalt::qr_pivoted_workspace<float>(7, 3));
  EXPECT_EQ(kobalt::form_q_workspace<float>(Space{}, shapes).total, 0U);
  EXPECT_EQ(kobalt::apply_q_workspace<float>(Space{}, shapes).total, 0U);
  static_assert(kobalt::qr_workspace<double>(0, 0) == 1 && kobalt::qr_workspace<double>(2, 9) <= 9);
}

TEST(QrOperands, WrongBatchCallsAreRefused) {
  const View<double***> a("A", 6, 5, 3);
  const View<double**> tau("tau", 6, 3);
  const View<kobalt::Info*> info("info", 6);
  EXPECT_EQ(refusal([&] { kobalt::qr(Space{}, a, View<double**>("tau", 6, 5)); }),
            "kobalt::qr: tau is 5 long, but must be min(m, n) long, where A is 5 x 3");
  EXPECT_EQ(refusal([&] { kobalt::qr(Space{}, a, View<double**>("tau", 1, 3)); }),
            "kobalt::qr: tau has batch extent 1, but A has 6");
  EXPECT_EQ(refusal([&] { kobalt::qr_pivoted(Space{}, a, tau, View<int**>("p", 6, 5), info); }),
            "kobalt::qr_pivoted: columns is 5 long, but must be n long, where A is 5 x 3");
  EXPECT_EQ(refusal([&] {
              kobalt::qr_pivoted(Space{}, a, tau, View<int**>("p", 6, 3), info, {INFINITY});
            }),
            "kobalt::qr_pivoted: rcond is inf, but must be finite");
  EXPECT_EQ(refusal([&] { kobalt::form_q(Space{}, a, tau, View<double***>("Q", 6, 5, 4)); }),
            "kobalt::form_q: Q is 5 x 4, but must be m x min(m, n) or m x m, where QR is 5 x 3");
  EXPECT_EQ(refusal([&] {
              kobalt::apply_q(Space{}, Side::right, Op::none, a, tau,
                              View<double***>("C", 6, 5, 4));
            }),
            "kobalt::apply_q: C is 5 x 4, but must be m wide, where QR is 5 x 3");
}

TEST(QrDeathTest, WrongInKernelCallsAbortWithTheCause) {
  double a[3][2] = {};
  double two[2] = {};
  double one[1] = {};
  EXPECT_DEATH(kobalt::qr(ThisThread{}, a, one, two),
               "kobalt::qr: tau is 1 long, but must be min.m, n. long, where A is 3 x 2");
  EXPECT_DEATH(kobalt::qr(ThisThread{}, a, two, one), "kobalt::qr: work is 1 long");
}

}  // namespace test::qr_interface
