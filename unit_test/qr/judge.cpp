// Calling the QR routines, and judging them through LAPACK's own reading of the reflectors.
#include <kobalt/summary.hpp>
#include <set>

#include "harness/replay.hpp"
#include "harness/variant.hpp"
#include "harness/verdict.hpp"
#include "qr/run.hpp"
#include "support/lapack.hpp"
#include "support/views.hpp"

namespace test {

using kobalt::Status;
using support::lapack_q;
using testing::AssertionFailure;

QrResults run_qr(const Config& config, const Matrices& a, const QrCall& call) {
  announce(call.pivoted ? "qr_pivoted" : "qr", config, a);
  show("A", a, config.kind);
  QrResults results = config.is_variant() ? variant_of(config).qr(config, a, call)
                                          : support::with_scalar(config.kind, [&]<class T>(T) {
                                              return run_qr_as<T>(config, a, call);
                                            });
  show("QR", results, &QrResult::qr, config.kind);
  show("tau", results, &QrResult::tau, config.kind);
  show("columns", results, &QrResult::columns, ScalarKind::float64);
  return results;
}

Matrices run_q(const Config& config, const Matrices& qr, const Matrices& tau, const Matrices& c,
               const QCall& call) {
  if (config.is_variant()) return variant_of(config).q(config, qr, tau, c, call);
  return support::with_scalar(config.kind,
                              [&]<class T>(T) { return run_q_as<T>(config, qr, tau, c, call); });
}

testing::AssertionResult is_qr(const QrResult& result, const Dense& a, ScalarKind kind,
                               bool pivoted) {
  const int k = std::min(a.rows, a.cols);
  const auto [e, d] = support::bounds_for(a, kind);
  std::set<double> distinct;
  for (const Complex j : result.columns.entries) distinct.insert(j.real());
  if (result.info.status != Status::success) return AssertionFailure() << result.info.status;
  if (std::ssize(distinct) != a.cols) return AssertionFailure() << "a column is repeated";
  const Dense q = lapack_q(result.qr, result.tau, k);
  const Dense r = upper_triangle(result.qr);
  Verdict verdict;
  verdict.product("Q R", with_columns(a, result.columns), q, r, d).orthonormal("Q", q, e);
  if (!verdict.result()) return verdict.result();
  // Each pivot was the longest column left, as far as norms with half their digits can tell.
  for (int j = 0; j < a.cols; ++j) {
    Wide length2 = 0;
    for (int i = std::min(j, k - 1); i >= 0; --i) {
      if (r(i, i).imag() != 0) return AssertionFailure() << "R's diagonal is not real";
      length2 += std::norm(std::complex<Wide>(r(i, j)));
      if (pivoted && std::sqrt(length2) > std::abs(r(i, i).real()) * (1 + std::sqrt(e)) + d) {
        return AssertionFailure() << "column " << j << " was longer than pivot " << i;
      }
    }
  }
  return testing::AssertionSuccess();
}

void expect_qr(const Config& config, const Matrices& a) {
  for (const bool pivoted : {false, true}) {
    const Case one;
    if (!one.wanted()) continue;
    const QrResults results = run_qr(config, a, {pivoted});
    for (std::size_t b = 0; b < a.size(); ++b) {
      EXPECT_TRUE(is_qr(results[b], a[b], config.kind, pivoted)) << "matrix " << b;
    }
  }
}

}  // namespace test
