// The choice of SVD kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/algorithm/tiny_svd.hpp"
#include "kobalt/cpu/launch.hpp"
#include "kobalt/cpu/svd_kernels.hpp"
#include "svd_entry.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch) {
  const auto run = [&](const auto& kernel) { launch_on_host(label, space, batch.info.count, kernel); };
  constexpr std::size_t cache_bytes = std::size_t{2} << 20;
  const Shape shape = shape_of(batch.a);
  if (shape == Shape{2, 2}) return run(PackedSvdKernel<T, 2>{batch});
  if (shape == Shape{3, 3}) return run(PackedSvdKernel<T, 3>{batch});
  if (shape == Shape{4, 4}) return run(PackedSvdKernel<T, 4>{batch});
  if (batch.staged_size() <= cache_bytes / sizeof(PackOf<T>)) return run(PackedSvdKernel<T>{batch});
  run(ScalarSvdKernel<T>{batch});
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_SVD)
#endif
