// A checked batch of SVDs, as the kernels of every back end see it.
#pragma once

#include "kobalt/algorithm/general_svd.hpp"
#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Matrices at least as tall as they are wide, with factors as in `SvdFactors`.
template <Scalar T>
struct TallSvdBatch {
  Batch<const T> a;
  Batch<T> u;
  Batch<Real<T>> s;
  Batch<T> v;
  Batch<Info> info;
  Stopping stopping;

  KOBALT_INLINE bool has_vectors() const { return u.rows > 0 || v.rows > 0; }

  KOBALT_INLINE SvdFactors<T> factors(std::int64_t b) const {
    return {matrix_at(u, b), vector_at(s, b), matrix_at(v, b)};
  }

  /// Numbers that an `SvdRoom` and `staged_factors` take together.
  KOBALT_INLINE std::size_t staged_size() const {
    const auto size = [](Shape shape) { return Arena<T>::matrix_size(shape.rows, shape.cols); };
    return SvdRoom<T>::size(shape_of(a)) + size(shape_of(u)) + size(shape_of(v)) + s.rows;
  }

  /// One matrix's factors in a kernel's own memory, whose layout and speed it knows.
  template <Number X>
  KOBALT_INLINE SvdFactors<X> staged_factors(Arena<X>& arena) const {
    return {arena.matrix(shape_of(u).rows, shape_of(u).cols),
            real_parts(arena.vector(shape_of(s).rows)),
            arena.matrix(shape_of(v).rows, shape_of(v).cols)};
  }

  /// Factors matrix b within `staged_size()` scalars at `memory`, and copies the results out.
  template <Worker W>
  KOBALT_FLATTEN void solve_staged(const W& worker, std::int64_t b, T* memory) const {
    Arena<T> arena(memory);
    const SvdRoom<T> room = SvdRoom<T>::take(arena, shape_of(a));
    const SvdFactors<T> staged = staged_factors(arena);
    copy_matrix(worker, matrix_at(a, b), room.a);
    worker.sync();
    const Outcome<T> outcome = general_svd(worker, room.a.as_const(), room, staged, stopping);
    worker.sync();
    const SvdFactors<T> out = factors(b);
    copy_matrix(worker, staged.u.as_const(), out.u);
    copy_matrix(worker, as_column(staged.s).as_const(), as_column(out.s));
    copy_matrix(worker, staged.v.transposed().as_const(), out.v.transposed());
    worker.once([&] { scalar_at(info, b) = make_info(outcome); });
    worker.sync();
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
