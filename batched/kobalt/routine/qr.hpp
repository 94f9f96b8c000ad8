// A = Q R in place.
#pragma once

#include "kobalt/algorithm/qr.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/tile_qr.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct QrQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const { return larger(a.cols, 1); }
};

/// The routine's `on_columns(holder, x)`, as the batch level's kernels for reflectors run it too.
struct ReflectorsOnTile {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    TileQr<T, G, QrTiling<T, B>> tile(R::factors ? group.in_step(x.a.shape()) : group);
    routine.on_columns(tile, x);
    return {};
  }
};

/// For a call that needs `cols` columns side by side.
KOBALT_INLINE constexpr void consider_staged_columns(Chooser& c, int cols) {
  if (c.site.level != Level::gpu_batch) return;
  const Shape shapes[] = {{8, 8},  {16, 8},  {12, 12}, {16, 16},
                          {32, 8}, {32, 16}, {20, 24}, {32, 32}};
  for (const auto& [m, n] : shapes) {
    if (m == 12 && c.site.number.bytes == 4) continue;  // In float, the next is as fast.
    c.consider(Kernel::staged_columns, {m, n}, c.task.a.rows <= m && cols <= n);
  }
}

/// The kernels for reflectors that follow those, whether a routine makes or applies them.
KOBALT_INLINE constexpr void otherwise_long_reflectors(Chooser& c) {
  const int bytes = c.site.number.bytes;
  for_each_lane_bucket(c.site, [&](const Bucket& bucket) {
    if (tile_shape(bytes, bucket, qr_across(bucket)).cols > 0)
      c.consider(Kernel::tile, bucket, c.fits(bucket));
  });
  if (c.site.level == Level::gpu_batch) {
    // Up to `lanes` lanes share a column of `rows`, and each has a part of `cols` columns.
    const auto strips = [&](const Bucket& bucket, bool preferred = true) {
      c.consider(Kernel::column_strips, bucket, c.fits({bucket.rows, c.task.size.cols}), preferred);
    };
    const int rows = bytes > 8 ? 512 : 1024;
    // The others would hold mostly padding for a few columns, or for a few rows.
    strips({.rows = 512, .cols = 1, .lanes = 32}, c.task.size.cols <= 8 || c.task.size.rows <= 16);
    if (bytes == 8) {
      strips({.rows = 48, .cols = 3, .lanes = 2});  // One warp holds all of these.
      strips({.rows = 96, .cols = 3, .lanes = 4}, c.task.size.rows > 64);
    }
    strips({.rows = rows, .cols = 2, .lanes = 32});
    strips({.rows = 2 * rows, .cols = 1, .lanes = 32});
  }
  otherwise_general(c, Kernel::block, {.sooner = has_long_columns(c)});
}

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Qr : Routine {
  using Value = T;
  static constexpr bool reports = false;
  static constexpr bool differentiable = true;
  /// Whether it makes the reflectors, so that the shape of A says all that it will do.
  static constexpr bool factors = true;
  const char* name = "kobalt::qr";

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
    Of<X> tau;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(in_place("A"), x.a...);
    f(output<Form::vector>("tau"), x.tau...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return steps_error("tau", shape_of(x.tau).rows, "A", shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return x.a.cols;
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return reflector_breadth(x.a);
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                         Work<X> work) {
    scaled_qr(worker, x.a, x.tau.col(0).first(smaller(x.a.rows, x.a.cols)),
              real_parts(work.arena.vector(x.a.cols)));
    return {};
  }
  template <class Holder>
  KOBALT_LANE static void on_columns(Holder& holder, const Operands<Matrix>& x) {
    holder.factor(x.a, x.tau.col(0).first(smaller(x.a.rows, x.a.cols)));
  }

  using Registers = InRegisters;
  using OnLanes = ReflectorsOnTile;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const bool real = !c.site.number.is_complex;
    const bool in_double = c.site.number.is_double();
    consider_registers(c, {.in_kernel = thread_order(c.site),
                           .cpu_batch = 4,
                           .gpu_batch = real ? 7 : 4,
                           .common_from = 3,
                           .common_to = real ? 4 : 0,
                           .oblong = true});
    if (in_double) {
      consider_group(c, Kernel::contiguous_tile,
                     {.rows = 32, .cols = 32, .lanes = 16, .bytes = 512, .blocks = 2}, 20,
                     c.task.contiguous_rows);
    }
    consider_staged_columns(c, c.task.size.cols);
    if (in_double) {
      consider_group(c, Kernel::tile,
                     {.rows = 48, .cols = 48, .lanes = 32, .bytes = 576, .blocks = 2}, 32);
      consider_group(c, Kernel::tile,
                     {.rows = 64, .cols = 64, .lanes = 32, .bytes = 512, .blocks = 2}, 32);
      consider_group(c, Kernel::tile,
                     {.rows = 80, .cols = 80, .lanes = 32, .bytes = 560, .blocks = 2}, 64);
    }
    otherwise_long_reflectors(c);
  }
};

}  // namespace kobalt::impl
