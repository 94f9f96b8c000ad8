// LU with partial pivoting, and the systems and determinants that come of it, on a `LaneTile`.
//
// Pivoting is implicit: each row keeps its permuted index. A strip first takes the steps of those
// to its left, whose multipliers lie in memory with their rows in the original order.
#pragma once

#include "kobalt/algorithm/determinant.hpp"
#include "kobalt/kernel/lane_tile.hpp"
#include "kobalt/kernel/pivot_divisor.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Every row costs a search, a division and a place, so a narrow group has few lanes along one.
/// Fewer still do for a call that stores no matrix, unless lanes would be left without a row.
KOBALT_INLINE constexpr int lu_across(const Bucket& bucket) {
  if (!bucket.values_only || bucket.lanes > 2 * bucket.rows) return bucket.lanes <= 8 ? 2 : 4;
  return bucket.lanes <= 8 && bucket.cols <= 8 ? 1 : 2;
}

template <class T, class B>
using LuTiling = Tiling<T, B, lu_across(B::value())>;

/// Without `Pivoted`, no rows are exchanged, and each pivot first moves away from zero by `nudge`.
template <Scalar T, Lanes G, class L, bool Pivoted = true>
class TileLu {
  using Tile = LaneTile<T, G, L::rows, L::cols, L::across>;
  /// A few right-hand sides.
  using Sides = LaneTile<T, G, L::rows, L::across, L::across>;
  using Column = typename Tile::Column;
  static constexpr int height = Tile::height;

  /// The row at some place. Its lanes pick it out by a product with ones and zeros, which spares
  /// the busy integer units. That spreads only a NaN or an Inf that spoils the matrix anyway.
  struct PivotRow {
    Real<T> weight[height];
    int holder;  // its row of the grid
  };

 public:
  KOBALT_LANE TileLu(const G& group, int rows, Real<T> nudge = 0)
      : tile_(group), group_(group), nudge_(nudge) {
    each<height>([&](int r) { place_[r] = tile_.row(r) < rows ? tile_.row(r) : -1; });
  }

  /// As `pivoted_lu`.
  template <std::integral P = int>
  KOBALT_LANE Result<T> factor(Matrix<T> a, Vector<P> pivots) {
    int own = 0;
    const auto note = [&](int k, int from, const T&, const PivotRow&, const Column&) {
      // A lane each, so that they are stored together.
      const int turn = k & (G::width - 1);
      own = group_.lane() == turn ? from : own;
      if (Pivoted && (turn == G::width - 1 || k == pivots.size - 1) && group_.lane() <= turn)
        pivots[k - turn + group_.lane()] = static_cast<P>(own);
    };
    int top = 0;
    each_strip<L>(a.cols, [&](int first) {
      tile_.load(a.from(0, first).as_const());
      factor_strip(a, first, note);
      top = larger(top, tile_.largest_field());
    });
    each_strip<L>(a.cols, [&](int first) {
      if (L::strips) tile_.load(a.from(0, first).as_const());
      group_.sync();
      store_in_order(tile_, a.from(0, first));
    });
    return direct_result<T>(top < Format<Real<T>>::special, result_.regular, Status::singular);
  }

  /// The first step of `solve`: whether a's rows are level, and so all get one factor. If a is one
  /// strip, that is then in the tile.
  KOBALT_LANE bool survey_rows(Matrix<const T> a) {
    tops_ = {};
    each_strip<L>(a.cols, [&](int first) {
      tile_.load(a.from(0, first));
      tile_.each_entry(
          [&](int r, int c) { tops_[r] = larger(tops_[r], exponent_field(tile_(r, c))); });
    });
    FieldRange<T> range;
    each<height>([&](int r) {
      const int top = largest_across<1, Tile::across>(group_, tops_[r]);
      if (place_[r] >= 0) range.take(top);
    });
    range = {-largest_across<Tile::across, G::width>(group_, -range.least),
             largest_across<Tile::across, G::width>(group_, range.most)};
    each<height>([&](int r) { tops_[r] = range.most; });
    return is_level(range);
  }

  /// Gives each row its own factor instead.
  KOBALT_LANE void scale_rows(Vector<Real<T>> factors) {
    each<height>(
        [&](int r) { tops_[r] = top_lifted_by(factors[smaller(tile_.row(r), factors.size - 1)]); });
  }

  struct Screened {
    bool sound;  ///< the pivots are in range, and x is finite
    bool suspect;
  };

  /// As `try_system` with no second look, where `load(sides, first)` fetches B from its column
  /// `first` on. `lu` has a's shape, and takes the factors if there are strips. It stores only
  /// sound columns, and only if `stores(suspect)`.
  template <class Load, class Stores>
  KOBALT_LANE Screened solve(Matrix<const T> a, Matrix<T> lu, const Load& load, Matrix<T> x,
                             const Stores& stores) {
    Sides b(group_);
    FieldRange<T> pivots{common_level<T>, common_level<T>};
    // The first right-hand sides go through the elimination with A.
    keeps_l_ = L::strips || x.cols > L::across;
    load(b, 0);
    lift(b);
    each_strip<L>(a.cols, [&](int first) {
      if (L::strips) tile_.load(a.from(0, first));
      lift(tile_);
      factor_strip(lu, first, [&](int, int, const T& pivot, const PivotRow& row, const Column& l) {
        pivots.take(exponent_field(pivot));
        subtract(b, 0, row, l);
      });
    });

    Screened found{is_in_range(pivots), has_suspect_pivot(lu, a.rows, pivots)};
    KOBALT_NO_UNROLL
    for (int first = 0; first < x.cols; first += L::across) {
      if (first > 0) load(b, first);
      substitute(lu, a.rows, b, first > 0);
      found.sound = b.largest_field() < Format<Real<T>>::special && found.sound;
      group_.sync();
      if (found.sound && stores(found.suspect)) store_in_order(b, x.from(0, first));
    }
    return found;
  }

  /// After that, with strips: r becomes the solution for it.
  KOBALT_LANE void solve_again(Matrix<T> lu, Vector<T> r) const {
    Sides b(group_);
    b.load(as_column(r).as_const());
    substitute(lu, r.size, b, true);
    group_.sync();
    store_in_order(b, as_column(r));
    group_.sync();
  }

  /// As `try_determinant`, with `lu` as above.
  KOBALT_LANE PivotProduct<T> determinant(Matrix<const T> a, Matrix<T> lu) {
    PivotProduct<T> pivots;
    keeps_l_ = L::strips;
    each_strip<L>(a.cols, [&](int first) {
      tile_.load(a.from(0, first));
      factor_strip(lu, first, [&](int, int, const T& pivot, const PivotRow&, const Column&) {
        pivots.multiply(pivot);
      });
    });
    pivots.finish(result_.odd, 0);
    return pivots;
  }

  /// As the function of that name, after either.
  KOBALT_LANE bool has_suspect_pivot(Matrix<T> lu, int n, const FieldRange<T>& pivots) const {
    if (KOBALT_LIKELY(!group_.any_together(!is_narrow(pivots)))) return false;
    bool deep = false;
    each_step<false>(lu, n, [&](int k, const Column& u) {
      const int limit =
          exponent_field(pick(row_at(k), [&](int r) { return u[r]; })) + suspect_bits<T>;
      each<height>(
          [&](int r) { deep |= place_[r] >= 0 && place_[r] < k && exponent_field(u[r]) >= limit; });
    });
    return group_.any(deep) && !is_narrow(pivots);
  }

 private:
  template <class Held>
  KOBALT_LANE void lift(Held& held) const {
    held.each_entry([&](int r, int c) { held(r, c) = lift_for<T>(tops_[r]) * held(r, c); });
  }

  /// Back substitution, and before it the scaling and the steps of L if b is `fresh`.
  KOBALT_LANE void substitute(Matrix<T> lu, int n, Sides& b, bool fresh) const {
    if (fresh) {
      lift(b);
      each_step<false>(lu, n, [&](int k, const Column& l) { forward(b, k, l); });
    }
    each_step<true>(lu, n, [&](int k, const Column& u) { backward(b, k, u); });
  }

  /// f(k, column k of the factors) for the first `count` steps.
  template <bool Backwards, bool InMemory = L::strips, class F>
  KOBALT_LANE void each_step(Matrix<T> lu, int count, const F& f) const {
    if constexpr (InMemory) {
      KOBALT_NO_UNROLL
      for (int step = 0; step < count; ++step) {
        const int k = Backwards ? count - 1 - step : step;
        f(k, tile_.fetch(lu.col(k).as_const()));
      }
    } else {
      tile_.template each_column<Backwards>(
          count, [&](int c, int t) { f(c * Tile::across + t, tile_.column(c, t)); });
    }
  }

  /// Takes the strip in the tile through all steps. Every lane calls
  /// `note(k, the pivot's old place, the pivot, its row, the multipliers)` for the strip's own.
  template <class Note>
  KOBALT_LANE void factor_strip(Matrix<T> lu, int first, const Note& note) {
    const int steps = smaller(lu.rows, lu.cols);
    if constexpr (L::strips)
      each_step<false>(lu, smaller(first, steps),
                       [&](int k, const Column& l) { forward(tile_, k, l); });
    tile_.each_column(steps - first, [&](int c, int t) { step(first, c, t, note); });
    if constexpr (L::strips) {
      tile_.store(lu.from(0, first));
      group_.sync();
    }
  }

  /// The same as `find_pivot`, by three maxima of 32 bits, each of which a warp has at once.
  KOBALT_LANE unsigned find_pivot_on_warp(const Column& x, int k) const {
    using Bits = typename Format<Real<T>>::Bits;
    bool leads[height];
    each<height>([&](int r) { leads[r] = place_[r] >= k; });
    const auto keep_largest = [&](const auto& key) {
      unsigned top = 0;
      each<height>([&](int r) { top = larger(top, leads[r] ? key(r) : 0U); });
      top = group_.largest(top);
      each<height>([&](int r) { leads[r] = leads[r] && key(r) == top; });
      return top;
    };
    const auto size = [&](int r) {
      return bits_as<Bits>(ComplexNumber<T> ? pivot_size(x[r]) : re(x[r]));
    };
    keep_largest([&](int r) {
      return static_cast<unsigned>(size(r) >> (8 * sizeof(Bits) - 32)) & (~0U >> 1);
    });
    if constexpr (sizeof(Bits) > 4)
      keep_largest([&](int r) { return static_cast<unsigned>(size(r)); });
    return ~keep_largest(
        [&](int r) { return ~static_cast<unsigned>(place_[r] * Tile::down + tile_.p()); });
  }

  /// The first largest entry from place k on, as its place times `down` plus its row of the grid.
  /// As integers, sizes keep their order, and a NaN is one more of them.
  KOBALT_LANE unsigned find_pivot(const Column& x, int k) const {
    using Size = std::make_signed_t<typename Format<Real<T>>::Bits>;
    Size best = -1;
    unsigned name = 0;
    const auto offer = [&](bool eligible, Size size, unsigned its_name) {
      const bool wins = eligible & ((size > best) | ((size == best) & (its_name < name)));
      best = wins ? size : best;
      name = wins ? its_name : name;
    };
    each<height>([&](int r) {
      const Real<T> size = ComplexNumber<T> ? pivot_size(x[r]) : re(x[r]);
      offer(place_[r] >= k,
            bits_as<Size>(size) & static_cast<Size>(~0ULL >> (65 - 8 * sizeof size)),
            place_[r] * Tile::down + tile_.p());
    });
    KOBALT_LANE_UNROLL
    for (int bit = Tile::across; bit < G::width; bit *= 2) {
      const Size size = group_.from(group_.lane() ^ bit, best);
      offer(true, size, group_.from(group_.lane() ^ bit, name));
    }
    return name;
  }

  KOBALT_LANE PivotRow row_at(int k, int holder) const {
    PivotRow row{{}, holder};
    each<height>([&](int r) { row.weight[r] = place_[r] == k ? 1 : 0; });
    return row;
  }

  KOBALT_LANE PivotRow row_at(int k) const {
    bool holds = false;
    each<height>([&](int r) { holds |= place_[r] == k; });
    return row_at(
        k, Tile::down == 1 ? 0 : static_cast<unsigned>(group_.first_with(holds)) / Tile::across);
  }

  /// `value(r)` for that row.
  template <class Value>
  KOBALT_LANE T pick(const PivotRow& row, const Value& value) const {
    T own = height == 1 ? value(0) : row.weight[0] * value(0);
    each<height - 1>([&](int r) { own = mul_add(row.weight[r + 1], value(r + 1), own); });
    return tile_.from_row(row.holder, own);
  }

  /// Takes l times the row from this lane's column j.
  template <class Held>
  KOBALT_LANE void subtract(Held& held, int j, const PivotRow& row, const Column& l,
                            bool wanted = true) const {
    T u = pick(row, [&](int r) { return held(r, j); });
    u = wanted ? u : T(0);
    each<height>([&](int r) { held(r, j) = mul_add(-l[r], u, held(r, j)); });
  }

  /// x, with zeros at the places up to k.
  KOBALT_LANE Column below(int k, Column x) const {
    each<height>([&](int r) { x[r] = Real<T>(place_[r] > k ? 1 : 0) * x[r]; });
    return x;
  }

  template <class Note>
  KOBALT_LANE void step(int first, int c, int t, const Note& note) {
    const int k = first + c * Tile::across + t;
    Column l = tile_.column(c, t);
    unsigned name = k * Tile::down + k % Tile::down;
    if (Pivoted) name = G::width >= 32 ? find_pivot_on_warp(l, k) : find_pivot(l, k);
    const int from = name / Tile::down;
    each<height>(
        [&](int r) { place_[r] = place_[r] == from ? k : (place_[r] == k ? from : place_[r]); });
    const PivotRow row = row_at(k, name % Tile::down);
    T pivot = pick(row, [&](int r) { return l[r]; });
    if (!Pivoted) pivot += re(pivot) < 0 ? -nudge_ : nudge_;
    result_.odd = result_.odd != (from != k);
    result_.regular = result_.regular && !is_zero(pivot);
    const PivotDivisor<T> divide(is_zero(pivot) ? T(1) : pivot);
    l = below(k, l);
    each<height>([&](int r) { l[r] = divide(l[r]); });
    each<Tile::width>([&](int j) {
      if (j >= c) subtract(tile_, j, row, l, j > c || tile_.q() > t);
    });
    note(k, from, pivot, row, l);
    each<height>([&](int r) {
      if (keeps_l_ && tile_.q() == t && place_[r] > k) tile_(r, c) = l[r];
      if (!Pivoted && tile_.q() == t && place_[r] == k) tile_(r, c) = pivot;
    });
  }

  /// Makes step k on other columns. `column` has its multipliers.
  template <class Held>
  KOBALT_LANE void forward(Held& held, int k, const Column& column) const {
    const PivotRow row = row_at(k);
    const Column l = below(k, column);
    each<Held::width>([&](int j) { subtract(held, j, row, l); });
  }

  /// Finds unknown k, and takes it out of the rows above.
  KOBALT_LANE void backward(Sides& b, int k, const Column& u) const {
    const PivotRow row = row_at(k);
    const PivotDivisor<T> divide(pick(row, [&](int r) { return u[r]; }));
    const T x = divide(pick(row, [&](int r) { return b(r, 0); }));
    each<height>([&](int r) {
      const T rest = mul_add(Real<T>(place_[r] < k ? -1 : 0) * u[r], x, b(r, 0));
      b(r, 0) = place_[r] == k ? x : rest;
    });
  }

  template <class Held>
  KOBALT_LANE void store_in_order(const Held& held, Matrix<T> to) const {
    held.each_entry([&](int r, int c) {
      if (held.row(r) < to.rows && held.col(c) < to.cols) to(place_[r], held.col(c)) = held(r, c);
    });
  }

  Tile tile_;
  G group_;
  Real<T> nudge_;
  bool keeps_l_ = true;
  typename Tile::template Line<int, height> tops_{};  // the exponent field that lifts each row
  int place_[height];                                 // -1 beyond the matrix
  Elimination<T> result_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
