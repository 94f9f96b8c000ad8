// Kobalt's functors and Kokkos Kernels' own, mixed both ways in one program.
#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_ApplyQ_Decl.hpp>
#include <KokkosBatched_QR_Decl.hpp>
#include <KokkosBatched_QR_WithColumnPivoting_Decl.hpp>
#include <kobalt/kokkos_kernels.hpp>

#include "harness/cases.hpp"
#include "support/accuracy.hpp"
#include "support/views.hpp"

namespace test::upstream {

using Host = Kokkos::DefaultHostExecutionSpace;
using Member = Kokkos::TeamPolicy<Host>::member_type;
using Algo = KokkosBatched::Algo::QR::Unblocked;
using ApplyAlgo = KokkosBatched::Algo::ApplyQ::Unblocked;
using Left = KokkosBatched::Side::Left;
using No = KokkosBatched::Trans::NoTranspose;
using Matrix = Kokkos::View<double**, Kokkos::HostSpace>;
using Vector = Kokkos::View<double*, Kokkos::HostSpace>;

Matrix view_of(const Dense& a) {
  Matrix view("A", a.rows, a.cols);
  for (int t = 0; t < a.rows * a.cols; ++t) view(t / a.cols, t % a.cols) = a.entries[t].real();
  return view;
}

Dense dense_of(const Matrix& view) {
  Dense a(view.extent_int(0), view.extent_int(1));
  for (int t = 0; t < a.rows * a.cols; ++t) a.entries[t] = view(t / a.cols, t % a.cols);
  return a;
}

/// Square, since upstream's QR runs out of bounds otherwise; the second has a zero tail at once.
Matrices inputs() {
  Matrices all = random_matrices(ScalarKind::float64, 6, 6, 2, 1);
  for (int i = 1; i < 6; ++i) all[1](i, 0) = 0;
  return all;
}

template <class Factor, class Apply>
void expect_q_times_r_is_a(const Dense& input) {
  const Matrix a = view_of(input);
  const Vector t("t", input.cols);
  const Vector w("w", input.cols);
  ASSERT_EQ(Factor::invoke(a, t, w), 0);
  const Matrix r = view_of(upper_triangle(dense_of(a)));
  ASSERT_EQ(Apply::invoke(a, t, r, w), 0);
  EXPECT_LE(support::largest_difference(dense_of(r), input),
            support::bounds_for(input, ScalarKind::float64).d);
}

TEST(QrUpstream, OurQrWithTheirApplyQ) {
  Matrices all = inputs();
  all.push_back(random_matrices(ScalarKind::float64, 9, 4, 1, 2)[0]);
  for (const Dense& a : all)
    expect_q_times_r_is_a<kobalt::SerialQR<Algo>, KokkosBatched::SerialApplyQ<Left, No, ApplyAlgo>>(
        a);
}

TEST(QrUpstream, TheirQrWithOurApplyQ) {
  for (const Dense& a : inputs())
    expect_q_times_r_is_a<KokkosBatched::SerialQR<Algo>, kobalt::SerialApplyQ<Left, No, ApplyAlgo>>(
        a);
}

TEST(QrUpstream, BothGiveTheSameFactorsPivotsAndRank) {
  for (const Dense& input : inputs()) {
    const std::array a{view_of(input), view_of(input), view_of(input), view_of(input)};
    const Matrix t("t", 4, 6);
    const Kokkos::View<int**, Kokkos::HostSpace> p("p", 2, 6);
    const Vector w("w", 12);
    std::array rank{-1, -1};
    const auto row = [](const auto& all, int i) { return Kokkos::subview(all, i, Kokkos::ALL); };
    Kokkos::parallel_for("both", Kokkos::TeamPolicy<Host>(1, 1), [&](const Member& team) {
      kobalt::TeamVectorQR<Member, Algo>::invoke(team, a[0], row(t, 0), w);
      KokkosBatched::TeamVectorQR<Member, Algo>::invoke(team, a[1], row(t, 1), w);
      kobalt::TeamVectorQR_WithColumnPivoting<Member, Algo>::invoke(team, a[2], row(t, 2),
                                                                    row(p, 0), w, rank[0]);
      KokkosBatched::TeamVectorQR_WithColumnPivoting<Member, Algo>::invoke(team, a[3], row(t, 3),
                                                                           row(p, 1), w, rank[1]);
    });
    EXPECT_LE(support::largest_difference(dense_of(a[0]), dense_of(a[1])), 1e-13);
    EXPECT_LE(support::largest_difference(dense_of(a[2]), dense_of(a[3])), 1e-13);
    EXPECT_EQ(rank, (std::array{6, 6}));
    for (int k = 0; k < 6; ++k) {
      EXPECT_NEAR(t(0, k), t(1, k), 1e-13);
      EXPECT_NEAR(t(2, k), t(3, k), 1e-13);
      EXPECT_EQ(p(0, k), p(1, k));
    }
  }
}

}  // namespace test::upstream
