// A = L L^H in place.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/tile_cholesky.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct CholeskyOnTile {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& /*routine*/, const X& x,
                                  Work<T> /*work*/) {
    return tile_cholesky<Tiling<T, B>>(group.in_step(x.a.shape()), x.a);
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Cholesky : Routine {
  using Value = T;
  static constexpr bool lower_only = true;
  static constexpr const char* name = "kobalt::cholesky";
  static constexpr bool differentiable = true;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(in_place("A").lower(), x.a...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return square_error("A", shape_of(x.a));
  }

  template <class X>
  static std::int64_t panel_breadth(const X& x) {
    return x.a.rows <= 48 ? 32 : (x.a.rows <= 128 ? 64 : 128);
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                         Work<X> /*work*/) {
    return cholesky_factor(worker, x.a);
  }

  template <class X>
  static int order_rounded_as_packs(const X& x) {
    return shape_of(x.a).rows;
  }

  using Registers = InRegisters;
  using OnLanes = CholeskyOnTile;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const int bytes = c.site.number.bytes;
    const bool real = !c.site.number.is_complex;
    const auto batch_tile = [&](int n, int lanes, int lane_bytes) {
      const int held = bytes * n * n / lanes;
      return Bucket{n, n, lanes, lane_bytes,
                    held > 576 ? 2 : (held > 256 ? 3 : (held > 128 ? 5 : 8))};
    };
    consider_registers(c, {.in_kernel = thread_order(c.site),
                           .cpu_batch = real ? 4 : 2,
                           .gpu_batch = real ? 6 : 4,
                           .packs = real ? 8 : 4});
    if (c.site.number.is_double()) {
      const bool able = c.task.contiguous_rows;
      consider_group(c, Kernel::contiguous_tile, batch_tile(8, 8, 256), 6, able);
      consider_group(c, Kernel::contiguous_tile, batch_tile(12, 8, 256), 6, able);
      consider_group(c, Kernel::contiguous_tile, batch_tile(16, 16, 256), 6, able);
      consider_group(c, Kernel::contiguous_tile, batch_tile(24, 16, 288), 6, able);
      consider_group(c, Kernel::contiguous_tile, batch_tile(32, 32, 256), 6, able);
    }
    consider_staged_rows(c);
    consider_group(c, Kernel::tile, batch_tile(48, 32, 1024), 32);
    consider_group(c, Kernel::tile, batch_tile(64, 32, 1024), 32);
    for_each_lane_bucket(c.site, [&](const Bucket& bucket) {
      if (tile_shape(bytes, bucket).cols > 0) c.consider(Kernel::tile, bucket, c.fits(bucket));
    });
    consider_unstaged_panels(c, !c.task.interleaved);
    otherwise_general(c, Kernel::panels);
  }
};

}  // namespace kobalt::impl
