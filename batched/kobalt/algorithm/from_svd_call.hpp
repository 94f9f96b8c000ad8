// The operands of `pinv` and `polar`: the rules for their shapes, and their SVD in a kernel.
#pragma once

#include "kobalt/algorithm/from_svd.hpp"
#include "kobalt/algorithm/svd_call.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct ThinSvdQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    const int k = smaller(a.rows, a.cols);
    return svd_room<T>(a) + Arena<T>::matrix_size(a.rows, k) + Arena<T>::matrix_size(k, a.cols) +
           static_cast<std::size_t>(k);
  }
};

/// In a kernel, with all of it in `work`.
template <Worker W, Scalar T>
KOBALT_INLINE ThinSvd<T> thin_svd(const W& worker, Matrix<const T> a, Arena<T> work) {
  const int k = smaller(a.rows, a.cols);
  ThinSvd<T> svd{work.matrix(a.rows, k), real_parts(work.vector(k)), work.matrix(k, a.cols), {}};
  const auto tall = make_tall(a, svd.u, svd.s, svd.vh);
  svd.info = dynamic_svd(worker, tall.a, SvdRoom<T>::take(work, tall.a.shape()), tall.out,
                         stopping_for({}, k));
  worker.sync();
  return svd;
}

KOBALT_INLINE Misfit pinv_misfit(Shape a, Shape x) {
  return x == Shape{a.cols, a.rows} ? Misfit{} : Misfit{"X", x, "n x m", "A", a};
}

template <Scalar T>
KOBALT_INLINE Misfit polar_misfit(Shape a, Shape r, Shape p, const PolarOptions& options) {
  if (options.proper && (ComplexNumber<T> || a.rows != a.cols))
    return {"A", a, "real and square for a proper rotation"};
  if (r != a) return {"R", r, "m x n", "A", a};
  return p == Shape{a.cols, a.cols} ? Misfit{} : Misfit{"P", p, "n x n", "A", a};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
