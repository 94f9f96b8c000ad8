// The choice of SVD kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/launch.hpp"
#include "kobalt/cpu/svd_kernels.hpp"
#include "svd_entry.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch) {
  const auto run = [&](const auto& kernel) {
    launch_on_host(label, space, batch.info.count, kernel);
  };
  constexpr std::size_t cache_bytes = std::size_t{2} << 20;
  const auto try_tiny = [&]<int N>(std::integral_constant<int, N>) {
    if (shape_of(batch.a) != Shape{N, N}) return false;
    batch.has_vectors() ? run(TinySvdKernel<T, N, true>{batch})
                        : run(TinySvdKernel<T, N, false>{batch});
    return true;
  };
  if (try_tiny(fixed<2>) || try_tiny(fixed<3>) || try_tiny(fixed<4>)) return;
  if (batch.staged_size() <= cache_bytes / sizeof(PackOf<T>)) return run(PackedSvdKernel<T>{batch});
  run(ScalarSvdKernel<T>{batch});
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_SVD)
#endif
