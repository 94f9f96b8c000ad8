// The solvers' peers, on column-major matrices. All of them work in place.
#include <cblas.h>

#include <map>
#include <memory>

#include "solvers.hpp"
#include "vendor.hpp"

namespace perf::solvers {

template <class Where>
Problem<Where> peer_problem(const Case& c, double size) {
  Problem<Where> p(c, size, Order::columns);
  p.first_pivot = 1;
  p.in_place = true;
  return p;
}

/// One matrix's operands, and a thread's workspace.
struct One {
  int m, n;
  double *a, *b, *w, *p;
  int* pivots;
  double* work;
  int* integers;
  int size;
};
using Lapack = void (*)(const One&);

Trial lapacke(const Case& c, Lapack routine) {
  const auto p = peer_problem<HostSpace>(c, on_gpu ? 1 << 16 : entries / 2);
  const int size = (p.is("polar") ? c.m + 5 * c.n : 2 * c.n) * c.n + 128 * (c.m + c.n) + 8192;
  const Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> work(
      "work", HostSpace().concurrency(), size);
  const Kokkos::View<int**, Kokkos::LayoutRight, Kokkos::HostSpace> integers("integers",
                                                                             work.extent(0), size);
  return p.trial([=] {
    on_host_threads(p.count, [&](std::int64_t i, int thread) {
      const auto at = [&](const auto& operand) { return &operand.view()(i, 0, 0); };
      routine({c.m, c.n, at(p.a), at(p.b), at(p.w), p.is("polar") ? at(p.p) : nullptr, at(p.pivots),
               &work(thread, 0), &integers(thread, 0), size});
    });
  });
}

constexpr int order = LAPACK_COL_MAJOR;
void getrf(const One& x) { LAPACKE_dgetrf_work(order, x.m, x.n, x.a, x.m, x.pivots); }
template <char Job>
void syev(const One& x) {
  LAPACKE_dsyev_work(order, Job, 'L', x.n, x.a, x.n, x.w, x.work, x.size);
}

/// R = U Vh takes A's place, and P = V S Vh.
void polar(const One& x) {
  double* const u = x.work;
  double* const vh = u + std::ptrdiff_t{x.m} * x.n;
  double* const rest = vh + std::ptrdiff_t{x.n} * x.n;
  LAPACKE_dgesdd_work(order, 'S', x.m, x.n, x.a, x.m, x.w, u, x.m, vh, x.n, rest,
                      x.size - (x.m + x.n) * x.n, x.integers);
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, x.m, x.n, x.n, 1, u, x.m, vh, x.n, 0, x.a,
              x.m);
  for (int t = 0; t < x.n * x.n; t += x.n)
    std::transform(x.w, x.w + x.n, vh + t, u + t, std::multiplies());
  cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, x.n, x.n, x.n, 1, vh, x.n, u, x.n, 0, x.p,
              x.n);
}

const std::multimap<std::string, std::pair<const char*, Lapack>> lapack_peers{
    {"lu", {"lapacke", getrf}},
    {"solve",
     {"lapacke",
      [](const One& x) { LAPACKE_dgesv_work(order, x.n, 1, x.a, x.n, x.pivots, x.b, x.n); }}},
    {"lu_solve",
     {"lapacke",
      [](const One& x) { LAPACKE_dgetrs_work(order, 'N', x.n, 1, x.a, x.n, x.pivots, x.b, x.n); }}},
    {"inverse",
     {"lapacke",
      [](const One& x) {
        getrf(x);
        LAPACKE_dgetri_work(order, x.n, x.a, x.n, x.pivots, x.work, x.size);
      }}},
    {"cholesky", {"lapacke", [](const One& x) { LAPACKE_dpotrf_work(order, 'L', x.n, x.a, x.n); }}},
    {"cholesky_solve",
     {"lapacke",
      [](const One& x) { LAPACKE_dpotrs_work(order, 'L', x.n, 1, x.a, x.n, x.b, x.n); }}},
    {"trsm",
     {"lapacke",
      [](const One& x) { LAPACKE_dtrtrs_work(order, 'L', 'N', 'N', x.n, 1, x.a, x.n, x.b, x.n); }}},
    {"lstsq",
     {"lapacke_gelsy",
      [](const One& x) {
        LAPACKE_dgelsy_work(order, x.m, x.n, 1, x.a, x.m, x.b, x.m, x.pivots, x.m * 0x1p-52,
                            x.integers, x.work, x.size);
      }}},
    {"polar", {"lapacke_gesdd", polar}},
    {"eigh", {"lapacke_syev", syev<'V'>}},
    {"eigh",
     {"lapacke_syevd",
      [](const One& x) {
        LAPACKE_dsyevd_work(order, 'V', 'L', x.n, x.a, x.n, x.w, x.work, x.size, x.integers,
                            x.size);
      }}},
    {"eigh_values", {"lapacke", syev<'N'>}}};

#ifdef KOKKOS_ENABLE_CUDA
Trial vendor_direct(const Case& c) {
  auto p = peer_problem<Space>(c, entries / (c.job == "lstsq" ? 4 : 1));
  p.in_place = !p.is("inverse");
  const int count = static_cast<int>(p.count);
  const Kokkos::View<int*> infos("info", count);
  const std::array lists{pointers_to(p.a), pointers_to(p.b), pointers_to(p.x)};
  return p.trial([=] {
    const Raw a{lists[0].data()};
    const Raw b{lists[1].data()};
    const int n = c.n;
    const double one = 1;
    int info = 0;
    if (p.is("lu") || p.is("solve") || p.is("inverse"))
      vendor_check(cublasDgetrfBatched(cublas(), n, a, n, p.pivots.data(), infos.data(), count));
    if (p.is("solve") || p.is("lu_solve"))
      vendor_check(cublasDgetrsBatched(cublas(), CUBLAS_OP_N, n, 1, a, n, p.pivots.data(), b, n,
                                       &info, count));
    if (p.is("inverse"))
      vendor_check(cublasDgetriBatched(cublas(), n, a, n, p.pivots.data(), Raw{lists[2].data()}, n,
                                       infos.data(), count));
    if (p.is("trsm"))
      vendor_check(cublasDtrsmBatched(cublas(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER,
                                      CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, 1, &one, a, n, b, n,
                                      count));
    if (p.is("lstsq"))
      vendor_check(cublasDgelsBatched(cublas(), CUBLAS_OP_N, c.m, n, 1, a, c.m, b, c.m, &info,
                                      infos.data(), count));
    if (p.is("cholesky"))
      vendor_check(cusolverDnDpotrfBatched(cusolver(), CUBLAS_FILL_MODE_LOWER, n, a, n,
                                           infos.data(), count));
    if (p.is("cholesky_solve"))
      vendor_check(cusolverDnDpotrsBatched(cusolver(), CUBLAS_FILL_MODE_LOWER, n, 1, a, n, b, n,
                                           infos.data(), count));
  });
}

Trial cusolver_eigh(const Case& c, bool jacobi) {
  const auto p = peer_problem<Space>(c, std::min(16384.0 * c.n * c.n, 0x1p24));
  if (!jacobi) return p.trial(cusolver_xsyev(p.a, p.w, p.is("eigh")));
  const int count = static_cast<int>(p.count);
  const Kokkos::View<int*> infos("info", count);
  syevjInfo_t made = nullptr;
  vendor_check(cusolverDnCreateSyevjInfo(&made));
  const std::shared_ptr<syevjInfo> settings(made, cusolverDnDestroySyevjInfo);
  const auto call = [=](auto routine, auto... rest) {
    vendor_check(routine(cusolver(), cusolver_job(p.is("eigh")), CUBLAS_FILL_MODE_LOWER, c.n,
                         p.a.data(), c.n, p.w.data(), rest..., settings.get(), count));
  };
  int size = 0;
  call(cusolverDnDsyevjBatched_bufferSize, &size);
  const Kokkos::View<double*> work("work", size);
  return p.trial([=] { call(cusolverDnDsyevjBatched, work.data(), size, infos.data()); });
}
#endif

std::vector<Row> peer_rows(const Case& c) {
  std::vector<Row> all;
  if (c.m < c.n) return all;
  for (auto [peer, end] = lapack_peers.equal_range(c.job); peer != end; ++peer)
    all.push_back({peer->second.first, "peer",
                   [c, routine = peer->second.second] { return lapacke(c, routine); }});
#ifdef KOKKOS_ENABLE_CUDA
  if (c.job.starts_with("eigh")) {
    all.push_back({"cusolver_xsyev", "peer", [=] { return cusolver_eigh(c, false); }});
    if (c.n <= 32)
      all.push_back({"cusolver_syevj", "peer", [=] { return cusolver_eigh(c, true); }});
  } else if (!all.empty() && c.job != "polar" && (c.m == c.n || c.job == "lstsq")) {
    all.push_back({c.job.starts_with("cholesky") ? "cusolver" : "cublas", "peer",
                   [=] { return vendor_direct(c); }});
  }
#endif
  return all;
}

}  // namespace perf::solvers
