// Eigen's exponential, with static sizes where they are the faster.
#include <Eigen/Dense>
#include <unsupported/Eigen/MatrixFunctions>

#include "functions.hpp"

namespace perf::functions {

template <int N>
void exponentiate(int n, const double* a, double* x) {
  using Matrix = Eigen::Matrix<double, N, N>;
  Eigen::Map<Matrix>(x, n, n) = Eigen::Map<const Matrix>(a, n, n).exp();
}

Trial eigen_exp(const Case& c) {
  const std::int64_t count = c.length(peer_entries);
  const int n = c.n;
  const Operand<double, HostSpace> a(c, count, Order::columns);
  const Operand<double, HostSpace> x(count, n, n, Order::columns);
  const auto one = n == 3 ? exponentiate<3>
                          : (n == 8 ? exponentiate<8>
                                    : (n == 16 ? exponentiate<16> : exponentiate<Eigen::Dynamic>));
  const auto run = [=] {
    on_host_threads(count, [&](std::int64_t i, int /*thread*/) {
      one(n, &a.view()(i, 0, 0), &x.view()(i, 0, 0));
    });
  };
  return {count, {}, run, [=] {
            return worst_of(count,
                            [&](std::int64_t i) { return exponential_error(a.at(i), x.at(i)); });
          }};
}

}  // namespace perf::functions
