// A = U diag(S) Vh.
#pragma once

#include "kobalt/routine/jacobi_buckets.hpp"
#include "kobalt/routine/svd_kernels.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct SvdQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(SvdWorkspace<T>::size(tall(a)), std::size_t{1});
  }
};

/// U is no wider than the columns that a group holds, unless they span all of it.
KOBALT_INLINE constexpr bool holds_factors(const Task& task, const Bucket& bucket) {
  const int columns = jacobi_columns(bucket);
  return (bucket.rows <= columns || task.u.cols <= columns) &&
         (!bucket.values_only || task.vh.rows == 0);
}

/// The kernels of a GPU's batch level, past those for a thread.
KOBALT_INLINE constexpr void consider_gpu_svd(Chooser& c) {
  const int bytes = c.site.number.bytes;
  const auto [m, n] = c.task.size;
  const bool after_qr = m > 32 && (n <= 32 || gains_from_qr(c.task.size));
  const bool values_only = c.task.u.rows == 0 && c.task.vh.rows == 0;
  consider_bisection(c, values_only ? n > values_by_jacobi(c.site.number, false) &&
                                          (m <= 64 || !gains_from_qr(c.task.size))
                                    : n > 32 && !after_qr);
  const auto group = [&](const Bucket& bucket) {
    consider_group(c, Kernel::lane_jacobi, bucket, 0, holds_factors(c.task, bucket));
  };
  const Shape narrow[] = {{8, 4}, {16, 4}, {32, 4}, {8, 8}, {16, 8}, {32, 8}};
  const bool with_v[] = {false, true};
  for (const bool vectors : with_v) {
    for (const auto& [rows, cols] : narrow) {
      Bucket bucket{.rows = rows, .cols = cols, .values_only = !vectors};
      bucket.lanes = jacobi_lanes(bytes, bucket, vectors);
      bucket.blocks = jacobi_blocks(bytes, bucket, rows + rotated_v_rows(bucket));
      group(bucket);
    }
  }
  // Past 8 columns, one kernel serves with and without V.
  const Shape wide[] = {{10, 10}, {12, 12}, {16, 16}, {32, 16},
                        {20, 20}, {24, 24}, {28, 28}, {32, 32}};
  for (const auto& [rows, cols] : wide) group(jacobi_bucket(bytes, rows, cols));

  const int widest_slab = bytes > 8 ? 16 : 32;  // so that it is within 48 KB
  c.consider(Kernel::svd_after_slabs, {},
             n > 0 && n <= widest_slab && m > 96 && c.task.u.cols <= n);
  c.consider(Kernel::svd_after_qr, {}, n > 0, after_qr);
  c.consider(Kernel::bidiagonal_qr, {}, n > 0);
}

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Svd : Routine {
  using Value = T;
  const char* name;
  IterationOptions options;
  bool wants_u;
  bool wants_vh;
  double absolute = 0;  ///< the functors' tolerance,
  int max_steps = -1;   ///< and their cap, if it is not negative
  static constexpr bool may_overwrite = true;
  static constexpr bool has_fallback = true;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> u;
    Of<Real<X>> s;
    Of<X> vh;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output<Form::factor>("U"), x.u...);
    f(output<Form::vector>("S"), x.s...);
    f(output<Form::factor>("Vh"), x.vh...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape a = shape_of(x.a);
    const Shape u = shape_of(x.u);
    const Shape vh = shape_of(x.vh);
    const int k = smaller(a.rows, a.cols);
    if (wants_u && u != Shape{a.rows, k} && u != Shape{a.rows, a.rows})
      return {"U", u, "m x min(m, n) or m x m", "A", a};
    if (x.s.rows != k) return steps_error("S", shape_of(x.s).rows, "A", a);
    if (wants_vh && vh != Shape{k, a.cols} && vh != Shape{a.cols, a.cols})
      return {"Vh", vh, "min(m, n) x n or n x n", "A", a};
    return {};
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !Svd{{}, nullptr, {}, x.u.rows > 0, x.vh.rows > 0}.shape_error(x);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    const Shape a = shape_of(x.a);
    return of_a == Ownership::overwritten ? tall(a).rows : SvdQuery<T>{}(a);
  }
  /// A wide matrix is factored as its transpose.
  template <class X>
  KOBALT_INLINE static X oriented(const X& x) {
    if (x.a.rows >= x.a.cols) return x;
    return {transpose_each(x.a), transpose_each(x.vh), x.s, transpose_each(x.u)};
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return x.a.rows + x.vh.cols;
  }

  /// A tall matrix on its way through QR lies by columns, for a worker that likes them long.
  template <Worker W, Number X>
  KOBALT_INLINE static Operands<Matrix, X> stage(const W& worker, Arena<X>& arena,
                                                 const Operands<Batch>& x) {
    const Shape a = shape_of(x.a);
    return {(gains_from_qr(a) ? stage_matrix(worker, arena, x.a) : arena.matrix(a.rows, a.cols))
                .as_const(),
            stage_matrix(worker, arena, x.u), as_column(real_parts(arena.vector(a.cols))),
            stage_matrix(worker, arena, transpose_each(x.vh)).transposed()};
  }
  KOBALT_INLINE static std::size_t staged_size(const Operands<Batch>& x) {
    return SvdWorkspace<T>::size(shape_of(x.a)) + staged_size_of(x.u) + staged_size_of(x.vh) +
           x.s.rows;
  }

  KOBALT_INLINE Stopping stopping(int k) const {
    Stopping rule = stopping_for(options, k);
    rule.absolute = absolute;
    if (max_steps >= 0) rule.max_steps = smaller<std::int64_t>(rule.max_steps, max_steps);
    return rule;
  }
  template <Number X>
  KOBALT_INLINE static SvdFactors<X> factors(const Operands<Matrix, X>& x) {
    return {x.u, x.s.col(0), x.vh.transposed()};
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    return general_svd(worker, x.a, take_workspace(x.a, work), factors(x), stopping(x.a.cols));
  }

  /// A caller who sets an absolute tolerance or a low cap has not asked for the small values.
  KOBALT_INLINE bool wants_small_values(int k) const {
    return absolute == 0 && !is_low_cap(stopping(k), k);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Mask<X> is_hard(const W& worker, const Operands<Matrix, X>& x) const {
    const Mask<X> graded = is_graded(worker, x.a);
    const Mask<X> steep = is_steep_band(worker, x.a);
    return (graded || steep) && Mask<X>(wants_small_values(x.a.cols));
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> fallback(const W& worker, const Operands<Matrix, X>& x,
                                   Work<X> work) const {
    return graded_svd(worker, x.a, take_workspace(x.a, work), factors(x), stopping(x.a.cols));
  }
  template <class X>
  KOBALT_INLINE static std::int64_t fallback_breadth(const X& x) {
    return gains_from_qr(shape_of(x.a)) || x.u.rows == 0 ? x.a.cols : x.a.rows;
  }

  template <Number X>
  KOBALT_INLINE static SvdWorkspace<X> take_workspace(Matrix<const X> given, Work<X>& work) {
    const Matrix<X> a = work.place_for(given);
    return work.of_a == Ownership::overwritten
               ? SvdWorkspace<X>{a, work.arena.vector(a.cols), {}, {}}
               : SvdWorkspace<X>::around(a, work.arena);
  }

  using Registers = SvdInRegisters;
  using OnLanes = SvdOnLanes;
  using OnAllGroups = SvdInBlocks;
  using FallbackInRegisters = GradedInRegisters;
  static constexpr int fallback_in_registers = 4;

  template <class X>
  KOBALT_INLINE void describe(const X& x, Task& task) const {
    task.stops_early = stops_early<T>(stopping(task.size.cols), task.size.cols);
    task.u = shape_of(x.u);
    task.vh = shape_of(x.vh);
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const Site& site = c.site;
    const auto registers = [&](bool values_only) KOBALT_BODY {
      consider_registers(c,
                         {.in_kernel = jacobi_order(site),
                          .cpu_batch = 4,
                          .gpu_batch = site.number.is_complex ? 4 : 6,
                          .live = values_only ? 2 : 4,
                          .common_from = 2,
                          .common_to = 3,
                          .values_only = values_only},
                         !values_only || (c.task.u.rows == 0 && c.task.vh.rows == 0));
    };
    if (site.matrix_out != Wanted::yes) registers(true);
    if (site.matrix_out != Wanted::no) registers(false);
    for_each_lane_bucket(site, [&](Bucket bucket) {
      bucket.values_only = site.matrix_out == Wanted::no;
      if (jacobi_lanes(site.number.bytes, bucket, rotated_v_rows(bucket) > 0) <= bucket.lanes) {
        c.consider(Kernel::lane_jacobi, bucket, c.fits(bucket) && holds_factors(c.task, bucket));
      } else if (holds_blocks(site, bucket, !bucket.values_only)) {
        c.consider(Kernel::block_jacobi, bucket, c.fits(bucket));
      }
    });
    if (site.level == Level::gpu_batch) consider_gpu_svd(c);
    otherwise_general(c, Kernel::global_block);
  }
  KOBALT_INLINE static constexpr void choose_fallback(Chooser& c) { choose_graded_fallback(c, 4); }
};

}  // namespace kobalt::impl
