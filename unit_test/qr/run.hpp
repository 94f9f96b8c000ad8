// Calling the QR routines in any configuration. The functors' results come back in LAPACK's
// conventions, so one judge serves all levels.
#pragma once

#include <kobalt/core/types.hpp>

#include "harness/config.hpp"

namespace test {

struct QrCall {
  bool pivoted = false;
  kobalt::RankOptions options{};  ///< a functor stops at the rank if `rcond` is negative
  int missing_work = 0;
};

struct QrResult {
  Dense qr, tau, columns;
  kobalt::Info info;
};
using QrResults = std::vector<QrResult>;

/// Forms Q in the shape of the targets, or applies it to them.
struct QCall {
  bool form = false;
  kobalt::Side side = kobalt::Side::left;
  kobalt::Op op = kobalt::Op::none;
  bool as_vector = false;  ///< the targets are columns, and are passed with rank 1
};

template <class T, class B = Build<>>
QrResults run_qr_as(const Config& config, const Matrices& a, const QrCall& call);
template <class T, class B = Build<>>
Matrices run_q_as(const Config& config, const Matrices& qr, const Matrices& tau,
                  const Matrices& targets, const QCall& call);

QrResults run_qr(const Config& config, const Matrices& a, const QrCall& call = {});
Matrices run_q(const Config& config, const Matrices& qr, const Matrices& tau, const Matrices& c,
               const QCall& call);
testing::AssertionResult is_qr(const QrResult& result, const Dense& a, ScalarKind kind,
                               bool pivoted);
/// Runs both factorisations, and judges each result.
void expect_qr(const Config& config, const Matrices& a);

}  // namespace test
