// The lanes of a Team form share their barriers. A GPU may hang unless they all meet the same ones
// in the code, whatever their data: equally many is not enough. This file is not optimised, since a
// host's compiler would copy barriers into both sides of a branch.
#include "functors/batches.hpp"
//
#include <execinfo.h>

#include <set>

#include "harness/cases.hpp"

namespace test::functors::drop_in {
namespace {

/// For each barrier, the chain of calls that led to it.
using BarrierTrace = std::vector<std::vector<void*>>;

/// One thread of a Team form.
struct TracesBarriers : Shuffled {
  static constexpr bool shares_barriers = true;
  BarrierTrace* trace;

  void sync() const {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    std::vector<void*>& chain = trace->emplace_back(64);
    chain.resize(backtrace(chain.data(), static_cast<int>(chain.size())));
  }
  static kobalt::impl::Thread inner() { return {}; }
};

constexpr int n = 7;
const Config host{ScalarKind::float64, Level::host_batch};

/// Two plain ones, hard matrices, each rank, and a pivot outside its range.
Problems hard_problems(const std::string& name) {
  const support::FunctorCase rules = support::functor_case(name);
  Problems all{rules.inputs(host.kind, n, 1), rules.inputs(host.kind, n, 2)};
  support::FunctorOperands in = all[0];
  Matrices hard = hard_matrices(host.kind, in['a'].rows, n, 1);
  hard.push_back(poisoned(hard[0], host.kind)[0]);
  for (const Dense& a : hard) {
    in['a'] = a;
    in['d'] = support::corner(a, a.rows, 1);
    in['d'].entries.resize(in['d'].rows = n);
    if (name == "solveutv") in.rank = (in.rank + 1) % (n + 1);
    all.push_back(in);
  }
  if (name.starts_with("laswp") || name.starts_with("applypivot") || name == "solveutv") {
    in = all[0];
    in['p'](2, 0) = n + 2;
    all.push_back(in);
  }
  return all;
}

TEST(FunctorBarriers, DependOnNoValue) {
  calls::Calls<1, false>::each([]<class Call>(Call /*call*/) {
    std::set<BarrierTrace> traces;
    for (const support::FunctorOperands& in : hard_problems(std::string(Call::name))) {
      BarrierTrace trace;
      with_batches<double>(host, {in}, [&](const Batches<double>& all) {
        auto operands = all.at(0);
        Call::invoke(TracesBarriers{{}, &trace}, operands);
      });
      traces.insert(trace);
    }
    EXPECT_EQ(traces.size(), 1U) << Call::name;
  });
}

TEST(FunctorBarriers, DependOnNoScalarArgument) {
  using namespace kobalt::impl;
  const Matrices all = hard_matrices(host.kind, n, n, 1);
  const Guarded<double> a(host, all), b(host, all);
  using Lu = LuFunctor<tags::Algo::LU::Unblocked, tags::Mode::Team, TracesBarriers>;
  using Trsv = TrsvFunctor<tags::Uplo::Upper, tags::Trans::NoTranspose, tags::Diag::NonUnit,
                           tags::Mode::Team, TracesBarriers>;
  std::set<BarrierTrace> traces;
  for (int i = 0; i < std::ssize(all); ++i) {
    BarrierTrace trace;
    const TracesBarriers worker{{}, &trace};
    const double factor = i % 3;
    const auto matrix = Kokkos::subview(a.view(), i, Kokkos::ALL, Kokkos::ALL);
    Lu::invoke(worker, matrix, factor);
    Trsv::invoke(worker, factor, matrix, Kokkos::subview(b.view(), i, Kokkos::ALL, 0));
    traces.insert(trace);
  }
  EXPECT_EQ(traces.size(), 1U);
  EXPECT_GT(std::ssize(*traces.begin()), n);
}

}  // namespace
}  // namespace test::functors::drop_in
