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
    using Bits = std::common_type_t<typename E::Bits, unsigned>;
    int zero_entries = 0;
    Bits most = 0;
    Bits least = ~Bits{0};  // of the sizes less one, where a zero wraps round
    KOBALT_UNROLL
    for (int i = 0; i < Runs * count; ++i) {
      const Bits x = E::size_at(words, i * E::parts);
      const Bits y = E::size_at(words, (i + 1) * E::parts - 1);
      most = larger(most, larger(x, y));
      least = smaller(least, smaller(x - 1, y - 1));
      zero_entries += (x | y) == 0;
    }
    return {most >= E::infinity || least < E::least_normal - 1U, zero_entries, 0};
  }
};

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_NUMERICS)
