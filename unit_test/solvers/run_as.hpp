// The solvers' calls at Kobalt's own levels, for run.cpp and the variants to instantiate.
#pragma once

#include <kobalt/kobalt.hpp>

#include "harness/launch.hpp"
#include "harness/packs.hpp"
#include "solvers/run.hpp"

namespace test {

/// The routines that share a kernel. A GPU's compiler takes several times as long over one kernel
/// with them all.
enum class Kin : std::uint8_t { factors, systems, measures, fits, after_svd, eigenproblems };

template <class T, int Side>
struct SolverOperands {
  AnyView<T***> all_a, all_b, all_x, all_p;
  AnyView<RealOf<T>**> all_w;
  AnyView<PivotOf<T>**> all_pivots;
  AnyView<T**> all_work;
  AnyView<InfoOf<T>*> info;
  SolverCall call;

  KOKKOS_FUNCTION static AnyView<T**> columns(const AnyView<T***>& x) {
    return AnyView<T**>(x.data(),
                        Kokkos::LayoutStride(x.extent(0), x.stride(0), x.extent(1), x.stride(1)));
  }

  template <class Space>
  void batch(const Space& space) const {
    using enum Routine;
    const auto with_sides = [&](const auto& f) {
      call.as_vectors ? f(columns(all_b), columns(all_x)) : f(all_b, all_x);
    };
    with_sides([&](const auto& b, const auto& x) {
      const auto triangular = [&](const auto& a) {
        kobalt::trsm(space, call.side, call.triangle, call.diagonal, trsm_alpha, a, x);
      };
      if (call.routine == lu_solve) kobalt::lu_solve(space, call.op(), all_a, all_pivots, x);
      if (call.routine == cholesky_solve) kobalt::cholesky_solve(space, all_a, x);
      if (call.routine == trsm) with_flip(call.flip, all_a, triangular);
      if (call.routine == solve) kobalt::solve(space, all_a, b, x, info, call.solve);
      if (call.routine == lstsq) kobalt::lstsq(space, all_a, b, x, info, call.rank);
    });
    const AnyView<T*> d(all_x.data(), Kokkos::LayoutStride(all_x.extent(0), all_x.stride(0)));
    if (call.routine == lu) kobalt::lu(space, all_a, all_pivots, info);
    if (call.routine == cholesky) kobalt::cholesky(space, all_a, info);
    if (call.routine == inverse) kobalt::inverse(space, all_a, all_x, info, call.solve);
    if (call.routine == determinant) kobalt::determinant(space, all_a, d, info);
    const AnyView<RealOf<T>*> real(all_w.data(),
                                   Kokkos::LayoutStride(all_w.extent(0), all_w.stride(0)));
    if (call.routine == slogdet) kobalt::slogdet(space, all_a, d, real, info);
    if (call.routine == rcond) kobalt::rcond(space, all_a, real, info);
    if (call.routine == pinv) kobalt::pinv(space, all_a, all_x, info, call.rank);
    if (call.routine == polar) kobalt::polar(space, all_a, all_x, all_p, info, call.polar);
    if (call.routine == eigh) kobalt::eigh(space, all_a, all_w, all_x, info, call.iteration);
    if (call.routine == eigh_values) kobalt::eigh_values(space, all_a, all_w, info, call.iteration);
  }

  template <Kin K, class Caller>
  KOKKOS_FUNCTION InfoOf<T> one(const Caller& caller, int i) const {
    using enum Routine;
    const auto a = with_side<Side>(slice_at(all_a, i));
    [[maybe_unused]] const auto b = slice_at(all_b, i);
    const auto x = slice_at(all_x, i);
    [[maybe_unused]] const auto b_vector = slice_at(columns(all_b), i);
    [[maybe_unused]] const auto x_vector = slice_at(columns(all_x), i);
    [[maybe_unused]] const auto work = slice_at(all_work, i);
    if constexpr (K == Kin::factors) {
      if (call.routine == lu) return kobalt::lu(caller, a, slice_at(all_pivots, i));
      if (call.routine == cholesky) return kobalt::cholesky(caller, a);
      call.as_vectors ? substitute(caller, i, a, x_vector) : substitute(caller, i, a, x);
      return kobalt::Info{};
    } else if constexpr (K == Kin::systems) {
      if (call.routine == inverse) return kobalt::inverse(caller, a, x, work, call.solve);
      return call.as_vectors
                 ? kobalt::solve(caller, kobalt::overwrite(a), b_vector, x_vector, work, call.solve)
                 : kobalt::solve(caller, a, b, x, work, call.solve);
    } else if constexpr (K == Kin::measures) {
      if (call.routine == determinant) return kobalt::determinant(caller, a, x(0, 0), work);
      return call.routine == slogdet ? kobalt::slogdet(caller, a, x(0, 0), all_w(i, 0), work)
                                     : kobalt::rcond(caller, a, all_w(i, 0), work);
    } else if constexpr (K == Kin::fits) {
      return call.as_vectors ? kobalt::lstsq(caller, a, b_vector, x_vector, work, call.rank)
                             : kobalt::lstsq(caller, a, b, x, work, call.rank);
    } else if constexpr (K == Kin::after_svd) {
      return call.routine == pinv
                 ? kobalt::pinv(caller, a, x, work, call.rank)
                 : kobalt::polar(caller, a, x, slice_at(all_p, i), work, call.polar);
    } else {
      const auto w = slice_at(all_w, i);
      return call.routine == eigh ? kobalt::eigh(caller, a, w, x, work, call.iteration)
                                  : kobalt::eigh_values(caller, a, w, work, call.iteration);
    }
  }

  template <class Caller, class A, class X>
  KOKKOS_FUNCTION void substitute(const Caller& caller, int i, const A& a, const X& x) const {
    const auto triangular = [&](const auto& factor) {
      kobalt::trsm(caller, call.side, call.triangle, call.diagonal, double{trsm_alpha}, factor, x);
    };
    if (call.routine == Routine::lu_solve)
      kobalt::lu_solve(caller, call.op(), a, slice_at(all_pivots, i), x);
    if (call.routine == Routine::cholesky_solve) kobalt::cholesky_solve(caller, a, x);
    if (call.routine == Routine::trsm)
      call.flip == Flip::none ? triangular(a) : triangular(kobalt::adjoint(a));
  }
};

template <Kin K, class Operands>
struct SolverKernel {
  Operands operands;

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int i) const {
    record(caller, operands.info(i), operands.template one<K>(caller, i));
  }
};

/// `launch(the kernel that has the call's routine)`.
template <class Operands, class Launch>
void with_solver_kernel(const Operands& operands, const Launch& launch) {
  const Routine routine = operands.call.routine;
  if (routine < Routine::solve) return launch(SolverKernel<Kin::factors, Operands>{operands});
  if (routine < Routine::determinant) return launch(SolverKernel<Kin::systems, Operands>{operands});
  if (routine < Routine::lstsq) return launch(SolverKernel<Kin::measures, Operands>{operands});
  if (routine < Routine::pinv) return launch(SolverKernel<Kin::fits, Operands>{operands});
  if (routine < Routine::eigh) return launch(SolverKernel<Kin::after_svd, Operands>{operands});
  launch(SolverKernel<Kin::eigenproblems, Operands>{operands});
}

/// The shape of X, and the scalars of work.
template <class T>
std::pair<kobalt::Shape, std::size_t> sizes_for(const SolverCall& call, int m, int n,
                                                const Dense& b) {
  switch (call.routine) {
    case Routine::solve:
      return {{n, b.cols}, call.as_vectors ? 0 : kobalt::solve_workspace<T>(m, n, b.cols)};
    case Routine::inverse:
      return {{n, n}, kobalt::inverse_workspace<T>(m, n)};
    case Routine::determinant:
      return {{1, 1}, kobalt::determinant_workspace<T>(m, n)};
    case Routine::slogdet:
      return {{1, 1}, kobalt::slogdet_workspace<T>(m, n)};
    case Routine::rcond:
      return {{0, 0}, kobalt::rcond_workspace<T>(m, n)};
    case Routine::lstsq:
      return {{n, b.cols}, kobalt::lstsq_workspace<T>(m, n, b.cols)};
    case Routine::pinv:
      return {{n, m}, kobalt::pinv_workspace<T>(m, n)};
    case Routine::polar:
      return {{m, n}, kobalt::polar_workspace<T>(m, n)};
    case Routine::eigh:
      return {{n, n}, kobalt::eigh_workspace<T>(m, n)};
    case Routine::eigh_values:
      return {{0, 0}, kobalt::eigh_values_workspace<T>(m, n)};
    default:
      return {{b.rows, b.cols}, 0};
  }
}

template <class T>
AnyView<T***> top_rows(const AnyView<T***>& x, int rows) {
  return AnyView<T***>(x.data(), Kokkos::LayoutStride(x.extent(0), x.stride(0), rows, x.stride(1),
                                                      x.extent(2), x.stride(2)));
}

template <class T, class B>
SolverResults run_solver_as(const Config& config, const SolverInputs& inputs,
                            const SolverCall& call) {
  const int count = static_cast<int>(inputs.a.size());
  const int m = inputs.a.at(0).rows;
  const int n = inputs.a.at(0).cols;
  const Dense first_b = inputs.b.empty() ? Dense() : inputs.b[0];
  const auto [shape, need] = sizes_for<T>(call, m, n, first_b);
  const bool in_b = call.substitutes() || (call.aliased && !inputs.b.empty());
  const bool in_a = call.aliased && !in_b;
  const bool one_real = call.routine == Routine::slogdet || call.routine == Routine::rcond;
  const int reals = call.routine >= Routine::eigh ? n : static_cast<int>(one_real);

  const Guarded<T> a(config, inputs.a);
  const Guarded<T> b(config, inputs.b, std::max(first_b.rows, in_b ? shape.rows : 0), first_b.cols);
  const Guarded<T> own_x(config, count, shape.rows, shape.cols);
  const Guarded<T>& x = in_b ? b : (in_a ? a : own_x);
  const Guarded<T> p(config, count, call.routine == Routine::polar ? n : 0, n);
  const Guarded<RealOf<T>> w(config, count, reals, 1);
  const Guarded<PivotOf<T>> pivots =
      inputs.pivots.empty()
          ? Guarded<PivotOf<T>>(config, count, call.routine == Routine::lu ? std::min(m, n) : 0, 1)
          : Guarded<PivotOf<T>>(config, inputs.pivots);
  const Guarded<T> work(config, count,
                        config.is_batch() ? 0 : static_cast<int>(need) - call.missing_work, 1);
  const GuardedList<InfoOf<T>> info(config, count);
  const SolverOperands<T, B::side> operands{a.view(),
                                            top_rows(b.view(), first_b.rows),
                                            top_rows(x.view(), shape.rows),
                                            p.view(),
                                            w.vectors(),
                                            pivots.vectors(),
                                            work.vectors(),
                                            info.view(),
                                            call};
  if (!config.is_batch()) {
    with_solver_kernel(operands, [&](const auto& kernel) {
      each_matrix<B>(config, operands.info.extent_int(0), m + 2 * n, kernel);
    });
  } else if constexpr (B::plain) {
    with_space(config, [&](const auto& space) { operands.batch(space); });
  }

  static_cast<void>(work.download());
  const std::array<Matrices, 5> read{a.read(), b.read(), p.read(), w.read(), pivots.read()};
  const auto solutions = top_rows(x.download(), shape.rows);
  const bool keeps_a = !in_a && call.routine != Routine::lu && call.routine != Routine::cholesky &&
                       !(call.routine == Routine::solve && call.as_vectors && !config.is_batch());
  SolverResults results;
  for (const kobalt::Info& outcome : info.read()) {
    const auto i = std::ssize(results);
    EXPECT_TRUE(!keeps_a || same_bits(read[0][i], inputs.a[i])) << "A was changed";
    EXPECT_TRUE(in_b || inputs.b.empty() || same_bits(read[1][i], inputs.b[i])) << "B was changed";
    results.push_back({read[0][i], support::dense_at(solutions, i), read[2][i], read[3][i],
                       read[4][i], call.substitutes() ? kobalt::Info{{}, 0, -1} : outcome});
  }
  return results;
}

}  // namespace test
