// The choice of SVD kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/kernels.hpp"
#include "svd_entry.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch) {
  const std::int64_t count = batch.info.count;
  if (try_tiny_svd(batch, [&](const auto& job) { launch_tiny<T>(label, space, count, job); }))
    return;
  launch_staged<T>(label, space, count, batch);
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_SVD)
#endif
