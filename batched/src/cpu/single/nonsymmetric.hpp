// The parts of the nonsymmetric eigenvalue problem that take n^3 operations, in spans and products.
// LAPACK's laqr5 also lets the updates far from the diagonal wait.
#pragma once

#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/steps.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `ShortReflector::apply` for each in turn, on a few spans of a's rows at a time, which stay in
/// the nearest cache. Those rows are contiguous, and the first is the first reflector's.
template <Scalar T>
KOBALT_HOST_KERNEL void reflect_in_spans(std::span<const ShortReflector<T>> chase, Matrix<T> a,
                                         bool conjugated) {
  using S = Span<T>;
  for (int first = 0; first < a.cols; first += 16 * S::size) {
    for (ShortReflector<T> h : chase) {
      T* const x = &a(h.k - chase[0].k, first);
      T* const y = x + a.row_stride;
      [[maybe_unused]] T* const z = &a(h.third - chase[0].k, first);
      for (T& entry : h.tail) entry = conjugate_if(conjugated, entry);
      for_each_span<T>(smaller(16 * S::size, a.cols - first), [&](auto span) KOBALT_BODY {
        const auto old_x = span.load(x);
        const auto old_y = span.load(y);
        if constexpr (RealNumber<T>) {
          const auto add = [](T f, auto terms, auto sum)
                               KOBALT_BODY { return S::mul_add(f, terms, terms, sum); };
          const auto old_z = span.load(z);
          const auto w = -h.tau * add(h.tail[1], old_z, add(h.tail[0], old_y, old_x));
          span.store(z, add(h.tail[1], w, old_z));  // It may be y, which comes after.
          span.store(y, add(h.tail[0], w, old_y));
          span.store(x, old_x + w);
        } else {
          const T sine = -h.tau * h.tail[0];
          span.store(y, S::mul_add(sine, old_x, S::times_i(old_x), h.lower * old_y));
          span.store(x, S::mul_add(conjugate(sine), old_y, S::times_i(old_y), h.upper * old_x));
        }
      });
    }
  }
}

template <Scalar T>
void Steps<T>::reflect_short(std::span<const ShortReflector<T>> chase, Matrix<T> a,
                             bool conjugated) {
  a = a.from(chase.front().k, 0);
  a.rows = chase.back().third + 1 - chase.front().k;
  if (a.cols <= 0) return;
  if (a.col_stride == 1) return reflect_in_spans(chase, a, conjugated);
  const Scratch<T> own(a.shape(), true);
  Blas<T>::copy(a.as_const(), own);
  reflect_in_spans(chase, own.matrix(), conjugated);
  Blas<T>::copy(own.as_const(), a);
}

template <Scalar T>
void Steps<T>::find_eigen_residuals(Matrix<const T> a, R down, Vector<ComplexOf<T>> w,
                                    Matrix<ComplexOf<T>> v, Vector<R> residuals) {
  using C = ComplexOf<T>;
  const Scratch<C> scaled(a.shape(), false);
  const Scratch<C> rest(v.shape(), false);
  for_each_entry(Thread{}, a.shape(), [&](int j, int i) KOBALT_BODY {
    scaled(i, j) = C(down * a(i, j));
    rest(i, j) = product(down * w[j], v(i, j));
  });
  Blas<C>::gemm(1, {scaled.as_const()}, {v.as_const()}, -1, rest);
  for (int k = 0; k < v.cols; ++k) residuals[k] = squared_norm(Thread{}, rest.col(k));
}

}  // namespace kobalt::impl::inline KOBALT_ABI
