// Every functor under `kobalt::drop_in`, held to the same references as the real library's.
#include <algorithm>

#include "functors/run.hpp"
#include "harness/cases.hpp"
#include "harness/guarded.hpp"
#include "harness/replay.hpp"
#include "harness/verdict.hpp"

namespace test::functors {

std::vector<Runner>& runners() {
  static std::vector<Runner> all;
  return all;
}

namespace {

using support::corner;
using support::functor_case;
using support::FunctorOperands;

std::string label(const Runner& runner) {
  return (runner.upstream ? "upstream's " : "") + runner.name + ", " +
         name_of(Config{runner.kind, runner.level});
}

Problems problems(const Runner& runner, int n, int count = 4) {
  Problems all;
  for (int i = 0; i < count; ++i)
    all.push_back(functor_case(runner.name).inputs(runner.kind, n, i + 1));
  return all;
}

/// Upstream takes contiguous workspace, and its Pbtrf contiguous columns.
Problems run(const Runner& runner, const Problems& in, int turn = 0) {
  announce("functor", label(runner), {in.at(0).at('a')});
  return runner.run(runner.upstream ? Layout::right : static_cast<Layout>(turn % 3), in);
}

std::vector<Runner> named(const std::string& name, bool with_upstream = false) {
  std::vector<Runner> found;
  std::ranges::copy_if(runners(), std::back_inserter(found), [&](const Runner& runner) {
    return (name.empty() || runner.name == name) && (with_upstream || !runner.upstream);
  });
  EXPECT_FALSE(found.empty());
  return found;
}

Wide bound(const Runner& runner) { return 1e3 * limits_of(runner.kind).epsilon; }

void expect_references(bool upstream) {
  for (const Runner& runner : named("", true)) {
    if (runner.upstream != upstream) continue;
    int turn = 0;
    for (const int n : {1, 2, 3, 4, 7, 12, 35}) {
      if (runner.upstream && (n < 3 || n > 12)) continue;
      // Upstream's TeamDot stores from a thread's first lane only. An odd count gets one lane.
      const bool one_lane = runner.upstream && runner.name.starts_with("dot");
      const Problems in = problems(runner, n, one_lane ? 3 : (n > 12 ? 2 : 4));
      const Problems out = run(runner, in, ++turn);
      for (std::size_t i = 0; i < in.size(); ++i)
        EXPECT_LE(functor_case(runner.name).error(runner.kind, in[i], out[i]), 1)
            << label(runner) << ", n = " << n;
    }
  }
}

TEST(FunctorReferences, AreMet) { expect_references(false); }

TEST(FunctorUpstream, MeetsTheSameReferences) {
  if (KOBALT_HAS_FUNCTORS == 0) GTEST_SKIP() << "Kokkos Kernels was not found";
  expect_references(true);
}

TEST(Functors, TakeLargerOperandsAndLeaveTheRestAlone) {
  for (const Runner& runner : named("")) {
    const support::FunctorCase rules = functor_case(runner.name);
    const FunctorOperands exact = problems(runner, 5, 1)[0];
    FunctorOperands larger = exact;
    for (const char letter : rules.loose) {
      const Dense& given = exact.at(letter);
      Dense& wide = larger[letter] = Dense(given.rows + 2, given.cols > 1 ? given.cols + 1 : 1, 77);
      for (int t = 0; t < std::ssize(given.entries); ++t)
        wide(t / given.cols, t % given.cols) = given.entries[t];
    }
    FunctorOperands out = run(runner, {larger}, 2)[0];
    for (const char letter : rules.loose) {
      const Dense kept = corner(out[letter], exact.at(letter).rows, exact.at(letter).cols);
      EXPECT_EQ(std::ranges::count(out[letter].entries, 77.0),
                std::ssize(out[letter].entries) - std::ssize(kept.entries))
          << label(runner) << ", " << letter;
      out[letter] = kept;
    }
    EXPECT_LE(rules.error(runner.kind, exact, out), 1) << label(runner);
  }
}

TEST(Functors, RefuseSmallerOperandsAndWriteNothing) {
  testing::internal::CaptureStdout();
  std::string failures;
  for (const Runner& runner : named("")) {
    for (const char letter : functor_case(runner.name).loose) {
      FunctorOperands in = problems(runner, 5, 1)[0];
      in[letter] = corner(in[letter], in[letter].rows - 1, in[letter].cols);
      const FunctorOperands out = run(runner, {in})[0];
      const auto is_kept = [&](char other) { return same_bits(in[other], out.at(other)); };
      if (out.code != 1 || !std::ranges::all_of(support::functor_letters, is_kept))
        failures += label(runner) + ", " + letter + '\n';
    }
  }
  const std::string said = testing::internal::GetCapturedStdout();
  EXPECT_EQ(failures, "");
  EXPECT_PRED_FORMAT2(testing::IsSubstring,
                      "kobalt's Trsm functor: A is 4 x 5, but must have data and be at least 5 x 5",
                      said);
}

TEST(FunctorFailures, HaveUpstreamsCodes) {
  const auto expect = [](const char* name, int code,
                         const std::function<void(FunctorOperands&)>& spoil) {
    for (const Runner& runner : named(name)) {
      Problems in = problems(runner, 6);
      spoil(in[1]);
      const Problems out = run(runner, in);
      EXPECT_EQ(out[1].code, code) << label(runner);
      if (runner.name == "trtri_un") {
        EXPECT_TRUE(same_bits(in[1].at('a'), out[1].at('a'))) << label(runner);
      }
      EXPECT_LE(functor_case(name).error(runner.kind, in[2], out[2]), 1) << label(runner);
    }
  };
  const auto clear_column = [](FunctorOperands& in) {
    for (int i = 0; i < in['a'].rows; ++i) in['a'](i, 3) = 0;
  };
  for (const char* name : {"getrf", "gbtrf", "trtri_un", "pbtrf_l1", "pbtrf_u2"})
    expect(name, 4, clear_column);
  for (const char* name : {"gesv_static", "gesv_none"}) expect(name, 1, clear_column);
  expect("lu", 3, clear_column);
  expect("trtri_lu", 0, clear_column);
  expect("pttrf", 5, [](FunctorOperands& in) { in['d'](4, 0) = 0; });
  expect("svd_s", -1, [](FunctorOperands& in) { in['a'](0, 0) = NAN; });
  expect("laswp_f", 1, [](FunctorOperands& in) { in['p'](2, 0) = 6; });
  expect("applypivot_lb", 1, [](FunctorOperands& in) { in['p'](2, 0) = -3; });
  expect("gesv_static", 1, [](FunctorOperands& in) {
    for (int t = 0; t < 36; ++t) in['a'].entries[t] = t + 1;
  });
}

/// f(a call that factors, one that solves), for each pair of libraries and forms.
template <class F>
void each_pair(const char* first, const char* second, const F& f) {
  for (const Runner& factor : named(first, true)) {
    for (const Runner& solve : named(second, true)) {
      SCOPED_TRACE(label(factor) + ", and then " + label(solve));
      if (factor.kind == solve.kind) f(factor, solve);
    }
  }
}

TEST(FunctorUpstream, FactorsPassBetweenTheLibraries) {
  each_pair("lu", "solvelu_n", [](const Runner& factor, const Runner& solve) {
    const Problems in = problems(factor, 6, 1);
    const Dense x = run(solve, run(factor, in))[0].at('b');
    EXPECT_TRUE(Verdict().product("A X", in[0].at('b'), in[0].at('a'), x, bound(solve)).result());
  });
  each_pair("qr", "applyq_lt", [](const Runner& factor, const Runner& solve) {
    const FunctorOperands out = run(solve, run(factor, problems(factor, 6, 1)))[0];
    EXPECT_TRUE(
        Verdict().near("R", out.at('b'), upper_triangle(out.at('a')), bound(solve)).result());
  });
  each_pair("pttrf", "pttrs_l", [](const Runner& factor, const Runner& solve) {
    const Problems in = problems(factor, 6, 1);
    Dense a(6, 6);
    for (int i = 0; i < 6; ++i) {
      a(i, i) = in[0].at('d')(i, 0);
      if (i > 0) a(i, i - 1) = in[0].at('y')(i - 1, 0);
    }
    const Dense x = run(solve, run(factor, in))[0].at('x');
    EXPECT_TRUE(Verdict().product("A x", in[0].at('x'), hermitian(a), x, bound(solve)).result());
  });
}

TEST(FunctorUpstream, UtvSolvesAnyShapeAndRank) {
  each_pair("utv", "solveutv", [](const Runner& factor, const Runner& solve) {
    for (const auto& [m, n, rank] : std::vector<std::array<int, 3>>{{6, 6, 6},
                                                                    {6, 6, 3},
                                                                    {9, 4, 4},
                                                                    {9, 4, 2},
                                                                    {3, 8, 3},
                                                                    {1, 5, 1},
                                                                    {4, 7, 2},
                                                                    {3, 3, 0}}) {
      if ((factor.upstream || solve.upstream) && (m != n || rank == 0)) continue;
      // Of whole numbers, so that the rank is exact, with a solution in its row space.
      Dense left(m, rank), right(rank, n);
      const Complex unit = is_complex(factor.kind) ? Complex(0, 1) : 1;
      for (int k = 0; k < rank; ++k) {
        for (int i = 0; i < m; ++i) left(i, k) = i == k ? 3 : (i + 2 * k) % 3 - 1;
        for (int j = 0; j < n; ++j) right(k, j) = j == n - 1 - k ? 4.0 * unit : (j * j + k) % 2;
      }
      FunctorOperands in = problems(factor, 2, 1)[0];
      const Dense a = in['a'] = product(left, right);
      const Dense x = product(adjoint(right), Dense(rank, 1, 0.25));
      in['y'] = product(a, x);
      in['c'] = Dense(m, std::min(m, n));
      in['e'] = Dense(n, n);
      in['p'] = Dense(n, 1);
      in['x'] = Dense(n, 1);
      in['w'] = Dense(3 * m, 1);
      const FunctorOperands out = run(solve, run(factor, {in}, m), n)[0];
      EXPECT_EQ(out.rank, rank);
      EXPECT_TRUE(Verdict().near("x", out.at('x'), x, bound(solve)).result())
          << m << " x " << n << ", " << rank;
    }
  });
}

}  // namespace
}  // namespace test::functors
