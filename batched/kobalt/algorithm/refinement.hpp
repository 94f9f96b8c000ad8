// A second look at the solution of a square system, with its factors at hand. It goes entry by
// entry, so no scaling of rows or columns misleads it.
//
// The backward error is the largest |b - A x| / (|A| |x| + |b|) over the rows, and one step of
// refinement in working precision nearly always brings it down to epsilon, as in LAPACK's gerfs:
// Skeel, Math. Comp. 35 (1980). A probe solves for a right-hand side of the size of that
// denominator. That shows what rounding does to x, which is all of it if A is singular.
#pragma once

#include "kobalt/step/pivot_screen.hpp"
#include "kobalt/step/row_scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A system as its caller gave it. The matrix that was factored is `scale` times a.
template <Number T>
struct System {
  Matrix<const T> a;
  Matrix<const T> b;
  Real<T> scale{1};
};

/// From 1/2 to 1, with either sign, and in no pattern that a matrix is likely to share.
template <RealNumber R>
KOBALT_INLINE R scattered(int i) {
  const unsigned seed = static_cast<unsigned>(i + 1) * 2654435761U;
  const unsigned bits = (seed ^ seed >> 15) * 2246822519U;
  return R(static_cast<Float<R>>((bits >> 31 == 0 ? 1 : -1) *
                                 static_cast<int>(4096 + (bits >> 19 & 4095))) /
           8192);
}

/// A probe passes if rounding leaves each unknown its leading `suspect_bits`.
template <Number T>
inline constexpr Float<T> probe_size = epsilon<T> * (1 << suspect_bits<T>);

/// The largest `f(i, stores)` for 0 <= i < n. It may write only if `stores`, which holds once for
/// each.
template <Number T, Worker W, class F>
KOBALT_INLINE Index<T> largest_while_storing(const W& worker, int n, const F& f) {
  constexpr bool in_one_pass = Sequential<W> || requires { worker.largest_field(0); };
  if constexpr (!in_one_pass) worker.for_each(n, [&](int i) { f(i, true); });
  const Index<T> most =
      field_range<T>(worker, n, [&](int i) KOBALT_BODY { return f(i, in_one_pass); }).most;
  worker.sync();
  return most;
}

/// The bits by which a row's residual exceeds epsilon times the `sizes` of its terms. If those lie
/// at an end of the range, the row does not count, and its residual becomes zero.
template <Number T>
KOBALT_INLINE Index<T> weigh_residual(T& rest, const Real<T>& sizes) {
  using I = Index<T>;
  using F = Format<Float<T>>;
  const I field = exponent_field(sizes);
  const Mask<T> counts = field > I(F::fraction_bits) && field < I(F::special - 1);
  const I excess = larger(exponent_field(rest) + I(F::fraction_bits) - field, I(0));
  rest = select(counts, rest, T(0));
  return select(counts, excess, I(0));
}

/// So many of those bits call for no step of refinement,
inline constexpr int unrefined_excess = 1;
/// and a step from so many needs no confirming.
inline constexpr int unconfirmed_excess = 6;

/// Leaves the residual in r, and returns the bits by which the backward error exceeds epsilon.
template <Worker W, Number T>
KOBALT_INLINE Index<T> find_residual(const W& worker, Matrix<const T> a, Vector<const T> b,
                                     Vector<T> x, Vector<T> r) {
  return largest_while_storing<T>(worker, r.size, [&](int i, bool stores) KOBALT_BODY {
    T rest = b[i];
    Real<T> sizes = pivot_size(rest);
    in_order(worker, r.size, [&](int j) KOBALT_BODY {
      rest = mul_add(T(-a(i, j)), T(x[j]), rest);
      sizes = mul_add(pivot_size(a(i, j)), pivot_size(x[j]), sizes);
    });
    const Index<T> excess = weigh_residual(rest, sizes);
    if (stores) r[i] = rest;
    return excess;
  });
}

/// Leaves in r a right-hand side that is `size` times |A| w + |b|, more or less.
template <Worker W, Number T>
KOBALT_INLINE void make_probe(const W& worker, Matrix<const T> a, Vector<const T> b,
                              Vector<Real<T>> w, Float<T> size, Vector<T> r) {
  using R = Real<T>;
  worker.for_each(r.size, [&](int i) KOBALT_BODY {
    R sizes = pivot_size(b[i]);
    in_order(worker, r.size,
             [&](int j) KOBALT_BODY { sizes = mul_add(pivot_size(a(i, j)), R(w[j]), sizes); });
    r[i] = T(R(size) * scattered<R>(i) * sizes);
  });
  worker.sync();
}

/// The workspace of `refine`.
template <Number T>
struct RefinementVectors {
  Vector<T> r;
  Vector<Real<T>> weights;
};

/// Refines x where it is `open`, by up to so many steps, and first probes it where it is `suspect`.
/// Returns where either has failed. `solve(r)` replaces r by the solution for it, and synchronises.
///
/// The weights of the first probe are |x|, so an unknown that is tiny for its units fails it. The
/// second, which is stricter, is weighted by the first one's solution. That is a step of the power
/// method on |A^-1| |A|, whose spectral radius no scaling changes.
template <Worker W, Number T, class Solve>
KOBALT_INLINE Mask<T> refine(const W& worker, Matrix<const T> a, Vector<const T> b, Vector<T> x,
                             const RefinementVectors<T>& work, Mask<T> suspect, Mask<T> open,
                             int steps, const Solve& solve) {
  using R = Real<T>;
  using I = Index<T>;
  const Vector<T> r = work.r;
  const Vector<R> w = work.weights;
  worker.for_each(r.size, [&](int i) KOBALT_BODY { w[i] = pivot_size(x[i]); });
  worker.sync();
  KOBALT_NO_UNROLL
  for (int step = any_at_work(worker, suspect) ? -2 : 0; any_at_work(worker, open); ++step) {
    I excess(0);
    if (step < 0) {
      make_probe(worker, a, b, w, (step == -2 ? 1 : 4) * probe_size<T>, r);
    } else {
      excess = find_residual(worker, a, b, x, r);
      open = open && excess > I(step == 0 ? unrefined_excess : 3);
      if (step == steps || !any_at_work(worker, open)) break;
    }
    solve(r);
    if (step < 0) {
      const auto is_noise = [&](int i) KOBALT_BODY {
        return select(pivot_size(r[i]) < R(w[i]), I(0), I(1));
      };
      const Mask<T> noisy = field_range<T>(worker, r.size, is_noise).most > I(0);
      suspect = suspect && noisy;
      if (!any_at_work(worker, suspect)) step = -1;
      if (step == -1) open = open && !suspect;
      worker.sync();
      worker.for_each(r.size, [&](int i) KOBALT_BODY {
        w[i] = mul_add(R(1 / probe_size<T>), pivot_size(r[i]), R(w[i]));
      });
    } else {
      worker.for_each(r.size,
                      [&](int i) KOBALT_BODY { x[i] = select(open, T(x[i] + r[i]), T(x[i])); });
      open = open && excess > I(unconfirmed_excess);
    }
    worker.sync();
  }
  return open || suspect;
}

/// The same look at an inverse, through one combination of its columns, and with no refinement.
/// `factors` has the rows' scaling, and is destroyed; y and w are workspace.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> inverse_fails(const W& worker, const System<T>& given, Matrix<T> x,
                                    const Mask<T>& suspect, Vector<Real<T>> factors, Vector<T> y,
                                    Vector<Real<T>> w) {
  using R = Real<T>;
  using I = Index<T>;
  const int n = x.rows;
  const auto each = [&](const auto& f) KOBALT_BODY {
    worker.for_each(n, f);
    worker.sync();
  };
  const Vector<R> v = factors;
  each([&](int i)
           KOBALT_BODY { v[i] = scattered<R>(i) * Scaling<T>(top_lifted_by<R>(v[i])).up(); });
  each([&](int i) KOBALT_BODY {
    T sum(0);
    R sizes(0);
    in_order(worker, n, [&](int j) KOBALT_BODY {
      sum = mul_add(R(v[j]), T(x(i, j)), sum);
      sizes = mul_add(magnitude(R(v[j])), pivot_size(x(i, j)), sizes);
    });
    y[i] = sum;
    w[i] = sizes;
  });
  // v becomes |A| w, or -1 where the residual is too large beside it.
  each([&](int i) KOBALT_BODY {
    T rest(v[i]);
    R sizes(0);
    in_order(worker, n, [&](int j) KOBALT_BODY {
      const T entry = given.scale * given.a(i, j);
      rest = mul_add(T(-entry), T(y[j]), rest);
      sizes = mul_add(pivot_size(entry), R(w[j]), sizes);
    });
    v[i] = select(pivot_size(rest) < R((4 + static_cast<Float<T>>(n) / 4) * epsilon<T>) * sizes,
                  sizes, R(-1));
  });
  // This probe is a sum of moduli, which no luck can cancel, so it needs less margin.
  constexpr Float<T> size = epsilon<T> * (1 << suspect_bits<float>);
  const int probed = any(suspect) ? n : 0;
  const auto fails = [&](int i) KOBALT_BODY {
    R noise(0);
    in_order(worker, probed,
             [&](int j) KOBALT_BODY { noise = mul_add(pivot_size(x(i, j)), R(v[j]), noise); });
    return select(v[i] < R(0) || (suspect && !(R(size) * noise < w[i])), I(1), I(0));
  };
  return field_range<T>(worker, n, fails).most > I(0);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
