// The operands of `eigh`: the rules for their shapes, and the way from them to an algorithm.
#pragma once

#include "kobalt/algorithm/tiny_eigen.hpp"
#include "kobalt/core/misfit.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

KOBALT_INLINE Misfit eigh_misfit(Shape a, int w, Shape v, bool wants_v) {
  if (a.rows != a.cols) return square_misfit("A", a);
  if (w != a.rows) return {"w", of_length(w), "n long", "A", a};
  return wants_v && v != a ? Misfit{"V", v, "n x n", "A", a} : Misfit{};
}

template <Scalar T>
struct EighQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(eigen_room<T>(larger(a.rows, a.cols)), std::size_t{1});
  }
};

/// A lone thread takes the commonest sizes in registers.
template <int N, Worker W, Scalar T>
KOBALT_FLATTEN Info eigh_in(const W& worker, Arena<T> work, Matrix<const T> a, Vector<Real<T>> w,
                            Matrix<T> v, const Stopping& stopping) {
  if constexpr (N >= 2 && N <= largest_tiny) {
    return make_info(tiny_eigen<N>(a, w, v, stopping));
  } else {
    if constexpr (Lone<W>) {
      if (a.rows == 3) return eigh_in<3>(worker, work, a, w, v, stopping);
    }
    const Matrix<T> held = work.matrix(a.rows, a.rows);
    return make_info(hermitian_eigen(worker, a, held, work.vector(a.rows), w, v, stopping));
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
