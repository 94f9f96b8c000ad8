// Eigen's rows of perf_peers, on column-major matrices: with static sizes at 3, 4, 8 and 16,
// and otherwise with storage on the stack.
#include <Eigen/Dense>

#include "small_peers.hpp"

namespace perf::solvers {
namespace {

constexpr int largest = 64;

/// One problem's operands.
template <int N>
struct Maps {
  static constexpr int most = N == Eigen::Dynamic ? largest : N;
  using Matrix = Eigen::Matrix<double, N, N, Eigen::ColMajor, most, most>;
  using Vector = Eigen::Matrix<double, N, 1, Eigen::ColMajor, most>;

  Eigen::Map<Matrix> original, a, x, p;
  Eigen::Map<Vector> b, w;
  Eigen::Map<Eigen::Matrix<int, N, 1, Eigen::ColMajor, most>> pivots;
};

template <int N, class Solve>
Row row_for(const Case& c, const char* name, bool in_place, const Solve& solve) {
  const auto prepare = [=] {
    Problem<HostSpace> p(c, entries_for(c), Order::columns);
    p.in_place = in_place;
    return p.trial([=] {
      const int n = N == Eigen::Dynamic ? p.c.n : N;
      // An operand that the job does not use may be smaller, so its map starts at another's.
      double* const x = (p.has_b() ? p.a : p.x).data();
      double* const factor = (p.is("svd") ? p.p : p.a).data();
      on_host_threads(p.count, [&](std::int64_t i, int /*thread*/) {
        Maps<N> one{{p.original.data() + i * n * n, n, n},
                    {p.a.data() + i * n * n, n, n},
                    {x + i * n * n, n, n},
                    {factor + i * n * n, n, n},
                    {p.b.data() + i * n, n},
                    {p.w.data() + i * n, n},
                    {p.pivots.data() + i * n, n}};
        solve(one);
      });
    });
  };
  return {name, "peer", prepare};
}

template <int N>
std::vector<Row> rows_of_order(const Case& c) {
  using One = Maps<N>;
  using Matrix = typename One::Matrix;
  std::vector<Row> all;
  const auto add = [&](const char* job, bool in_place, const auto& solve,
                       const char* name = "eigen") {
    if (c.job == job) all.push_back(row_for<N>(c, name, in_place, solve));
  };
  add("gemm", false, [](One& o) { o.x.noalias() = o.a * o.original; });
  add("lu", true, [](One& o) {
    Eigen::Transpositions<N, One::most, int> exchanges(o.a.rows());
    int count = 0;
    Eigen::internal::partial_lu_inplace(o.a, exchanges, count);
    o.pivots = exchanges.indices();
  });
  add("solve", true, [](One& o) { o.b = Eigen::PartialPivLU<Matrix>(o.a).solve(o.b).eval(); });
  add("inverse", false, [](One& o) { o.x = o.a.inverse(); });
  add("cholesky", true,
      [](One& o) { Eigen::internal::llt_inplace<double, Eigen::Lower>::blocked(o.a); });
  add("trsm", true, [](One& o) { o.a.template triangularView<Eigen::Lower>().solveInPlace(o.b); });
  add("lu_solve", true, [](One& o) {
    for (int k = 0; k < o.b.size(); ++k) std::swap(o.b[k], o.b[o.pivots.coeff(k)]);
    o.a.template triangularView<Eigen::UnitLower>().solveInPlace(o.b);
    o.a.template triangularView<Eigen::Upper>().solveInPlace(o.b);
  });
  add("cholesky_solve", true, [](One& o) {
    o.a.template triangularView<Eigen::Lower>().solveInPlace(o.b);
    o.a.transpose().template triangularView<Eigen::Upper>().solveInPlace(o.b);
  });
  add("qr", true, [](One& o) {
    const Eigen::HouseholderQR<Matrix> qr(o.a);
    o.a = qr.matrixQR();
    o.w = qr.hCoeffs();
  });
  add("lstsq", true,
      [](One& o) { o.b = Eigen::ColPivHouseholderQR<Matrix>(o.a).solve(o.b).eval(); });
  add("eigh", false, [](One& o) {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(o.a);
    o.w = solver.eigenvalues();
    o.x = solver.eigenvectors();
  });
  if constexpr (N == 3 || N == 4) {  // Past these, it has no cofactors, and a slow SVD.
    // Entry by entry, or the product's vector loads would wait for the inverse's scalar stores.
    const auto by_inverse = [](One& o) {
      const Matrix inverse = o.a.inverse();
      std::array<double, N> x{};
      for (int t = 0; t < N * N; ++t) x.at(t % N) += inverse(t % N, t / N) * o.b[t / N];
      std::ranges::copy(x, o.b.data());
    };
    add("solve", true, by_inverse, "eigen_cofactors");
    add("svd", false, [](One& o) {
      const Eigen::JacobiSVD<Matrix> svd(o.a, Eigen::ComputeFullU | Eigen::ComputeFullV);
      o.x = svd.matrixU();
      o.w = svd.singularValues();
      o.p = svd.matrixV().transpose();
    });
  }
  return all;
}

}  // namespace

std::vector<Row> eigen_rows(const Case& c) {
  const std::vector<Row> fixed =
      with_order<3, 4, 8, 16>(c.n, [&](auto n) { return rows_of_order<n>(c); });
  return !fixed.empty() || c.n > largest ? fixed : rows_of_order<Eigen::Dynamic>(c);
}

}  // namespace perf::solvers
