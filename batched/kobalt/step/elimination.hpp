// The steps of Gaussian elimination and substitution: divide, exchange rows, subtract a product.
// The counterparts are the BLAS's scal and geru, and LAPACK's laswp.
#pragma once

#include "kobalt/step/scaling.hpp"
#include "kobalt/worker/run.hpp"

namespace kobalt::impl {

/// Which triangular matrix a square operand stands for.
struct TriangleOf {
  bool lower;  ///< after any transposition
  bool unit = false;
  bool transposed = false;
  bool conjugated = false;
};

}  // namespace kobalt::impl

namespace kobalt::impl::inline KOBALT_ABI {

/// Divides, and never through a reciprocal: that overflows for a subnormal, and misses x / x = 1.
template <Number T>
struct Divisor {
  T by;

  KOBALT_INLINE explicit Divisor(const T& divisor) : by(divisor) {}
  KOBALT_INLINE T operator()(const T& x) const { return x / by; }
};

template <ComplexNumber T>
struct Divisor<T> {
  Real<T> scale;
  T by;

  KOBALT_INLINE explicit Divisor(const T& divisor)
      : scale(Scaling<T>(exponent_field(divisor)).down()), by(scale * divisor) {}
  KOBALT_INLINE T operator()(const T& x) const {
    const T numerator = product(conjugate(by), scale * x);
    return T(numerator.real() / abs2(by), numerator.imag() / abs2(by));
  }
};

/// Through the reciprocal where that is a normal number, at the cost of one rounding. It does not
/// wait for the dividend, and so keeps the division out of a chain of substitutions.
template <Number T>
struct EarlyDivisor : Divisor<T> {
  using Divisor<T>::Divisor;

  KOBALT_INLINE T operator()(const T& x) const {
    if constexpr (std::floating_point<T>) {
      const int field = exponent_field(this->by);
      if (KOBALT_LIKELY(field > 0 && field < Format<T>::special - 2)) return x * (1 / this->by);
    }
    return Divisor<T>::operator()(x);
  }
};

/// One division for several quotients, without a test for each: x / d is `inverse` times `scale` x,
/// where the scale is a power of two that keeps the inverse in range.
template <Number T>
struct Reciprocal {
  using R = Real<T>;
  R scale{1};
  T inverse;

  KOBALT_INLINE explicit Reciprocal(T by, bool zero_is_one = false) {
    if constexpr (ComplexNumber<T>) {
      if (zero_is_one) by = select(re(by) == R(0) && im(by) == R(0), T(1), by);
      const Divisor<T> scaled(by);
      scale = scaled.scale;
      inverse = (R(1) / abs2(scaled.by)) * conjugate(scaled.by);
    } else {
      const Mask<T> tiny = magnitude(by) < R(std::numeric_limits<Float<T>>::min());
      if (!KOBALT_LIKELY(!any(tiny))) {
        scale = select(tiny, R(1 / epsilon<T>), R(1));
        by = select(Mask<T>(zero_is_one) && by == R(0), T(1), T(scale * by));
      }
      inverse = T(1) / by;
    }
  }
  KOBALT_INLINE T operator()(const T& x) const { return product(inverse, T(scale * x)); }
};

template <Number T>
KOBALT_INLINE T conjugate_if(bool wanted, const T& x) {
  return ComplexNumber<T> && wanted ? conjugate(x) : x;
}

/// a -= x y^T, with x conjugated if that is asked for. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE void subtract_outer(const W& worker, Vector<const T> x, bool conjugated,
                                  Vector<const T> y, Matrix<T> a) {
  if constexpr (GpuTeam<W> && SharesBarriers<W>) {  // It has too few threads to leave any idle.
    return for_each_entry(worker, a.shape(), [&](int i, int j) KOBALT_BODY {
      a(i, j) = mul_add(T(-conjugate_if(conjugated, x[i])), T(y[j]), T(a(i, j)));
    });
  }
  // A team shares out the longer side, and a thread's strips run along memory. Transposing changes
  // a complex product's rounding, so no stride decides it: LayoutLeft's vary with the batch's
  // length. Complex packs keep x as the first factor, so that other kernels can round as they do.
  constexpr bool may_turn = !(Packed<T> && ComplexNumber<T>);
  const bool transposed =
      a.rows > a.cols && (!Sequential<W> || ColumnOriented<W> || (may_turn && a.cols == 1));
  const Vector<const T> down = transposed ? y : x;
  const Vector<const T> along = transposed ? x : y;
  if (transposed) a = a.transposed();
  for_each_strip<strip_columns<T>>(worker, a.cols, [=](int first, auto width) KOBALT_BODY {
    constexpr int count = decltype(width)::value;
    using Row = Run<T, count>;
    const Row factors = Row::of([&](int j) KOBALT_BODY {
      return -conjugate_if(conjugated && transposed, along[first + j]);
    });
    const auto updated = [&](int i) KOBALT_BODY {
      Row row = Row::load(&a(i, first), a.col_stride);
      row.add(conjugate_if(conjugated && !transposed, down[i]), factors);
      return row;
    };
    if constexpr (run_length<T, count> == 1) {
      for (int i = 0; i < a.rows; ++i) updated(i).store(&a(i, first), a.col_stride);
    } else {
      in_runs<run_length<T, count>>(0, a.rows, [&](int i, auto run) KOBALT_BODY {
        constexpr int length = decltype(run)::value;
        Row rows[length];
        unrolled<length>([&](int t) KOBALT_BODY { rows[t] = updated(i + t); });
        unrolled<length>([&](int t) KOBALT_BODY { rows[t].store(&a(i + t, first), a.col_stride); });
      });
    }
  });
}

// GCC 12 finds an overflow here, on a path with 2^31 columns that it has made up itself.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Waggressive-loop-optimizations"
#endif
/// Subtracts from a's last column the others, times the conjugates of x, and scales what is left.
template <Worker W, Number T>
KOBALT_INLINE void gaxpy(const W& worker, Matrix<T> a, Vector<const T> x, const Real<T>& scale) {
  const int j = a.cols - 1;
  for_each_strip<(bound_of<W> > 0 ? 1 : 4)>(worker, a.rows, [&](int i, auto height) KOBALT_BODY {
    using Column = Run<T, decltype(height)::value>;
    Column sum = Column::load(&a(i, j), a.row_stride);
    const auto subtract = [&](int k) KOBALT_BODY {
      sum.add(-conjugate(x[k]), Column::load(&a(i, k), a.row_stride));
    };
    if constexpr (bound_of<W> > 0) {
      in_order(worker, j, subtract);
    } else if constexpr (Packed<T>) {
      for (int k = 0; KOBALT_MANY_TURNS(k < j); ++k) subtract(k);
    } else {
      for (int k = 0; k < j; ++k) subtract(k);
    }
    Column::of([&](int t) KOBALT_BODY { return scale * sum[t]; }).store(&a(i, j), a.row_stride);
  });
}
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

}  // namespace kobalt::impl::inline KOBALT_ABI
