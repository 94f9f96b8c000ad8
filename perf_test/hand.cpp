// Calls by one thread in double, beside hand-written code and Kokkos Kernels. Each program that is
// built from this has the flags that KOBALT_HAND names, as a user's build might.
#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_ApplyPivot_Decl.hpp>
#include <KokkosBatched_SolveUTV_Decl.hpp>
#include <KokkosBatched_Trsv_Decl.hpp>
#include <KokkosBatched_UTV_Decl.hpp>
#include <kobalt/functor/triangular.hpp>
#include <kobalt/kobalt.hpp>

#include "by_hand.hpp"
#include "in_kernel.hpp"
#include "problem_views.hpp"

namespace perf::hand {

namespace upstream = KokkosBatched;
using Kokkos::ALL;
using Kokkos::subview;

enum class Job : std::uint8_t {
  inverse,
  determinant,
  gemm,
  polar,
  solve,
  lu,
  cholesky,
  lu_solve,
  trsm
};
enum class By : std::uint8_t { kobalt, hand, functor, kokkos_kernels };

/// What stays in a CPU's cache, as a point's own matrices do.
constexpr double entries = on_gpu ? 1 << 25 : 1 << 16;
using kobalt::ThisThread;

/// N is the static size, or 0. With `OnStack`, the operands are copied to C arrays and back.
template <Job J, By Who, int N, bool OnStack = false>
struct Kernel : solvers::Views<ThreadLayout, N> {
  using Views = solvers::Views<ThreadLayout, N>;
  using Views::all_a, Views::all_b, Views::all_pivots, Views::all_w, Views::all_x, Views::all_y;

  Kokkos::View<double**, ThreadLayout> all_work;
  Kokkos::View<int> failed{"failed"};

  explicit Kernel(const solvers::Problem<>& p)
      : Views(p),
        all_work("work", J == Job::solve ? p.count : 0,
                 kobalt::solve_workspace<double>(p.c.n, p.c.n, 1)) {}

  KOKKOS_FORCEINLINE_FUNCTION void check(kobalt::Info info) const {
    if (info.status != kobalt::Status::success) failed() = 1;
  }

  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION static auto& raw(A& a) {
    if constexpr (OnStack) {
      return a.at;
    } else {
      return a;
    }
  }

  template <class A, class X, class Y>
  KOKKOS_FORCEINLINE_FUNCTION void on_matrices(int i, A&& a, [[maybe_unused]] X&& x,
                                               [[maybe_unused]] Y&& y) const {
    [[maybe_unused]] const int n = N > 0 ? N : all_a.extent_int(1);
    [[maybe_unused]] double& number = all_w(i, 0);
    if constexpr (Who == By::kobalt) {
      if constexpr (J == Job::inverse) check(kobalt::inverse(ThisThread{}, raw(a), raw(x)));
      if constexpr (J == Job::determinant) check(kobalt::determinant(ThisThread{}, raw(a), number));
      if constexpr (J == Job::gemm) kobalt::gemm(ThisThread{}, 1, raw(a), raw(y), 0, raw(x));
      if constexpr (J == Job::polar) check(kobalt::polar(ThisThread{}, raw(a), raw(x), raw(y)));
    } else {
      [[maybe_unused]] by_hand::Local<Views::side> unused;
      if constexpr (J == Job::inverse) by_hand::inverse<N>(a, x);
      if constexpr (J == Job::determinant) number = by_hand::adjugate<N>(a, unused);
      if constexpr (J == Job::gemm) by_hand::multiply(n, a, y, x);
      if constexpr (J == Job::polar) by_hand::polar<N>(a, x, y);
    }
  }

  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION void on_systems(int i, const A& a) const {
    using kobalt::Diagonal, kobalt::Side, kobalt::Triangle;
    [[maybe_unused]] const int n = N > 0 ? N : all_a.extent_int(1);
    [[maybe_unused]] const auto b = subview(all_b, i, ALL);
    [[maybe_unused]] const auto x = subview(all_w, i, ALL);
    [[maybe_unused]] const auto pivots = subview(all_pivots, i, ALL);
    if constexpr (Who == By::kobalt) {
      if constexpr (J == Job::solve)
        check(kobalt::solve(ThisThread{}, kobalt::overwrite(a), b, x, all_work.data()));
      if constexpr (J == Job::lu) check(kobalt::lu(ThisThread{}, a, pivots));
      if constexpr (J == Job::cholesky) check(kobalt::cholesky(ThisThread{}, a));
      if constexpr (J == Job::lu_solve) kobalt::lu_solve(ThisThread{}, a, pivots, b);
      if constexpr (J == Job::trsm)
        kobalt::trsm(ThisThread{}, Side::left, Triangle::lower, Diagonal::non_unit, 1, a, b);
    } else if constexpr (Who == By::hand) {
      if constexpr (J == Job::solve || J == Job::lu) by_hand::lu(n, a, pivots);
      for (int k = 0; J == Job::solve && k < n; ++k) x(k) = b(k);
      if constexpr (J == Job::solve || J == Job::lu_solve)
        by_hand::lu_solve(n, a, pivots, J == Job::solve ? x : b);
      if constexpr (J == Job::cholesky) by_hand::cholesky(n, a);
      if constexpr (J == Job::trsm) by_hand::forward<false>(n, a, b);
    } else if constexpr (J == Job::trsm) {
      trsv<upstream::Uplo::Lower, upstream::Diag::NonUnit>(a, b);
    } else {
      for (int k = 0; k < n; ++k) Kokkos::kokkos_swap(b(k), b(pivots(k)));
      trsv<upstream::Uplo::Lower, upstream::Diag::Unit>(a, b);
      trsv<upstream::Uplo::Upper, upstream::Diag::NonUnit>(a, b);
    }
  }

  template <class Uplo, class Diag, class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION static void trsv(const A& a, const B& b) {
    using Plain = upstream::Trans::NoTranspose;
    using Algo =
        std::conditional_t<on_gpu, upstream::Algo::Trsv::Unblocked, upstream::Algo::Trsv::Blocked>;
    std::conditional_t<Who == By::functor, kobalt::SerialTrsv<Uplo, Plain, Diag, Algo>,
                       upstream::SerialTrsv<Uplo, Plain, Diag, Algo>>::invoke(1.0, a, b);
  }

  KOKKOS_FUNCTION void operator()(int i) const {
    if constexpr (J > Job::polar) {
      on_systems(i, subview(all_a, i, ALL, ALL));
    } else if constexpr (OnStack) {
      by_hand::Local<Views::side> a;
      by_hand::Local<Views::side> x;
      by_hand::Local<Views::side> y;
      KOBALT_UNROLL
      for (int t = 0; t < N * N; ++t) {
        a(t / N, t % N) = all_a(i, t / N, t % N);
        if (J == Job::gemm) y(t / N, t % N) = all_y(i, t / N, t % N);
      }
      on_matrices(i, a, x, y);
      KOBALT_UNROLL
      for (int t = 0; t < N * N; ++t) {
        if (J != Job::determinant) all_x(i, t / N, t % N) = x(t / N, t % N);
        if (J == Job::polar) all_y(i, t / N, t % N) = y(t / N, t % N);
      }
    } else {
      on_matrices(i, subview(all_a, i, ALL, ALL), subview(all_x, i, ALL, ALL),
                  subview(all_y, i, ALL, ALL));
    }
  }
};

template <Job J, By Who, int N, bool OnStack = false>
Row row_of(const Case& c, const std::string& name) {
  return {name, Who == By::kobalt || Who == By::functor ? "serial" : "peer", [=] {
            const solvers::Problem p(c, thread_entries(c, entries), thread_order);
            if (J == Job::polar) {  // deformation gradients, for which Newton needs no scaling
              std::vector<support::Dense> samples = c.samples();
              for (support::Dense& f : samples) {
                for (int t = 0; t < c.n * c.n; ++t)
                  f.entries[t] = 0.3 * f.entries[t] + (t % (c.n + 1) == 0 ? 1.0 : 0.0);
              }
              p.original.fill(samples);
            }
            const Kernel<J, Who, N, OnStack> kernel(p);
            return p.trial([=] { Kokkos::parallel_for("thread_each", p.count, kernel); });
          }};
}

template <Job J, int N>
void add_rows(const Case& c, std::vector<Row>& all) {
  if (N == 0 ? c.n <= 4 : c.n != N) return;
  all.push_back(row_of<J, By::kobalt, N>(c, "kobalt_subview"));
  all.push_back(row_of<J, By::hand, N>(c, "by_hand_subview"));
  if constexpr (N > 0 && J <= Job::polar) {
    all.push_back(row_of<J, By::kobalt, N, true>(c, "kobalt_array"));
    all.push_back(row_of<J, By::hand, N, true>(c, "by_hand_array"));
  }
  if constexpr (N == 0 && J == Job::trsm)
    all.push_back(row_of<J, By::functor, N>(c, "kobalt_functor"));
  if constexpr (N == 0 && J >= Job::lu_solve)
    all.push_back(row_of<J, By::kokkos_kernels, N>(c, "kokkos_kernels"));
}

/// Static extents to 4 x 4, and run-time ones beyond.
template <Job J>
std::vector<Row> rows_of(const Case& c) {
  std::vector<Row> all;
  add_rows<J, 3>(c, all);
  if constexpr (J <= Job::polar) {
    add_rows<J, 2>(c, all);
    add_rows<J, 4>(c, all);
  }
  if constexpr (J == Job::gemm || J > Job::polar) add_rows<J, 0>(c, all);
  return all;
}

/// A team a tall matrix, with as many right-hand sides as it has rows.
template <bool Ours>
struct ManySides {
  using Matrices = Kokkos::View<double***, Kokkos::LayoutRight>;
  Matrices all_a, all_b, all_x, all_u, all_v;
  Kokkos::View<double**, Kokkos::LayoutRight> all_work;
  Kokkos::View<int**, Kokkos::LayoutRight> all_columns;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    using Member = Kokkos::TeamPolicy<>::member_type;
    const auto at = [&](const Matrices& all) { return subview(all, team.league_rank(), ALL, ALL); };
    const auto work = subview(all_work, team.league_rank(), ALL);
    if constexpr (Ours) {
      static_cast<void>(kobalt::lstsq(team, at(all_a), at(all_b), at(all_x), work));
    } else {
      using Algo = upstream::Algo::UTV::Unblocked;
      const auto columns = subview(all_columns, team.league_rank(), ALL);
      int rank = 0;
      upstream::TeamVectorUTV<Member, Algo>::invoke(team, at(all_a), columns, at(all_u), at(all_v),
                                                    work, rank);
      team.team_barrier();
      upstream::TeamVectorSolveUTV<Member, Algo>::invoke(
          team, rank, at(all_u), at(all_a), at(all_v), columns, at(all_x), at(all_b), work);
    }
  }

  static Trial prepare(const Case& c) {
    const std::int64_t count = c.count > 0 ? c.count : (on_gpu ? 2000 : 8);
    const Operand<double> original(c, count, Order::right);
    const Operand<double> a(c, count, Order::right);
    const Operand<double> b(count, c.m, c.m, Order::right);
    const Operand<double> x(count, c.n, c.m, Order::right);
    b.fill({support::identity(c.m)});
    const auto matrices = [](const Operand<double>& all) { return all.as<Kokkos::LayoutRight>(); };
    const ManySides kernel{
        matrices(a),
        matrices(b),
        matrices(x),
        Matrices("u", count, c.m, c.n),
        Matrices("v", count, c.n, c.n),
        decltype(all_work)("work", count, kobalt::lstsq_workspace<double>(c.m, c.n, c.m)),
        decltype(all_columns)("columns", count, c.n)};
    const auto error = [=, kept = b] {  // X is the pseudo-inverse.
      const support::Dense given = original.at(0);
      const support::Dense found = x.at(0);
      return static_cast<double>(
          support::residual(support::identity(c.n), found, support::Dense(c.m, 1, 1), given) /
          support::bounds_for(given, c.kind).d / frobenius_norm(found));
    };
    return on_best_teams({count, [=] { a.copy_from(original); }, {}, error}, kernel);
  }
};

std::vector<Row> rows(const Case& c) {
  static const std::map<std::string, std::vector<Row> (*)(const Case&)> jobs{
      {"inverse", rows_of<Job::inverse>},   {"determinant", rows_of<Job::determinant>},
      {"gemm", rows_of<Job::gemm>},         {"polar", rows_of<Job::polar>},
      {"solve", rows_of<Job::solve>},       {"lu", rows_of<Job::lu>},
      {"cholesky", rows_of<Job::cholesky>}, {"lu_solve", rows_of<Job::lu_solve>},
      {"trsm", rows_of<Job::trsm>}};
  if (c.job != "lstsq") return c.m == c.n ? jobs.at(c.job)(c) : std::vector<Row>{};
  if (c.m <= c.n) return {};
  return {{"kobalt_subview", "team", [=] { return ManySides<true>::prepare(c); }},
          {"kokkos_kernels", "peer", [=] { return ManySides<false>::prepare(c); }}};
}

#define KOBALT_TEXT(word) #word
#define KOBALT_NAME(word) KOBALT_TEXT(word)
const bool offered =
    offer(support::ScalarKind::float64, {KOBALT_NAME(KOBALT_HAND),
                                         {"inverse", "determinant", "gemm", "polar", "solve", "lu",
                                          "cholesky", "lu_solve", "trsm", "lstsq"},
                                         rows});

}  // namespace perf::hand
