// Q^H A Q = U^H D^-1 U for a Hermitian A, with complete pivoting. U is upper triangular, with the
// real diagonal D. For a definite A this is LAPACK's pstrf without the roots, and Q only permutes.
// Where Bunch and Parlett would take a 2 x 2 pivot, Q also rotates, to bring the largest entry onto
// the diagonal. Slapničar, Linear Algebra Appl. 272 (1998).
#pragma once

#include "kobalt/core/integers.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/rotation.hpp"
#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Step k, whose pivot has that `inverse`. It notes the largest entry that is left in each row.
template <Worker W, Number T>
KOBALT_INLINE void eliminate_graded(const W& worker, Matrix<T> a, int k, const Real<T>& inverse,
                                    Vector<Real<T>> sizes) {
  const Vector<T> pivot_row = a.row(k).from(k + 1);
  worker.for_each(pivot_row.size, [&](int i) KOBALT_BODY {
    const T multiplier = -(inverse * conjugate(pivot_row[i]));
    const Vector<T> row = a.row(k + 1 + i).from(k + 1);
    Real<T> most(0);
    for (int j = 0; j < row.size; ++j) {
      const T entry = mul_add(multiplier, pivot_row[j], row[j]);
      row[j] = ComplexNumber<T> && j == i ? T(re(entry)) : entry;
      most = larger(pivot_size(row[j]), most);
    }
    sizes[k + 1 + i] = most;
  });
}

/// It works in place on both triangles, and leaves U in the upper one.
template <Number T>
class GradedLdl {
  using R = Real<T>;
  using I = Index<T>;

 public:
  /// `sizes` is workspace for the largest entry that is left in each row. Q is noted in `notes`,
  /// which is as large as a, or empty.
  KOBALT_INLINE GradedLdl(Matrix<T> a, Vector<R> sizes, Matrix<T> notes)
      : a_(a), sizes_(sizes), notes_(notes) {}

  template <Worker W>
  KOBALT_INLINE void factor(const W& worker) const {
    worker.for_each(a_.rows, [&](int i) KOBALT_BODY {
      R most(0);
      for (int j = 0; j < a_.cols; ++j) most = larger(pivot_size(a_(i, j)), most);
      sizes_[i] = most;
    });
    worker.sync();
    for (int k = 0; k + 1 < a_.rows; ++k) {
      choose_pivot(worker, k);
      eliminate_graded(worker, a_, k, reciprocal(re(a_(k, k))), sizes_);
      worker.sync();
    }
  }

  /// x becomes x Q^H.
  template <Worker W>
  KOBALT_INLINE void undo(const W& worker, Matrix<T> x) const {
    for (int k = a_.rows - 2; k >= 0; --k) {
      const T sine = sine_of(k);
      if (any_at_work(worker, !is_zero(sine))) {
        rotate_columns(worker, x, k, T(-sine));
        exchange_columns(worker, x, k + 1, places(1)[k]);
      }
      exchange_columns(worker, x, k, places(0)[k]);
    }
  }

  /// A pivot that is not a normal number counts as zero, and so does all that is left with it.
  KOBALT_INLINE static R reciprocal(const R& pivot) {
    const Mask<T> zero = exponent_field(pivot) == I(0);
    return select(zero, R(0), R(1)) / select(zero, R(1), pivot);
  }

 private:
  static constexpr Float<T> root_half = Kokkos::numbers::sqrt2_v<Float<T>> / 2;

  /// Afterwards a(k, k) is at least a third of any entry that is left.
  template <Worker W>
  KOBALT_INLINE void choose_pivot(const W& worker, int k) const {
    const I row = place_of_largest(sizes_, k);
    exchange(worker, k, k, row);
    const I largest = find_pivot(Thread{}, a_.row(k), k);
    const Mask<T> rotates = pivot_size(a_(k, k)) < R(0.5) * pivot_size(pick(a_.row(k), largest));
    const I partner = select(rotates, largest, I(k + 1));
    T sine(0);
    worker.sync();
    if (any_at_work(worker, rotates)) {
      exchange(worker, k, k + 1, partner);
      const T entry = Scaling<T>(exponent_field(a_(k, k + 1))).down() * a_(k, k + 1);
      const R size = R(root_half) * roots(select(rotates, abs2(entry), R(1))).inverse;
      const Mask<T> negative = re(a_(k, k)) + re(a_(k + 1, k + 1)) < R(0);
      sine = select(rotates, negate_if(negative, size), R(0)) * entry;
      // Where only rounding errors are left, the two triangles need not agree.
      worker.once([&]() KOBALT_BODY {
        a_(k + 1, k) = select(rotates, conjugate(a_(k, k + 1)), a_(k + 1, k));
      });
      worker.sync();
      rotate_columns(worker, a_, k, sine);
      rotate_columns(worker, a_.from(0, k).transposed(), k, conjugate(sine));
    }
    if (notes_.empty()) return;
    worker.once([&]() KOBALT_BODY {
      places(0).set(k, row);
      places(1).set(k, partner);
      sine_of(k) = sine;
    });
  }

  /// Exchanges two unknowns in step k.
  template <Worker W>
  KOBALT_INLINE void exchange(const W& worker, int k, int i, const I& place) const {
    exchange_columns(worker, a_.from(0, k).transposed(), i, place);
    exchange_columns(worker, a_, i, place);
  }
  template <Worker W>
  KOBALT_INLINE static void exchange_columns(const W& worker, Matrix<T> x, int j, const I& place) {
    if (!all(place == I(j))) exchange_rows(worker, x.transposed(), j, place);
    worker.sync();
  }
  /// Columns k and k + 1, by 45 degrees or not at all.
  template <Worker W>
  KOBALT_INLINE static void rotate_columns(const W& worker, Matrix<T> x, int k, const T& sine) {
    const Rotation<T> rotation{select(is_zero(sine), R(1), R(root_half)), sine};
    worker.for_each(x.rows, [&](int i) KOBALT_BODY { rotation.apply(x(i, k), x(i, k + 1)); });
    worker.sync();
  }

  /// There are n - 1 steps. Two columns hold their exchanges, and the last row their sines.
  KOBALT_INLINE Indices<T> places(int which) const { return {notes_.col(which)}; }
  KOBALT_INLINE decltype(auto) sine_of(int k) const { return notes_(notes_.rows - 1, k); }

  Matrix<T> a_;
  Vector<R> sizes_;
  Matrix<T> notes_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
