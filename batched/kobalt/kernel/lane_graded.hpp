// The sweeps of the graded SVD in the registers of a group of lanes. Each lane holds a row of x and
// a column of u, and meets every other in a round-robin tournament.
#pragma once

#include "kobalt/algorithm/graded_svd.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T, Lanes G>
class LaneGradedRows {
  static constexpr int width = G::width;
  using R = Real<T>;

 public:
  KOBALT_LANE LaneGradedRows(const G& group, const GradedRows<T>& rows)
      : group_(group), rows_(rows), n_(rows.x.rows), has_row_(group.lane() < n_) {}

  KOBALT_LANE Outcome<T> orthogonalise(const Stopping& stopping) {
    const int own = group_.lane();
    exponent_ = has_row_ ? rows_.exponents[own] : 0;
    each<width>([&](int j) {
      x_[j] = has_row_ && j < n_ ? rows_.x(own, j) : T(0);
      u_[j] = has_row_ && j < rows_.u.rows ? rows_.u(j, own) : T(0);
    });
    const int rounds = (n_ - 1) | 1;
    const GradedThresholds<T> thresholds(stopping, n_);
    int sweeps = 0;
    bool active = n_ > 0;
    for (int sweep = 0;
         std::int64_t{sweep} * n_ < stopping.max_steps && group_.any_together(active); ++sweep) {
      sweeps += static_cast<int>(active);
      bool unsettled = false;
      KOBALT_NO_UNROLL
      for (int round = 0; round < rounds; ++round)
        unsettled = meet(partner(round, rounds), active, thresholds) || unsettled;
      active = group_.any(unsettled);
    }
    each<width>([&](int j) {
      if (has_row_ && j < n_) rows_.x(own, j) = x_[j];
      if (has_row_ && j < rows_.u.rows) rows_.u(j, own) = u_[j];
    });
    group_.sync();
    return {sweeps, !active, true};
  }

 private:
  /// An odd number of lanes stand in a ring, and each meets its mirror image about lane `round`.
  /// That one meets the first lane outside the ring.
  KOBALT_LANE int partner(int round, int ring) const {
    const int own = group_.lane();
    if (own >= ring) return own == ring ? round : own;
    const int image = 2 * round - own;
    return own == round ? ring : image + (image < 0 ? ring : (image < ring ? 0 : -ring));
  }

  /// Both lanes find the rotation, from the same numbers, and each applies its half.
  KOBALT_LANE bool meet(int other, bool active, const GradedThresholds<T>& thresholds) {
    const bool first = group_.lane() < other;
    T theirs[width];
    R norms2[2] = {};
    T sums[2] = {};
    each<width>([&](int j) {
      theirs[j] = group_.from(other, x_[j]);
      norms2[j % 2] = add_abs2(x_[j], norms2[j % 2]);
      sums[j % 2] = mul_add(conjugate(x_[j]), theirs[j], sums[j % 2]);
    });
    const R own2 = norms2[0] + norms2[1];
    const R their2 = group_.from(other, own2);
    T overlap = sums[0] + sums[1];
    if constexpr (ComplexNumber<T>) overlap = group_.from(smaller(group_.lane(), other), overlap);
    const int lead = exponent_ - group_.from(other, exponent_);
    const GradedRotation<T> rotation({first ? own2 : their2, first ? their2 : own2, overlap},
                                     first ? lead : -lead, active, thresholds);
    if (group_.any_together(rotation.needed)) {
      const auto [c, s] = rotation.plain;
      const T on_x = first ? rotation.to_x : rotation.to_y;
      const T on_u = first ? s : -conjugate(s);
      const auto turn = [&, c = c](T& own, const T& weight, const T& gained) {
        own = rotation.needed ? mul_add(weight, gained, c * own) : own;
      };
      each<width>([&](int j) { turn(x_[j], on_x, theirs[j]); });
      if (!rows_.u.empty())
        each<width>([&](int j) { turn(u_[j], on_u, group_.from(other, u_[j])); });
    }
    return rotation.unsettled;
  }

  G group_;
  GradedRows<T> rows_;
  int n_;
  bool has_row_;
  int exponent_ = 0;
  T x_[width];
  T u_[width];
};

template <Lanes G, Scalar T>
  requires(G::width >= 4 && sizeof(T) * G::width <= 256)
KOBALT_LANE Outcome<T> orthogonalise_rows(const LaneWorker<G>& worker, const GradedRows<T>& rows,
                                          const Stopping& stopping) {
  if (larger(rows.x.rows, rows.u.rows) > G::width) return sweep_rows(worker, rows, stopping);
  return LaneGradedRows<T, G>(worker.group, rows).orthogonalise(stopping);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
