// The candidates that several routines share, with their thresholds and buckets.
#pragma once

#include "kobalt/call/fallback.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The closed forms go to 4 x 4. With run-time extents on a GPU they stop at 3 x 3, since the
/// registers for the largest would slow every other size.
inline constexpr int largest_closed_form = 4;

KOBALT_INLINE constexpr void consider_closed_forms(Chooser& c) {
  if (c.site.level != Level::thread || c.site.declined) return;
  if (const auto [m, n] = c.site.known; c.site.is_static()) {
    if (m == n && n >= 2 && n <= largest_closed_form) c.take(Kernel::closed_form, {n, n});
    return;
  }
  c.consider(Kernel::closed_form, {2, 2}, c.has_order(2));
  c.consider(Kernel::closed_form, {3, 3}, c.has_order(3));
  if (!c.site.on_gpu) c.consider(Kernel::closed_form, {4, 4}, c.has_order(4));
}

/// At a CPU's batch level, cofactors repay the second kernel behind them only at these orders.
KOBALT_INLINE constexpr void consider_packed_cofactors(Chooser& c, bool able = true) {
  if (c.site.level != Level::cpu_batch || c.site.declined || c.site.number.is_complex) return;
  for (int n = 3; n <= largest_closed_form; ++n)
    c.consider(Kernel::closed_form, {n, n}, able && c.has_order(n));
}

/// The largest n, up to 8, for which n x n numbers are within so many bytes.
KOBALT_INLINE constexpr int order_within(const NumberKind& number, int bytes) {
  const int entries = bytes / number.bytes;
  return (entries >= 1) + (entries >= 4) + (entries >= 9) + (entries >= 16) + (entries >= 25) +
         (entries >= 36) + (entries >= 49) + (entries >= 64);
}

/// The largest order of a matrix that a user's thread keeps in its registers.
KOBALT_INLINE constexpr int thread_order(const Site& site) {
  return order_within(site.number, site.on_gpu ? 512 : 288);
}

/// The largest orders that run in registers.
struct RegisterOrders {
  int in_kernel = 0;  ///< with static extents
  int cpu_batch = 0;
  int gpu_batch = 0;
  int live = 2;  ///< what the kernel holds at once, in halves of a matrix
  /// From which order to which a user's thread takes run-time extents too.
  int common_from = 0;
  int common_to = 0;
  int packs = 0;        ///< in a user's kernel, if that is more than `cpu_batch`
  bool oblong = false;  ///< other static shapes of as many entries count too
  bool values_only = false;
};

/// The blocks of 128 threads that should share a multiprocessor. An in-line fallback would
/// otherwise take all the registers that it may, and the tiniest kernels' speed with them.
KOBALT_INLINE constexpr int register_blocks(const Site& site, int live_entries) {
  const int registers = site.number.bytes * live_entries / 4;
  if (registers > 64) return 2;
  return site.has_fallback ? larger(512 / (44 + registers), 4) : 4;
}

/// `able` is a further condition at the batch level, which holds all operands in registers.
KOBALT_INLINE constexpr void consider_registers(Chooser& c, const RegisterOrders& most,
                                                bool able = true) {
  const Site& site = c.site;
  const auto square = [&](int n, int blocks) KOBALT_BODY {
    return Bucket{.rows = n, .cols = n, .blocks = blocks, .values_only = most.values_only};
  };
  if (site.level == Level::cpu_batch) {
    for (int n = 2; n <= most.cpu_batch; ++n)
      c.consider(Kernel::registers, square(n, 0), able && c.has_order(n));
  } else if (site.level == Level::gpu_batch) {
    for (int n = 2; n <= most.gpu_batch; ++n) {
      c.consider(Kernel::registers, square(n, register_blocks(site, most.live * n * n / 2)),
                 able && c.has_order(n));
    }
  } else if (site.is_static()) {
    const auto [m, n] = site.known;
    const int order = site.number.is_pack
                          ? larger(most.packs, smaller(most.in_kernel, most.cpu_batch))
                          : most.in_kernel;
    const bool fits =
        most.oblong ? larger(m, n) <= 16 && m * n <= order * order : m == n && n <= order;
    if (fits && (site.level == Level::thread || (site.delegates && m * n <= 16)))
      c.take(Kernel::registers, {.rows = m, .cols = n, .values_only = most.values_only});
  } else if (site.level == Level::thread || (site.delegates && !site.on_gpu)) {
    // On a GPU's team, these kernels' registers would slow every other size.
    const auto common = [&](int n) KOBALT_BODY {
      if (n >= most.common_from && n <= most.common_to)
        c.consider(Kernel::registers, square(n, 0), c.has_order(n));
    };
    common(2);
    common(3);
    common(4);
  }
}

/// For LU, which also holds a column: its pivots, or one right-hand side.
KOBALT_INLINE constexpr RegisterOrders elimination_orders(const Site& site) {
  const bool real = !site.number.is_complex;
  return {thread_order(site), real ? 4 : 2, real ? 6 : 4, real ? 2 : 3};
}

/// For Jacobi's method in a user's thread. Past 4, a CPU does better with the QR iteration.
KOBALT_INLINE constexpr int jacobi_order(const Site& site) {
  return site.on_gpu ? larger(thread_order(site), 4) : 4;
}

/// The shape that so many lanes suit best.
KOBALT_INLINE constexpr Shape best_shape(int number_bytes, int lanes) {
  int n = 4;
  KOBALT_UNROLL
  for (int next = 8; next <= 32; next *= 2)
    n = best_width(number_bytes, {next, next}, 64) <= lanes ? next : n;
  return {n < 32 && best_width(number_bytes, {n, n}, 64) < lanes ? 2 * n : n, n};
}

/// f(bucket) for the sizes that a user's lanes or team compile. Static extents get their own. A
/// team's others take half the registers, since the largest limits the team's size at any n.
template <class F>
KOBALT_INLINE constexpr void for_each_lane_bucket(const Site& site, const F& f) {
  if (site.is_batch() || site.lanes == 0 || !site.number.is_built_in) return;
  if (site.is_static()) {
    f(Bucket{site.known.rows, site.known.cols, site.lanes});
  } else if (site.level == Level::team) {
    f(Bucket{.rows = 16, .cols = 16, .lanes = site.lanes, .bytes = 128});
    f(Bucket{.rows = 32, .cols = 32, .lanes = site.lanes, .bytes = 128});
    f(Bucket{.rows = 64, .cols = 64, .lanes = site.lanes, .bytes = 128});
  } else {
    const Shape best = best_shape(site.number.bytes, site.lanes);
    f(Bucket{best.rows, best.cols, site.lanes});
    if (site.lanes >= 32) f(Bucket{64, 64, site.lanes});
  }
}

/// A kernel of the GPU's batch level on a group of lanes, for more than `beyond` columns.
KOBALT_INLINE constexpr void consider_group(Chooser& c, Kernel kernel, const Bucket& bucket,
                                            int beyond, bool able = true) {
  if (c.site.level == Level::gpu_batch && bucket.lanes <= c.site.lanes)
    c.consider(kernel, bucket, able && c.fits(bucket), c.task.size.cols > beyond);
}

/// The threads of a block whose groups of lanes each have a problem in shared memory.
inline constexpr int lane_block = 64;

/// The scalars from one such problem to the next. Where several groups share half a warp, an odd
/// multiple of their lanes keeps them from meeting in a bank.
KOBALT_INLINE constexpr std::size_t group_pitch(std::size_t scalars, int lanes) {
  return lanes >= 16 ? scalars : ((scalars + lanes - 1) / lanes | 1) * lanes;
}

/// Whether a block of the bucket's groups, with so many scalars each, is within `kilobytes`, and
/// the bucket's rows cover the algorithm's breadth.
KOBALT_INLINE constexpr bool stages_within(const Chooser& c, const Bucket& bucket,
                                           std::size_t scalars, std::size_t kilobytes) {
  const std::size_t bytes = group_pitch(scalars, bucket.lanes) * c.site.number.bytes;
  return c.task.breadth <= bucket.rows && bytes * (lane_block / bucket.lanes) <= kilobytes * 1024;
}

/// How many such blocks fit in a multiprocessor, if each lane keeps so many bytes in registers.
KOBALT_INLINE constexpr int blocks_holding(int bytes, int most = 12) {
  if (bytes > 768) return 4;
  return bytes > 384 ? 5 : (bytes > 128 ? 8 : most);
}

/// A step of elimination mostly costs the search for its pivot, which all groups of a warp make at
/// once. So a group is as narrow as its registers allow.
KOBALT_INLINE constexpr void consider_staged_rows(Chooser& c, bool able = true) {
  if (c.site.level != Level::gpu_batch) return;
  const int bytes = c.site.number.bytes;
  const auto group = [&](int n, int lanes) {
    const Bucket bucket{
        .rows = n, .cols = n, .lanes = lanes, .blocks = blocks_holding(bytes * n * n / lanes)};
    c.consider(Kernel::staged_rows, bucket, able && stages_within(c, bucket, c.task.staged, 46));
  };
  if (bytes > 8) {
    group(8, 4);
    group(16, 16);
    group(32, 32);
  } else {
    group(8, 2);
    group(12, 4);
    group(16, 4);
    group(24, 8);
    group(32, 16);
  }
}

/// What an algorithm asks of the GPU, on 8, 16 or 32 lanes.
struct LaneNeeds {
  int blocks = 12;       ///< the most that should share a multiprocessor
  int columns_held = 1;  ///< in each lane's registers
  int kilobytes = 40;    ///< the most shared memory that a block may take
};

/// Elimination and substitution need fewer registers than reflectors do.
KOBALT_INLINE constexpr LaneNeeds elimination_needs(const Site& site) {
  return {.blocks = site.number.bytes > 8 ? 12 : 16, .columns_held = 0};
}

KOBALT_INLINE constexpr void consider_staged_lanes(Chooser& c, const LaneNeeds& needs,
                                                   bool preferred = true) {
  if (c.site.level != Level::gpu_batch && c.site.level != Level::gpu_fallback) return;
  for (int n = 8; n <= 32; n *= 2) {
    const int blocks = blocks_holding(c.site.number.bytes * n * needs.columns_held, needs.blocks);
    const Bucket bucket{.rows = n, .cols = n, .lanes = n, .blocks = blocks};
    c.consider(Kernel::staged_lanes, bucket,
               stages_within(c, bucket, c.task.staged, needs.kilobytes), preferred);
  }
}

/// The most columns at which Jacobi's method finds a GPU's values sooner than bisection does.
KOBALT_INLINE constexpr int values_by_jacobi(const NumberKind& number, bool hermitian) {
  return number.bytes == 4 ? 24 : (hermitian ? 12 : 16);
}

/// Bisection works in double, and always to full accuracy.
KOBALT_INLINE constexpr void consider_bisection(Chooser& c, bool preferred) {
  c.consider(Kernel::bisection, {}, c.task.size.cols > 0 && !c.task.stops_early,
             preferred && c.task.fast_double);
}

/// The fallback by the sweeps of lane_graded.hpp, which take the registers of so many columns. A
/// block has two threads for each row.
KOBALT_INLINE constexpr void choose_graded_fallback(Chooser& c, int columns_held) {
  consider_staged_lanes(c, {.columns_held = columns_held, .kilobytes = 56});
  c.otherwise(Kernel::block, {.lanes = 2});
}

/// A group of lanes that has only its workspace in shared memory, so that more problems fit there.
KOBALT_INLINE constexpr void consider_unstaged(Chooser& c, Kernel kernel, const Bucket& bucket,
                                               bool able = true, bool preferred = true) {
  if (c.site.level == Level::gpu_batch)
    c.consider(kernel, bucket, able && stages_within(c, bucket, c.task.workspace, 100), preferred);
}

/// A GPU's block that works in panels needs no copy of operands that lie well.
KOBALT_INLINE constexpr void consider_unstaged_panels(Chooser& c, bool preferred) {
  if (c.site.level == Level::gpu_batch) c.consider(Kernel::unstaged_panels, {}, true, preferred);
}

/// Panels do not repay their steps in a small square system, unless it has many right-hand sides.
KOBALT_INLINE constexpr void consider_unblocked_system(Chooser& c, int sides) {
  if (c.site.level != Level::gpu_batch) return;
  const bool small = c.task.staged * c.site.number.bytes <= std::size_t{44} * 1024;
  c.consider(Kernel::block, {}, true,
             small && (sides <= 8 || larger(c.task.size.rows, sides) <= 40));
}

/// Whether a GPU had better run that kernel on separated copies of an interleaved batch. These
/// round alike in any layout, so the batch's length may decide.
constexpr bool gains_from_separating(Kernel kernel, Shape a, std::int64_t count) {
  using enum Kernel;
  const std::int64_t entries = std::int64_t{a.rows} * a.cols;
  const bool by_block = kernel == panels || kernel == unstaged_panels || kernel == column_strips ||
                        kernel == streamed_triangle || kernel == gram_schmidt ||
                        kernel == bisection || kernel == gemm_tiled || kernel == gemm_widened;
  return by_block && entries > 1024 && count >= 4 && count * entries >= 1 << 16;
}

/// Packs gain nothing once they take more of a CPU's cache than this.
inline constexpr std::size_t packed_bytes = std::size_t{4} << 20;

/// Where a CPU's batch level leaves packs for a kernel that takes a matrix at a time. The batch's
/// length must not decide, unless the two round alike. To 64 x 64, whole packs are several times as
/// fast as that kernel, which outweighs what a short batch loses by paying for a narrow pack.
struct OneAtATime {
  Kernel kernel = Kernel::along_columns;
  int beyond = 64;      ///< the largest order for packs
  bool sooner = false;  ///< it suits this task at any order
};

/// Below this order, which the careful methods also meet, that kernel takes the plain steps.
inline constexpr int least_blocked = 12;
/// And below this width of a band, which would leave its spans nearly empty.
inline constexpr int least_blocked_band = 8;

/// Whether a thread does so many matrices sooner one at a time than in packs of so many `lanes`.
/// One of them alone takes about as long as 1 + 6 lanes / order lanes do.
constexpr bool is_short_batch(int order, std::int64_t count, int lanes) {
  return order >= least_blocked && count < lanes &&
         count * (order + std::int64_t{6} * lanes) < std::int64_t{lanes} * order;
}

/// Whether it does them sooner in packs of `narrow` lanes than in a `wide` one. That takes as long
/// as two narrow packs, or with AVX-512 and all but small matrices as three or four.
KOBALT_INLINE constexpr bool suits_narrow_packs(Shape a, std::int64_t count, int narrow, int wide) {
  const int packs = wide < 8 * narrow ? 1 : (std::int64_t{a.rows} * a.cols < 256 ? 2 : 3);
  return count <= std::int64_t{packs} * narrow;
}

/// Whether the careful SVD and `eigh` take packs. Those have only Jacobi's method, and one matrix
/// by itself has the QR iteration.
constexpr bool is_careful_on_packs(const NumberKind& number, Shape a) {
  return number.bytes == 4 || smaller(a.rows, a.cols) < 48;
}

/// For an order that is no limit to packs.
inline constexpr int any_order = std::numeric_limits<int>::max();

/// Whether a real matrix's columns fill the registers by themselves. Interleaved ones suit packs.
KOBALT_INLINE constexpr bool has_long_columns(const Chooser& c) {
  const auto [m, n] = c.task.a;
  return !c.site.number.is_complex && std::int64_t{m} * c.site.number.bytes >= 1024 &&
         n >= c.site.lanes / 2 && !c.task.interleaved;
}

/// For LU and substitution. With many right-hand sides, products repay a kernel in blocks sooner.
KOBALT_INLINE constexpr OneAtATime in_blocks(const Chooser& c, int sides) {
  return {Kernel::along_rows, sides < 24 ? 64 : (c.task.interleaved ? 48 : 32)};
}

/// The routine's `general` algorithm, as each level runs it.
KOBALT_INLINE constexpr void otherwise_general(Chooser& c, Kernel on_gpu = Kernel::block,
                                               OneAtATime single = {}) {
  if (c.site.level == Level::cpu_batch) {
    const bool in_cache = c.task.staged <= packed_bytes / (c.site.lanes * c.site.number.bytes);
    const bool large = single.sooner || smaller(c.task.a.rows, c.task.a.cols) > single.beyond;
    if (const int narrow = c.site.narrow_lanes; narrow > 0) {
      const bool few = suits_narrow_packs(c.task.a, c.task.per_thread, narrow, c.site.lanes);
      c.consider(Kernel::narrow_pack, {}, true, in_cache && !large && few);
    }
    c.consider(Kernel::pack, {}, true, in_cache && !large);
    c.otherwise(single.kernel);
  } else {
    c.otherwise(c.site.level == Level::gpu_batch ? on_gpu : Kernel::general);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
