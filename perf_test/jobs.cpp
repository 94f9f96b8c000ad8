// The whole jobs of example/jobs, on packs and on plain numbers, beside their peers. Each has one
// size. Every row is checked against the job on plain numbers in double.
#include "job_peers.hpp"
//
#include "example/jobs/ensemble.hpp"
#include "example/jobs/kalman.hpp"
#include "example/jobs/stretch.hpp"
#include "jobs.hpp"
#include "kobalt_scalar.hpp"
#include "operands.hpp"
#include "support/accuracy.hpp"
#include "support/samples.hpp"

namespace perf {

#ifdef __NVCC__
#define KOBALT_ALSO_FOR_HOST_CODE _Pragma("nv_exec_check_disable")
#else
#define KOBALT_ALSO_FOR_HOST_CODE
#endif

enum class Use : std::uint8_t { general, definite, output };
struct ByKobalt {};

// A job has its arrays, `each(f)` for f(use, array) on its operands, and `run<By>()`.
template <class T>
struct Stretch {
  static constexpr int order = 3;
  T f[3][3], v[3][3];

  KOBALT_ALSO_FOR_HOST_CODE
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void each(const F& visit) {
    visit(Use::definite, f);
    visit(Use::output, v);
  }
  template <class By>
  KOKKOS_FORCEINLINE_FUNCTION auto run() {
    if constexpr (std::same_as<By, ByKobalt>) {
      return jobs::stretch(f, v);
    } else {
      By::stretch(f, v);
    }
  }
};

/// With hits of 2 it is a track's update, and otherwise the gain alone.
template <class T, int M>
struct Kalman {
  static constexpr int order = 6;
  T h[M][6], r[M][M], c[6][6], gain[M][6], hit[M], x[6];

  KOBALT_ALSO_FOR_HOST_CODE
  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void each(const F& visit) {
    visit(Use::general, h);
    visit(Use::definite, r);
    visit(Use::definite, c);
    visit(Use::output, c);
    if constexpr (M == 2) {
      visit(Use::general, hit);
      visit(Use::general, x);
      visit(Use::output, x);
    } else {
      visit(Use::output, gain);
    }
  }
  template <class By>
  KOKKOS_FORCEINLINE_FUNCTION auto run() {
    if constexpr (std::same_as<By, ByKobalt>) {
      return M == 2 ? jobs::add_hit(h, r, hit, c, x) : jobs::kalman_gain(h, r, c, gain);
    } else {
      M == 2 ? peers::add_hit<By>(h, r, hit, c, x) : peers::kalman_gain<By>(h, r, c, gain);
    }
  }
};
template <class T>
using Gain = Kalman<T, 6>;
template <class T>
using TrackFit = Kalman<T, 2>;

/// It is too large for a GPU's thread.
template <class T>
struct Analysis {
  static constexpr int order = members;
  T s[observations][members], d[observations], mean[members], transform[members][members];
  T room[jobs::analysis_room<T>(members)];

  template <class F>
  KOKKOS_FUNCTION void each(const F& visit) {
    visit(Use::general, s);
    visit(Use::general, d);
    visit(Use::output, mean);
    visit(Use::output, transform);
  }
  template <class By>
  KOKKOS_FUNCTION auto run() {
    using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>;
    using Vector = Kokkos::View<T*, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>;
    return jobs::analyse(Matrix(&s[0][0], observations, members), Vector(&d[0], observations),
                         Vector(&mean[0], members), Matrix(&transform[0][0], members, members),
                         &room[0]);
  }
};

namespace {

using Scalar = KOBALT_SCALAR;
constexpr int distinct = 61;

template <class Array>
inline constexpr kobalt::Shape shape_of{std::extent_v<Array, 0>,
                                        std::max<int>(std::extent_v<Array, 1>, 1)};

/// The batch of an array's operand, with static extents.
template <class Array, class T>
KOKKOS_FORCEINLINE_FUNCTION auto batch_for(const JobData<T>& data, int which) {
  constexpr int rows = shape_of<Array>.rows;
  constexpr int cols = shape_of<Array>.cols;
  using Data = std::conditional_t<std::rank_v<Array> == 2, T* [rows][cols], T* [rows]>;
  return Kokkos::View<Data, ThreadLayout, Kokkos::MemoryUnmanaged>(data.operands[which],
                                                                   data.count);
}

template <template <class> class Job, class By, class P = kobalt::Pack<Scalar>>
void on_packs(const JobData<Scalar>& data, const Kokkos::View<kobalt::Info*>& info) {
  kobalt::for_each_pack<P>(
      "packs", Space{}, data.count, KOKKOS_LAMBDA(const kobalt::PackRange<P>& these) {
        Job<P> job;
        const auto move = [&](bool in) KOBALT_BODY {
          int which = 0;
          job.each([&]<class Array>(Use use, Array& x) KOBALT_BODY {
            const auto batch = batch_for<Array>(data, which++);
            if (in && use != Use::output) these.load(batch, x);
            if (!in && use == Use::output) these.store(x, batch);
          });
        };
        move(true);
        static_cast<void>(info);  // nvcc must see its capture outside the branches.
        if constexpr (std::same_as<By, ByKobalt>) {
          these.store(job.template run<By>(), info);
        } else {
          job.template run<By>();
        }
        move(false);
      });
}

template <template <class> class Job, class T>
struct OnPlainNumbers {
  JobData<T> data;
  Kokkos::View<kobalt::Info*> info;

  KOKKOS_FUNCTION void operator()(std::int64_t b) const {
    Job<T> job;
    const auto move = [&](bool in) KOBALT_BODY {
      int which = 0;
      job.each([&]<class Array>(Use use, Array& x) KOBALT_BODY {
        const auto batch = batch_for<Array>(data, which++);
        if (in == (use == Use::output)) return;
        constexpr int rows = shape_of<Array>.rows;
        constexpr int cols = shape_of<Array>.cols;
        T* const own = reinterpret_cast<T*>(&x);
        for (int i = 0; i < rows; ++i) {
          for (int j = 0; j < cols; ++j) {
            T& there = batch.access(b, i, j);
            in ? own[i * cols + j] = there : there = own[i * cols + j];
          }
        }
      });
    };
    move(true);
    info(b) = job.template run<ByKobalt>();
    move(false);
  }
};

/// A job's operands in the execution space's memory, with the same samples for any T.
template <template <class> class Job, class T>
struct Batches {
  std::vector<Kokkos::View<T***, ThreadLayout>> views;
  std::vector<int> outputs;
  JobData<T> data{};
  Kokkos::View<kobalt::Info*> info;

  explicit Batches(std::int64_t count) : info("info", count) {
    support::Sampler sampler(support::ScalarKind::float32, 1);
    data.count = count;
    std::make_unique<Job<T>>()->each([&]<class Array>(Use use, Array& /*x*/) {
      const auto [m, n] = shape_of<Array>;
      const auto& view = views.emplace_back("operand", count, m, n);
      data.operands[views.size() - 1] = view.data();
      if (use == Use::output) return outputs.push_back(static_cast<int>(views.size()) - 1);
      const auto host = Kokkos::create_mirror_view(view);
      for (int first = 0; first < distinct; ++first) {
        support::Dense a = sampler.random(m, n);
        for (int i = 0; use == Use::definite && i < m; ++i) {
          for (int j = 0; j < i; ++j) a(j, i) = a(i, j);
          a(i, i) += 2.0 * m;
        }
        for (std::int64_t b = first; b < count; b += distinct) support::store_at(host, b, a);
      }
      Kokkos::deep_copy(view, host);
    });
  }
};

/// `run(data, info)` enqueues the job.
template <template <class> class Job, class Run>
Row row_for(const Case& c, const char* name, const char* level, const Run& run) {
  return {name, level, [=] {
            const std::int64_t in_cache = Job<Scalar>::order < 10 ? 512 : 64;
            const std::int64_t count = c.count > 0 ? c.count : (on_gpu ? 1 << 20 : in_cache);
            const auto own = std::make_shared<Batches<Job, Scalar>>(count);
            const auto error = [=] {
              const Batches<Job, double> exact(std::min<std::int64_t>(count, distinct));
              Kokkos::parallel_for("exact", exact.data.count,
                                   OnPlainNumbers<Job, double>{exact.data, exact.info});
              support::Wide worst = 0;
              for (const int k : own->outputs) {
                const auto found = support::on_host(own->views[k]);
                const auto right = support::on_host(exact.views[k]);
                for (const std::int64_t b : Case::checked(count)) {
                  const support::Dense x = support::dense_at(right, b % distinct);
                  const support::Wide bound = 10 * support::bounds_for(x, c.kind).d;
                  worst = support::worse(
                      worst, support::largest_difference(support::dense_at(found, b), x) / bound);
                }
              }
              return static_cast<double>(worst);
            };
            // A CPU's batch is short, so it runs many times for each timing.
            const int turns = on_gpu || c.count > 0 || in_cache < 512 ? 1 : 50;
            const auto repeat = [=] {
              for (int turn = 0; turn < turns; ++turn) run(own->data, own->info);
            };
            return Trial{count * turns, {}, repeat, error};
          }};
}

template <template <class> class Job>
std::vector<Row> rows_for(const Case& c,
                          [[maybe_unused]] void (*by_eigen)(const JobData<Scalar>&)) {
  using Infos = Kokkos::View<kobalt::Info*>;
  constexpr int order = Job<Scalar>::order;
  if (c.m != order || c.n != order) return {};
  std::vector<Row> rows{
      row_for<Job>(c, "kobalt_packs", "serial", on_packs<Job, ByKobalt>),
      row_for<Job>(
          c, "kobalt_thread", "serial", [](const JobData<Scalar>& data, const Infos& info) {
            Kokkos::parallel_for("plain", data.count, OnPlainNumbers<Job, Scalar>{data, info});
          })};
  if (by_eigen != nullptr) {
    rows.push_back(row_for<Job>(
        c, "eigen", "peer", [=](const JobData<Scalar>& data, const Infos&) { by_eigen(data); }));
  }
  if constexpr (!on_gpu && order < members)
    rows.push_back(row_for<Job>(c, "by_hand_simd", "peer", on_packs<Job, peers::ByHand>));
  if constexpr (!on_gpu && order == 6) {
    using Algo = KokkosBatched::Algo::Level3;
    using P = peers::KernelsPack<Scalar>;
    rows.push_back(row_for<Job>(c, "kokkos_kernels_simd", "peer",
                                on_packs<Job, peers::ByKokkosKernels<Algo::Unblocked>, P>));
    rows.push_back(row_for<Job>(c, "kokkos_kernels_simd_blocked", "peer",
                                on_packs<Job, peers::ByKokkosKernels<Algo::Blocked>, P>));
  }
  return rows;
}

#ifdef KOBALT_HAS_EIGEN
#define KOBALT_EIGEN(...) __VA_ARGS__
#else
#define KOBALT_EIGEN(...) nullptr
#endif

template <bool OnGpu = on_gpu>
std::vector<Row> rows(const Case& c) {
  if (c.job == "stretch") return rows_for<Stretch>(c, KOBALT_EIGEN(stretch_by_eigen<Scalar>));
  if (c.job == "kalman_gain") return rows_for<Gain>(c, KOBALT_EIGEN(kalman_by_eigen<Scalar, 6>));
  if (c.job == "track_fit") return rows_for<TrackFit>(c, KOBALT_EIGEN(kalman_by_eigen<Scalar, 2>));
  if constexpr (!OnGpu) return rows_for<Analysis>(c, KOBALT_EIGEN(analysis_by_eigen<Scalar>));
  return {};
}

const bool offered = offer(support::kind_of<Scalar>,
                           {"jobs", {"stretch", "kalman_gain", "track_fit", "analysis"}, rows<>});

}  // namespace
}  // namespace perf
