// The LU, SolveLU, Trsm and Trsv functors in all three forms, and against Kokkos Kernels' own.
#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_SolveLU_Decl.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>
#include <KokkosBatched_Trsv_Decl.hpp>
#include <kobalt/kokkos_kernels.hpp>

#include "functors/simd_test.hpp"
#include "harness/cases.hpp"
#include "harness/guarded.hpp"
#include "harness/launch.hpp"
#include "harness/verdict.hpp"

namespace test::functors {

using KokkosBatched::Diag;
using KokkosBatched::Side;
using KokkosBatched::Trans;
using KokkosBatched::Uplo;
using Algo = KokkosBatched::Algo::Level3::Unblocked;
using VectorAlgo = KokkosBatched::Algo::Trsv::Unblocked;
constexpr int n = 7;

/// Factors a, and then changes one of b's matrices with each functor. `tiny` and alpha differ from
/// lane to lane.
template <class T>
struct Ours {
  AnyView<T***> a, b;
  AnyView<int*> codes;

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int i) const {
    using namespace kobalt;
    using test::functors::Side;
    const auto lu = slice_at(a, i);
    const auto x = [&](int which) { return slice_at(b, 6 * i + which); };
    record(caller, codes(i),
           invoke<SerialLU<Algo>, TeamLU<Member, Algo>, TeamVectorLU<Member, Algo>>(
               caller, lu, i == 2 ? 0.5 : 0.0));
    solve<Trans::NoTranspose>(caller, lu, x(0));
    solve<Trans::Transpose>(caller, lu, x(1));
    trsm<Side::Left, Uplo::Lower, Trans::Transpose, Diag::Unit>(caller, i, lu, x(2));
    trsm<Side::Right, Uplo::Upper, Trans::NoTranspose, Diag::NonUnit>(caller, i, lu, x(3));
    invoke<SerialTrsv<Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, VectorAlgo>,
           TeamTrsv<Member, Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, VectorAlgo>,
           TeamVectorTrsv<Member, Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, VectorAlgo>>(
        caller, 3.0, lu, slice_at(x(4), 0));
    solve<Trans::ConjTranspose>(caller, lu, x(5));
  }

  template <class Tag, class Caller>
  KOKKOS_FUNCTION static void solve(const Caller& caller, const AnyView<T**>& lu,
                                    const AnyView<T**>& x) {
    invoke<kobalt::SerialSolveLU<Tag, Algo>, kobalt::TeamSolveLU<Member, Tag, Algo>,
           kobalt::TeamVectorSolveLU<Member, Tag, Algo>>(caller, lu, x);
  }
  template <class S, class U, class Tr, class D, class Caller>
  KOKKOS_FUNCTION static void trsm(const Caller& caller, double alpha, const AnyView<T**>& lu,
                                   const AnyView<T**>& x) {
    invoke<kobalt::SerialTrsm<S, U, Tr, D, Algo>, kobalt::TeamTrsm<Member, S, U, Tr, D, Algo>,
           kobalt::TeamVectorTrsm<Member, S, U, Tr, D, Algo>>(caller, alpha, lu, x);
  }
};

/// The same on the host, but for ConjTranspose, which upstream's SolveLU lacks.
template <class T>
void theirs(const AnyView<T***>& a, const AnyView<T***>& b, int i) {
  using namespace KokkosBatched;
  const auto lu = slice_at(a, i);
  const auto x = [&](int which) { return slice_at(b, 6 * i + which); };
  SerialLU<functors::Algo>::invoke(lu, i == 2 ? 0.5 : 0.0);
  SerialSolveLU<Trans::NoTranspose, functors::Algo>::invoke(lu, x(0));
  SerialSolveLU<Trans::Transpose, functors::Algo>::invoke(lu, x(1));
  SerialTrsm<Side::Left, Uplo::Lower, Trans::Transpose, Diag::Unit, functors::Algo>::invoke(
      1.0 * i, lu, x(2));
  SerialTrsm<Side::Right, Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, functors::Algo>::invoke(
      1.0 * i, lu, x(3));
  SerialTrsv<Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, VectorAlgo>::invoke(3.0, lu,
                                                                                 slice_at(x(4), 0));
}

template <class T>
void expect_upstreams_results(Level level) {
  const Config config{support::kind_of<T>, level, Layout::strided};
  Matrices a = random_matrices(config.kind, n, n, 4, 1);
  for (int t = 0; t < 3 * n; ++t) a[t / n](t % n, t % n) += t % 2 == 0 ? 5 : -5;
  a[3](0, 0) = 0;
  const Matrices b = random_matrices(config.kind, n, n, 24, 2);
  announce("the LU functors", config, a);
  const Guarded<T> our_a(config, a), our_b(config, b);
  const GuardedList<int> codes(config, 4);
  each_matrix_by_functor(config, 4, 0, Ours<T>{our_a.view(), our_b.view(), codes.view()});
  const Config host{config.kind, Level::host_batch};
  const Guarded<T> their_a(host, a), their_b(host, b);
  for (int i = 0; i < 3; ++i) theirs(their_a.view(), their_b.view(), i);

  EXPECT_EQ(codes.read(), (std::vector{0, 0, 0, static_cast<int>(kobalt::Status::singular)}));
  const std::array<Matrices, 4> out{our_a.read(), their_a.read(), our_b.read(), their_b.read()};
  Verdict verdict;
  for (int i = 0; i < 3; ++i) {
    verdict.near("LU", out[0][i], out[1][i], 1e-14);
    for (int which = 6 * i; which < 6 * i + 5; ++which)
      verdict.near("solution " + std::to_string(which), out[2][which], out[3][which], 1e-14);
  }
  EXPECT_TRUE(verdict.product("A^H X", b[5], adjoint(a[0]), out[2][5], 1e-14).result());
}

TEST(SolverFunctors, GiveUpstreamsResults) {
  for (const Level level : functor_levels) {
    expect_upstreams_results<double>(level);
    expect_upstreams_results<Kokkos::complex<double>>(level);
  }
}

TEST(SolverFunctors, TakeUpstreamsSimdVectors) {
  expect_lanes_as_plain_matrices<double, 2, KokkosBatched::Mode::TeamVector>();
}

}  // namespace test::functors
