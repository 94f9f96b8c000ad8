// The SVD in the registers of a group of lanes: what follows the sweeps of one-sided Jacobi.
//
// Their columns give U and S. A narrow matrix has V take the same rotations. For a wider one it is
// cheaper to orthonormalise A^H U, longest column first: what that drops from each column is within
// rounding of the norm of A, since U is orthonormal whatever the condition.
#pragma once

#include "kobalt/kernel/lane_jacobi.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// As `LaneJacobi`. U is up to N wide. With K = 0, any V comes from U.
template <Scalar T, int M, int N, int K, bool WithV, Lanes G>
class LaneSvd : LaneJacobi<T, M, N, K, G> {
  using Base = LaneJacobi<T, M, N, K, G>;
  using R = Real<T>;
  using Column = typename Base::Column;
  using Base::a_rows, Base::group_, Base::pairs, Base::x_, Base::y_;

 public:
  KOBALT_LANE explicit LaneSvd(const G& group) : Base(group) {}

  KOBALT_LANE Result<T> solve(Matrix<const T> a, const SvdFactors<T>& out,
                              const Stopping& stopping) {
    const Scaling<T> scaling = this->load(a.shape(), a);
    const auto [sweeps, converged] = this->iterate(a.shape(), stopping, 2 + R(a.rows) / 4);
    this->sort();
    const R top = square_root(largest_across<1, pairs>(group_, larger(x_.norm2, y_.norm2)));
    const bool finite = scaling.can_restore(exponent_field(R(top / Base::headroom)));
    this->each_column([&](Column& column, int) {
      R value = square_root(column.norm2) / Base::headroom * scaling.up();
      set_nan_if(!finite, value);
      if (this->part_ == 0 && column.place < out.s.size) out.s[column.place] = value;
      if constexpr (K > 0) this->store(column, a_rows, Base::v_rows, out.v, finite);
    });
    const bool v_from_u = WithV && K == 0 && !out.v.empty();
    // The margin takes in a column whose carried norm was just below the floor.
    if (v_from_u || !out.u.empty()) normalise(4 * this->floor2_);
    KOBALT_NO_UNROLL
    for (int side = 0; side < (v_from_u ? 2 : !out.u.empty()); ++side) {
      if (side == 1) orthonormalise(out.v);
      fill_gaps(side == 0 ? Shape{a.rows, larger(out.u.cols, a.cols)} : out.v.shape());
      if (v_from_u && side == 0) project(a, scaling, out.v);
      this->each_column([&](Column& column, int) {
        this->store(column, 0, a_rows, side == 0 ? out.u : out.v, finite);
      });
    }
    return {sweeps, converged, finite};
  }

 private:
  /// Columns whose `norm2` is not above `least2` become gaps, which are zero.
  KOBALT_LANE void normalise(R least2) {
    this->each_column([&](Column& column, int) {
      const bool keep = column.norm2 > least2;
      const R factor = keep ? roots(column.norm2).inverse : R(0);
      each<a_rows>([&](int i) { column.entry[i] = factor * column.entry[i]; });
      column.norm2 = keep ? 1 : 0;
    });
  }

  /// v = A^T conj(U), for the scaled A.
  KOBALT_LANE void project(Matrix<const T> a, const Scaling<T>& scaling, Matrix<T> v) {
    KOBALT_NO_UNROLL
    for (int j = 0; j < a.cols; ++j) {
      T sums[2] = {};
      const T* from = &a(0, j) + this->row(0) * a.row_stride;
      each<a_rows>([&](int i) {
        const T entry = scaling.down() * (this->row(i) < a.rows ? *from : T(0));
        from += Base::splits * a.row_stride;
        sums[0] = mul_add(conjugate(x_.entry[i]), entry, sums[0]);
        sums[1] = mul_add(conjugate(y_.entry[i]), entry, sums[1]);
      });
      const auto keep = [&](const Column& column, const T& sum) {
        if (this->part_ == 0 && column.place < v.cols)
          v(j, column.place) = scaling.finite() ? sum : T(0);
      };
      keep(x_, this->over_rows(sums[0]));
      keep(y_, this->over_rows(sums[1]));
    }
    group_.sync();
  }

  /// Loads v in order, for modified Gram-Schmidt. One pass is enough if it takes little from each
  /// column. What still shrinks in a second is noise, and becomes a gap.
  KOBALT_LANE void orthonormalise(Matrix<T> v) {
    this->each_column([&](Column& column, int j) {
      column.place = j;
      each<a_rows>([&](int i) {
        column.entry[i] = this->row(i) < v.rows && j < v.cols ? v(this->row(i), j) : T(0);
      });
    });
    group_.sync();
    this->measure();
    normalise(safe_square<T>);
    const R nearly_all = 1 - R(0.25) / R(v.cols);
    const G all = group_;
    R least2 = safe_square<T>;
    bool shrank = false;
    do {
      KOBALT_NO_UNROLL
      for (int pair = 0; 2 * pair < v.cols; ++pair) {
        remove_from_later(x_, 2 * pair, least2);
        remove_from_later(y_, 2 * pair + 1, least2);
      }
      this->measure();
      const auto has_shrunk = [&](const Column& c) { return c.norm2 > 0 && c.norm2 < nearly_all; };
      shrank = group_.any(least2 < nearly_all && (has_shrunk(x_) || has_shrunk(y_)));
      normalise(least2);
      least2 = nearly_all;
    } while (group_.stay(shrank));
    group_ = all;
  }

  /// Takes the direction of the column at `place` out of those after it. `own` is this lane's
  /// column of the same parity. One whose squared norm is not above `least2` is dropped instead.
  KOBALT_LANE void remove_from_later(const Column& own, int place, R least2) {
    constexpr bool kept = a_rows * sizeof(T) <= 160;  // or else passed twice, to spare registers
    const int source = group_.lane() - this->pair_ + place / 2;
    T theirs[a_rows];
    T sums[2] = {};
    R norm2 = 0;
    each<a_rows>([&](int i) {
      theirs[i] = group_.from(source, own.entry[i]);
      norm2 = add_abs2(theirs[i], norm2);
      sums[0] = mul_add(conjugate(theirs[i]), x_.entry[i], sums[0]);
      sums[1] = mul_add(conjugate(theirs[i]), y_.entry[i], sums[1]);
    });
    norm2 = this->over_rows(norm2);
    const R inverse = norm2 > least2 ? abs2(roots(norm2).inverse) : R(0);
    sums[0] = (x_.place > place ? -inverse : R(0)) * this->over_rows(sums[0]);
    sums[1] = (y_.place > place ? -inverse : R(0)) * this->over_rows(sums[1]);
    each<a_rows>([&](int i) {
      const T entry = kept ? theirs[i] : group_.from(source, own.entry[i]);
      x_.entry[i] = mul_add(sums[0], entry, x_.entry[i]);
      y_.entry[i] = mul_add(sums[1], entry, y_.entry[i]);
    });
  }

  /// Makes up a column for each gap in a matrix of this shape.
  KOBALT_LANE void fill_gaps(Shape q) {
    const G all = group_;
    for (;;) {
      int place = q.cols;
      this->each_column([&](Column& column, int) {
        place = column.norm2 > 0 ? place : smaller(place, column.place);
      });
      place = -largest_across<1, pairs>(group_, -place);
      if (!group_.stay(place < q.cols)) break;
      complete(q.rows, place);
    }
    group_ = all;
  }

  /// The column at `place` becomes the unit vector that the others cover least, less its
  /// projection on them. At least 1 / height of its square remains, so two passes are enough.
  KOBALT_LANE void complete(int height, int place) {
    R least = M + 1;
    int pivot = 0;
    KOBALT_LANE_UNROLL
    for (int i = 0; i < a_rows; ++i) {
      const R covered = sum_across<1, pairs>(group_, add_abs2(x_.entry[i], abs2(y_.entry[i])));
      if (this->row(i) < height && covered < least) {
        least = covered;
        pivot = this->row(i);
      }
    }
    const bool best = -least == largest_across<pairs, G::width>(group_, -least);
    pivot = largest_across<pairs, G::width>(group_, best ? pivot : -1);

    T fresh[a_rows];
    KOBALT_LANE_UNROLL
    for (int i = 0; i < a_rows; ++i) fresh[i] = T(this->row(i) == pivot);
    for (int pass = 0; pass < 2; ++pass) {
      const T on_x = this->dot(x_.entry, fresh);
      const T on_y = this->dot(y_.entry, fresh);
      KOBALT_LANE_UNROLL
      for (int i = 0; i < a_rows; ++i) {
        const T share = mul_add(on_x, x_.entry[i], product(on_y, y_.entry[i]));
        fresh[i] = fresh[i] - sum_across<1, pairs>(group_, share);
      }
    }
    const R factor = roots(this->squares(fresh, a_rows)).inverse;
    KOBALT_LANE_UNROLL
    for (int i = 0; i < a_rows; ++i) {
      if (x_.place == place) x_.entry[i] = factor * fresh[i];
      if (y_.place == place) y_.entry[i] = factor * fresh[i];
    }
    if (x_.place == place) x_.norm2 = 1;
    if (y_.place == place) y_.norm2 = 1;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
