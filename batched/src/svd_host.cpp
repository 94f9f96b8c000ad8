// The choice of SVD kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/kernels.hpp"
#include "svd_entry.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch) {
  const std::int64_t count = batch.info.count;
  const auto try_tiny = [&]<int N>(std::integral_constant<int, N>) {
    if (shape_of(batch.a) != Shape{N, N}) return false;
    const auto run = [&](const auto& job) { launch_tiny<T>(label, space, count, job); };
    batch.has_vectors() ? run(TinySvdJob<T, N, true>{batch}) : run(TinySvdJob<T, N, false>{batch});
    return true;
  };
  if (try_tiny(fixed<2>) || try_tiny(fixed<3>) || try_tiny(fixed<4>)) return;
  launch_staged<T>(label, space, count, batch);
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_SVD)
#endif
