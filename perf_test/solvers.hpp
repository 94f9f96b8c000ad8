// The operands of the solvers' rows, in double, and their errors. Each job is a routine, and B is
// one vector. The rows of inside.cpp use them for the SVD, QR and GEMM too.
#pragma once

#include <kobalt/core/types.hpp>

#include "operands.hpp"
#include "support/lapack.hpp"

namespace perf::solvers {

using support::Dense;

inline constexpr double entries = on_gpu ? 1 << 25 : 1 << 19;

template <class Where = Space>
struct Problem {
  Case c;
  std::int64_t count;
  Operand<double, Where> original, a, given_b, b, x, p, w;
  Operand<int, Where> pivots;
  int first_pivot = 0;
  /// Whether a peer leaves X in B, and V in A.
  bool in_place = false;

  Problem(const Case& given, double size, Order order)
      : c(given),
        count(c.length(size)),
        original(count, c.m, c.n, order),
        a(count, c.m, c.n, order),
        given_b(count, c.m, 1, order),
        b(count, c.m, 1, order),
        x(count, is("polar") ? c.m : c.n, has_b() ? 1 : (is("pinv") ? c.m : c.n), order),
        p(is("polar") || c.job.starts_with("svd") ? count : 0, c.n, c.n, order),
        w(count, c.n, 1, order),
        pivots(count, std::min(c.m, c.n), 1, order) {
    std::vector<Dense> samples = c.samples(c.job.starts_with("eigh"));
    for (Dense& sample : samples) sample = suited(sample);
    original.fill(samples, c.unrepeated());
    for (Dense& sample : samples) sample = support::product(as_read(sample), Dense(c.n, 1, 1));
    given_b.fill(samples, c.unrepeated());
  }

  [[nodiscard]] bool is(const char* job) const { return c.job == job; }
  [[nodiscard]] bool substitutes() const { return is("trsm") || c.job.ends_with("_solve"); }
  [[nodiscard]] bool has_b() const { return is("solve") || is("lstsq") || substitutes(); }

  [[nodiscard]] Dense suited(Dense sample) const {
    const bool dominant = is("cholesky") || substitutes();
    for (int i = 0; dominant && i < c.n; ++i) sample(i, i) += c.n + 1;
    return is("cholesky") || c.job.starts_with("eigh") ? support::hermitian(sample) : sample;
  }

  /// The matrix that factors stand for. Their pivots exchange nothing.
  [[nodiscard]] Dense as_read(const Dense& sample) const {
    if (!substitutes()) return sample;
    const auto [unit, upper] = support::lu_factors(sample);
    const Dense l = lower_triangle(sample);
    return is("trsm")
               ? l
               : (is("lu_solve") ? support::product(unit, upper) : support::product(l, adjoint(l)));
  }

  /// For a job whose result is one number.
  [[nodiscard]] support::Wide ratio_to_lapack(std::int64_t i, const Dense& input) const {
    const support::Wide number = w.at(i)(0, 0).real();
    if (is("rcond")) return number / support::lapack_rcond(input);
    return (is("slogdet") ? x.at(i)(0, 0).real() * std::exp(number) : number) /
           support::lapack_determinant(input).real();
  }

  [[nodiscard]] support::Wide error_at(std::int64_t i) const {
    Dense input = as_read(original.at(i));
    const auto [e, d] = support::bounds_for(input, c.kind);
    const auto off = [](const Dense& target, const Dense& left, const Dense& right) {
      return support::residual(target, left, Dense(left.cols, 1, 1), right);
    };
    if (is("lu")) {
      const Dense places = pivots.at(i);
      for (int t = 0; t < places.rows * c.n; ++t)
        std::swap(input(t / c.n, t % c.n),
                  input(static_cast<int>(places(t / c.n, 0).real()) - first_pivot, t % c.n));
      const auto [l, u] = support::lu_factors(a.at(i));
      return off(input, l, u) / d;
    }
    if (c.job.starts_with("svd"))
      return support::worse(
          support::residual(input, x.at(i), w.at(i), p.at(i)) / d,
          support::worse(orthogonality_error(x.at(i)), orthogonality_error(p.at(i))) / e);
    if (is("qr"))
      return off(input, support::lapack_q(a.at(i), w.at(i), c.n), upper_triangle(a.at(i))) / d;
    if (is("gemm")) return off(x.at(i), input, input) / d / frobenius_norm(input);
    if (is("cholesky"))
      return off(input, lower_triangle(a.at(i)), adjoint(lower_triangle(a.at(i)))) / d;
    if (is("eigh_values"))
      return largest_difference(w.at(i), support::lapack_eigenvalues(input)) / d;
    if (is("determinant") || is("slogdet") || is("rcond")) {
      const support::Wide least = support::lapack_singular_values(input).entries.back().real();
      return std::abs(ratio_to_lapack(i, input) - 1) * least / d;
    }
    const Dense result = in_place || substitutes() ? (has_b() ? b : a).at(i) : x.at(i);
    if (is("eigh"))
      return support::worse(support::residual(input, result, w.at(i), adjoint(result)) / d,
                            orthogonality_error(result) / e);
    if (is("polar"))
      return support::worse(off(input, result, p.at(i)) / d,
                            orthogonality_error(c.m < c.n ? adjoint(result) : result) / e);
    if (has_b()) return off(given_b.at(i), input, result) / d / frobenius_norm(result);
    return off(input, support::product(input, result), input) / d / frobenius_norm(result) /
           frobenius_norm(input);
  }

  [[nodiscard]] Trial trial(const std::function<void()>& run) const {
    Dense unmoved(pivots.view().extent_int(1), 1);
    for (int k = 0; k < unmoved.rows; ++k) unmoved(k, 0) = is("lstsq") ? 0 : k + first_pivot;
    const Problem own = *this;
    const auto restore = [own, unmoved] {
      own.a.copy_from(own.original);
      own.b.copy_from(own.given_b);
      own.pivots.fill({unmoved});
    };
    return {count, restore, run,
            [own] { return worst_of(own.count, [&](std::int64_t i) { return own.error_at(i); }); }};
  }
};

/// What the job must read and write, or 0 for one that arithmetic bounds.
inline std::size_t floor_bytes(const Case& c) {
  const std::size_t matrix = sizeof(double) * c.m * c.n;
  const std::size_t column = sizeof(double) * c.n;
  const std::size_t info = sizeof(kobalt::Info);
  if (c.job == "lu") return 2 * matrix + sizeof(int) * std::min(c.m, c.n) + info;
  if (c.job == "cholesky") return matrix + column + info;  // one triangle, each way
  if (c.job == "solve") return matrix + 2 * column + info;
  if (c.job == "qr") return 2 * matrix + column;
  return c.job == "gemm" ? 3 * matrix : 0;
}

/// The LAPACKE loops, and in a CUDA build the vendor's batched calls.
std::vector<Row> peer_rows(const Case& c);

}  // namespace perf::solvers
