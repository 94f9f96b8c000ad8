// Calling the SVD in any configuration, and judging what comes back.
#pragma once

#include <kobalt/core/types.hpp>

#include "harness/config.hpp"

namespace test {

enum class Factor : std::uint8_t { none, thin, full };

struct SvdCall {
  Factor u = Factor::thin;  ///< the functors make both factors full, unless both are `none`
  Factor vh = Factor::thin;
  kobalt::IterationOptions options{};  ///< for a functor: `tol`, and `max_iters` unless 0
  bool overwrite = false;
  int missing_work = 0;  ///< scalars less than the call needs
  bool graded = false;   ///< `svd_graded`; in a kernel, always with both factors
};

struct SvdResult {
  Dense u, s, vh;
  kobalt::Info info;
};
using SvdResults = std::vector<SvdResult>;

/// Also checks that the input is left alone, and the memory around every operand.
SvdResults run_svd(const Config& config, const Matrices& a, const SvdCall& call = {});
template <class T, class B = Build<>>
SvdResults run_svd_as(const Config& config, const Matrices& a, const SvdCall& call);

/// Whether the result is a success within the promised bounds, with `slack` added to e.
testing::AssertionResult is_svd(const SvdResult& result, const Dense& a, ScalarKind kind,
                                const Dense& values, double slack = 0);
testing::AssertionResult is_reported_non_finite(const SvdResult& result);
bool same_bits(const SvdResult& a, const SvdResult& b);

/// Runs the call, and holds each result against LAPACK's singular values.
void expect_svd(const Config& config, const Matrices& a, const SvdCall& call = {},
                double slack = 0);

}  // namespace test
