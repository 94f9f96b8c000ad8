// Where the in-kernel `solve`, `inverse` and `determinant` factor their matrix.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/algorithm/linear_system.hpp"
#include "kobalt/core/in_kernel.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct SquareQuery {
  int nrhs = 0;  ///< X holds them, so they take no room

  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(Arena<T>::matrix_size(a.rows, a.cols), std::size_t{1});
  }
};

/// The call `body(a static bound on the size, a matrix to destroy)` for a square operand. That
/// matrix is in registers, or the operand itself if it `MayOverwrite` and is offered, or in `work`.
template <bool MayOverwrite, Worker W, class A, class Work, class Body>
KOBALT_INLINE Info with_own_copy(const W& worker, A& operand, Work& work, bool valid,
                                 const Body& body) {
  using T = Value<A>;
  constexpr bool in_place = MayOverwrite && is_overwritten<std::remove_const_t<A>>;
  constexpr int side = register_side<W, A>;
  const auto a = slice(operand);
  valid = valid && a.rows == a.cols && (in_place || has_room(work, SquareQuery<T>{}(a.shape())));
  const auto run = [&] {
    T registers[side > 0 ? side : 1][side > 0 ? side : 1];
    Matrix<T> own = slice(registers);
    if constexpr (side == 0 && in_place) {
      own = a;
    } else {
      if constexpr (side == 0) own = arena(work).matrix(a.rows, a.cols);
      copy_matrix(worker, a.as_const(), own);
      worker.sync();
    }
    return make_info(body(std::integral_constant<int, side>{}, own));
  };
  return checked_call(worker, valid, run, a);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
