// The kinds of operand that the SVD takes, and the calls that it refuses.
#include <kobalt/kobalt.hpp>
#include <sstream>
#if KOBALT_HAS_FUNCTORS
#include <kobalt/kokkos_kernels.hpp>
#endif

#include "harness/cases.hpp"
#include "harness/launch.hpp"
#include "harness/refusal.hpp"
#include "support/lapack.hpp"
#include "support/views.hpp"
#include "svd/run.hpp"

namespace test::svd_interface {

using kobalt::Info;
using kobalt::Shape;
using kobalt::Status;
using kobalt::ThisThread;
using Kokkos::ALL;
using Kokkos::subview;
using Kokkos::View;
using support::on_host;
using Space = Kokkos::DefaultExecutionSpace;

/// Operands with static extents, and a kernel that factors them through C arrays or subviews.
template <class T, int M, int N>
struct Static {
  static constexpr int K = M < N ? M : N;
  using R = support::RealOf<T>;
  View<T* [M][N]> a;
  View<T* [M][K]> u;
  View<R* [K]> s;
  View<T* [K][N]> vh;
  View<Info*> info;

  KOKKOS_FUNCTION void operator()(int b) const {
    T work[kobalt::svd_workspace<T>(M, N)];
    if (b % 2 == 0) {
      T array[M][N];
      for (int t = 0; t < M * N; ++t) array[t / N][t % N] = a(b, t / N, t % N);
      R values[K] = {};
      info(b) = kobalt::svd(ThisThread{}, array, subview(u, b, ALL, ALL), values,
                            subview(vh, b, ALL, ALL), work);
      for (int i = 0; i < K; ++i) s(b, i) = values[i];
    } else {
      info(b) = kobalt::svd(ThisThread{}, subview(a, b, ALL, ALL), subview(u, b, ALL, ALL),
                            subview(s, b, ALL), subview(vh, b, ALL, ALL), work);
    }
  }

  static void check() {
    constexpr ScalarKind kind = support::kind_of<T>;
    Matrices batch;
    for (const Dense& matrix : hard_matrices(kind, M, N, 1)) batch.insert(batch.end(), 2, matrix);
    const int count = static_cast<int>(batch.size());
    const Static x{decltype(a)("A", count), decltype(u)("U", count), decltype(s)("S", count),
                   decltype(vh)("Vh", count), View<Info*>("info", count)};
    const auto input = on_host(x.a);
    for (int b = 0; b < count; ++b) support::store_at(input, b, batch[b]);
    Kokkos::deep_copy(x.a, input);
    Kokkos::parallel_for("static", count, x);
    for (int b = 0; b < count; ++b) {
      const SvdResult result{support::dense_at(on_host(x.u), b), support::dense_at(on_host(x.s), b),
                             support::dense_at(on_host(x.vh), b), on_host(x.info)(b)};
      EXPECT_TRUE(is_svd(result, batch[b], kind, support::lapack_singular_values(batch[b]))) << b;
    }
  }
};

TEST(SvdOperands, StaticExtentsAndCArrays) {
  Static<double, 3, 3>::check();
  Static<double, 2, 5>::check();
  Static<float, 4, 4>::check();
  Static<Kokkos::complex<double>, 2, 2>::check();
}

TEST(SvdOperands, ThisThreadRunsInPlainHostCode) {
  const double a[2][2] = {{3, 0}, {4, 5}};
  double s[2] = {};
  double work[kobalt::svd_values_workspace<double>(2, 2)];
  EXPECT_EQ(kobalt::svd_values(ThisThread{}, a, s, work).status, Status::success);
  EXPECT_NEAR(s[0], std::sqrt(45.0), 1e-14);
  EXPECT_NEAR(s[1], std::sqrt(5.0), 1e-14);
}

TEST(SvdOperands, InAKernelWrongShapesAndNullDataAreRefused) {
  using Matrix = View<double**, Kokkos::HostSpace>;
  using Vector = View<double*, Kokkos::HostSpace>;
  const Matrix a("A", 5, 3);
  const Vector work("work", 100);
  const auto status = [&](const Matrix& u, const Vector& s, const Matrix& vh) {
    return kobalt::svd(ThisThread{}, a, u, s, vh, work).status;
  };
  const Matrix u("U", 5, 3);
  const Matrix vh("Vh", 3, 3);
  const Vector s("S", 3);
  EXPECT_EQ(status(u, s, vh), Status::success);
  EXPECT_EQ(status(Matrix("U", 5, 4), s, vh), Status::invalid_argument);
  EXPECT_EQ(status(Matrix(), s, vh), Status::invalid_argument);
  EXPECT_EQ(status(u, Vector("S", 5), vh), Status::invalid_argument);
  EXPECT_EQ(status(u, s, Matrix("Vh", 3, 5)), Status::invalid_argument);
  EXPECT_EQ(status(Matrix(static_cast<double*>(nullptr), 5, 3), s, vh), Status::invalid_argument);
}

#if KOBALT_HAS_FUNCTORS
TEST(SvdOperands, TheFunctorTakesDynRankViews) {
  using Dynamic = Kokkos::DynRankView<double, Kokkos::HostSpace>;
  const Dynamic a("A", 2, 3);
  const Dynamic u("U", 2, 2);
  const Dynamic vt("Vt", 3, 3);
  const Dynamic s("s", 2);
  const Dynamic work("W", 3);
  a(0, 2) = -2;
  a(1, 0) = 7;
  EXPECT_EQ(kobalt::SerialSVD::invoke(KokkosBatched::SVD_USV_Tag{}, a, u, s, vt, work), 0);
  EXPECT_NEAR(s(0), 7, 1e-14);
  EXPECT_NEAR(s(1) * u(0, 1) * vt(1, 2), -2, 1e-14);
  EXPECT_NE(kobalt::SerialSVD::invoke(KokkosBatched::SVD_S_Tag{}, Dynamic("A", 2, 3, 4), s, work),
            0);
}
#endif

struct SvdBatchCall : testing::Test {
  View<double***> a{"A", 6, 5, 3};
  View<double***> u{"U", 6, 5, 3};
  View<double**> s{"S", 6, 3};
  View<double***> vh{"Vh", 6, 3, 3};
  View<Info*> info{"info", 6};

  std::string outcome(const kobalt::IterationOptions& options = {}) {
    Kokkos::deep_copy(info, Info{Status::singular, 7, 7});
    const std::string message = refusal([&] { kobalt::svd(Space{}, a, u, s, vh, info, options); });
    EXPECT_EQ(kobalt::summarize(Space{}, info).singular, info.extent_int(0)) << "info was written";
    return message;
  }
};

TEST_F(SvdBatchCall, RefusesAWrongU) {
  u = View<double***>("U", 6, 5, 4);
  EXPECT_EQ(outcome(),
            "kobalt::svd: U is 5 x 4, but must be m x min(m, n) or m x m, where A is 5 x 3");
}

TEST_F(SvdBatchCall, RefusesAWrongS) {
  s = View<double**>("S", 6, 10);
  EXPECT_EQ(outcome(), "kobalt::svd: S is 10 long, but must be min(m, n) long, where A is 5 x 3");
}

TEST_F(SvdBatchCall, RefusesAWrongVh) {
  vh = View<double***>("Vh", 6, 3, 0);
  EXPECT_EQ(outcome(),
            "kobalt::svd: Vh is 3 x 0, but must be min(m, n) x n or n x n, where A is 5 x 3");
}

TEST_F(SvdBatchCall, RefusesAnotherBatchLength) {
  info = View<Info*>("info", 1);
  EXPECT_EQ(outcome(), "kobalt::svd: info has batch extent 1, but U has 6");
}

TEST_F(SvdBatchCall, RefusesNullData) {
  a = View<double***>(static_cast<double*>(nullptr), 6, 5, 3);
  EXPECT_EQ(outcome(), "kobalt::svd: A is 5 x 3, but its data pointer is null");
}

TEST_F(SvdBatchCall, RefusesBadOptions) {
  EXPECT_EQ(outcome({-1e-3, 0}),
            "kobalt::svd: tolerance is -0.001 and max_sweeps 0, but both must be finite and not "
            "negative");
  EXPECT_NE(outcome({0, -2}).find("max_sweeps -2"), std::string::npos);
  EXPECT_NE(outcome({std::nan(""), 0}).find("tolerance is nan"), std::string::npos);
}

TEST_F(SvdBatchCall, RefusesAnOutputOfStrideZero) {
  const View<double**, Kokkos::LayoutStride> shared(s.data(), Kokkos::LayoutStride(6, 0, 3, 1));
  EXPECT_EQ(refusal([&] { kobalt::svd_values(Space{}, a, shared, info); }),
            "kobalt::svd_values: S is written, so none of its strides may be 0");
}

TEST_F(SvdBatchCall, OneInputServesTheWholeBatch) {
  const View<double***, Kokkos::LayoutRight> one("A", 1, 5, 3);
  Kokkos::deep_copy(one, 2.0);
  const View<const double***, Kokkos::LayoutStride> repeated(
      one.data(), Kokkos::LayoutStride(6, 0, 5, 3, 3, 1));
  kobalt::svd_values(Space{}, one, s, info);
  EXPECT_NEAR(on_host(s)(5, 0), std::sqrt(60.0), 1e-13);
  Kokkos::deep_copy(s, 0.0);
  kobalt::svd_values(Space{}, repeated, s, info);
  EXPECT_NEAR(on_host(s)(5, 0), std::sqrt(60.0), 1e-13);
}

TEST(SvdOperands, AnEmptyBatchIsFine) {
  const View<Info*> info("info", 0);
  kobalt::svd_values(Space{}, View<double***>("A", 0, 4, 4), View<double**>("S", 0, 4), info);
  EXPECT_EQ(kobalt::summarize(Space{}, info).total, 0);
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(SvdOperands, TheNumberOfThreadsChangesNoBit) {
  const Kokkos::OpenMP all;
  const Kokkos::OpenMP one(1);
  const Matrices batch = hard_matrices(ScalarKind::float64, 7, 6, 1);
  const View<double***, Kokkos::HostSpace> a("A", 20 * batch.size(), 7, 6);
  for (std::size_t b = 0; b < a.extent(0); ++b) support::store_at(a, b, batch[b % batch.size()]);
  const View<Info*, Kokkos::HostSpace> info("info", a.extent(0));
  const View<double***, Kokkos::HostSpace> s("S", a.extent(0), 6, 2);
  kobalt::svd_values(all, a, subview(s, ALL, ALL, 0), info);
  kobalt::svd_values(one, a, subview(s, ALL, ALL, 1), info);
  for (std::size_t t = 0; t < s.size(); t += 2) ASSERT_EQ(s.data()[t], s.data()[t + 1]);
  EXPECT_GT(s(0, 0, 0), 0.5);
}
#endif

TEST(SvdWorkspace, IsPositiveAndNeverShrinks) {
  for (int m = 0; m < 70; ++m) {
    for (int n = 0; n < 70; ++n) {
      const std::size_t here = kobalt::svd_workspace<double>(m, n);
      EXPECT_GE(here, 1U);
      EXPECT_LE(here, kobalt::svd_workspace<double>(m + 1, n));
      EXPECT_LE(here, kobalt::svd_workspace<double>(m, n + 1));
    }
  }
  EXPECT_EQ(refusal([] { kobalt::svd_workspace<float>(3, -1); }),
            "kobalt: a workspace query was given a negative extent");
}

kobalt::WorkspaceSize reduced(const std::vector<Shape>& shapes) {
  const View<Shape*> view("shapes", shapes.size());
  Kokkos::deep_copy(view, View<const Shape*, Kokkos::HostSpace>(shapes.data(), shapes.size()));
  return kobalt::svd_workspace<double>(Space{}, view);
}

TEST(SvdWorkspace, ReducesOverShapesIn64Bits) {
  std::vector<Shape> shapes{{0, 0}, {100000, 70000}};
  for (int i = 0; i < 5000; ++i) shapes.push_back({i % 37, i % 23});
  std::size_t total = 0;
  for (const Shape shape : shapes) total += kobalt::svd_workspace<double>(shape.rows, shape.cols);
  EXPECT_EQ(reduced(shapes).total, total);
  EXPECT_EQ(reduced(shapes).largest, kobalt::svd_workspace<double>(100000, 70000));
  EXPECT_GT(reduced(shapes).largest, 7000000000U);
  EXPECT_EQ(reduced({}).total, 0U);
  EXPECT_EQ(reduced({}).largest, 0U);
}

TEST(SvdWorkspace, RefusesNegativeShapesAndOverflow) {
  constexpr int most = std::numeric_limits<int>::max();
  EXPECT_EQ(refusal([] { reduced({{2, 2}, {3, -1}, {-1, 3}}); }),
            "kobalt::svd_workspace: shape 1 has a negative extent");
  EXPECT_EQ(refusal([] { reduced(std::vector<Shape>(5, {most, most})); }),
            "kobalt::svd_workspace: the total does not fit in 64 bits");
}

TEST(SvdSummary, CountsAndPrints) {
  const View<Info*> info("info", 5000);
  const auto text = [&] {
    return (std::ostringstream() << kobalt::summarize(Space{}, info)).str();
  };
  EXPECT_EQ(text(), "5000 matrices: 5000 success");
  EXPECT_EQ(kobalt::summarize(Space{}, info).first_failed, -1);
  Kokkos::deep_copy(subview(info, std::pair(4000, 4003)), Info{Status::not_converged, 1, -1});
  Kokkos::deep_copy(subview(info, 17), Info{Status::non_finite, 0, -1});
  EXPECT_EQ(
      text(),
      "5000 matrices: 4996 success, 3 not_converged, 1 non_finite; first failure at index 17");
  const kobalt::Summary summary = kobalt::summarize(Space{}, info);
  EXPECT_EQ(summary.failed, 4);
  EXPECT_EQ(summary.count(Status::not_converged), 3);
}

}  // namespace test::svd_interface
