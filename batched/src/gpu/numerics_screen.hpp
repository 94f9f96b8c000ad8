// The GPU's quick look at a range of entries; see numerics_kernel.hpp.
#pragma once

#include <type_traits>
#include <vector>

#include "kobalt/algorithm/numerics.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct DeviceScreen {
  static constexpr bool on_host = false;
  /// A run is one load, and a warp's loads are neighbours.
  static constexpr int run_bytes = 16;
  static constexpr int interleaved = 32;

  /// Works out which entries of a piece belong to a triangle. A table would cost as many loads as
  /// the entries do.
  template <class E>
  class Stencil {
   public:
    Stencil() = default;
    Stencil(const Axes& axes, const Stripe& band, int step,
            std::vector<typename E::Bits>& /*workspace*/) {
      for (int r = 0; r < 3; ++r) {
        if ((r > 0 || axes[r].slope != 0) && axes[r].extent >= 1 << 28) return;
      }
      const bool lower = band.low == -Stripe::open;
      for (int r = 0; r < 3; ++r) descent_[r] = lower ? -axes[r].slope : axes[r].slope;
      corner_ = static_cast<int>(lower ? band.high : -band.low);
      lines_ = static_cast<int>(axes[1].extent);
      length_ = static_cast<int>(axes[2].extent);
      next_line_ = descent_[1] - length_ * descent_[2];
      next_plane_ = descent_[0] - lines_ * descent_[1];
      next_run_ = place_of(step - run_length);
    }

    KOBALT_INLINE bool is_cut() const { return length_ > 0; }

    /// A bit for each entry, run by run.
    template <int Runs>
    KOBALT_INLINE std::uint32_t masks(std::int64_t first) const {
      Place place = place_of(first);
      place.depth += corner_;
      std::uint32_t inside = 0;
      unrolled<Runs>([&](int r) {
        if (r > 0) advance(place, next_run_);
        for (int i = 0; i < run_length;) {
          const int count = run_length == 1 ? 1 : smaller(run_length - i, length_ - place.entry);
          inside |= along_line(place.depth, count) << (r * run_length + i);
          advance(place, {0, count, count * descent_[2]});
          i += count;
        }
      });
      return inside;
    }

   private:
    static constexpr int run_length = run_bytes / (sizeof(typename E::Bits) * E::parts);

    /// The two faster indices. The depth counts diagonals from the triangle's edge inwards.
    struct Place {
      int line;
      int entry;
      int depth;
    };

    KOBALT_INLINE Place place_of(std::int64_t index) const {
      const std::int64_t lines = index / length_;
      const std::int64_t planes = lines / lines_;
      const auto line = static_cast<int>(lines - planes * lines_);
      const auto entry = static_cast<int>(index - lines * length_);
      return {line, entry,
              static_cast<int>(planes) * descent_[0] + line * descent_[1] + entry * descent_[2]};
    }

    /// The bits of `count` neighbours in one line.
    KOBALT_INLINE std::uint32_t along_line(int depth, int count) const {
      const bool inside = depth >= 0;
      const bool crosses = descent_[2] == (inside ? -1 : 1);
      const int alike = crosses ? smaller(inside ? depth + 1 : -depth, count) : count;
      return inside ? (1U << alike) - 1 : (1U << count) - (1U << alike);
    }

    KOBALT_INLINE void advance(Place& place, const Place& by) const {
      place = {place.line + by.line, place.entry + by.entry, place.depth + by.depth};
      if (place.entry >= length_)
        place = {place.line + 1, place.entry - length_, place.depth + next_line_};
      if (place.line >= lines_)
        place = {place.line - lines_, place.entry, place.depth + next_plane_};
    }

    int lines_ = 0;
    int length_ = 0;
    int corner_ = 0;     // the depth of the first entry
    int descent_[3]{};   // what each index adds to the depth,
    int next_line_ = 0;  // and each carry
    int next_plane_ = 0;
    Place next_run_{};  // from the end of one
  };

  template <class E, int Runs, class Masks = std::nullptr_t>
  KOBALT_INLINE static Glance glance(const void* entries, int count, int step,
                                     const Masks& masks = nullptr) {
    struct alignas(run_bytes) Word {
      typename E::Bits parts[run_bytes / sizeof(typename E::Bits)];
    } words[Runs];
    unrolled<Runs>([&](int r) { words[r] = static_cast<const Word*>(entries)[r * step / count]; });
    // Of 64 bits, the upper 32 decide, and the lower only whether the number is zero.
    constexpr int dropped = sizeof(typename E::Bits) == 8 ? 32 : 0;
    const auto size_at = [&](int p) {
      constexpr int each = run_bytes / sizeof(typename E::Bits);
      const auto size = words[p / each].parts[p % each] & E::size_mask;
      return static_cast<unsigned>(size >> dropped) |
             (dropped > 0 && static_cast<unsigned>(size) != 0);
    };
    std::uint32_t zeros = 0;
    unsigned most = 0;
    unsigned least = ~0U;  // of the sizes less one, where a zero wraps round
    KOBALT_UNROLL
    for (int i = 0; i < Runs * count; ++i) {
      const unsigned x = size_at(i * E::parts);
      const unsigned y = size_at((i + 1) * E::parts - 1);
      most = larger(most, larger(x, y));
      least = smaller(least, smaller(x - 1, y - 1));
      if ((x | y) == 0) zeros |= 1U << i;
    }
    if constexpr (!std::is_null_pointer_v<Masks>) {
      if (zeros != 0) zeros &= masks();
    }
    return {most >= E::infinity >> dropped || least < (E::least_normal >> dropped) - 1U,
            Kokkos::Experimental::popcount_builtin(zeros), 0};
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
