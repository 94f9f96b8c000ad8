// The in-kernel `lstsq`: its workspace, and the way of B and X through that.
#pragma once

#include "kobalt/algorithm/least_squares.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct LstsqQuery {
  int nrhs;

  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(LstsqRoom<T>::size(a, nrhs), std::size_t{1});
  }
};

template <Worker W, Scalar T>
KOBALT_FLATTEN Info lstsq_in(const W& worker, Arena<T> work, Matrix<const T> a, Matrix<const T> b,
                             Matrix<T> x, const RankOptions& options) {
  const LstsqRoom<T> room = LstsqRoom<T>::take(work, a.shape(), b.cols);
  copy_matrix(worker, b, room.b());
  const Info info = make_info(least_squares(worker, a, room, options));
  copy_matrix(worker, room.x().as_const(), x);
  return info;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
