// C = alpha A B + beta C for one matrix, in tiles of C that a thread keeps in registers.
// The BLAS's counterpart is gemm.
#pragma once

#include "kobalt/core/narrow.hpp"
#include "kobalt/worker/lanes.hpp"
#include "kobalt/worker/run.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// An input entry in the accumulator's type.
template <class In>
KOBALT_INLINE Accumulator<In> widened(const In& x, [[maybe_unused]] bool conjugated) {
  if constexpr (ComplexNumber<In>) {
    return conjugated ? conjugate(x) : x;
  } else {
    return static_cast<Accumulator<In>>(x);  // NOLINT(bugprone-signed-char-misuse): a number
  }
}

/// Beside packs, S is a plain number, or a pack in which each lane has its own coefficients.
template <class T, class S = Lane<T>>
struct Blend {
  S alpha;
  S beta;
  bool some_zero = false;  ///< a pack of coefficients may be 0 in some lanes, and not in all

  /// With alpha = 0, A and B are not read.
  KOBALT_INLINE int terms(int k) const { return is_just(alpha, 0) ? 0 : k; }
  /// With beta = 0, C is not read.
  KOBALT_INLINE bool reads_c() const { return !is_just(beta, 0); }
  KOBALT_INLINE void into(Pointer<T> c, const T& sum) const {
    if constexpr (Packed<S>) {
      const T old = reads_c() ? select(beta == 0, 0, c[0]) : 0;
      c[0] = mul_add(beta, old, select(alpha == 0, 0, alpha * sum));
    } else {
      const std::conditional_t<Packed<T>, T, S> factor(beta);
      c[0] = reads_c() ? mul_add(factor, c[0], alpha * sum) : alpha * sum;
    }
  }
};

template <class In, bool ConjugateA, bool ConjugateB, class S = Lane<Accumulator<In>>>
struct Product {
  using T = Accumulator<In>;
  Matrix<const In> a;
  Matrix<const In> b;
  Matrix<T> c;
  Blend<T, S> blend;

  /// The entries (row(r), col(s)) of C. `Edge` allows for places beyond it, which are not stored;
  /// without it, the columns are neighbours. `Terms` is A's static number of columns, or 0.
  template <int Rows, int Cols, bool Edge, int Terms = 0, class Row, class Col>
  KOBALT_INLINE void tile(const Row& row, const Col& col) const {
    using Line = Run<T, Cols>;
    Line sums[Rows] = {};
    in_order<Terms>(blend.terms(a.cols), [&](int k) KOBALT_BODY {
      const Line right = row_of_b<Cols, Edge>(k, col);
      KOBALT_UNROLL
      for (int r = 0; r < Rows; ++r)
        sums[r].add(widened<In>(a(Edge ? smaller(row(r), c.rows - 1) : row(r), k), ConjugateA),
                    right);
    });
    KOBALT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      if (Edge || (Packed<S> && blend.some_zero)) {
        KOBALT_UNROLL
        for (int s = 0; s < Cols; ++s) {
          if (row(r) < c.rows && col(s) < c.cols) blend.into(&c(row(r), col(s)), sums[r][s]);
        }
      } else if constexpr (!Edge) {
        const Pointer<T> place = &c(row(r), col(0));
        Line result = sums[r].times(blend.alpha);
        if (blend.reads_c()) result.add(blend.beta, Line::load(place, c.col_stride));
        result.store(place, c.col_stride);
      }
    }
  }

  template <int Cols, bool Edge, class Col>
  KOBALT_INLINE Run<T, Cols> row_of_b(int k, const Col& col) const {
    if constexpr (!Edge && std::floating_point<In>) {
      return Run<T, Cols>::load(&b(k, col(0)), b.col_stride);
    } else {
      return Run<T, Cols>::of([&](int s) KOBALT_BODY {
        return widened<In>(b(k, Edge ? smaller(col(s), c.cols - 1) : col(s)), ConjugateB);
      });
    }
  }

  /// A tile a lane, its rows and columns spread out so that neighbouring lanes read neighbours.
  template <int Rows, int Cols, Worker W>
  KOBALT_INLINE void spread(const W& worker) const {
    const Shape grid{(c.rows + Rows - 1) / Rows, (c.cols + Cols - 1) / Cols};
    for_each_entry(worker, grid, [&](int i, int j) {
      tile<Rows, Cols, (Rows * Cols > 1)>([&](int r) { return i + r * grid.rows; },
                                          [&](int s) { return j + s * grid.cols; });
    });
  }

  /// Tiles of at most `Rows` x `Cols`, side by side.
  template <int Rows, int Cols, Worker W>
  KOBALT_INLINE void blocked(const W& worker) const {
    for_each_strip<Rows>(worker, c.rows, [&](int i, auto rows) {
      in_runs<Cols>(0, c.cols, [&](int j, auto cols) {
        tile<decltype(rows)::value, decltype(cols)::value, false>([&](int r) { return i + r; },
                                                                  [&](int s) { return j + s; });
      });
    });
  }

  /// One thread's tiles for packs, whose last ones are as large as what is left.
  template <int Terms>
  KOBALT_INLINE void on_packs() const {
    in_tiles<pack_tile<T>>(c.rows, [&](int i, auto rows) KOBALT_BODY {
      in_tiles<pack_tile<T>>(c.cols, [&](int j, auto cols) KOBALT_BODY {
        tile<decltype(rows)::value, decltype(cols)::value, false, Terms>(
            [&](int r) KOBALT_BODY { return i + r; }, [&](int s) KOBALT_BODY { return j + s; });
      });
    });
  }

  /// `Rows` and `Cols` are C's static extents, or 0.
  template <int Rows, int Cols, Worker W>
  KOBALT_INLINE void run(const W& worker) const {
    constexpr int side = WithDerivatives<T> ? 1 : (sizeof(T) <= 8 ? 4 : 2);
    const std::int64_t entries = static_cast<std::int64_t>(c.rows) * c.cols;
    if constexpr (Packed<T> && Sequential<W>) {
      on_packs<0>();
    } else if constexpr (TakesStrips<W> && Rows > 0 && Cols > 0 &&
                         Rows * Cols * sizeof(T) <= register_bytes) {
      blocked<Rows, Cols>(worker);
    } else if constexpr (TakesStrips<W>) {
      blocked<side, block_aspect * side>(worker);
    } else if (entries < 128) {
      spread<1, 1>(worker);
    } else if (entries < 768) {
      spread<2, 2>(worker);
    } else {
      spread<side, side>(worker);
    }
  }
};

/// c = alpha a b + beta c, as a step of an algorithm, for a beta of 0 or 1. A group of lanes
/// must have the one in kernel/lane_product.hpp, whichever headers a program includes.
template <Worker W, Number T>
  requires(!OneGroup<W> || !Scalar<T>)
KOBALT_INLINE void multiply(const W& worker, const T& alpha, Matrix<T> a, Matrix<T> b,
                            const T& beta, Matrix<T> c) {
  const Product<T, false, false, T> whole{a.as_const(), b.as_const(), c, {alpha, beta}};
  if constexpr (constexpr int n = bound_of<W>; n > 0) {
    const auto own = [](int i) KOBALT_BODY { return i; };
    whole.template tile<n, n, false, n>(own, own);
  } else {
    whole.template run<0, 0>(worker);
  }
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
