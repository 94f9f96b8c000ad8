// The rows of the QR routines. Compiled once for each KOBALT_SCALAR.
//
// Jobs: `factor` is qr, `with_q` adds form_q, `with_apply` adds Q^H C on a C of A's shape, and
// `pivoted` is qr_pivoted.
#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_QR_Decl.hpp>
#include <kobalt/qr.hpp>

#include "in_kernel.hpp"
#include "kobalt_scalar.hpp"
#include "support/lapack.hpp"
#include "vendor.hpp"

namespace perf::qr {

using Kokkos::ALL;
using Kokkos::subview;
using support::Dense;

inline constexpr double entries = on_gpu ? 1 << 25 : 1 << 19;

template <class T, class Where = Space>
struct Problem {
  Case c;
  std::int64_t count;
  int k;
  Operand<T, Where> original, a, tau, extra;  // the last is Q or C
  Operand<int, Where> columns;
  int first_column = 0;
  bool holds_reciprocals = false;

  Problem(const Case& given, double size, Order order)
      : c(given),
        count(c.length(size)),
        k(std::min(c.m, c.n)),
        original(c, count, order),
        a(c, count, order),
        tau(count, k, 1, order),
        extra(c.job.starts_with("with") ? count : 0, c.m, c.job == "with_q" ? k : c.n, order),
        columns(c.job == "pivoted" ? count : 0, c.n, 1, order) {}

  [[nodiscard]] support::Wide error_at(std::int64_t b) const {
    Dense input = original.at(b);
    if (c.job == "pivoted") input = support::with_columns(input, columns.at(b), first_column);
    Dense taus = tau.at(b);
    for (support::Complex& t : taus.entries) t = holds_reciprocals ? 1.0 / t : t;
    const Dense factored = a.at(b);
    const Dense q = c.job == "with_q" ? extra.at(b) : support::lapack_q(factored, taus, k);
    const Dense r = support::upper_triangle(c.job == "with_apply" ? extra.at(b) : factored);
    const auto [e, d] = support::bounds_for(input, c.kind);
    return support::worse(support::residual(input, q, Dense(k, 1, 1), r) / d,
                          support::orthogonality_error(q) / e);
  }

  [[nodiscard]] Trial trial(const std::function<void()>& run) const {
    const Problem p = *this;
    const auto restore = [p] {
      p.a.copy_from(p.original);
      if (p.c.job == "with_apply") p.extra.copy_from(p.original);
      if (p.c.job == "pivoted") p.columns.clear();
    };
    return {count, restore, run,
            [p] { return worst_of(p.count, [&](std::int64_t b) { return p.error_at(b); }); }};
  }
};

template <class T>
Trial kobalt_batch(const Case& c) {
  const Problem<T> p(c, entries, order_of(c));
  const Kokkos::View<kobalt::Info*> info("info", p.count);
  return p.trial([=] {
    if (c.job == "pivoted")
      return kobalt::qr_pivoted(Space{}, p.a.view(), p.tau.vectors(), p.columns.vectors(), info);
    kobalt::qr(Space{}, p.a.view(), p.tau.vectors());
    if (c.job == "with_q") kobalt::form_q(Space{}, p.a.view(), p.tau.vectors(), p.extra.view());
    if (c.job == "with_apply") {
      kobalt::apply_q(Space{}, kobalt::Side::left, kobalt::Op::adjoint, p.a.view(), p.tau.vectors(),
                      p.extra.view());
    }
  });
}

template <bool Kobalt, class A, class Vectors, class Work>
struct InKernel {
  using Member = Kokkos::TeamPolicy<>::member_type;
  using Algo = KokkosBatched::Algo::QR::Unblocked;
  A a;
  Vectors tau;
  Work work;

  KOKKOS_FUNCTION void operator()(int b) const {
    if constexpr (Kobalt) {
      kobalt::qr(kobalt::ThisThread{}, subview(a, b, ALL, ALL), subview(tau, b, ALL),
                 subview(work, b, ALL));
    } else {
      KokkosBatched::SerialQR<Algo>::invoke(subview(a, b, ALL, ALL), subview(tau, b, ALL),
                                            subview(work, b, ALL));
    }
  }
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int b = team.league_rank();
    if constexpr (Kobalt) {
      kobalt::qr(team, subview(a, b, ALL, ALL), subview(tau, b, ALL), subview(work, b, ALL));
    } else {
      KokkosBatched::TeamVectorQR<Member, Algo>::invoke(
          team, subview(a, b, ALL, ALL), subview(tau, b, ALL), subview(work, b, ALL));
    }
  }
};

template <class T, bool Kobalt, bool Team>
Trial in_kernel(const Case& c) {
  using Layout = std::conditional_t<Team, Kokkos::LayoutRight, ThreadLayout>;
  Problem<T> p(c, Team ? entries / 8 : thread_entries(c, entries),
               Team ? Order::right : thread_order);
  p.holds_reciprocals = !Kobalt;
  // Kokkos Kernels' work vector must be contiguous.
  const Kokkos::View<T**, std::conditional_t<Kobalt, Layout, Kokkos::LayoutRight>> work(
      "work", p.count, c.n);
  const Kokkos::View<T**, typename decltype(work)::array_layout, Kokkos::MemoryUnmanaged> bare =
      work;
  return with_extents<T>(c, [&]<class Data>(std::type_identity<Data>) {
    const auto a = p.a.template as<Layout, Data>();
    const auto tau = p.tau.template as<Layout, T**>();
    const InKernel<Kobalt, decltype(a), decltype(tau), decltype(bare)> kernel{a, tau, bare};
    Trial trial = p.trial({});
    trial.restore = [restore = trial.restore, work] { restore(); };  // keeps `work` alive
    if constexpr (Team) {
      return on_best_teams(trial, kernel);
    } else {
      trial.run = [=] { Kokkos::parallel_for("thread_each", p.count, kernel); };
      return trial;
    }
  });
}

template <class T>
Trial lapacke(const Case& c) {
  Problem<T, HostSpace> p(c, on_gpu ? 1 << 16 : entries / 2, Order::columns);
  p.first_column = 1;
  const int size = 64 * (c.m + c.n) + 8192;
  const Kokkos::View<T***, Kokkos::LayoutRight, Kokkos::HostSpace> work(
      "work", HostSpace().concurrency(), 2, size);
  const bool pivoted = c.job == "pivoted";
  const bool with_q = c.job == "with_q";
  const bool with_apply = c.job == "with_apply";
  const auto factor = [=](std::int64_t b, int thread) {
    const auto at = [&](const auto& operand) { return Raw{&operand.view()(b, 0, 0)}; };
    const Raw room{&work(thread, 0, 0)};
    const auto geqp3 = [&](auto... more) {
      by_scalar<T>(LAPACKE_sgeqp3_work, LAPACKE_dgeqp3_work, LAPACKE_cgeqp3_work,
                   LAPACKE_zgeqp3_work)(LAPACK_COL_MAJOR, c.m, c.n, at(p.a), c.m, at(p.columns),
                                        at(p.tau), room, size, more...);
    };
    if (!pivoted) {
      by_scalar<T>(LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, LAPACKE_cgeqrf_work,
                   LAPACKE_zgeqrf_work)(LAPACK_COL_MAJOR, c.m, c.n, at(p.a), c.m, at(p.tau), room,
                                        size);
    } else if constexpr (support::is_complex_type<T>) {
      geqp3(Raw{&work(thread, 1, 0)});
    } else {
      geqp3();
    }
    if (with_q) {
      std::copy_n(&p.a.view()(b, 0, 0), c.m * p.k, &p.extra.view()(b, 0, 0));
      by_scalar<T>(LAPACKE_sorgqr_work, LAPACKE_dorgqr_work, LAPACKE_cungqr_work,
                   LAPACKE_zungqr_work)(LAPACK_COL_MAJOR, c.m, p.k, p.k, at(p.extra), c.m,
                                        at(p.tau), room, size);
    }
    if (with_apply) {
      by_scalar<T>(LAPACKE_sormqr_work, LAPACKE_dormqr_work, LAPACKE_cunmqr_work,
                   LAPACKE_zunmqr_work)(LAPACK_COL_MAJOR, 'L',
                                        support::is_complex_type<T> ? 'C' : 'T', c.m, c.n, p.k,
                                        at(p.a), c.m, at(p.tau), at(p.extra), c.m, room, size);
    }
  };
  return p.trial([=] { on_host_threads(p.count, factor); });
}

#ifdef KOKKOS_ENABLE_CUDA
template <class T>
Trial cublas_geqrf(const Case& c) {
  const Problem<T> p(c, entries, Order::columns);
  const Kokkos::View<std::uintptr_t**, Kokkos::LayoutRight> pointers("pointers", 2, p.count);
  const auto a = p.a.view();
  const auto tau = p.tau.view();
  Kokkos::parallel_for(
      "pointers", p.count, KOKKOS_LAMBDA(int b) {
        pointers(0, b) = reinterpret_cast<std::uintptr_t>(&a(b, 0, 0));
        pointers(1, b) = reinterpret_cast<std::uintptr_t>(&tau(b, 0, 0));
      });
  return p.trial([=] {
    int info = 0;
    vendor_check(KOBALT_CUBLAS(T, geqrfBatched)(cublas(), c.m, c.n, Raw{pointers.data()}, c.m,
                                                Raw{pointers.data() + p.count}, &info,
                                                static_cast<int>(p.count)));
  });
}
#endif

template <class T>
std::vector<Row> rows(const Case& c) {
  std::vector<Row> all{{"kobalt_batch", "batch", [=] { return kobalt_batch<T>(c); }},
                       {"lapacke", "peer", [=] { return lapacke<T>(c); }}};
  if (c.job != "factor") return all;
  all.push_back({"kobalt_team", "team", [=] { return in_kernel<T, true, true>(c); }});
  if (threads_fit(c))
    all.push_back({"kobalt_serial", "serial", [=] { return in_kernel<T, true, false>(c); }});
  if constexpr (!support::is_complex_type<T>) {
    if (c.m == c.n && threads_fit(c)) {  // It runs out of bounds on other shapes.
      all.push_back({"kokkos_kernels_team", "peer", [=] { return in_kernel<T, false, true>(c); }});
      all.push_back(
          {"kokkos_kernels_serial", "peer", [=] { return in_kernel<T, false, false>(c); }});
    }
  }
#ifdef KOKKOS_ENABLE_CUDA
  all.push_back({"cublas", "peer", [=] { return cublas_geqrf<T>(c); }});
#endif
  all.push_back(floor_row(c.length(entries), sizeof(T) * (2 * c.m * c.n + std::min(c.m, c.n))));
  return all;
}

const bool offered =
    offer(support::kind_of<KOBALT_SCALAR>,
          {"qr", {"factor", "with_q", "with_apply", "pivoted"}, rows<KOBALT_SCALAR>});

}  // namespace perf::qr
