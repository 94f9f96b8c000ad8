#include <kobalt/summary.hpp>

#include "harness/replay.hpp"
#include "harness/variant.hpp"
#include "harness/verdict.hpp"
#include "support/lapack.hpp"
#include "support/views.hpp"
#include "svd/run.hpp"

namespace test {

using testing::AssertionFailure;
using testing::AssertionResult;

SvdResults run_svd(const Config& config, const Matrices& a, const SvdCall& call) {
  announce(call.graded ? "svd_graded" : "svd", config, a);
  show("A", a, config.kind);
  SvdResults results = config.is_variant() ? variant_of(config).svd(config, a, call)
                                           : support::with_scalar(config.kind, [&]<class T>(T) {
                                               return run_svd_as<T>(config, a, call);
                                             });
  show("U", results, &SvdResult::u, config.kind);
  show("S", results, &SvdResult::s, config.kind);
  show("Vh", results, &SvdResult::vh, config.kind);
  return results;
}

AssertionResult is_svd(const SvdResult& result, const Dense& a, ScalarKind kind,
                       const Dense& values, double slack) {
  const auto& [u, s, vh, info] = result;
  if (info.status != kobalt::Status::success || info.rank != -1 || info.sweeps < 0) {
    return AssertionFailure() << info.status << ", " << info.sweeps << " sweeps, rank "
                              << info.rank;
  }
  for (int i = 0; i < s.rows; ++i) {
    if (std::signbit(s(i, 0).real()) || (i > 0 && s(i, 0).real() > s(i - 1, 0).real())) {
      return AssertionFailure() << "value " << i << " is negative or out of order";
    }
  }
  support::Bounds bounds = support::bounds_for(a, kind);
  bounds.e += slack;
  bounds.d += slack * support::frobenius_norm(a);

  Verdict verdict;
  verdict.near("S", s, values, bounds.d)
      .orthonormal("U", u, bounds.e)
      .orthonormal("V", adjoint(vh), bounds.e);
  // With one side alone, the other is what A makes of it, and must have the lengths S.
  const auto one_side = [&](const Dense& q, const Dense& matrix) {
    int exponent = 0;
    std::frexp(largest_part(matrix), &exponent);
    const Dense image = support::product(adjoint(q), scaled(matrix, -exponent));
    for (int i = 0; i < image.rows; ++i) {
      Wide length2 = 0;
      for (int j = 0; j < image.cols; ++j) length2 += std::norm(image(i, j));
      const Wide expected = i < s.rows ? s(i, 0).real() : 0;
      verdict.at_most("the image of singular vector " + std::to_string(i),
                      std::abs(std::ldexp(std::sqrt(length2), exponent) - expected), bounds.d);
    }
  };
  if (u.rows > 0 && vh.cols > 0) {
    verdict.factors("U S Vh", a, u, s, vh, bounds.d);
  } else if (u.rows > 0) {
    one_side(u, a);
  } else if (vh.cols > 0) {
    one_side(adjoint(vh), adjoint(a));
  }
  return verdict.result();
}

AssertionResult is_reported_non_finite(const SvdResult& result) {
  if (result.info.status != kobalt::Status::non_finite)
    return AssertionFailure() << result.info.status;
  if (all_nan(result.u) && all_nan(result.s) && all_nan(result.vh))
    return testing::AssertionSuccess();
  return AssertionFailure() << "an output is not NaN";
}

bool same_bits(const SvdResult& a, const SvdResult& b) {
  return same_bits(a.u, b.u) && same_bits(a.s, b.s) && same_bits(a.vh, b.vh) &&
         a.info.status == b.info.status && a.info.sweeps == b.info.sweeps;
}

void expect_svd(const Config& config, const Matrices& a, const SvdCall& call, double slack) {
  const Case one;
  if (!one.wanted()) return;
  const SvdResults results = run_svd(config, a, call);
  ASSERT_EQ(results.size(), a.size());
  for (std::size_t b = 0; b < a.size(); ++b) {
    EXPECT_TRUE(is_svd(results[b], a[b], config.kind, support::lapack_singular_values(a[b]), slack))
        << "matrix " << b;
  }
}

}  // namespace test
