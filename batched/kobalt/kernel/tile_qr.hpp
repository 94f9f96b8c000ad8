// Householder reflectors on a `LaneTile`. A strip takes the reflectors to its left from memory, and
// is then factored where it is.
#pragma once

#include "kobalt/algorithm/qr.hpp"
#include "kobalt/kernel/lane_tile.hpp"
#include "kobalt/step/elimination.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A whole warp on a small matrix waits for its sums, and has fewer lanes in each with more in a
/// row.
KOBALT_INLINE constexpr int qr_across(const Bucket& bucket) {
  return bucket.lanes >= 32 && bucket.rows <= 16 && bucket.cols > 8 ? 8 : 4;
}

template <class T, class B>
using QrTiling = Tiling<T, B, qr_across(B::value())>;

template <Scalar T, Lanes G, class L>
class TileQr {
  using R = Real<T>;
  using Tile = LaneTile<T, G, L::rows, L::cols, L::across>;
  using Column = typename Tile::Column;

 public:
  KOBALT_LANE explicit TileQr(const G& group) : tile_(group) {}

  /// As `scaled_qr`.
  KOBALT_LANE void factor(Matrix<T> a, Vector<T> tau) { factor(a.as_const(), a, tau); }

  /// The same for `input`, with zeros below it if a is taller.
  KOBALT_LANE void factor(Matrix<const T> input, Matrix<T> a, Vector<T> tau) {
    each_strip<L>(a.cols, [&](int first) {
      tile_.load(input.from(0, first));
      int fields[Tile::width];
      each<Tile::width>([&](int c) { fields[c] = scale_column(c); });
      take_reflectors(a.as_const(), tau.first(smaller(first, tau.size)), QProduct::adjoint);
      T own_tau(0);
      tile_.each_column(tau.size - first, [&](int c, int t) {
        const int k = first + c * Tile::across + t;
        const T new_tau = step(k, c, t);
        own_tau = tile_.q() == t ? new_tau : own_tau;
        if ((t == Tile::across - 1 || k == tau.size - 1) && tile_.group().lane() <= t)
          tau[k - t + tile_.q()] = own_tau;
      });
      tile_.each_entry([&](int r, int c) {
        if (tile_.row(r) <= first + tile_.col(c))
          tile_(r, c) = Scaling<T>(fields[c]).up() * tile_(r, c);
      });
      tile_.store(a.from(0, first));
      tile_.group().sync();
    });
  }

  /// As `product_with_q`.
  template <class Taus>
  KOBALT_LANE void multiply(Matrix<const T> qr, const Taus& tau, Matrix<T> c, QSide side) {
    multiply(qr, tau, c.as_const(), c, side);
  }

  /// The same for `input`, with zeros below it. c takes as many rows as it has.
  template <class Taus>
  KOBALT_LANE void multiply(Matrix<const T> qr, const Taus& tau, Matrix<const T> input, Matrix<T> c,
                            QSide side) {
    const auto conjugate_all = [&] {
      tile_.each_entry(
          [&](int r, int j) { tile_(r, j) = conjugate_if(side.from_right, tile_(r, j)); });
    };
    each_strip<L>(c.cols, [&](int first) {
      if (side.how == QProduct::formed) {
        tile_.set_identity(first);
      } else {
        tile_.load(input.from(0, first));
      }
      conjugate_all();
      take_reflectors(qr, tau, side.how);
      conjugate_all();
      tile_.store(c.from(0, first));
    });
  }

 private:
  /// Brings a column near 1, and returns the exponent field that it had.
  KOBALT_LANE int scale_column(int c) {
    int top = 0;
    each<Tile::height>([&](int r) { top = larger(top, exponent_field(tile_(r, c))); });
    top = largest_across<Tile::across, G::width>(tile_.group(), top);
    const R down = Scaling<T>(top).down();
    each<Tile::height>([&](int r) { tile_(r, c) = down * tile_(r, c); });
    return top;
  }

  /// Applies I - tau v v^H to this lane's column c. v is zero above the lane's row `top`.
  KOBALT_LANE void reflect(const Column& v, const T& tau, int c, int top = 0) {
    T sum(0);
    each<Tile::height>([&](int r) {
      if (r >= top) sum = mul_add(conjugate(v[r]), tile_(r, c), sum);
    });
    const T w = product(-tau, tile_.sum_down(sum));
    each<Tile::height>([&](int r) {
      if (r >= top) tile_(r, c) = mul_add(v[r], w, tile_(r, c));
    });
  }

  template <class Taus>
  KOBALT_LANE void take_reflectors(Matrix<const T> qr, const Taus& tau, QProduct how) {
    KOBALT_NO_UNROLL
    for (int step = 0; step < tau.size; ++step) {
      const int k = how == QProduct::adjoint ? step : tau.size - 1 - step;
      Column v = tile_.fetch(qr.col(k));
      each<Tile::height>([&](int r) { v[r] = tile_.row(r) > k ? v[r] : T(tile_.row(r) == k); });
      const T factor = conjugate_if(how == QProduct::adjoint, T(tau[k]));
      each<Tile::width>([&](int c) { reflect(v, factor, c); });
    }
  }

  /// Returns tau.
  KOBALT_LANE T step(int k, int c, int t) {
    const int top = smaller(c * Tile::across / Tile::down, Tile::height - 1);
    Column v = tile_.column(c, t, top);
    const T alpha = tile_.from_row(
        static_cast<unsigned>(k) % Tile::down,
        tile_.of_row([&](int r) { return tile_.row(r) == k; }, [&](int r) { return v[r]; }, top));
    R tail2 = 0;
    each<Tile::height>([&](int r) {
      v[r] = tile_.row(r) > k ? v[r] : T(0);
      if (r >= top) tail2 = add_abs2(v[r], tail2);
    });
    const Reflector<T> h = make_reflector(alpha, tile_.sum_down(tail2));
    each<Tile::height>([&](int r) { v[r] = tile_.row(r) == k ? T(1) : product(h.scale, v[r]); });
    each<Tile::width>([&](int j) {
      if (j >= c) reflect(v, j > c || tile_.q() > t ? conjugate(h.tau) : T(0), j, top);
    });
    each<Tile::height>([&](int r) {
      if (r >= top && tile_.q() == t && tile_.row(r) >= k)
        tile_(r, c) = tile_.row(r) == k ? T(h.beta) : v[r];
    });
    return h.tau;
  }

  Tile tile_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
