// The choice of `eigh` kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "eigh_entry.hpp"
#include "kobalt/cpu/kernels.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_eigh(const char* label, const Space& space, const EigenJob<T>& job) {
  launch_job<3, TinyEigenJob>(label, space, job.info.count, job, shape_of(job.a));
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_EIGH)
#endif
