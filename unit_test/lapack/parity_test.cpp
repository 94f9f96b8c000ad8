// The promise to be no worse than LAPACK, on each family of input, at every level.
#include <algorithm>
#include <kobalt/core/types.hpp>
#include <map>
#include <set>

#include "lapack/subjects.hpp"

namespace test {
namespace {

using support::Family;
using Errors = std::vector<double>;

struct Problems {
  Matrices a, b, exact;
  std::vector<Errors> lapack_errors;
};

/// Whether its members are ill-conditioned in any units.
bool is_ill_conditioned(Family family) {
  using enum Family;
  constexpr std::array ill{ill_conditioned, bidiagonal, companion, rod, radial_basis, fit};
  return std::ranges::find(ill, family) != ill.end();
}

/// Where every method loses digits, one in fifty of LAPACK's own answers is 30 times better than
/// its next by the luck of rounding. So its error there is the larger for A and for 1.1 A.
void allow_for_luck(const Subject& subject, ScalarKind kind, Dense a, const Dense& b,
                    Errors& errors) {
  for (Complex& entry : a.entries) entry *= 1.1;
  a = rounded(a, kind);
  const Errors again = relative_errors(subject, subject.lapack(kind, a, b), subject.exact(a, b));
  std::ranges::transform(errors, again, errors.begin(), std::ranges::max);
}

Problems make_problems(const Subject& subject, ScalarKind kind, Family family, kobalt::Shape shape,
                       int count) {
  support::Sampler sampler(kind,
                           (static_cast<int>(family) * 1000 + shape.rows) * 1000 + shape.cols);
  Problems made;

  for (int i = 0; i < count; ++i) {
    const Dense& a = made.a.emplace_back(draw_for(subject.inputs, family, sampler, shape));
    const Dense& b = made.b.emplace_back(second_operand(subject.inputs, a, i % 2 == 0, sampler));
    const Dense& exact = made.exact.emplace_back(subject.exact(a, b));
    Errors& errors = made.lapack_errors.emplace_back(
        relative_errors(subject, subject.lapack(kind, a, b), exact));
    if (is_ill_conditioned(family) || subject.takes_no_scaling)
      allow_for_luck(subject, kind, a, b, errors);
  }
  return made;
}

/// On both sides of the boundaries between kernels, as far as the level has time for.
std::vector<kobalt::Shape> shapes_for(const Config& config, Inputs inputs, Family family) {
  if (config.side > 0) return {{config.side, config.side}};
  std::vector<int> sides{2, 3, 4, 5, 7, 8, 9};
  if (config.is_batch() || config.width == 0 || config.width >= 8)
    sides.insert(sides.end(), {16, 17});
  // Extended precision is slow, so the scalar types take the largest in turn.
  constexpr std::array large{48, 49, 64, 65};
  const int turn = (static_cast<int>(family) + static_cast<int>(config.kind)) % 4;
  if (config.is_batch()) sides.insert(sides.end(), {6, 12, 24, 32, 33, large.at(turn)});
  std::vector<kobalt::Shape> shapes;
  shapes.reserve(sides.size() + 4);
  for (const int n : sides) shapes.push_back({n, n});
  if (inputs == Inputs::any_shape || inputs == Inputs::tall)
    shapes.insert(shapes.end(), {{7, 5}, {16, 3}, {40, 6}});
  if (inputs == Inputs::any_shape) shapes.push_back({4, 9});
  return shapes;
}

/// A static variant has one shape to make up its numbers with.
int count_for(const Config& config, kobalt::Shape shape) {
  const int side = std::max({shape.rows, shape.cols, 4});
  return config.side > 0 ? std::max(2400 / side / side, 4) : std::max(128 / side - 3, 1);
}

/// Of the values and entries that LAPACK gets to 1%, the share where ours falls short. Those of a
/// large matrix each count for less.
class Tally {
 public:
  void add(const Errors& ours, const Errors& lapacks, double epsilon) {
    const double weight = 1 / static_cast<double>(ours.size());
    for (std::size_t t = 0; t < ours.size(); ++t) {
      if (!(lapacks[t] <= 0.01)) continue;
      judged_ += weight;
      if (ours[t] > std::max(30 * lapacks[t], 1000 * epsilon)) short_ += weight;
    }
  }
  [[nodiscard]] double share() const { return short_ / std::max(judged_, 1.0); }

 private:
  double judged_ = 0;
  double short_ = 0;
};

void expect_parity(const Subject& subject, Family family) {
  std::map<std::tuple<ScalarKind, int, int, int>, Problems> known;
  constexpr double most_short = 0.01;
  std::map<Level, Tally> levels;
  for (const Config& config : subject.configs()) {
    Tally tally;
    int turn = 0;
    for (const kobalt::Shape shape : shapes_for(config, subject.inputs, family)) {
      const int count = count_for(config, shape);
      Problems& problems = known[{config.kind, shape.rows, shape.cols, count}];
      if (problems.a.empty()) problems = make_problems(subject, config.kind, family, shape, count);
      const Matrices found = subject.ours(config.varied(++turn), problems.a, problems.b);
      for (std::size_t i = 0; i < found.size(); ++i) {
        const Errors ours = relative_errors(subject, found[i], problems.exact[i]);
        for (Tally* each : {&tally, &levels[config.level]})
          each->add(ours, problems.lapack_errors[i], limits_of(config.kind).epsilon);
      }
    }
    // One type or width has too few matrices to tell 1% from chance, but enough to show a fault.
    // A static variant, with its one shape, counts towards its level alone.
    if (config.side > 0) continue;
    EXPECT_LE(tally.share(), 4 * most_short)
        << "in " << subject.name << ' ' << name_of(family) << ' ' << name_of(config);
  }
  for (const auto& [level, tally] : levels)
    EXPECT_LE(tally.share(), most_short)
        << "in " << subject.name << ' ' << name_of(family) << ' '
        << name_of(Config{ScalarKind::float64, level}) << " and the other types";
}

using Parity = testing::TestWithParam<int>;

TEST_P(Parity, OnEachFamily) {
  const Subject& subject = subjects().at(GetParam());
  for (int number = 0; number < support::family_count; ++number) {
    const auto family = static_cast<Family>(number);
    if (subject.inputs < Inputs::hermitian || has_hermitian_members(family))
      expect_parity(subject, family);
  }
}

void expect_no_value_short(Level level) {
  int turn = 0;
  const std::vector<Config> all = configs({level});
  for (const char* name : {"svd", "eigh", "eigh_values"}) {
    const Subject& subject = subject_named(name);
    for (int number = 0; number < support::family_count; ++number) {
      const auto family = static_cast<Family>(number);
      if (subject.inputs >= Inputs::hermitian && !has_hermitian_members(family)) continue;
      const Config& config = all.at(++turn % all.size());
      const int n = 65 + turn % 8;
      const Problems problems = make_problems(subject, config.kind, family, {n, n}, 1);
      const Dense found = subject.ours(config.varied(turn), problems.a, problems.b).at(0);
      Tally tally;
      tally.add(relative_errors(subject, found, problems.exact[0]), problems.lapack_errors[0],
                limits_of(config.kind).epsilon);
      EXPECT_EQ(tally.share(), 0) << "in " << name << ' ' << name_of(family) << ' '
                                  << name_of(config);
    }
  }
}

// A batch reduces these to two diagonals, unless its checks send them on to Jacobi's method. They
// are too few to tell in the shares above, so here no value may fall short.
TEST(LargeParity, InEveryValue) {
  for (const Level level : std::set{Level::batch, cpu_batch_level()}) expect_no_value_short(level);
}

INSTANTIATE_TEST_SUITE_P(With, Parity, testing::Range(0, static_cast<int>(subjects().size())),
                         [](const auto& info) { return subjects().at(info.param).name; });

}  // namespace
}  // namespace test
