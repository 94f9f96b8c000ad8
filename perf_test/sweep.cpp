// The main program of every benchmark.
#include "sweep.hpp"

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>

#include "options.hpp"
#include "src/kernel_probe.hpp"
#include "support/families.hpp"
#include "support/kernel_names.hpp"
#include "support/npy.hpp"
#include "support/samples.hpp"

namespace perf {
namespace {

using kobalt::impl::Kernel;
using support::ScalarKind;

constexpr const char* usage = R"(Each option takes a list, separated by commas:
  --sizes=3,8:32:8,30x10    n, a range first:last[:step], or rows x columns
  --counts=1000             batch lengths (default: enough to fill the machine)
  --types=float64           float32, float64, complex64, complex128 or all
  --inputs=random           random, graded, a family of support/families.hpp, one_hard (random, but
                            for one graded matrix) or FILE.npy (which sets the size)
  --layouts=right           right or left, for the batch level
  --levels=batch,lanes,team,serial,peer,floor
  --jobs=...                the routine's variants, or all
  --kernels=pack            force these on the batch level (default: any); the label says which ran
Google Benchmark's own options follow; --benchmark_format=json or csv among them.
)";

constexpr int repeats = 5;
constexpr unsigned seconds_a_row = 120;
bool all_accurate = true;

std::map<ScalarKind, Routine>& routines() {
  static std::map<ScalarKind, Routine> offered;
  return offered;
}

std::optional<support::Family> family_named(const std::string& name) {
  for (int number = 1; number < support::family_count; ++number) {
    if (const auto family = static_cast<support::Family>(number); name == name_of(family))
      return family;
  }
  return std::nullopt;
}

bool is_file(const std::string& input) {
  return input != "random" && input != "graded" && input != "one_hard" && !family_named(input);
}

support::Dense draw_input(const Case& c, support::Sampler& sampler, bool hermitian) {
  if (const auto family = family_named(c.input))
    return hermitian ? draw_hermitian(*family, sampler, c.n, true)
                     : draw(*family, sampler, c.m, c.n);
  return c.input == "graded" ? sampler.graded(c.m, c.n, 1e6) : sampler.random(c.m, c.n);
}

/// One warm-up, then the median of the timed runs.
void time_row(benchmark::State& state, const Row& row, Kernel forced) {
  alarm(seconds_a_row);  // Kokkos Kernels' SVD can loop for ever.
  const Trial trial = row.prepare();
  const auto run = [&](bool warms_up) {
    if (trial.restore) trial.restore();
    Kokkos::fence();
    // A probe records each launch, which only a forced run should have to pay for.
    std::optional<kobalt::impl::KernelProbe> probe;
    if (warms_up || forced != Kernel::any) probe.emplace(forced);
    const Kokkos::Timer timer;
    trial.run();
    Kokkos::fence();
    const double seconds = timer.seconds();
    if (probe && !probe->launched().empty())
      state.SetLabel(support::name_of(probe->launched().back().choice().kernel));
    return seconds;
  };
  run(true);
  std::vector<double> times;
  while (state.KeepRunning()) state.SetIterationTime(times.emplace_back(run(false)));
  std::ranges::sort(times);
  const double error = trial.error();
  state.counters["ns"] = 1e9 * times[times.size() / 2] / static_cast<double>(trial.count);
  state.counters["error"] = error <= 1e300 ? error : 1e300;  // JSON has no NaN.
  state.counters["matrices"] = static_cast<double>(trial.count);
  if (!(error <= 1)) state.SetLabel("inaccurate");
  if (!(error <= 1) && row.level != "peer") all_accurate = false;
  alarm(0);
}

/// A peer that refuses a case loses only its own row.
void measure(benchmark::State& state, const Row& row, Kernel forced) {
  try {
    time_row(state, row, forced);
  } catch (const std::runtime_error& error) {
    state.SkipWithError(error.what());
    if (row.level != "peer") all_accurate = false;
  }
}

void add_rows(const Routine& routine, const Case& c, const Words& levels, const Words& kernels) {
  std::ostringstream name;
  name << routine.name << (routine.name.empty() ? "" : "/") << c.job << '/' << name_of(c.kind)
       << '/' << c.m << 'x' << c.n << '/' << std::filesystem::path(c.input).stem().string() << '/'
       << (c.layout_left ? "left" : "right") << '/'
       << (c.count > 0 ? std::to_string(c.count) : "full") << '/';
  for (const Row& row : routine.rows(c)) {
    if (std::ranges::count(levels, row.level) == 0) continue;
    for (const support::KernelName& kernel : support::kernel_names()) {
      const bool forced = kernel.kernel != Kernel::any;
      if (row.level == "batch" ? std::ranges::count(kernels, kernel.name) == 0 : forced) continue;
      const std::string suffix = forced ? std::string(":") + kernel.name : "";
      benchmark::RegisterBenchmark((name.str() + row.name + suffix).c_str(), measure, row,
                                   kernel.kernel)
          ->UseManualTime()
          ->Iterations(repeats)
          ->Unit(benchmark::kMillisecond);
    }
  }
}

void add_cases(const Routine& routine, ScalarKind kind, const Options& options) {
  const Words levels =
      options.choice("levels", {"batch", "lanes", "team", "serial", "peer", "floor"});
  Words names;
  for (const support::KernelName& kernel : support::kernel_names()) names.emplace_back(kernel.name);
  const Words kernels = options.choice("kernels", names);
  std::vector<std::int64_t> counts;
  for (const std::string& word : options.list("counts"))
    counts.push_back(positive<std::int64_t>(word));
  if (counts.empty()) counts.push_back(0);
  for (const std::string& input : options.list("inputs")) {
    auto sizes = parse_sizes(options.list("sizes"));
    if (is_file(input)) {
      const support::NpyBatch file(input);
      if (file.count() == 0 || file.rows() == 0 || file.cols() == 0) {
        throw std::invalid_argument(input + ": it holds no entries");
      }
      sizes = {{file.rows(), file.cols()}};
    }
    for (const auto& [m, n] : sizes) {
      for (const std::string& layout : options.choice("layouts", {"right", "left"})) {
        for (const std::string& job : options.choice("jobs", routine.jobs)) {
          for (const std::int64_t count : counts) {
            add_rows(routine, {kind, m, n, input, layout == "left", job, count}, levels, kernels);
          }
        }
      }
    }
  }
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, [] { std::cout << usage; });
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Options options(argc, argv,
                        {{"sizes", "3,4,8,16,32"},
                         {"counts", ""},
                         {"types", "float64"},
                         {"inputs", "random"},
                         {"layouts", ""},
                         {"levels", "all"},
                         {"jobs", ""},
                         {"kernels", ""}});
  Words names;
  for (const ScalarKind kind : support::all_kinds) names.emplace_back(name_of(kind));
  const Words types = options.choice("types", names);
  for (const auto& [kind, routine] : routines()) {
    if (std::ranges::count(types, name_of(kind)) > 0) add_cases(routine, kind, options);
  }
  const Kokkos::DefaultExecutionSpace space;
  benchmark::AddCustomContext("space", std::string(space.name()));
  benchmark::AddCustomContext("concurrency", std::to_string(space.concurrency()));
  std::signal(SIGALRM, [](int) {
    constexpr std::string_view message = "perf_test: a row did not finish within its time limit\n";
    _exit(write(STDERR_FILENO, message.data(), message.size()) < 0 ? 4 : 3);
  });
  benchmark::RunSpecifiedBenchmarks();
  return all_accurate ? 0 : 2;
}

}  // namespace

const std::vector<support::Dense>& Case::samples(bool hermitian) const {
  static std::string key;
  static std::vector<support::Dense> matrices;
  const std::string wanted =
      input + name_of(kind) + '/' + std::to_string(m) + (hermitian ? 'h' : 'x') + std::to_string(n);
  if (key == wanted) return matrices;
  matrices.clear();
  if (!is_file(input)) {
    // Too many for a branch predictor to learn, and an odd number, so that neighbours vary.
    const auto distinct =
        static_cast<int>(std::clamp(1e6 / m / n / std::min(m, n), 4.0, 4096.0)) | 1;
    support::Sampler sampler(kind, 1);
    if (unrepeated() > 0) {
      support::Dense& hard = matrices.emplace_back(sampler.random(m, n));
      for (int t = 0; t < m * n; ++t) {
        const int distance = t / n + t % n;
        hard.entries[t] *= std::pow(limits_of(kind).epsilon, distance / (m + n - 1.0));
      }
      hard = rounded(hard, kind);
    }
    for (int i = 0; i < distinct; ++i) matrices.push_back(draw_input(*this, sampler, hermitian));
  } else {
    const support::NpyBatch file(input);
    for (std::int64_t b = 0; b < file.count(); ++b)
      matrices.push_back(rounded(file.matrix(b), kind));
  }
  key = wanted;
  return matrices;
}

std::int64_t Case::length(double entries) const {
  return count > 0 ? count : (static_cast<std::int64_t>(entries / m / n) / 32 + 1) * 32;
}

std::vector<std::int64_t> Case::checked(std::int64_t length) {
  const std::int64_t places = std::min<std::int64_t>(length, 24);
  if (length == 1) return {0};
  std::vector<std::int64_t> indices{0, length - 1};
  for (std::int64_t i = 1; i + 1 < places; ++i) indices.push_back(i * (length - 1) / (places - 1));
  return indices;
}

bool offer(ScalarKind kind, Routine routine) {
  return routines().insert_or_assign(kind, std::move(routine)).second;
}

}  // namespace perf

int main(int argc, char** argv) {
  try {
    return perf::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "perf_test: " << error.what() << '\n';
    return 1;
  }
}
