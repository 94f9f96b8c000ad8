// The inner loops of the careful SVD and `eigh`, in spans.
// The BLAS's counterparts of the first two are dotc and rotm.
#pragma once

#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/workers.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
T Steps<T>::overlap(const T* x, const T* y, int n) {
  SpanDot<T> even;
  SpanDot<T> odd;
  for_each_span<T>(n, [&](auto span) KOBALT_BODY {
    even.add(span.load(x), span.load(y));
    std::swap(even, odd);
  });
  return SpanDot<T>{even.straight + odd.straight, even.crossed + odd.crossed}.total(true);
}

template <Scalar T>
void Steps<T>::rotate(R c, T to_x, T to_y, T* x, T* y, int n) {
  using S = Span<T>;
  for_each_span<T>(n, [&](auto span) KOBALT_BODY {
    const auto old_x = span.load(x);
    const auto old_y = span.load(y);
    span.store(x, S::mul_add(to_x, old_y, S::times_i(old_y), c * old_x));
    span.store(y, S::mul_add(to_y, old_x, S::times_i(old_x), c * old_y));
  });
}

template <Scalar T>
void Steps<T>::reflect_graded(Matrix<T> a, const Reflector<T>& h, R down, Vector<R> sizes) {
  const Matrix<T> below = a.from(1, 1);
  const Scratch<T> tails({2, below.rows}, true);    // as it is, and times `down`
  const Scratch<T> factors({2, below.cols}, true);  // for each of those
  for (int i = 0; i < below.rows; ++i) tails(1, i) = down * (tails(0, i) = a(i + 1, 0));
  factors.clear();
  Blas<T>::gemv(1, {below.transposed().as_const(), true}, tails.row(1).data, factors.data);
  bool some_tiny = false;
  for (int j = 0; j < below.cols; ++j) {
    const GradedUpdate<T> update(h, down, conjugate(std::exchange(factors(0, j), T(0))),
                                 a(0, j + 1));
    factors(update.bears ? 0 : 1, j) = update.factor;
    some_tiny = some_tiny || !update.bears;
  }
  if (some_tiny) Blas<T>::ger(tails.row(1).data, factors.row(1).data, below);
  Blas<T>::ger(tails.row(0).data, factors.row(0).data, below, sizes.from(1));
}

template <Scalar T>
void Steps<T>::eliminate_graded(Matrix<T> a, R inverse, Vector<R> sizes) {
  const Matrix<T> rest = a.from(1, 1);
  const Scratch<T> lines({2, rest.cols}, true);
  for (int j = 0; j < rest.cols; ++j)
    lines(1, j) = -(inverse * conjugate(lines(0, j) = a(0, j + 1)));
  Blas<T>::ger(lines.row(0).data, lines.row(1).data, rest.transposed(), sizes.from(1));
  for (int j = 0; j < rest.cols; ++j) rest(j, j) = T(re(rest(j, j)));
}

}  // namespace kobalt::impl::inline KOBALT_ABI
