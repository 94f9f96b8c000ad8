// `check_numerics` on a GPU.
#include "numerics_entry.hpp"

template <class Space>
struct kobalt::impl::ScreenOf {
  static constexpr bool on_host = false;
  /// A run is one load, and a warp's loads are neighbours.
  static constexpr int run_bytes = 16;
  static constexpr int abreast = 32;

  template <class E, int Runs>
  KOBALT_INLINE static Glance glance(const void* entries, int count, int step) {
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
    int zeros = 0;
    unsigned most = 0;
    unsigned least = ~0U;  // of the sizes less one, where a zero wraps round
    KOBALT_UNROLL
    for (int i = 0; i < Runs * count; ++i) {
      const unsigned x = size_at(i * E::parts);
      const unsigned y = size_at((i + 1) * E::parts - 1);
      most = larger(most, larger(x, y));
      least = smaller(least, smaller(x - 1, y - 1));
      zeros += (x | y) == 0;
    }
    return {most >= E::infinity >> dropped || least < (E::least_normal >> dropped) - 1U, zeros, 0};
  }
};

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_NUMERICS)
