// The sweeps of graded_jacobi.hpp in the registers of a group of lanes. Each lane holds a row of x
// and a column of u, and meets every other in a round-robin tournament.
#pragma once

#include "kobalt/algorithm/graded_jacobi.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T, class Weights, Lanes G>
class LaneGradedRows {
  static constexpr int width = G::width;
  static constexpr int u_rows = Weights::has_signs ? 0 : width;
  using R = Real<T>;
  using Weight = std::remove_cvref_t<decltype(std::declval<Weights>()[0])>;

 public:
  KOBALT_LANE LaneGradedRows(const G& group, const GradedRows<T, Weights>& rows)
      : group_(group), rows_(rows), n_(rows.x.rows), has_row_(group.lane() < n_) {}

  KOBALT_LANE Result<T> orthogonalise(const Stopping& stopping) {
    const int own = group_.lane();
    if (has_row_) weight_ = rows_.weights[own];
    each<width>([&](int j) { x_[j] = has_row_ && j < n_ ? rows_.x(own, j) : T(0); });
    each<u_rows>([&](int j) { u_[j] = has_row_ && j < rows_.u.rows ? rows_.u(j, own) : T(0); });
    const int rounds = (n_ - 1) | 1;
    int sweeps = 0;
    bool active = n_ > 0;
    for (int sweep = 0;
         std::int64_t{sweep} * n_ < stopping.max_steps && group_.any_together(active); ++sweep) {
      sweeps += static_cast<int>(active);
      const GradedThresholds<T> thresholds(stopping, n_, sweep);
      bool unsettled = false;
      length2_ = 0;
      each<width>([&](int j) { length2_ = add_abs2(x_[j], length2_); });
      KOBALT_NO_UNROLL
      for (int round = 0; round < rounds; ++round)
        unsettled = meet(partner(round, rounds), active, thresholds) || unsettled;
      active = group_.any(unsettled);
    }
    // A rotation by no angle, made for a neighbour's sake, may change the sign of a zero. The sums
    // make every zero positive.
    each<width>([&](int j) {
      if (has_row_ && j < n_) rows_.x(own, j) = x_[j] + T(0);
    });
    each<u_rows>([&](int j) {
      if (has_row_ && j < rows_.u.rows) rows_.u(j, own) = u_[j] + T(0);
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
    T sums[2] = {};
    each<width>([&](int j) {
      theirs[j] = group_.from(other, x_[j]);
      sums[j % 2] = mul_add(conjugate(x_[j]), theirs[j], sums[j % 2]);
    });
    const R their2 = group_.from(other, length2_);
    ColumnPair<T> pair{first ? length2_ : their2, first ? their2 : length2_, sums[0] + sums[1]};
    if constexpr (ComplexNumber<T>) pair.xy = group_.from(smaller(group_.lane(), other), pair.xy);
    const Weight their_weight = group_.from(other, weight_);
    const GradedRotation<T> rotation = rotate_graded<Weights::has_signs>(
        pair, Weights::compare(first ? weight_ : their_weight, first ? their_weight : weight_),
        active, thresholds);
    length2_ = first ? pair.xx : pair.yy;
    if (group_.any_together(rotation.needed)) {
      const R c = rotation.plain.c;
      const T on_x = first ? rotation.to_x : rotation.to_y;
      const T on_u = first ? rotation.plain.s : -conjugate(rotation.plain.s);
      each<width>([&](int j) { x_[j] = mul_add(on_x, theirs[j], c * x_[j]); });
      if (!rows_.u.empty())
        each<u_rows>([&](int j) { u_[j] = mul_add(on_u, group_.from(other, u_[j]), c * u_[j]); });
    }
    return rotation.unsettled;
  }

  G group_;
  GradedRows<T, Weights> rows_;
  int n_;
  bool has_row_;
  Weight weight_ = 0;
  R length2_ = 0;
  T x_[width];
  T u_[larger(u_rows, 1)];
};

template <Lanes G, Scalar T, class Weights>
  requires(G::width >= 4 && sizeof(T) * G::width <= 256)
KOBALT_LANE Result<T> orthogonalise_rows(const LaneWorker<G>& worker,
                                         const GradedRows<T, Weights>& rows,
                                         const Stopping& stopping) {
  if (larger(rows.x.rows, rows.u.rows) > G::width) return sweep_rows(worker, rows, stopping);
  return LaneGradedRows<T, Weights, G>(worker.group, rows).orthogonalise(stopping);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
