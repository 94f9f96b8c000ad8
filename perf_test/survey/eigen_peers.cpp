// Eigen with run-time sizes, where it can beat OpenBLAS or has what that lacks. Compiled once for
// each KOBALT_SCALAR.
#include <Eigen/Dense>
#include <unsupported/Eigen/MatrixFunctions>

#include "host_peers.hpp"
#include "kobalt_scalar.hpp"

namespace perf::survey {

template <class T>
std::vector<HostPeer<T>> eigen_peers(const Cell& c) {
  using enum Routine;
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  using Map = Eigen::Map<Matrix>;
  using Given = const Pointers<T>&;
  const int n = c.n;
  const int sides = c.sides;
  const auto one = [](Place place, auto run) {
    return std::vector<HostPeer<T>>{{"eigen", place, run}};
  };
  switch (c.routine) {
    case gemm:
      return one(Place::x, [=, m = c.m](Given p) {
        Map(p.x, m, sides).noalias() = Map(p.a, m, n) * Map(p.b, n, sides);
      });
    case solve:
      return one(Place::x, [=, factors = Eigen::PartialPivLU<Matrix>(n)](Given p) mutable {
        Map(p.x, n, sides) = factors.compute(Map(p.a, n, n)).solve(Map(p.b, n, sides));
      });
    case cholesky:
      return one(Place::x, [=](Given p) {
        Map a(p.a, n, n);
        const Eigen::LLT<Eigen::Ref<Matrix>> in_place(a);
      });
    case trsm:
      return one(Place::x, [=](Given p) {
        Map(p.a, n, n).template triangularView<Eigen::Lower>().solveInPlace(Map(p.b, n, sides));
      });
    case eigh:
      return one(Place::x, [=, solver = Eigen::SelfAdjointEigenSolver<Matrix>(n)](Given p) mutable {
        Map(p.x, n, n) = solver.compute(Map(p.a, n, n)).eigenvectors();
        std::copy_n(solver.eigenvalues().data(), n, p.w);
      });
    case expm:
      return one(Place::x, [=](Given p) { Map(p.x, n, n) = Map(p.a, n, n).exp(); });
    default:
      return {};
  }
}

template std::vector<HostPeer<Standard<KOBALT_SCALAR>>> eigen_peers(const Cell&);

}  // namespace perf::survey
