// Problems in physical units whose answers are known, from public reports and of their kinds.
#include "functions/run.hpp"
#include "harness/cases.hpp"
#include "lapack/subjects.hpp"
#include "qr/run.hpp"
#include "support/accuracy.hpp"

namespace test {
namespace {

enum class Against : std::uint8_t { each_entry, largest_entry };

struct Known {
  std::vector<const char*> subjects;
  bool single;  ///< whether single precision is held to it too
  Dense a, b, right;
  double tolerance;
  Against against = Against::each_entry;
};

Dense column(std::initializer_list<Complex> entries) { return transposed(dense({entries})); }

/// With these coefficients in its first row.
Dense companion(std::initializer_list<Complex> coefficients) {
  const auto n = static_cast<int>(coefficients.size());
  Dense a(n, n);
  std::ranges::copy(coefficients, a.entries.begin());
  for (int i = 1; i < n; ++i) a(i, i - 1) = 1;
  return a;
}

/// Each nuclide decays into the next. The diagonal holds the eigenvalues.
Known decay_chain(const Dense& rates) {
  Known known{{"eig", "schur"}, false, Dense(rates.rows + 1, rates.rows + 1), {}, rates, 1e-8};
  for (int i = 0; i < rates.rows; ++i) {
    known.a(i + 1, i) = rates(i, 0);
    known.a(i, i) = known.right(i, 0) = -rates(i, 0);
  }
  return known;
}

/// Cell i is joined to the next by `links[i]`, and the last one to the surroundings. Each is
/// heated.
Known rod(const std::vector<double>& links) {
  const auto n = static_cast<int>(links.size());
  Known known{{"solve", "solve_in_place", "tridiagonal_solve"},
              true,
              Dense(n, n),
              Dense(n, 1, 1),
              Dense(n, 1),
              0.01,
              Against::largest_entry};
  double temperature = 0;
  for (int i = n - 1; i >= 0; --i) {
    known.a(i, i) = links[i] + (i > 0 ? links[i - 1] : 0);
    if (i > 0) known.a(i, i - 1) = known.a(i - 1, i) = -links[i - 1];
    known.right(i, 0) = temperature += (i + 1) / links[i];
  }
  return known;
}

/// A line through these points.
Known line(bool single, double first, double step, const Dense& heights, const Dense& right) {
  Known known{{"lstsq"}, single, Dense(heights.rows, 2, 1), heights, right, single ? 1e-3 : 1e-6};
  for (int i = 0; i < heights.rows; ++i) known.a(i, 1) = first + i * step;
  return known;
}

void expect_right(const Subject& subject, const Config& config, const Known& known) {
  const Dense a = rounded(known.a, config.kind);
  const Dense b = known.b.rows > 0 ? known.b : Dense(a.rows, 1);
  const Dense found = subject.ours(config, {a}, {rounded(b, config.kind)}).front();
  const std::vector<double> errors = relative_errors(subject, found, known.right);
  for (std::size_t t = 0; t < errors.size(); ++t) {
    const double size = std::abs(known.right.entries[t]);
    const double scale = known.against == Against::each_entry ? size : largest_part(known.right);
    const double error = size > 0 ? errors[t] * size : std::abs(found.entries[t]);
    EXPECT_LE(error, known.tolerance * scale)
        << subject.name << " of " << a.rows << " x " << a.cols << " that starts with " << a(0, 0)
        << ", " << config << ", entry " << t;
  }
}

void expect_right(const std::vector<Known>& problems) {
  for (const Known& known : problems) {
    for (const char* name : known.subjects) {
      const Subject& subject = subject_named(name);
      for (const Config& config : subject.configs()) {
        const bool fits =
            config.side == 0 || (config.side == known.a.rows && config.side == known.a.cols);
        if (fits && (known.single || !is_single(config.kind))) expect_right(subject, config, known);
      }
    }
  }
}

TEST(KnownAnswers, RootsOfPolynomials) {
  const auto roots = [](const Dense& a, const Dense& right) {
    return Known{{"eig"}, false, a, {}, right, 1e-8};
  };
  expect_right({
      roots(dense({{0, 1, 0}, {0, 0, 1}, {-6e18, -11e12, -6e6}}), column({-3e6, -2e6, -1e6})),
      // https://github.com/mathnet/mathnet-numerics/issues/936
      roots(companion({-8916581.465329008, -2.5435154692052432e17, -1.073566314080043e23,
                       -7.637840382444619e27}),
            column({{-4247248.370937323, -504311305.0243749},
                    {-4247248.370937323, 504311305.0243749},
                    -331498.8885513581,
                    -90585.83490300472})),
      // https://github.com/numpy/numpy/issues/27881
      roots(companion({1.25e17, 5, -12.5}), column({-1.000000002e-8, 9.99999998e-9, 1.25e17})),
      // https://github.com/scipy/scipy/issues/14152, and one of its kind
      roots(companion({-75398.223686155, -3671492837.20524, -95251281961881.0, -1.01461309221017e18,
                       -5.75806638891985e21, -2.11044155773651e25}),
            column({-27735.32179785543,
                    {-16296.81924813567, -38712.28829938135},
                    {-16296.81924813567, 38712.28829938135},
                    -9963.790045222096,
                    {-2552.736673403068, -6063.899743165428},
                    {-2552.736673403068, 6063.899743165428}})),
      roots(companion({-2e9, -2e18, -1e27}),
            column({-1e9, {-5e8, -866025403.7844385}, {-5e8, 866025403.7844385}})),
  });
}

TEST(KnownAnswers, EigenvaluesOfReducibleMatrices) {
  expect_right({
      {{"eig", "schur"}, true, lower_triangle(Dense(32, 32, 1)), {}, Dense(32, 1, 1), 0},
      {{"eig", "schur"},
       true,
       dense({{-1e16, 0, 0}, {0, 0, 1}, {0, -1, 0}}),
       {},
       column({-1e16, {0, 1}, {0, -1}}),
       1e-6},
      // Of the kind in https://github.com/mathnet/mathnet-numerics/issues/1088
      {{"eig", "schur"}, true, dense({{2, 0, 0}, {1, 2, 0}, {3, 1, 2}}), {}, Dense(3, 1, 2), 0},
      // Of the kind in https://github.com/radioactivedecay/radioactivedecay/issues/123
      decay_chain(column({1.551358953804712e-10, 10.505062560146058, 311596.31716864003,
                          2.82341010411383e-06, 9.195372520031113e-06, 0.00043321698784996583,
                          66.21472674238787, 117602.48099590607, 13603.272055496596,
                          18319.98447674919, 133134884146.30875, 0.031222845971168707,
                          50.51316993206704, 1.8295947830513963})),
  });
}

TEST(KnownAnswers, WaveSpeedsInSiUnits) {
  // Of the kind in https://github.com/SeisSol/SeisSol/issues/140: six stresses, three velocities.
  const double density = 2670;
  const double shear = density * 3464 * 3464;
  const double lame = density * 6000 * 6000 - 2 * shear;
  const std::array normal{2.0 / 7, 3.0 / 7, 6.0 / 7};
  Dense elastic(9, 9);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      const int stress = i == j ? i : 2 + i + j;
      elastic(i, 6 + j) -= lame * normal.at(j);
      elastic(stress, 6 + i) -= (i == j ? 2 : 1) * shear * normal.at(j);
      elastic(6 + i, stress) -= normal.at(j) / density;
    }
  }
  expect_right({
      {{"eig"}, false, elastic, {}, column({-6000, -3464, 3464, 6000}), 1e-8},
      // Of the kind in https://github.com/kokkos/kokkos-kernels/issues/873
      {{"eig"},
       true,
       dense({{0, 2.0 / 7, 3.0 / 7, 6.0 / 7, 0},
              {-2690, 50, 40.57143020629883, 86.28571319580078, 0.11428571492433548},
              {236.42857360839844, -11.428571701049805, 38, 18, 0.17142857611179352},
              {1951.4285888671875, -35.71428680419922, -9, 30.285715103149414, 0.34285715222358704},
              {-9598475, 82746.4296875, 125828.2109375, 252247.859375, 46}}),
       {},
       column({-307.1428618197332, 32.857142016536, 372.8571476974882}),
       1e-3},
      // Air at 100 m/s, where sound has 340 m/s.
      {{"eig"},
       true,
       dense({{0, 1, 0}, {-8000, 160, 0.4}, {-2.92e7, 290000, 140}}),
       {},
       column({-240, 100, 440}),
       1e-4},
  });
}

TEST(KnownAnswers, WeaklyDampedOscillatorsConverge) {
  const Dense a =
      dense({{0, 0, 1, 0}, {0, 0, 0, 1}, {-1e-8, 0, -1.001e-5, 1e-5}, {0, -1e-8, 1e-5, -1e-5}});
  expect_right({{{"eig", "schur"}, false, a, {}, subject_named("eig").exact(a, {}), 1e-8}});
}

TEST(KnownAnswers, SmallValuesBesideAPenalty) {
  const Dense penalty = dense({{1e16, 0, 0}, {0, 2, -1}, {0, -1, 2}});
  // These two are of the kind in https://github.com/banctilrobitaille/torch-vectorized/issues/8
  const Dense block = dense({{2, 1, 0}, {1, 2, 0}, {0, 0, 1e8}});
  const Dense wider = dense({{2, 1, 0}, {1, 2, 0}, {0, 0, 1e17}});
  const double half = std::log(3.0) / 2;
  expect_right({
      {{"eigh", "eigh_values"}, true, penalty, {}, column({1, 3, 1e16}), 1e-6},
      {{"svd", "svd_values"}, true, penalty, {}, column({1e16, 3, 1}), 1e-6},
      {{"polar"}, true, penalty, {}, penalty, 1e-6},
      {{"eigh"}, false, wider, {}, column({1, 3, 1e17}), 1e-8},
      {{"log"},
       true,
       block,
       {},
       dense({{half, half, 0}, {half, half, 0}, {0, 0, std::log(1e8)}}),
       1e-5},
      {{"eigh_generalized"},
       true,
       block,
       dense({{1, 0, 0}, {0, 2, 0}, {0, 0, 1}}),
       column({0.6339745962155614, 2.366025403784439, 1e8}),
       1e-5},
      // Of the kind in https://github.com/scipy/scipy/issues/19328
      {{"eigh_generalized"},
       false,
       dense({{1e20, -1, 0}, {-1, 2, -1}, {0, -1, 2}}),
       dense({{1, 0, 0}, {0, 2, 0}, {0, 0, 3}}),
       column({0.3923747814892349, 1.274291885177432, 1e20}),
       1e-8},
  });
}

TEST(KnownAnswers, GradedMatricesInSinglePrecision) {
  for (const int n : {8, 16, 32}) {
    support::Sampler sampler(ScalarKind::float32, n);
    Dense columns = sampler.graded(n, n, 3);
    Dense covariance = product(adjoint(columns), columns);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        columns(i, j) *= std::pow(1e-8, j / (n - 1.0));
        covariance(i, j) *= std::pow(300, -(i + j) / (n - 1.0));
      }
    }
    covariance = rounded(hermitian(covariance), ScalarKind::float32);
    columns = rounded(columns, ScalarKind::float32);
    expect_right(
        {{{"eigh"}, true, covariance, {}, subject_named("eigh").exact(covariance, {}), 1e-4},
         {{"svd"}, true, columns, {}, subject_named("svd").exact(columns, {}), 3e-5}});
  }
}

TEST(KnownAnswers, LinesFarFromZero) {
  const Known years = line(true, 2000, 1, column({1, 2, 3}), column({-1999, 1}));
  expect_right({
      years,
      {{"pinv"},
       true,
       years.a,
       {},
       dense({{1.0 / 3 + 1000.5, 1.0 / 3, 1.0 / 3 - 1000.5}, {-0.5, 0, 0.5}}),
       1e-3,
       Against::largest_entry},
      line(false, 1.7e9, 60, column({1, 2, 3, 4}), column({1 - 1.7e9 / 60, 1.0 / 60})),
      // Longley's employment, from https://github.com/xKDR/NISTTests.jl/blob/HEAD/data/longley.csv
      line(true, 1947, 1,
           column({60323, 61122, 60171, 61187, 63221, 63639, 64989, 63761, 66019, 67857, 68169,
                   66513, 68655, 69564, 69331, 70551}),
           column({-1335105.244117647, 716.5117647058824})),
  });
  for (const Config& config : configs(own_levels))
    EXPECT_EQ(run_qr(config, {years.a}, {.pivoted = true}).front().info.rank, 2) << config;
}

TEST(KnownAnswers, SystemsOfMixedScale) {
  std::vector<double> layers(32, 1);
  std::fill_n(layers.begin(), 16, 1e4);
  // Of the kind in https://github.com/CliMA/TurbulenceConvection.jl/issues/121
  std::vector<double> leaking(100, 1);
  leaking.back() = 0x1p-16;
  expect_right({rod(layers),
                rod(leaking),
                {{"solve", "solve_in_place"},
                 true,
                 dense({{3, 3}, {3e6, -4}}),
                 column({3, -3}),
                 column({1 / 3000004.0, 3000003 / 3000004.0}),
                 1e-4}});
}

TEST(KnownAnswers, LargeRandomMatricesAreRegular) {
  if (!is_built(ScalarKind::float32)) GTEST_SKIP();
  const Config config{ScalarKind::float32, Level::batch};
  const int n = 128;
  const Matrices a = random_matrices(config.kind, n, n, 600, 1);
  const Matrices b(a.size(), Dense(n, 1, 1));
  const Subject& solve = subject_named("solve");
  const Matrices x = solve.ours(config, a, b);
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (all_finite(x[i])) continue;
    const Dense exact = solve.lapack(ScalarKind::float64, a[i], b[i]);
    EXPECT_GT(largest_difference(solve.lapack(config.kind, a[i], b[i]), exact),
              0.01 * largest_part(exact));
  }
}

TEST(KnownAnswers, ATridiagonalMatrixWhoseRowsSumToZeroIsSingular) {
  const int n = 8;
  Dense a(n, n);
  for (int i = 1; i < n; ++i) {
    a(i, i) -= a(i - 1, i) = -8;
    a(i - 1, i - 1) -= a(i, i - 1) = -3;
  }
  const Subject& subject = subject_named("tridiagonal_solve");
  for (const Config& config : subject.configs())
    EXPECT_TRUE(all_nan(subject.ours(config, {a}, {Dense(n, 1, 1)}).front())) << config;
}

TEST(KnownAnswers, ARotationInFarApartUnits) {
  const Dense right =
      dense({{std::cos(1), 1e200 * std::sin(1)}, {-1e-200 * std::sin(1), std::cos(1)}});
  for (const Config& config : functions::all_configs()) {
    if (is_single(config.kind) || config.side > 0) continue;
    const Dense x =
        functions::run(config, {functions::Method::expm}, {dense({{0, 1e200}, {-1e-200, 0}})})[0].x;
    for (int t = 0; t < 4; ++t)
      EXPECT_LE(std::abs(x.entries[t] / right.entries[t] - 1.0), 1e-14) << config;
  }
}

}  // namespace
}  // namespace test
