// `gemm`, `trsm` and `cholesky` on Views of packs with run-time extents, beside Kokkos Kernels'
// functors on `Vector<SIMD>` of its own length. Its LU without pivoting stands in for Cholesky.
#include "job_peers.hpp"
//
#include <kobalt/cholesky.hpp>
#include <kobalt/gemm.hpp>
#include <kobalt/trsm.hpp>

#include "kobalt_scalar.hpp"
#include "operands.hpp"
#include "support/accuracy.hpp"
#include "support/samples.hpp"

namespace perf {
namespace {

using Scalar = KOBALT_SCALAR;
using support::Dense;

/// `Algo` is void for Kobalt.
template <class Algo>
using PackFor = std::conditional_t<std::is_void_v<Algo>,
                                   kobalt::Pack<Scalar, Kokkos::DefaultHostExecutionSpace>,
                                   peers::KernelsPack<Scalar>>;
template <class P>
using Packs = Kokkos::View<P***, Kokkos::LayoutRight, Kokkos::HostSpace>;

enum class Job : std::uint8_t { gemm, trsm, cholesky };

template <class T, class P>
auto matrix_of(const Packs<P>& all, std::int64_t k) {
  using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  return Matrix(reinterpret_cast<T*>(&all(k, 0, 0)), all.extent(1), all.extent(2));
}

/// C = A B, C = tril(A)^-1 C, or the factors of C.
template <Job Which, class Algo, class P>
void call(const Packs<P>& all_a, const Packs<P>& all_b, const Packs<P>& all_c, std::int64_t k) {
  using T = std::conditional_t<std::is_void_v<Algo>, P, peers::KernelsVector<P>>;
  const auto a = matrix_of<T>(all_a, k);
  const auto b = matrix_of<T>(all_b, k);
  const auto c = matrix_of<T>(all_c, k);
  if constexpr (std::is_void_v<Algo>) {
    using namespace kobalt;
    if constexpr (Which == Job::gemm) gemm(ThisThread{}, 1, a, b, 0, c);
    if constexpr (Which == Job::trsm)
      trsm(ThisThread{}, Side::left, Triangle::lower, Diagonal::non_unit, 1, a, c);
    if constexpr (Which == Job::cholesky) {
      if (!cholesky(ThisThread{}, c).all_succeeded()) Kokkos::abort("not positive definite");
    }
  } else {
    using namespace KokkosBatched;
    using Plain = Trans::NoTranspose;
    if constexpr (Which == Job::gemm)
      SerialGemm<Plain, Plain, Algo>::invoke(Scalar(1), a, b, Scalar(0), c);
    if constexpr (Which == Job::trsm)
      SerialTrsm<Side::Left, Uplo::Lower, Plain, Diag::NonUnit, Algo>::invoke(Scalar(1), a, c);
    if constexpr (Which == Job::cholesky) SerialLU<Algo>::invoke(c);
  }
}

Dense unit_lower(const Dense& lu) {
  Dense l = lower_triangle(lu);
  for (int i = 0; i < l.rows; ++i) l(i, i) = 1;
  return l;
}

template <Job Which, class Algo>
Row row_for(const Case& c, const char* name) {
  using P = PackFor<Algo>;
  const auto prepare = [=] {
    const int n = c.n;
    const std::int64_t packs = (c.length(1 << 15) + P::width - 1) / P::width;
    Dense a = support::Sampler(c.kind, 1).random(n, n);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) a(j, i) = a(i, j);
      a(i, i) = n + 4;
    }
    const auto fill = [=](const Packs<P>& all) {
      for (std::size_t t = 0; t < all.size(); ++t) all.data()[t] = a.entries[t % (n * n)].real();
    };
    const Packs<P> all_a("A", packs, n, n);
    const Packs<P> all_b("B", packs, n, n);
    const Packs<P> all_c("C", packs, n, n);
    fill(all_a);
    fill(all_b);
    const auto run = [=] {
      for (std::int64_t k = 0; k < packs; ++k) call<Which, Algo>(all_a, all_b, all_c, k);
    };
    const auto error = [=] {
      Dense x(n, n);
      for (int t = 0; t < n * n; ++t) x.entries[t] = all_c(packs - 1, t / n, t % n)[P::width - 1];
      const auto residual = [&](const Dense& whole, const Dense& left, const Dense& right) {
        return static_cast<double>(support::residual(whole, left, Dense(n, 1, 1), right) /
                                   support::bounds_for(whole, c.kind).d);
      };
      if (Which == Job::gemm) return residual(x, a, a);
      if (Which == Job::trsm) return residual(a, lower_triangle(a), x);
      return std::is_void_v<Algo> ? residual(a, lower_triangle(x), adjoint(lower_triangle(x)))
                                  : residual(a, unit_lower(x), upper_triangle(x));
    };
    return Trial{packs * P::width, [=] { fill(all_c); }, run, error};
  };
  return {name, std::is_void_v<Algo> ? "serial" : "peer", prepare};
}

template <Job Which>
std::vector<Row> rows_for(const Case& c) {
  using Algo = KokkosBatched::Algo::Level3;
  return {row_for<Which, void>(c, "kobalt_packs"),
          row_for<Which, Algo::Unblocked>(c, "kokkos_kernels_simd"),
          row_for<Which, Algo::Blocked>(c, "kokkos_kernels_simd_blocked")};
}

std::vector<Row> rows(const Case& c) {
  if (c.m != c.n) return {};
  if (c.job == "gemm") return rows_for<Job::gemm>(c);
  return c.job == "trsm" ? rows_for<Job::trsm>(c) : rows_for<Job::cholesky>(c);
}

const bool offered =
    offer(support::kind_of<Scalar>, {"interleaved", {"gemm", "trsm", "cholesky"}, rows});

}  // namespace
}  // namespace perf
