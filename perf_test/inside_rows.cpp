// The rows of one job. Compiled once for each KOBALT_JOB.
#include <kobalt/kobalt.hpp>

#include "in_kernel.hpp"
#include "inside.hpp"
#include "problem_views.hpp"

namespace perf::inside {

using Kokkos::ALL;
using Kokkos::subview;
using Member = Kokkos::TeamPolicy<>::member_type;

/// N is the static size, or 0. `Width` is that of the lanes, or 0 for a team or a thread.
template <Job J, class Layout, int N, int Width = 0>
struct Kernel : solvers::Views<Layout, N> {
  using Views = solvers::Views<Layout, N>;
  using Views::all_a, Views::all_b, Views::all_pivots, Views::all_w, Views::all_x, Views::all_y;

  Kokkos::View<double**, Layout> all_work;
  Kokkos::View<kobalt::Info*> info;

  explicit Kernel(const solvers::Problem<>& p)
      : Views(p),
        all_work("work", p.count,
                 J == Job::svd || J == Job::eigh || J == Job::solve
                     ? std::max(kobalt::svd_workspace<double>(p.c.n, p.c.n),
                                kobalt::solve_workspace<double>(p.c.n, p.c.n, 1))
                     : p.c.n),
        info("info", p.count) {}

  /// `once` lets one lane store the outcome.
  template <class Caller, class Once>
  KOKKOS_INLINE_FUNCTION void call(const Caller& caller, int i,
                                   [[maybe_unused]] const Once& once) const {
    const auto matrix = [&](const auto& all) { return subview(all, i, ALL, ALL); };
    [[maybe_unused]] const auto vector = [&](const auto& all) { return subview(all, i, ALL); };
    const auto a = matrix(all_a);
    if constexpr (J == Job::qr) {
      kobalt::qr(caller, a, vector(all_w), vector(all_work));
    } else if constexpr (J == Job::gemm) {
      kobalt::gemm(caller, 1, a, matrix(all_y), 0, matrix(all_x));
    } else {
      kobalt::Info outcome{};
      if constexpr (J == Job::svd)
        outcome =
            kobalt::svd(caller, a, matrix(all_x), vector(all_w), matrix(all_y), vector(all_work));
      if constexpr (J == Job::eigh)
        outcome = kobalt::eigh(caller, a, vector(all_w), matrix(all_x), vector(all_work));
      if constexpr (J == Job::lu) outcome = kobalt::lu(caller, a, vector(all_pivots));
      if constexpr (J == Job::solve)
        outcome = kobalt::solve(caller, a, vector(all_b), vector(all_w), vector(all_work));
      if constexpr (J == Job::cholesky) outcome = kobalt::cholesky(caller, a);
      once([&] { info(i) = outcome; });
    }
  }

  KOKKOS_FUNCTION void operator()(int i) const {
    call(kobalt::ThisThread{}, i, [](const auto& store) { store(); });
  }
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    if constexpr (Width == 0) {
      call(team, team.league_rank(),
           [&](const auto& store) { Kokkos::single(Kokkos::PerTeam(team), store); });
    } else {
      const int i = team.league_rank() * team.team_size() + team.team_rank();
      if (i >= info.extent_int(0)) return;
      call(kobalt::lanes<Width>(team), i,
           [&](const auto& store) { Kokkos::single(Kokkos::PerThread(team), store); });
    }
  }
};

template <Job J, int N, int Width>
Trial on_lanes(const Case& c) {
  const solvers::Problem p(c, solvers::entries, Order::right);
  const Kernel<J, Kokkos::LayoutRight, N, Width> kernel(p);
  const int threads = on_gpu ? 128 / Width : 1;
  const Kokkos::TeamPolicy<> policy(static_cast<int>((p.count - 1) / threads + 1), threads, Width);
  return p.trial([=] { Kokkos::parallel_for("lanes_each", policy, kernel); });
}

template <Job J, int N>
Trial on_teams(const Case& c) {
  const solvers::Problem p(c, solvers::entries, Order::right);
  return on_best_teams(p.trial({}), Kernel<J, Kokkos::LayoutRight, N>(p));
}

template <Job J, int N>
Trial on_threads(const Case& c) {
  const solvers::Problem p(c, solvers::entries, thread_order);
  const Kernel<J, ThreadLayout, N> kernel(p);
  return p.trial([=] { Kokkos::parallel_for("thread_each", p.count, kernel); });
}

template <Job J, int N>
void add_rows(const Case& c, std::vector<Row>& all) {
  if (c.n != N) return;
  // A host has one kernel for all sizes, so only the smallest are compiled with static extents.
  constexpr bool fixed = on_gpu || N <= 6;
  const auto add = [&](const std::string& level, Trial (*with_static)(const Case&),
                       Trial (*without)(const Case&)) {
    if (fixed) all.push_back({"kobalt_" + level, level, [=] { return with_static(c); }});
    all.push_back({"kobalt_" + level + "_dynamic", level, [=] { return without(c); }});
  };
  constexpr int side = fixed ? N : 0;
  constexpr int width = kobalt::lanes_for<double>(N, N);
  if constexpr (N >= 8 && N <= 32) add("lanes", on_lanes<J, side, width>, on_lanes<J, 0, width>);
  if constexpr (N >= 8) add("team", on_teams<J, side>, on_teams<J, 0>);
  if constexpr (N <= 8) add("serial", on_threads<J, side>, on_threads<J, 0>);
}

template <Job J>
std::vector<Row> rows_of(const Case& c) {
  std::vector<Row> all;
  add_rows<J, 6>(c, all);
  add_rows<J, 8>(c, all);
  add_rows<J, 16>(c, all);
  add_rows<J, 32>(c, all);
  add_rows<J, 64>(c, all);
  return all;
}

template std::vector<Row> rows_of<Job::KOBALT_JOB>(const Case&);

}  // namespace perf::inside
