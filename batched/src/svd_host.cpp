// The choice of SVD kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/kernels.hpp"
#include "svd_entry.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch) {
  const Shape a = shape_of(batch.a);
  batch.has_vectors()
      ? launch_job<largest_tiny, TinyVectorsJob>(label, space, batch.info.count, batch, a)
      : launch_job<largest_tiny, TinyValuesJob>(label, space, batch.info.count, batch, a);
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_SVD)
#endif
