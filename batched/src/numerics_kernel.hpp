// The reduction behind `check_numerics`. It takes the entries in the order in which they lie in
// memory, and looks closely only at ranges that may hold a bad one.
#pragma once

#include <utility>
#include <vector>

#include "kobalt/algorithm/numerics.hpp"
#include "kobalt/core/batch.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `Screen::glance<E, Runs>(entries, count, step)` is the back end's quick look at runs of `count`
/// entries, `step` apart. Given the masks of a `Screen::Stencil`, it counts one triangle.
template <class E, class Screen>
class NumericsKernel {
  static constexpr bool on_host = Screen::on_host;
  using Bits = typename E::Bits;
  using Stencil = typename Screen::template Stencil<E>;
  static constexpr int entry_bytes = sizeof(Bits) * E::parts;
  // A piece is a few runs of neighbouring entries. The runs of `interleaved` pieces alternate.
  static constexpr int run_length = Screen::run_bytes / entry_bytes;
  static constexpr int runs = 4;
  static constexpr int interleaved = Screen::interleaved;
  static constexpr int step = interleaved * run_length;

 public:
  using value_type = NumericsTally;  // NOLINT(readability-identifier-naming): Kokkos' name

  /// The batch has one shape, and from 1 to 2^62 entries. `workspace` must outlive the kernel.
  NumericsKernel(const Batch<const void>& batch, const NumericsOptions& options,
                 std::vector<Bits>& workspace)
      : batch_(batch),
        axes_{{batch.count, batch.batch_stride, batch.rows * batch.cols, 0},
              {batch.rows, batch.row_stride, batch.cols, -1},
              {batch.cols, batch.col_stride, 1, 1}},
        band_(Stripe::of(options.part)),
        subnormals_(options.subnormals),
        whole_(options.part == Part::whole),
        flat_(batch.indices == nullptr) {
    if (batch.indices == nullptr) {
      for (Axis& axis : axes_) {  // An entry that stands in many places is read once.
        if (axis.stride != 0 || (axis.slope != 0 && !whole_)) continue;
        repeats_ *= std::exchange(axis.extent, 1);
      }
    }
    const auto slowness = [&](int r) { return std::pair(axes_[r].extent == 1, axes_[r].stride); };
    for (const int r : {0, 1, 0}) {  // A listed batch keeps its own index slowest.
      if ((r > 0 || batch.indices == nullptr) && slowness(r) < slowness(r + 1))
        std::swap(axes_[r], axes_[r + 1]);
    }
    for (int r = 2; r >= 0; --r) {
      flat_ = flat_ && (axes_[r].extent == 1 || axes_[r].stride == entries_);
      entries_ *= axes_[r].extent;
    }
    flat_ = flat_ && (on_host || reinterpret_cast<std::uintptr_t>(batch.data) % 16 == 0);
    if (flat_ && !whole_ && entries_ >= runs * step)
      stencil_ = Stencil(axes_, band_, step, workspace);
  }

  std::int64_t pieces() const {
    return ((entries_ - 1) / (interleaved * runs * run_length) + 1) * interleaved;
  }
  /// How often each entry that is read counts.
  std::int64_t repeats() const { return repeats_; }

  KOBALT_FUNCTION static void init(NumericsTally& tally) { tally = {}; }
  KOBALT_FUNCTION static void join(NumericsTally& tally, const NumericsTally& other) {
    tally.join(other);
  }

  KOBALT_FUNCTION void operator()(std::int64_t piece, NumericsTally& tally) const {
    const std::int64_t first =
        (piece / interleaved * interleaved * runs + piece % interleaved) * run_length;
    const bool full = flat_ && first + (runs - 1) * step + run_length <= entries_;
    if (full && screen_piece(first, tally)) return;
    for (int r = 0; r < runs && first + r * step < entries_; ++r)
      walk(first + r * step, smaller(first + r * step + run_length, entries_), tally);
  }

 private:
  KOBALT_FUNCTION const void* at(std::int64_t offset) const {
    return static_cast<const Bits*>(batch_.data) + offset * E::parts;
  }

  KOBALT_INLINE bool screen_piece(std::int64_t first, NumericsTally& tally) const {
    if (!stencil_.is_cut()) return screen<runs>(at(first), run_length, whole_, tally);
    return screen<runs>(at(first), run_length, true, tally,
                        [&] { return stencil_.template masks<runs>(first); });
  }

  /// Counts a range and returns true, unless it needs a closer look. If not `all_count`, that is
  /// whenever it holds anything to count.
  template <int Runs, class... Masks>
  KOBALT_INLINE bool screen(const void* entries, int count, bool all_count, NumericsTally& tally,
                            const Masks&... masks) const {
    const Glance glance = Screen::template glance<E, Runs>(entries, count, step, masks...);
    if (glance.needs_more || (subnormals_ && glance.subnormals > 0)) return false;
    if (!all_count && glance.zeros + glance.subnormals > 0) return false;
    tally.zero += glance.zeros;
    tally.subnormal += glance.subnormals;
    return true;
  }

  /// The entries from `first` to `last` - 1 in the order of the axes, line by line.
  KOBALT_FUNCTION void walk(std::int64_t first, std::int64_t last, NumericsTally& tally) const {
    const Axis& outer = axes_[0];
    const Axis& middle = axes_[1];
    const Axis& inner = axes_[2];
    const std::int64_t line = first / inner.extent;
    std::int64_t p = line / middle.extent;
    std::int64_t q = line - p * middle.extent;
    for (std::int64_t start = line * inner.extent; start < last; start += inner.extent) {
      std::int64_t from = larger<std::int64_t>(first - start, 0);
      std::int64_t to = smaller(last - start, inner.extent);
      const std::int64_t lean = p * outer.slope + q * middle.slope;
      if (inner.slope != 0) {
        from = larger(from, inner.slope > 0 ? band_.low - lean : lean - band_.high);
        to = smaller(to, (inner.slope > 0 ? band_.high - lean : lean - band_.low) + 1);
      } else if (!band_.holds(0, lean)) {
        to = from;
      }
      if (from < to) {
        const bool listed = batch_.indices != nullptr;
        const std::int64_t offset =
            (listed ? offset_at(batch_, p) : p * outer.stride) + q * middle.stride;
        const bool settled = on_host && inner.stride == 1 &&
                             screen<1>(at(offset + from), static_cast<int>(to - from), true, tally);
        const std::int64_t key =
            (listed ? batch_.indices[p] : p) * outer.weight + q * middle.weight;
        for (std::int64_t r = settled ? to : from; r < to; ++r)
          tally.add<E>(at(offset + r * inner.stride), key + r * inner.weight, subnormals_);
      }
      if (++q == middle.extent) {
        q = 0;
        ++p;
      }
    }
  }

  Batch<const void> batch_;
  Axes axes_;
  Stripe band_;
  bool subnormals_;
  bool whole_;
  bool flat_;  // the entries fill one range of memory
  std::int64_t entries_ = 1;
  std::int64_t repeats_ = 1;
  Stencil stencil_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
