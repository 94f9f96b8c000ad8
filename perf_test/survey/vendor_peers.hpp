// The survey's peers on an NVIDIA GPU: the batched calls of cuBLAS and cuSOLVER.
#pragma once

#include "../vendor.hpp"
#include "host_peers.hpp"
#include "problem.hpp"

#ifdef KOKKOS_ENABLE_CUDA
namespace perf::survey {

template <class T>
Trial direct_trial(const Cell& c, const Samples& samples) {
  using enum Routine;
  const Problem<T> p{c, samples, Order::columns};
  const int count = static_cast<int>(c.count);
  const Kokkos::View<int*> infos("info", count);
  const Kokkos::View<int*> own_pivots("pivots", c.count * c.n);
  const std::array lists{pointers_to(p.a), pointers_to(p.b), pointers_to(p.x), pointers_to(p.y)};
  const auto run = [=] {
    const Raw a{lists[0].data()};
    const Raw b{lists[1].data()};
    const int m = c.m;
    const int n = c.n;
    T one(1);
    T zero(0);
    int info = 0;
    int* const pivots =
        c.routine == lu || c.routine == lu_solve ? p.pivots.data() : own_pivots.data();
    const auto factor = [&] {
      vendor_check(KOBALT_CUBLAS(T, getrfBatched)(cublas(), n, a, n, pivots, infos.data(), count));
    };
    const auto substitute = [&](cublasSideMode_t side, cublasFillMode_t triangle,
                                cublasOperation_t op) {
      const auto [rows, cols] =
          side == CUBLAS_SIDE_LEFT ? std::pair(n, c.sides) : std::pair(c.sides, n);
      vendor_check(KOBALT_CUBLAS(T, trsmBatched)(cublas(), side, triangle, op, CUBLAS_DIAG_NON_UNIT,
                                                 rows, cols, Raw{&one}, a, n, b, rows, count));
    };
    switch (c.routine) {
      case gemm:
        return vendor_check(KOBALT_CUBLAS(T, gemmStridedBatched)(
            cublas(), CUBLAS_OP_N, CUBLAS_OP_N, m, c.sides, n, Raw{&one}, Raw{p.a.data()}, m, m * n,
            Raw{p.b.data()}, n, n * c.sides, Raw{&zero}, Raw{p.x.data()}, m, m * c.sides, count));
      case lu:
        return factor();
      case solve:
        factor();
        [[fallthrough]];
      case lu_solve:
        return vendor_check(KOBALT_CUBLAS(T, getrsBatched)(cublas(), CUBLAS_OP_N, n, c.sides, a, n,
                                                           pivots, b, n, &info, count));
      case inverse:
        factor();
        return vendor_check(KOBALT_CUBLAS(T, getriBatched)(
            cublas(), n, a, n, pivots, Raw{lists[2].data()}, n, infos.data(), count));
      case cholesky:
        return vendor_check(KOBALT_CUSOLVER(T, potrfBatched)(cusolver(), CUBLAS_FILL_MODE_LOWER, n,
                                                             a, n, infos.data(), count));
      case cholesky_solve:
        if (c.sides == 1)
          return vendor_check(KOBALT_CUSOLVER(T, potrsBatched)(
              cusolver(), CUBLAS_FILL_MODE_LOWER, n, 1, a, n, b, n, infos.data(), count));
        substitute(CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N);
        return substitute(CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_C);
      case trsm:
        return substitute(CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N);
      case trsm_right:
        return substitute(CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N);
      case qr:
        return vendor_check(KOBALT_CUBLAS(T, geqrfBatched)(cublas(), m, n, a, m,
                                                           Raw{lists[3].data()}, &info, count));
      default:
        return vendor_check(KOBALT_CUBLAS(T, gelsBatched)(cublas(), CUBLAS_OP_N, m, n, c.sides, a,
                                                          m, b, m, &info, infos.data(), count));
    }
  };
  const Place place = c.routine == solve || c.routine == lstsq ? Place::b : Place::x;
  return p.trial(run, [place](Operands& found) { move_x(place, found); });
}

template <class T>
Trial eigh_trial(const Cell& c, const Samples& samples) {
  const Problem<T> p{c, samples, Order::columns};
  return p.trial(cusolver_xsyev(p.a, p.w, c.routine == Routine::eigh),
                 [](Operands& found) { move_x(Place::a, found); });
}

/// Jacobi's method to 32 x 32, and past that the approximate gesvda. Both give V, and the first a
/// square U.
template <class T>
Trial svd_trial(const Cell& c, const Samples& samples) {
  const Problem<T> p{c, samples, Order::columns};
  const bool approximate = c.m > 32;
  const Operand<T> u(c.count, c.m, approximate ? c.n : c.m, Order::columns);
  const Operand<T> v(c.count, c.n, c.n, Order::columns);
  const bool vectors = c.routine == Routine::svd;
  Trial trial = p.trial(cusolver_svd(p.a, u, p.w, v, vectors, approximate));
  if (!vectors) return trial;
  trial.error = [=] {
    Operands found;
    found.x = transposed(u.at(0));
    found.x.entries.resize(c.m * (found.x.rows = c.n));
    found.x = transposed(found.x);
    found.y = adjoint(v.at(0));
    found.w = p.w.at(0);
    return error_of(c, samples->front(), found);
  };
  return trial;
}

template <class T>
std::vector<Row> vendor_rows(const Cell& c, const Samples& samples) {
  using enum Routine;
  const std::array direct{gemm,           lu,   lu_solve,   solve, inverse, cholesky,
                          cholesky_solve, trsm, trsm_right, qr,    lstsq};
  if (std::ranges::count(direct, c.routine) > 0)
    return {{"cublas", "peer", [=] { return direct_trial<T>(c, samples); }}};
  if (c.routine == eigh || c.routine == eigh_values)
    return {{"cusolver", "peer", [=] { return eigh_trial<T>(c, samples); }}};
  if ((c.routine == svd || c.routine == svd_values) && c.m >= c.n)
    return {{"cusolver", "peer", [=] { return svd_trial<T>(c, samples); }}};
  return {};
}

}  // namespace perf::survey
#endif
