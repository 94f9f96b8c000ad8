// Kokkos Kernels' functors on `Vector<SIMD>`, with the packing timed. That is Kobalt's own, which
// is faster than a user's loops. Its `lu_solve` exchanges no rows.
#include "job_peers.hpp"
//
#include <KokkosBatched_Trsv_Decl.hpp>

#include "small_peers.hpp"

namespace perf::solvers {
namespace {

using P = peers::KernelsPack<double>;
using namespace KokkosBatched;

enum class Job : std::uint8_t { gemm, trsm, lu_solve, cholesky_solve };

template <Job Which, class Algo, int N>
void substitute(const P (&a)[N][N], P (&b)[N][1]) {
  using By = peers::ByKokkosKernels<Algo>;
  const auto x = Kokkos::subview(By::view_of(b), Kokkos::ALL, 0);
  using First = std::conditional_t<Which == Job::lu_solve, Diag::Unit, Diag::NonUnit>;
  SerialTrsv<Uplo::Lower, Trans::NoTranspose, First, Algo>::invoke(1.0, By::view_of(a), x);
  if constexpr (Which == Job::lu_solve)
    SerialTrsv<Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, Algo>::invoke(1.0, By::view_of(a),
                                                                             x);
  if constexpr (Which == Job::cholesky_solve)
    SerialTrsv<Uplo::Lower, Trans::Transpose, Diag::NonUnit, Algo>::invoke(1.0, By::view_of(a), x);
  By::fence();
}

template <Job Which, class Algo, int N>
Trial simd_trial(const Case& c) {
  const Problem<HostSpace> p(c, entries_for(c), Order::right);
  const auto all_a = p.a.as<Kokkos::LayoutRight, double* [N][N]>();
  const auto all_other = p.original.as<Kokkos::LayoutRight, double* [N][N]>();
  const auto all_x = p.x.as<Kokkos::LayoutRight, double* [N][Which == Job::gemm ? N : 1]>();
  const auto all_b = p.b.as<Kokkos::LayoutRight, double* [N][1]>();
  const auto solve = [=](const kobalt::PackRange<P>& these) {
    P a[N][N];
    these.load(all_a, a);
    if constexpr (Which == Job::gemm) {
      P b[N][N];
      P x[N][N];
      these.load(all_other, b);
      peers::ByKokkosKernels<Algo>::template multiply<1, false, false, false>(a, b, x);
      these.store(x, all_x);
    } else {
      P b[N][1];
      these.load(all_b, b);
      substitute<Which, Algo>(a, b);
      these.store(b, all_b);
    }
  };
  return p.trial([=] { kobalt::for_each_pack<P>("peer", HostSpace{}, p.count, solve); });
}

template <Job Which, class Algos>
std::vector<Row> simd_rows(const Case& c) {
  return with_order<3, 4, 8, 16, 32>(c.n, [&]<int N>(std::integral_constant<int, N> /*n*/) {
    return std::vector<Row>{{"kokkos_kernels_simd", "peer",
                             [=] { return simd_trial<Which, typename Algos::Unblocked, N>(c); }},
                            {"kokkos_kernels_simd_blocked", "peer",
                             [=] { return simd_trial<Which, typename Algos::Blocked, N>(c); }}};
  });
}

std::vector<Row> rows(Case c) {
  if (c.m != c.n || c.layout_left) return {};
  const std::size_t slash = c.job.find('/');
  c.job = c.job.starts_with("solvers") ? c.job.substr(slash + 1) : c.job.substr(0, slash);
  std::vector<Row> all;
  if (c.job == "gemm") all = simd_rows<Job::gemm, Algo::Gemm>(c);
  if (c.job == "trsm") all = simd_rows<Job::trsm, Algo::Trsv>(c);
  if (c.job == "lu_solve") all = simd_rows<Job::lu_solve, Algo::Trsv>(c);
  if (c.job == "cholesky_solve") all = simd_rows<Job::cholesky_solve, Algo::Trsv>(c);
  for (const Row& row : eigen_rows(c)) all.push_back(row);
  return all;
}

const bool offered =
    offer(support::ScalarKind::float64,
          {"",
           {"svd/vectors", "qr/factor", "gemm/plain", "solvers/eigh", "solvers/lstsq", "solvers/lu",
            "solvers/solve", "solvers/inverse", "solvers/cholesky", "solvers/trsm",
            "solvers/lu_solve", "solvers/cholesky_solve"},
           rows});

}  // namespace
}  // namespace perf::solvers
