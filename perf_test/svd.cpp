// The SVD's rows: Kobalt at its three levels, and the peers. Compiled once for each KOBALT_SCALAR.
#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_SVD_Decl.hpp>
#include <kobalt/svd.hpp>

#include "in_kernel.hpp"
#include "kobalt_scalar.hpp"
#include "support/accuracy.hpp"
#include "support/lapack.hpp"
#include "vendor.hpp"

namespace perf::svd {

using Kokkos::ALL;
using Kokkos::subview;
using support::Dense;

/// Enough for several milliseconds of Kobalt's time.
inline constexpr double entries = on_gpu ? 1 << 25 : 1 << 19;

/// The operands of one row. Kokkos Kernels needs `full` factors; cuSOLVER returns V, not Vh.
template <class T, class Where = Space>
struct Problem {
  Case c;
  std::int64_t count;
  bool vectors;
  int k;
  Operand<T, Where> original, a, u, vh;
  Operand<support::RealOf<T>, Where> s;
  bool holds_v = false;

  Problem(const Case& given, double size, Order order, bool full = false)
      : c(given),
        count(c.length(size)),
        vectors(c.job == "vectors"),
        k(std::min(c.m, c.n)),
        original(c, count, order),
        a(c, count, order),
        u(count, c.m, full ? c.m : k, order),
        vh(count, full ? c.n : k, c.n, order),
        s(count, k, 1, order) {}

  [[nodiscard]] support::Wide error_at(std::int64_t b) const {
    const Dense input = original.at(b);
    const auto [e, d] = support::bounds_for(input, c.kind);
    if (!vectors)
      return support::largest_difference(s.at(b), support::lapack_singular_values(input)) / d;
    const Dense left = u.at(b);
    const Dense right = holds_v ? vh.at(b) : adjoint(vh.at(b));
    return support::worse(
        support::residual(input, left, s.at(b), adjoint(right)) / d,
        support::worse(support::orthogonality_error(left), support::orthogonality_error(right)) /
            e);
  }

  [[nodiscard]] Trial trial(const std::function<void()>& run) const {
    const Problem p = *this;
    return {count, [p] { p.a.copy_from(p.original); }, run,
            [p] { return worst_of(p.count, [&](std::int64_t b) { return p.error_at(b); }); }};
  }
};

template <class T>
Trial kobalt_batch(const Case& c) {
  const Problem<T> p(c, entries, order_of(c));
  const Kokkos::View<kobalt::Info*> info("info", p.count);
  return p.trial([=] {
    if (p.vectors) {
      kobalt::svd(Space{}, p.a.view(), p.u.view(), p.s.vectors(), p.vh.view(), info);
    } else {
      kobalt::svd_values(Space{}, p.a.view(), p.s.vectors(), info);
    }
  });
}

/// A thread a matrix, in place, with full factors: Kobalt's serial level, or Kokkos Kernels.
template <class T, bool Kobalt, bool Vectors>
struct ThreadEach {
  template <class Data>
  using View = Kokkos::View<Data, ThreadLayout, Kokkos::MemoryUnmanaged>;
  View<T***> all_a, all_u, all_vh;
  View<support::RealOf<T>**> all_s;
  Kokkos::View<T**, std::conditional_t<Kobalt, ThreadLayout, Kokkos::LayoutRight>> all_work;

  KOKKOS_FUNCTION void operator()(int b) const {
    const auto a = subview(all_a, b, ALL, ALL);
    const auto u = subview(all_u, b, ALL, ALL);
    const auto vh = subview(all_vh, b, ALL, ALL);
    const auto s = subview(all_s, b, ALL);
    const auto work = subview(all_work, b, ALL);
    // Without a tolerance, Kokkos Kernels can loop for ever even on random input.
    [[maybe_unused]] constexpr support::RealOf<T> tol = sizeof(T) == 8 ? 1e-15 : 5e-7;
    if constexpr (Kobalt && Vectors) {
      static_cast<void>(kobalt::svd(kobalt::ThisThread{}, kobalt::overwrite(a), u, s, vh, work));
    } else if constexpr (Kobalt) {
      static_cast<void>(kobalt::svd_values(kobalt::ThisThread{}, kobalt::overwrite(a), s, work));
    } else if constexpr (Vectors) {
      KokkosBatched::SerialSVD::invoke(KokkosBatched::SVD_USV_Tag{}, a, u, s, vh, work, tol);
    } else {
      KokkosBatched::SerialSVD::invoke(KokkosBatched::SVD_S_Tag{}, a, s, work, tol);
    }
  }
};

template <class T, bool Kobalt, bool Vectors>
Trial thread_each(const Case& c) {
  const Problem<T> p(c, thread_entries(c, on_gpu ? entries : entries / 4), thread_order, true);
  using Kernel = ThreadEach<T, Kobalt, Vectors>;
  const Kernel kernel{p.a.template as<ThreadLayout>(), p.u.template as<ThreadLayout>(),
                      p.vh.template as<ThreadLayout>(),
                      p.s.template as<ThreadLayout, support::RealOf<T>**>(),
                      decltype(Kernel::all_work)("work", p.count, std::max(c.m, c.n))};
  return p.trial([=] { Kokkos::parallel_for("thread_each", p.count, kernel); });
}

/// A team a matrix, where it lies.
template <class T, bool Vectors>
struct TeamEach {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight>;
  View<T***> all_a, all_u, all_vh;
  View<support::RealOf<T>**> all_s;
  View<T**> all_work;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const int b = team.league_rank();
    const auto a = kobalt::overwrite(subview(all_a, b, ALL, ALL));
    const auto s = subview(all_s, b, ALL);
    const auto work = subview(all_work, b, ALL);
    if constexpr (Vectors) {
      static_cast<void>(
          kobalt::svd(team, a, subview(all_u, b, ALL, ALL), s, subview(all_vh, b, ALL, ALL), work));
    } else {
      static_cast<void>(kobalt::svd_values(team, a, s, work));
    }
  }
};

template <class T, bool Vectors>
Trial kobalt_team(const Case& c) {
  using Kokkos::LayoutRight;
  const Problem<T> p(c, entries / 4, Order::right);
  const TeamEach<T, Vectors> kernel{
      p.a.template as<LayoutRight>(), p.u.template as<LayoutRight>(),
      p.vh.template as<LayoutRight>(), p.s.template as<LayoutRight, support::RealOf<T>**>(),
      Kokkos::View<T**, LayoutRight>("work", p.count, std::max(c.m, c.n))};
  return on_best_teams(p.trial({}), kernel);
}

/// A loop of gesvd or gesdd over the host's threads, each with a workspace made beforehand.
template <class T>
Trial lapacke(const Case& c, bool divide) {
  const Problem<T, HostSpace> p(c, on_gpu ? 1 << 16 : entries / 4, Order::columns);
  const int threads = HostSpace().concurrency();
  const int size = 8 * p.k * p.k + 2 * c.m * c.n + 128 * (c.m + c.n);
  const Kokkos::View<T***, Kokkos::LayoutRight, Kokkos::HostSpace> work("work", threads, 3, size);
  const auto factor = [=](std::int64_t b, int thread) {
    const char job = p.vectors ? 'S' : 'N';
    const auto at = [&](const auto& operand) { return Raw{&operand.view()(b, 0, 0)}; };
    const auto room = [&](int which) { return Raw{&work(thread, which, 0)}; };
    const auto call = [&](auto routine, auto... jobs) {
      return [&, routine, jobs...](auto... more) {
        routine(LAPACK_COL_MAJOR, jobs..., c.m, c.n, at(p.a), c.m, at(p.s), at(p.u), c.m, at(p.vh),
                p.k, room(0), size, more...);
      };
    };
    const auto gesvd = call(by_scalar<T>(LAPACKE_sgesvd_work, LAPACKE_dgesvd_work,
                                         LAPACKE_cgesvd_work, LAPACKE_zgesvd_work),
                            job, job);
    const auto gesdd = call(by_scalar<T>(LAPACKE_sgesdd_work, LAPACKE_dgesdd_work,
                                         LAPACKE_cgesdd_work, LAPACKE_zgesdd_work),
                            job);
    if constexpr (support::is_complex_type<T>) {
      divide ? gesdd(room(1), room(2)) : gesvd(room(1));
    } else {
      divide ? gesdd(room(1)) : gesvd();
    }
  };
  return p.trial([=] { on_host_threads(p.count, factor); });
}

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
Trial cusolver_trial(const Case& c, bool approximate) {
  Problem<T> p(c, std::min((approximate ? 32768.0 : 8192.0) * c.m * c.n, 0x1p24), Order::columns,
               !approximate);
  p.holds_v = true;
  return p.trial(cusolver_svd(p.a, p.u, p.s, p.vh, p.vectors, approximate));
}
#endif

template <class T>
std::vector<Row> rows(const Case& c) {
  const bool vectors = c.job == "vectors";
  std::vector<Row> all{{"kobalt_batch", "batch", [=] { return kobalt_batch<T>(c); }},
                       {"kobalt_team", "team", [=] {
                          return vectors ? kobalt_team<T, true>(c) : kobalt_team<T, false>(c);
                        }}};
  if (threads_fit(c)) {
    all.push_back({"kobalt_serial", "serial", [=] {
                     return vectors ? thread_each<T, true, true>(c)
                                    : thread_each<T, true, false>(c);
                   }});
  }
  if constexpr (!support::is_complex_type<T>) {
    // It hangs on other input, and in float on some random matrices of 64 x 64.
    if (threads_fit(c) && c.input == "random" && (sizeof(T) == 8 || std::min(c.m, c.n) <= 32)) {
      all.push_back({"kokkos_kernels_serial", "peer", [=] {
                       return vectors ? thread_each<T, false, true>(c)
                                      : thread_each<T, false, false>(c);
                     }});
    }
  }
  all.push_back({"lapacke_gesvd", "peer", [=] { return lapacke<T>(c, false); }});
  all.push_back({"lapacke_gesdd", "peer", [=] { return lapacke<T>(c, true); }});
#ifdef KOKKOS_ENABLE_CUDA
  if (std::max(c.m, c.n) <= 32) {
    all.push_back({"cusolver_gesvdj", "peer", [=] { return cusolver_trial<T>(c, false); }});
  }
  if (c.m >= c.n) {
    all.push_back({"cusolver_gesvda", "peer", [=] { return cusolver_trial<T>(c, true); }});
  }
#endif
  return all;
}

const bool offered =
    offer(support::kind_of<KOBALT_SCALAR>, {"svd", {"vectors", "values"}, rows<KOBALT_SCALAR>});

}  // namespace perf::svd
