// What passes from one phase of a large SVD or eigenproblem to the next.
//
// The phases are compiled for a *method*, `ToBidiagonal` or `ToTridiagonal`, which has
//   Steps, hermitian                 its QR iteration, and whether A is its lower triangle
//   top(worker, a), entry(a, i, j)   A's largest exponent field, and an entry
//   reflectors(batch, side)          where that side's lie, with tau on their diagonal
//   reduce(passes, diagonals, steps) the first steps of its reduction, on a matrix in memory
//   step<Live>(tile, k, diagonals)   one step on a matrix in registers
//   general(a, diagonals)            all of it by the general code
#pragma once

#include "kobalt/algorithm/implicit_qr.hpp"
#include "src/gpu/launch.hpp"
#include "src/gpu/memory.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// What is to find a matrix's values and vectors from its two diagonals.
enum class Route : unsigned char { bisection, iteration, fallback };

template <RealNumber R>
struct PhaseState {
  int top;  ///< the largest exponent field of the input
  Route route;
  bool graded;  ///< its rows and columns have been sorted by size
  int steps = 0;
  Negligible<R> negligible{};
};

/// Of the rows of a graded matrix, and then of its columns.
struct Line {
  double level;  ///< the mean exponent of the entries of this one,
  int place;     ///< and where it is sorted to
  int source;    ///< the one that is sorted to here,
  double size2;  ///< and its squared size
};

template <RealNumber R>
struct Spectra {
  Batch<R> values;
  Batch<Info> info;
  Batch<R> diagonals;  ///< d and e, as rows
  Batch<PhaseState<R>> states;
  /// Those of the two diagonals: for each side, a square one below the other. Or none.
  Batch<double> vectors;

  KOBALT_INLINE int size() const { return shape_of(values).rows; }
  KOBALT_INLINE Diagonals<R> diagonals_at(std::int64_t b) const {
    return {matrix_at(diagonals, b).row(0), matrix_at(diagonals, b).row(1)};
  }
  KOBALT_INLINE Matrix<double> vectors_at(std::int64_t b, int side) const {
    return matrix_at(vectors, b).block(side * size(), 0, size(), size());
  }
  KOBALT_INLINE void leave_to_fallback(std::int64_t b) const {
    scalar_at(states, b).route = Route::fallback;
    scalar_at(info, b) = {awaits_fallback, 0, -1};
  }
};

template <Scalar T>
struct Reduction : Spectra<Real<T>> {
  Batch<T> a;  ///< a scaled copy by rows, which the reflectors replace
  Batch<Line> lines;

  KOBALT_INLINE Vector<Line> lines_at(std::int64_t b, int side) const {
    const auto [m, n] = shape_of(a);
    return vector_at(lines, b).from(side * m).first(side == 0 ? m : n);
  }
  KOBALT_INLINE bool is_left(std::int64_t b) const {
    return scalar_at(this->states, b).route == Route::fallback;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
