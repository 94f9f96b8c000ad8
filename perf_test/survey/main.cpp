// Draws cells at random, times each beside its peers and the floor, and prints the worst first.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>
#include <iostream>

#include "../operands.hpp"
#include "../options.hpp"
#include "contenders.hpp"
#include "src/kernel_probe.hpp"
#include "support/kernel_names.hpp"

namespace perf::survey {
namespace {

using kobalt::impl::Kernel;

constexpr const char* usage = R"(  --seed=1
  --cells=400       how many to draw; or all, for each combination of the lists below
These lists narrow what is drawn:
  --routines=lu,svd
  --types=float32   or float64, complex64, complex128
  --sizes=8:64:8    n, a range first:last[:step], or rows x columns (default: 2 to 512)
  --sides=1,n       numbers of right-hand sides
  --layouts=right   or left
  --units=plain     or mixed
  --counts=1,full   batch lengths
  --kernels=pack    forces one on Kobalt
)";

std::map<ScalarKind, Contenders>& offered() {
  static std::map<ScalarKind, Contenders> all;
  return all;
}

/// The lists from which a cell's parts are drawn. An empty one leaves that part free.
struct Lists {
  Words routines, types, sizes, sides, layouts, units, counts;

  explicit Lists(const Options& options)
      : sides(options.list("sides")),
        layouts(options.choice("layouts", {"right", "left"})),
        units(options.choice("units", {"plain", "mixed"})),
        counts(options.list("counts")) {
    for (const Subject& subject : subjects()) routines.emplace_back(subject.name);
    routines = options.choice("routines", routines);
    for (const auto& entry : offered()) types.emplace_back(name_of(entry.first));
    types = options.choice("types", types);
    for (const auto& [m, n] : parse_sizes(options.list("sizes")))
      sizes.push_back(std::to_string(m) + 'x' + std::to_string(n));
  }
};

/// From `least` to `most`, evenly in the logarithm.
std::int64_t draw_between(support::Sampler& sampler, double least, double most) {
  return static_cast<std::int64_t>(least *
                                   std::pow((most + 1) / least, (sampler.uniform() + 1) / 2));
}

/// Half of the shapes are square, where a routine takes others.
void draw_shape(Cell& c, support::Sampler& sampler) {
  c.m = c.n = static_cast<int>(draw_between(sampler, 2, 512));
  if (c.is_banded()) {
    c.n = static_cast<int>(draw_between(sampler, 1, std::min(c.m - 1, 200)));
  } else if (sampler.below(2) == 0) {
    c.n = static_cast<int>(draw_between(sampler, 2, 512));
  }
}

/// Makes the shape one that the routine takes.
void fit_shape(Cell& c) {
  const bool tall = c.form == Form::tall || c.form == Form::reflectors;
  if (tall && c.m < c.n) std::swap(c.m, c.n);
  if (!tall && c.form != Form::any && !c.is_banded()) c.n = c.m;
  if (c.form == Form::tridiagonal) c.n = 1;
}

/// Enough to fill the machine, but less of the routines that iterate.
std::int64_t full_length(const Cell& c) {
  const bool iterates = c.routine >= Routine::svd && c.routine <= Routine::schur;
  const int entries = c.m * ((c.form == Form::band ? 3 : 1) * c.n + (c.has_sides ? c.sides : 0));
  if (on_gpu) return iterates ? (1 << 22) / entries : std::max((1 << 24) / entries, 512);
  return entries > 1 << 16 ? 2
                           : ((iterates ? 1 << 17 : 1 << 19) / entries / 32 + 1) * 32 /
                                 (iterates && entries > 1 << 14 ? 4 : 1);
}

/// `pick(list)` takes one of a list's words.
Cell make_cell(const Lists& lists, support::Sampler& sampler,
               const std::function<std::string(const Words&)>& pick) {
  const auto pick_or = [&](const Words& list, const Words& free) {
    return list.empty() ? free.at(sampler.below(static_cast<int>(free.size()))) : pick(list);
  };
  const std::string count = pick_or(lists.counts, {"full", "any"});
  const std::string size = pick_or(lists.sizes, {""});
  const std::string sides = pick_or(lists.sides, {"1", "n", "any"});
  const bool mixed_units = pick(lists.units) == "mixed";
  const bool layout_left = pick(lists.layouts) == "left";
  const std::string type = pick(lists.types);
  Cell c{*std::ranges::find(subjects(), pick(lists.routines), &Subject::name)};
  c.mixed_units = mixed_units;
  c.layout_left = layout_left;
  c.kind =
      *std::ranges::find(support::all_kinds, type, [](ScalarKind kind) { return name_of(kind); });
  draw_shape(c, sampler);
  if (!size.empty()) std::tie(c.m, c.n) = parse_sizes({size}).front();
  fit_shape(c);
  c.sides = sides == "n" ? c.n
                         : (sides == "any" ? static_cast<int>(draw_between(sampler, 1, c.m))
                                           : positive<int>(sides));
  c.count = full_length(c);
  if (count != "full")
    c.count = count == "any" ? draw_between(sampler, 1, static_cast<double>(c.count))
                             : positive<int>(count);
  return c;
}

struct Timing {
  std::string name;
  double ns = 0;  ///< a matrix
  bool accurate = false;
};

/// The least of several runs. The first warms up, unless it is so long that this makes no odds.
Timing time_row(const Row& row, Kernel forced) {
  const Trial trial = row.prepare();
  Timing timing{row.name, INFINITY};
  double spent = 0;
  for (int run = 0; spent < 0.5 && (run < 3 || (spent < 0.02 && run < 200)); ++run) {
    if (trial.restore) trial.restore();
    Kokkos::fence();
    std::optional<kobalt::impl::KernelProbe> probe;
    if (run == 0 || forced != Kernel::any) probe.emplace(forced);
    const Kokkos::Timer timer;
    trial.run();
    Kokkos::fence();
    const double seconds = timer.seconds();
    if (probe && !probe->launched().empty())
      timing.name = support::name_of(probe->launched().back().choice().kernel);
    spent += seconds;
    timing.ns = std::min(timing.ns, 1e9 * seconds / static_cast<double>(trial.count));
  }
  timing.accurate = trial.error() <= 1;
  return timing;
}

struct Finding {
  Cell cell;
  Timing kobalt, floor;
  Timing peer{"", INFINITY};  ///< the fastest, and an accurate one if there is any

  [[nodiscard]] double ratio() const { return kobalt.accurate ? peer.ns / kobalt.ns : 0; }
};

/// Nothing, for a cell that no peer takes.
std::optional<Finding> survey(const Cell& cell, Kernel forced) {
  const std::vector<Row> rows = offered().at(cell.kind)(cell);
  Finding found{cell, {}, {}};
  for (const Row& row : rows) {
    if (row.level != "peer") continue;
    try {
      const Timing own = time_row(row, Kernel::any);
      if (std::pair(!own.accurate, own.ns) < std::pair(!found.peer.accurate, found.peer.ns))
        found.peer = own;
    } catch (const std::runtime_error& refusal) {
      std::cerr << name_of(cell) << ": " << row.name << ": " << refusal.what() << '\n';
    }
  }
  if (found.peer.name.empty()) return std::nullopt;
  found.kobalt = time_row(rows.at(0), forced);
  found.floor = time_row(rows.at(1), Kernel::any);
  return found;
}

void print(const Finding& f) {
  const auto mark = [](const Timing& timing) { return timing.accurate ? "" : " (inaccurate)"; };
  std::printf("| %5.2f | %-66s | %11.1f %s%s | %11.1f %s%s | %9.1f |\n", f.ratio(),
              name_of(f.cell).c_str(), f.kobalt.ns, f.kobalt.name.c_str(), mark(f.kobalt),
              f.peer.ns, f.peer.name.c_str(), mark(f.peer), f.floor.ns);
}

int run(int argc, char** argv) {
  if (std::find(argv, argv + argc, std::string("--help")) != argv + argc)
    return std::cout << usage, 0;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Options options(argc, argv,
                        {{"seed", "1"},
                         {"cells", "400"},
                         {"routines", "all"},
                         {"types", "all"},
                         {"sizes", ""},
                         {"sides", ""},
                         {"layouts", "all"},
                         {"units", "all"},
                         {"counts", ""},
                         {"kernels", ""}});
  const Lists lists(options);
  Words names;
  for (const support::KernelName& kernel : support::kernel_names()) names.emplace_back(kernel.name);
  const Kernel forced =
      std::ranges::find(support::kernel_names(), options.choice("kernels", names).front(),
                        &support::KernelName::name)
          ->kernel;
  const auto only = [&](const char* name) {
    return options.list(name).size() == 1 ? options.list(name).front() : "";
  };
  support::Sampler sampler(ScalarKind::float64, positive<std::uint64_t>(only("seed")));
  const bool in_turn = only("cells") == "all";
  const std::size_t wanted = in_turn ? 0 : positive<std::size_t>(only("cells"));

  std::vector<Finding> findings;
  for (std::size_t turn = 0; in_turn || (findings.size() < wanted && turn < 100 * wanted); ++turn) {
    std::size_t digits = turn;  // They count through the combinations.
    const Cell cell = make_cell(lists, sampler, [&](const Words& list) {
      const auto size = static_cast<int>(list.size());
      return list.at(in_turn ? std::exchange(digits, digits / size) % size : sampler.below(size));
    });
    if (in_turn && digits > 0) break;
    if (const auto found = survey(cell, forced)) findings.push_back(*found);
  }
  if (findings.empty()) throw std::invalid_argument("no peer takes any of these cells");

  std::vector<Finding> ranked = findings;
  std::ranges::sort(ranked, {}, &Finding::ratio);
  std::cout << "| speed-up | cell | Kobalt's ns, and its kernel | the fastest peer's | the floor "
               "|\n|---|---|---|---|---|\n";
  for (const Finding& found : in_turn ? findings : ranked) print(found);
  std::printf(
      "\n%zu cells: the median speed-up is %.2f, the worst is %.2f, and %td are more than 10%% "
      "behind.\n",
      ranked.size(), ranked[ranked.size() / 2].ratio(), ranked[0].ratio(),
      std::ranges::count_if(ranked, [](const Finding& f) { return f.ratio() < 1 / 1.1; }));
  return ranked[0].kobalt.accurate ? 0 : 2;
}

}  // namespace

bool offer(ScalarKind kind, Contenders contenders) {
  return offered().insert_or_assign(kind, std::move(contenders)).second;
}

}  // namespace perf::survey

int main(int argc, char** argv) {
  try {
    return perf::survey::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "perf_survey: " << error.what() << '\n';
    return 1;
  }
}
