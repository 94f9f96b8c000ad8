// f(A) = V f(w) V^H for a Hermitian A: the steps before and after its eigenvalue problem.
// Higham, Functions of Matrices (2008), section 4.5.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/step/elementary.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The eigenvalue problem is that of root^2 A - shift I.
template <RealNumber R>
struct Frame {
  R root{1};
  R shift{0};
};

/// A built-in function moves away from the ends of the range, where its result need not be. The
/// logarithm moves the identity to zero, so that its errors are as small as its result.
template <Worker W, Number T, class F>
KOBALT_INLINE Frame<Real<T>> frame_for([[maybe_unused]] const W& worker,
                                       [[maybe_unused]] const F& f,
                                       [[maybe_unused]] Matrix<const T> a) {
  using R = Real<T>;
  Frame<R> frame;
  if constexpr (std::same_as<F, Function>) {
    if (f == Function::exp) return frame;
    const Index<T> top = largest_hermitian_field(worker, a);
    frame.root = select(is_extreme_field<R>(top), half_scale<R>(top), R(1));
    if (f != Function::log) return frame;
    const R distance2 = sum_for_all<R>(worker, a.rows, [&](int i, R& sum) KOBALT_BODY {
      sum = add_abs2(re(a(i, i)) - R(1), sum);
      in_order(worker, i, [&](int j) KOBALT_BODY { sum = sum + R(2) * abs2(a(i, j)); });
    });
    frame.shift = select(distance2 < R(0.25), R(1), R(0));
  }
  return frame;
}

/// The lower triangle of c, which may be a.
template <Worker W, Number T>
KOBALT_INLINE void copy_into_frame(const W& worker, const Frame<Real<T>>& frame, Matrix<const T> a,
                                   Matrix<T> c) {
  for_each_entry(worker, c.shape(), Entries::lower, [&](int i, int j) KOBALT_BODY {
    const T x = frame.root * (frame.root * a(i, j));
    c(i, j) = i == j ? x - T(frame.shift) : x;
  });
  worker.sync();
}

template <class F, class R>
concept TakesOneLane = Packed<R> && requires(const F& f, Float<R> x) {
  { f(x) } -> std::convertible_to<Float<R>>;
};

/// f of the eigenvalue that is w in the frame.
template <RealNumber R, class F>
KOBALT_INLINE R function_at(const F& f, [[maybe_unused]] const Frame<R>& frame, const R& w) {
  if constexpr (std::same_as<F, Function>) {
    if (f == Function::exp) return exp_of_value(w);
    if (f == Function::log) {
      const Mask<R> shifted = frame.shift > R(0);
      const R sum = larger(w + frame.shift, R(0));
      // What rounding took from the sum, to first order.
      const R lost = select(shifted, (w - (sum - frame.shift)) / select(shifted, sum, R(1)), R(0));
      const R halvings = number_of<R>(exponent_field(frame.root)) - R(Format<Float<R>>::bias);
      return of_value(sum, [](Float<R> x) { return std::log(x); }) +
             mul_add(R(-2 * Kokkos::numbers::ln2_v<Float<R>>), halvings, lost);
    }
    const R root = square_root(larger(w, R(0)));
    return f == Function::sqrt ? root / frame.root : frame.root / root;
  } else if constexpr (TakesOneLane<F, R>) {
    return of_value(w, f);  // The callable takes plain numbers.
  } else {
    return static_cast<R>(f(w));
  }
}

/// Whether f has a value at each of the ascending w, which is not empty. A callable says that it
/// has none by NaN.
template <RealNumber R, class F>
KOBALT_INLINE Mask<R> in_domain(const F& f, [[maybe_unused]] const Frame<R>& frame, Vector<R> w) {
  if constexpr (std::same_as<F, Function>) {
    if (f == Function::exp) return Mask<R>(true);
    if (f != Function::sqrt) return w[0] + frame.shift > R(0);
    const auto n = static_cast<Float<R>>(w.size);
    const R subnormals = frame.root * R(n * n * std::numeric_limits<Float<R>>::denorm_min());
    const R noise = R(10 * n * epsilon<R>) * square_root(squared_norm(Thread{}, w));
    return !(w[0] < -mul_add(frame.root, subnormals, noise));
  } else {
    Mask<R> defined(true);
    for (int k = 0; k < w.size; ++k)
      defined = defined && !is_nan(value_of(function_at(f, frame, w[k])));
    return defined;
  }
}

/// c = a b^T for square matrices, where that is Hermitian but for rounding. It is exactly so.
template <Worker W, Number T>
KOBALT_INLINE void hermitian_product(const W& worker, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  for_each_entry(worker, c.shape(), Entries::lower, [&](int i, int j) KOBALT_BODY {
    T sum(0);
    in_order(worker, c.rows, [&](int k) KOBALT_BODY { sum = mul_add(a(i, k), b(j, k), sum); });
    c(j, i) = conjugate(sum);
    c(i, j) = i == j ? T(re(sum)) : sum;
  });
}

/// x from the eigenvalues and vectors in the frame. `spare` is as large as v. The caller
/// synchronises afterwards.
template <Worker W, Number T, class F>
KOBALT_INLINE Result<T> function_from(const W& worker, const F& f, const Frame<Real<T>>& frame,
                                      Result<T> outcome, Vector<Real<T>> w, Matrix<T> v,
                                      Matrix<T> spare, Matrix<T> x) {
  if (x.empty()) return outcome;
  worker.for_each(w.size, [&](int k) KOBALT_BODY {
    const Real<T> value = function_at(f, frame, w[k]);
    in_order(worker, v.rows, [&](int i) KOBALT_BODY { spare(i, k) = value * conjugate(v(i, k)); });
  });
  worker.sync();
  hermitian_product(worker, v, spare, x);
  worker.sync();
  const Mask<T> x_finite = is_finite(worker, x, Entries::lower);
  const Mask<T> defined =
      !std::same_as<F, Function> && all(x_finite) ? Mask<T>(true) : in_domain(f, frame, w);
  worker.sync();
  outcome = if_definite<T>(outcome, defined, outcome.finite, x_finite);
  if (!all(defined && outcome.finite)) fill_nan_if(worker, !(defined && outcome.finite), x);
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
