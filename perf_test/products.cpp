// The batch level's smallest products on a CPU, beside the loop on packs that a user could write
// for one size.
#include <kobalt/gemm.hpp>
#include <kobalt/pack.hpp>

#include "small_peers.hpp"
#include "support/samples.hpp"

namespace perf::solvers {
namespace {

using P = kobalt::Pack<double, HostSpace>;

/// C = A B, for an A of N x N and a B of `Cols` columns, which may be stored `Transposed`.
template <int N, int Cols, bool Transposed>
Trial trial(const Case& given, bool on_packs) {
  using Right = Kokkos::LayoutRight;
  const std::int64_t count = given.length(2 * entries);
  const Operand<double, HostSpace> a(given, count, Order::right);
  const Operand<double, HostSpace> b(count, N, Cols, Order::right);
  const Operand<double, HostSpace> c(count, N, Cols, Order::right);
  b.fill({support::Sampler(given.kind, 2).random(N, Cols)});
  const auto all_a = a.as<Right, double* [N][N]>();
  const auto all_b = b.as<Right, double* [N][Cols]>();
  const auto all_c = c.as<Right, double* [N][Cols]>();
  const auto multiply = [](const auto& caller, const auto& x, const auto& y, auto& z) {
    if constexpr (Transposed) {
      kobalt::gemm(caller, 1, x, kobalt::transposed(y), 0, z);
    } else {
      kobalt::gemm(caller, 1, x, y, 0, z);
    }
  };
  const auto one_pack = [=](const kobalt::PackRange<P>& these) {
    P x[N][N];
    P y[N][Cols];
    P z[N][Cols];
    these.load(all_a, x);
    these.load(all_b, y);
    multiply(kobalt::ThisThread{}, x, y, z);
    these.store(z, all_c);
  };
  const auto run = [=] {
    on_packs ? kobalt::for_each_pack<P>("floor", HostSpace{}, count, one_pack)
             : multiply(HostSpace{}, all_a, all_b, all_c);
  };
  const auto error_at = [=](std::int64_t i) {
    const Dense right = Transposed ? transposed(b.at(i)) : b.at(i);
    return support::residual(c.at(i), a.at(i), Dense(N, 1, 1), right) /
           support::bounds_for(a.at(i), given.kind).d / frobenius_norm(right);
  };
  return {count, {}, run, [=] { return worst_of(count, error_at); }};
}

std::vector<Row> rows(const Case& c) {
  if (c.m != c.n || c.layout_left) return {};
  return with_order<2, 3, 4, 6, 8>(c.n, [&]<int N>(std::integral_constant<int, N> /*n*/) {
    const auto make = c.job == "vector"
                          ? trial<N, 1, false>
                          : (c.job == "plain" ? trial<N, N, false> : trial<N, N, true>);
    return std::vector<Row>{{"kobalt_batch", "batch", [=] { return make(c, false); }},
                            {"loop_on_packs", "floor", [=] { return make(c, true); }}};
  });
}

const bool offered =
    offer(support::ScalarKind::float64, {"products", {"vector", "transposed", "plain"}, rows});

}  // namespace
}  // namespace perf::solvers
