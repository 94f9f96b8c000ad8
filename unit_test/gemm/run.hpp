// Calling GEMM in any configuration.
#pragma once

#include "harness/config.hpp"

namespace test {

struct GemmCall {
  Complex alpha = 1;
  Complex beta = 0;
  /// In a kernel the tests instantiate only (none, none) and (adjoint, transposed).
  Flip a = Flip::none;
  Flip b = Flip::none;
  bool as_vectors = false;  ///< B and C are columns, and are passed with one rank less
};

/// The operands as they are stored. At the batch level, a or b may hold one matrix.
struct GemmOperands {
  Matrices a, b, c;
};

using GemmRunner = Matrices(const Config&, const GemmOperands&, const GemmCall&);

/// `In` is the type of A and B.
template <class In, class B = Build<>>
Matrices run_gemm_as(const Config& config, const GemmOperands& operands, const GemmCall& call);

}  // namespace test
