// General eigenvalues and functions of a matrix, in double. The floor of the routines that are
// built on `eigh` is `eigh` itself.
#include "functions.hpp"

#include <kobalt/kobalt.hpp>

#include "in_kernel.hpp"
#include "support/lapack.hpp"

namespace perf::functions {

using kobalt::Function;

enum class Job : std::uint8_t { eig, expm, eigh_generalized, sqrt, log, eigh };
const std::vector<std::string> jobs{"eig", "expm", "eigh_generalized", "sqrt", "log"};

struct Problem {
  Job job;
  std::int64_t count;
  int n;
  Operand<double> a, b, x, w;
  Operand<Kokkos::complex<double>> values, vectors;
  Kokkos::View<kobalt::Info*> info{"info", static_cast<std::size_t>(count)};

  Problem(const Case& c, Job wanted, Order order)
      : job(wanted),
        count(c.length(entries)),
        n(c.n),
        a(c, count, order),
        b(count, n, n, order),
        x(count, n, n, order),
        w(count, n, 1, order),
        values(count, n, 1, order),
        vectors(job == Job::eig ? count : 0, n, n, order) {
    std::vector<Dense> definite;
    for (const Dense& sample : c.samples()) definite.push_back(definite_from(sample, kind));
    b.fill(definite);
  }

  [[nodiscard]] support::Wide error_at(std::int64_t i) const {
    if (job == Job::eig) return eigenpair_error(a.at(i), values.at(i), vectors.at(i), kind);
    if (job == Job::expm) return exponential_error(a.at(i), x.at(i));
    if (job == Job::eigh) return eigenpair_error(b.at(i), w.at(i), x.at(i), kind);
    if (job == Job::eigh_generalized)
      return pencil_error(hermitian(a.at(i)), b.at(i), w.at(i), x.at(i), kind);
    const Dense undone = job == Job::log ? exponential(x.at(i)) : product(x.at(i), x.at(i));
    return relative_error(undone, b.at(i)) / bounds_for(undone, kind).e;
  }
  [[nodiscard]] Trial trial(const std::function<void()>& run) const {
    return {count, {}, run, [p = *this] {
              return worst_of(p.count, [&](std::int64_t i) { return p.error_at(i); });
            }};
  }
};

Trial kobalt_batch(const Problem& p) {
  return p.trial([=] {
    const Space space;
    const auto a = p.a.view();
    const auto b = p.b.view();
    const auto x = p.x.view();
    if (p.job == Job::eig) kobalt::eig(space, a, p.values.vectors(), p.vectors.view(), p.info);
    if (p.job == Job::expm) kobalt::expm(space, a, x, p.info);
    if (p.job == Job::eigh_generalized)
      kobalt::eigh_generalized(space, a, b, p.w.vectors(), x, p.info);
    if (p.job == Job::sqrt) kobalt::hermitian_function(space, Function::sqrt, b, x, p.info);
    if (p.job == Job::log) kobalt::hermitian_function(space, Function::log, b, x, p.info);
    if (p.job == Job::eigh) kobalt::eigh(space, b, p.w.vectors(), x, p.info);
  });
}

/// With static extents, and its workspace in scratch memory. On a CPU, that is a thread a matrix.
template <Job J, int N>
Trial kobalt_lanes(const Problem& p) {
  using Right = Kokkos::LayoutRight;
  using Policy = Kokkos::TeamPolicy<>;
  constexpr int width = kobalt::lanes_for<double>(N, N);
  constexpr int threads = on_gpu ? std::max(32 / width, 1) : 1;
  constexpr std::size_t size = J == Job::eig    ? kobalt::eig_workspace<double>(N, N)
                               : J == Job::expm ? kobalt::expm_workspace<double>(N, N)
                                                : kobalt::eigh_generalized_workspace<double>(N, N);
  const auto a = p.a.as<Right, double* [N][N]>();
  const auto b = p.b.as<Right, double* [N][N]>();
  const auto x = p.x.as<Right, double* [N][N]>();
  const auto w = p.w.as<Right, double* [N]>();
  const auto values = p.values.as<Right, Kokkos::complex<double>* [N]>();
  const auto vectors = p.vectors.as<Right, Kokkos::complex<double>* [N][N]>();
  const auto info = p.info;
  const Function f = p.job == Job::log ? Function::log : Function::sqrt;
  const int level = !on_gpu || threads * size * sizeof(double) > 44000 ? 1 : 0;
  const auto kernel = KOKKOS_LAMBDA(const Policy::member_type& team) {
    const std::size_t i = std::size_t{threads} * team.league_rank() + team.team_rank();
    if (i >= info.size()) return;
    auto* const work =
        static_cast<double*>(team.thread_scratch(level).get_shmem(size * sizeof(double)));
    const auto who = kobalt::lanes<width>(team);
    const auto own_a = Kokkos::subview(a, i, Kokkos::ALL, Kokkos::ALL);
    const auto own_b = Kokkos::subview(b, i, Kokkos::ALL, Kokkos::ALL);
    const auto own_x = Kokkos::subview(x, i, Kokkos::ALL, Kokkos::ALL);
    const auto own_w = Kokkos::subview(w, i, Kokkos::ALL);
    if (J == Job::eig) {
      info(i) = kobalt::eig(who, own_a, Kokkos::subview(values, i, Kokkos::ALL),
                            Kokkos::subview(vectors, i, Kokkos::ALL, Kokkos::ALL), work);
    }
    if (J == Job::expm) info(i) = kobalt::expm(who, own_a, own_x, work);
    if (J == Job::eigh_generalized)
      info(i) = kobalt::eigh_generalized(who, own_a, own_b, own_w, own_x, work);
    if (J == Job::sqrt) info(i) = kobalt::hermitian_function(who, f, own_b, own_x, work);
  };
  const auto policy = Policy(static_cast<int>((p.count - 1) / threads + 1), threads, width)
                          .set_scratch_size(level, Kokkos::PerThread(size * sizeof(double)));
  return p.trial([=] { Kokkos::parallel_for("lanes", policy, kernel); });
}

template <int N>
void add_lanes(std::vector<Row>& all, const Case& c, Job job) {
  if (c.n != N) return;
  constexpr std::array trials{kobalt_lanes<Job::eig, N>, kobalt_lanes<Job::expm, N>,
                              kobalt_lanes<Job::eigh_generalized, N>, kobalt_lanes<Job::sqrt, N>};
  const auto trial = trials.at(static_cast<std::size_t>(std::min(job, Job::sqrt)));
  all.push_back({"kobalt_lanes", "lanes", [=] { return trial(Problem(c, job, Order::right)); }});
}

Trial lapacke_geev(const Case& c) {
  const std::int64_t count = c.length(peer_entries);
  const int n = c.n;
  const int size = 2 * n * n + 256 * n + 8192;
  const Operand<double, HostSpace> given(c, count, Order::columns);
  const Operand<double, HostSpace> a(c, count, Order::columns);
  const Operand<double, HostSpace> parts(count, n, 2, Order::columns);
  const Operand<double, HostSpace> packed(count, n, n, Order::columns);
  const Operand<double, HostSpace> work(HostSpace().concurrency(), size, 1, Order::right);
  const auto run = [=] {
    on_host_threads(count, [&](std::int64_t i, int thread) {
      LAPACKE_dgeev_work(LAPACK_COL_MAJOR, 'N', 'V', n, &a.view()(i, 0, 0), n,
                         &parts.view()(i, 0, 0), &parts.view()(i, 0, 1), nullptr, 1,
                         &packed.view()(i, 0, 0), n, &work.view()(thread, 0, 0), size);
    });
  };
  const auto error_at = [=](std::int64_t i) {
    Dense w(n, 1);
    Dense v(n, n);
    for (int j = 0; j < n; ++j) {
      const double height = parts.view()(i, j, 1);
      const int first = height < 0 ? j - 1 : j;
      w(j, 0) = {parts.view()(i, j, 0), height};
      for (int r = 0; r < n; ++r) {
        const double second = height == 0 ? 0 : packed.view()(i, r, first + 1);
        v(r, j) = {packed.view()(i, r, first), height < 0 ? -second : second};
      }
    }
    return eigenpair_error(given.at(i), w, v, kind);
  };
  return {count, [=] { a.copy_from(given); }, run, [=] { return worst_of(count, error_at); }};
}

std::vector<Row> rows(const Case& c) {
  if (c.m != c.n) return {};
  const auto job = static_cast<Job>(std::ranges::find(jobs, c.job) - jobs.begin());
  std::vector<Row> all{
      {"kobalt_batch", "batch", [=] { return kobalt_batch({c, job, order_of(c)}); }}};
  add_lanes<3>(all, c, job);
  add_lanes<8>(all, c, job);
  add_lanes<16>(all, c, job);
  add_lanes<32>(all, c, job);
  if (job == Job::eig) all.push_back({"lapacke_geev", "peer", [=] { return lapacke_geev(c); }});
#ifdef KOBALT_HAS_EIGEN
  if (job == Job::expm) all.push_back({"eigen", "peer", [=] { return eigen_exp(c); }});
#endif
  if (job > Job::expm)
    all.push_back({"floor", "floor", [=] { return kobalt_batch({c, Job::eigh, order_of(c)}); }});
  return all;
}

const bool offered = offer(kind, {"functions", jobs, rows});

}  // namespace perf::functions
