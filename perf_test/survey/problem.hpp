// A cell's batches in memory, for Kobalt or for a peer.
#pragma once

#include <memory>

#include "../operands.hpp"
#include "cell.hpp"

namespace perf::survey {

/// The problems that a batch repeats: too many for a branch predictor to learn.
using Samples = std::shared_ptr<const std::vector<Operands>>;

inline Samples draw_samples(const Cell& c) {
  const auto distinct = static_cast<std::int64_t>(std::clamp(
                            2e5 / c.m / c.n / std::max(std::min(c.m, c.n), c.sides), 2.0, 1024.0)) |
                        1;
  support::Sampler sampler(c.kind, 1);
  std::vector<Operands> samples(std::min(distinct, c.count));
  for (Operands& sample : samples) sample = draw_operands(c, sampler);
  return std::make_shared<const std::vector<Operands>>(std::move(samples));
}

template <class T>
struct Problem {
  using R = support::RealOf<T>;
  Cell c;
  Samples samples;
  Order order;
  /// LAPACK's and the vendors' pivots count from 1.
  int first_pivot = order == Order::columns ? 1 : 0;
  Operand<T> given_a = made<T>(&Operands::a), given_b = made<T>(&Operands::b);
  Operand<T> a = made<T>(&Operands::a), b = made<T>(&Operands::b);
  Operand<T> x = made<T>(&Operands::x), y = made<T>(&Operands::y);
  Operand<R> w = made<R>(&Operands::w);
  Operand<int> pivots = made<int>(&Operands::pivots);
  Operand<Kokkos::complex<R>> values = made<Kokkos::complex<R>>(&Operands::values);
  Operand<Kokkos::complex<R>> vectors = made<Kokkos::complex<R>>(&Operands::vectors);

  /// `as_kobalt` moves results to where Kobalt has them.
  [[nodiscard]] Trial trial(const std::function<void()>& run,
                            const std::function<void(Operands&)>& as_kobalt = {}) const {
    const auto restore = [p = *this] {
      p.a.copy_from(p.given_a);
      p.b.copy_from(p.given_b);
    };
    const auto error = [p = *this, as_kobalt] {
      double worst = 0;
      for (const std::int64_t i : {std::int64_t{0}, p.c.count - 1}) {
        Operands found{p.a.at(i), p.b.at(i),      p.x.at(i),      p.y.at(i),
                       p.w.at(i), p.pivots.at(i), p.values.at(i), p.vectors.at(i)};
        for (support::Complex& pivot : found.pivots.entries) pivot -= p.first_pivot;
        if (as_kobalt) as_kobalt(found);
        const double own = error_of(p.c, p.samples->at(i % p.samples->size()), found);
        if (!(own <= worst) && worst == worst) worst = own;
        if (p.c.count == 1) break;
      }
      return worst;
    };
    return {c.count, restore, run, error};
  }

  template <class E>
  [[nodiscard]] Operand<E> made(Dense Operands::* which) const {
    std::vector<Dense> all;
    for (const Operands& sample : *samples) {
      for (support::Complex& entry : all.emplace_back(sample.*which).entries)
        entry += std::is_integral_v<E> ? first_pivot : 0;
    }
    const bool by_diagonals =
        c.form == Form::tridiagonal && which == &Operands::a && order == Order::columns;
    const Operand<E> operand(c.count, all[0].rows, all[0].cols,
                             by_diagonals ? Order::right : order);
    if (std::is_integral_v<E> || largest_part(all[0]) > 0) operand.fill(all);
    return operand;
  }
};

}  // namespace perf::survey
