// Rows that call a routine inside a kernel, and the row for the memory floor.
#pragma once

#include <limits>

#include "operands.hpp"

namespace perf {

/// Runs `kernel(member)` on a team a matrix, in whichever shape of team is fastest for it.
template <class Kernel>
Trial on_best_teams(Trial trial, const Kernel& kernel, bool uses_lanes = true) {
  using Policy = Kokkos::TeamPolicy<>;
  using Shapes = std::vector<std::pair<int, int>>;
  Shapes shapes{{1, 32}, {32, 1}, {4, 8}, {1, 8}, {2, 32}, {4, 32}, {8, 16}, {8, 32}};
  if (!uses_lanes) shapes = {{8, 1}, {32, 1}, {64, 1}, {128, 1}};
  if (!on_gpu) shapes = {{1, 1}};
  double best = std::numeric_limits<double>::max();
  for (const auto& [threads, lanes] : shapes) {
    Policy policy(static_cast<int>(trial.count), 1, lanes);
    if (threads > policy.team_size_max(kernel, Kokkos::ParallelForTag{})) continue;
    policy = Policy(static_cast<int>(trial.count), threads, lanes);
    const auto run = [=] { Kokkos::parallel_for("team_each", policy, kernel); };
    for (int attempt = 0; attempt < 2; ++attempt) {
      if (trial.restore) trial.restore();
      Kokkos::fence();
      const Kokkos::Timer timer;
      run();
      Kokkos::fence();
      if (timer.seconds() >= best) continue;
      best = timer.seconds();
      trial.run = run;
    }
  }
  return trial;
}

/// A GPU needs many threads, so their batch would not fit in memory past this size. On a CPU,
/// Kokkos Kernels would take minutes.
inline bool threads_fit(const Case& c) {
  return std::max(c.m, c.n) <= (on_gpu ? 48 : 64) || c.count > 0;
}

inline double thread_entries(const Case& c, double entries) {
  return on_gpu ? std::max(entries, 65536.0 * c.m * c.n) : entries;
}

/// Returns f(the data type of a batch's View), whose extents are static at 3 x 3.
template <class T, class F>
Trial with_extents(const Case& c, const F& f) {
  if (c.m == 3 && c.n == 3) return f(std::type_identity<T* [3][3]>{});
  return f(std::type_identity<T***>{});
}

/// A plain copy that moves as many bytes, read and written together, as the routine must.
inline Row floor_row(std::int64_t count, std::size_t bytes_a_matrix) {
  return {"floor", "floor", [=] {
            const Kokkos::View<char*> from("from", count * bytes_a_matrix / 2);
            const Kokkos::View<char*> to("to", from.size());
            Kokkos::deep_copy(from, 1);
            const auto error = [=] {
              char last = 0;
              Kokkos::deep_copy(last, Kokkos::subview(to, to.size() - 1));
              return last == 1 ? 0.0 : 2.0;
            };
            return Trial{count, {}, [=] { Kokkos::deep_copy(Space{}, to, from); }, error};
          }};
}

}  // namespace perf
