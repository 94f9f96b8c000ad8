// A CPU gives a few matrices to narrow packs, and many to wide ones, in its first try and in its
// careful method. No bit may show which.
#include <Kokkos_Core.hpp>

#include "lapack/subjects.hpp"

namespace test {
namespace {

using support::Family;

/// The matrices of a pool, each alone and all three together, beside a batch that fills wide packs
/// on every thread. The middle one is random, so that a pack's lanes part ways.
void expect_alike(const Subject& subject, const Config& config, Family family,
                  kobalt::Shape shape) {
  constexpr int pool = 3;
  support::Sampler sampler(config.kind, 100 * shape.rows + shape.cols);
  Matrices a;
  Matrices b;
  for (int t = 0; t < pool; ++t) {
    a.push_back(draw_for(subject.inputs, t == 1 ? Family::random : family, sampler, shape));
    b.push_back(second_operand(subject.inputs, a.back(), false, sampler));
  }
  const Matrices few = subject.ours(config, a, b);
  for (int t = pool; t < 32 * Kokkos::DefaultHostExecutionSpace().concurrency(); ++t) {
    a.push_back(Dense(a[t - pool]));
    b.push_back(Dense(b[t - pool]));
  }
  const Matrices many = subject.ours(config, a, b);
  for (int t = 0; t < pool; ++t) {
    const Dense alone = subject.ours(config, {a[t]}, {b[t]}).at(0);
    EXPECT_TRUE(same_bits(alone, many[t]) && same_bits(few[t], many[t]))
        << subject.name << " of matrix " << t << ", " << shape.rows << " x " << shape.cols << ", "
        << name_of(family) << ", in " << config;
  }
}

using ShortBatch = WithConfig;

TEST_P(ShortBatch, HasTheBitsOfALongOne) {
  int turn = 0;
  for (const Subject& subject : subjects()) {
    for (const Family family : {Family::random, Family::both_units, Family::penalty}) {
      for (const int n : {5, 13, 27})
        expect_alike(subject, GetParam().varied(++turn), family, {n, n});
      if (subject.inputs == Inputs::any_shape || subject.inputs == Inputs::tall)
        expect_alike(subject, GetParam().varied(turn), family, {300, 7});
      ++turn;
    }
  }
}

KOBALT_TEST_LEVELS(Own, ShortBatch, {cpu_batch_level()});

}  // namespace
}  // namespace test
