// Kobalt's call for a cell, the floor, and the peers. Compiled once for each KOBALT_SCALAR.
#include "contenders.hpp"

#include <kobalt/kobalt.hpp>

#include "../in_kernel.hpp"
#include "host_peers.hpp"
#include "kobalt_scalar.hpp"
#include "vendor_peers.hpp"

namespace perf::survey {

template <class T>
void call_kobalt(const Problem<T>& p, const Kokkos::View<kobalt::Info*>& info) {
  using enum Routine;
  using Kokkos::ALL;
  const Space space;
  const auto& a = p.a.view();
  const auto& b = p.b.view();
  const auto& x = p.x.view();
  const auto& y = p.y.view();
  const auto number = [](const auto& operand) {
    return Kokkos::subview(operand.view(), ALL, 0, 0);
  };
  const auto diagonal = [&](int row, int first, int last) {
    return Kokkos::subview(a, ALL, row, std::pair(first, last));
  };
  const kobalt::Band band{p.c.n, p.c.n};
  const int m = p.c.m;
  switch (p.c.routine) {
    case gemm:
      return kobalt::gemm(space, 1, a, b, 0, x);
    case lu:
      return kobalt::lu(space, a, p.pivots.vectors(), info);
    case lu_solve:
      return kobalt::lu_solve(space, a, p.pivots.vectors(), b);
    case solve:
      return kobalt::solve(space, a, b, x, info);
    case inverse:
      return kobalt::inverse(space, a, x, info);
    case slogdet:
      return kobalt::slogdet(space, a, number(p.x), number(p.w), info);
    case rcond:
      return kobalt::rcond(space, a, number(p.w), info);
    case cholesky:
      return kobalt::cholesky(space, a, info);
    case cholesky_solve:
      return kobalt::cholesky_solve(space, a, b);
    case trsm:
      return kobalt::trsm(space, kobalt::Side::left, kobalt::Triangle::lower,
                          kobalt::Diagonal::non_unit, 1, a, b);
    case trsm_right:
      return kobalt::trsm(space, kobalt::Side::right, kobalt::Triangle::upper,
                          kobalt::Diagonal::non_unit, 1, a, b);
    case qr:
      return kobalt::qr(space, a, p.y.vectors());
    case qr_pivoted:
      return kobalt::qr_pivoted(space, a, p.y.vectors(), p.pivots.vectors(), info);
    case form_q:
      return kobalt::form_q(space, a, p.y.vectors(), x);
    case apply_q:
      return kobalt::apply_q(space, kobalt::Side::left, kobalt::Op::none, a, p.y.vectors(), b);
    case lstsq:
      return kobalt::lstsq(space, a, b, x, info);
    case svd:
      return kobalt::svd(space, a, x, p.w.vectors(), y, info);
    case svd_values:
      return kobalt::svd_values(space, a, p.w.vectors(), info);
    case pinv:
      return kobalt::pinv(space, a, x, info);
    case polar:
      return kobalt::polar(space, a, x, y, info);
    case eigh:
      return kobalt::eigh(space, a, p.w.vectors(), x, info);
    case eigh_values:
      return kobalt::eigh_values(space, a, p.w.vectors(), info);
    case eigh_generalized:
      return kobalt::eigh_generalized(space, a, b, p.w.vectors(), x, info);
    case sqrt:
      return kobalt::hermitian_function(space, kobalt::Function::sqrt, a, x, info);
    case eig:
      return kobalt::eig(space, a, p.values.vectors(), p.vectors.view(), info);
    case schur:
      return kobalt::schur(space, a, x, y, info);
    case expm:
      return kobalt::expm(space, a, x, info);
    case band_lu:
      return kobalt::band_lu(space, band, a, p.pivots.vectors(), info);
    case band_lu_solve:
      return kobalt::band_lu_solve(space, band, a, p.pivots.vectors(), b);
    case band_cholesky:
      return kobalt::band_cholesky(space, a, info);
    case band_cholesky_solve:
      return kobalt::band_cholesky_solve(space, a, b);
    case tridiagonal_solve:
      return kobalt::tridiagonal_solve(space, diagonal(2, 0, m - 1), diagonal(1, 0, m),
                                       diagonal(0, 1, m), b, x, info);
  }
}

template <class T>
Trial kobalt_trial(const Cell& c, const Samples& samples) {
  const Problem<T> p{c, samples, c.layout_left ? Order::left : Order::right};
  const Kokkos::View<kobalt::Info*> info("info", c.count);
  return p.trial([=] { call_kobalt(p, info); });
}

template <class T>
Trial host_trial(const Cell& c, const Samples& samples, const HostPeer<Standard<T>>& peer) {
  const Problem<T> p{c, samples, Order::columns};
  const std::vector runs(HostSpace().concurrency(), peer.run);
  const auto run = [=] {
    on_host_threads(c.count, [&](std::int64_t i, int thread) {
      const auto at = [&](const auto& operand) {
        return Raw{operand.data() + i * operand.view().stride(0)};
      };
      runs[thread](
          {at(p.a), at(p.b), at(p.x), at(p.y), at(p.w), at(p.pivots), at(p.values), at(p.vectors)});
    });
  };
  return p.trial(run, [place = peer.place](Operands& found) { move_x(place, found); });
}

/// The bytes of each operand once, and again of one that is both read and written.
template <class T>
std::size_t floor_bytes(const Cell& c, const Operands& o) {
  const bool factors_a =
      o.x.entries.empty() && o.b.entries.empty() && o.w.entries.empty() && o.values.entries.empty();
  const bool triangle = c.routine >= Routine::cholesky && c.routine <= Routine::trsm_right;
  const std::size_t entries = o.a.entries.size() * (factors_a ? 2 : 1) / (triangle ? 2 : 1) +
                              o.b.entries.size() * (o.x.entries.empty() ? 2 : 1) +
                              o.x.entries.size() + o.y.entries.size() + o.vectors.entries.size();
  return sizeof(T) * entries;
}

template <class T>
std::vector<Row> contenders(const Cell& c) {
  const Samples samples = draw_samples(c);
  std::vector<Row> rows{{"kobalt", "batch", [=] { return kobalt_trial<T>(c, samples); }},
                        floor_row(c.count, floor_bytes<T>(c, samples->front()))};
#ifdef KOKKOS_ENABLE_CUDA
  for (const Row& row : vendor_rows<T>(c, samples)) rows.push_back(row);
#endif
  if constexpr (!on_gpu) {
    std::vector peers = lapack_peers<Standard<T>>(c);
#ifdef KOBALT_HAS_EIGEN
    for (const auto& peer : eigen_peers<Standard<T>>(c)) peers.push_back(peer);
#endif
    for (const auto& peer : peers)
      rows.push_back({peer.name, "peer", [=] { return host_trial<T>(c, samples, peer); }});
  }
  return rows;
}

const bool offered = offer(support::kind_of<KOBALT_SCALAR>, Contenders(contenders<KOBALT_SCALAR>));

}  // namespace perf::survey
