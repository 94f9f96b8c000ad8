// The choice of QR kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/kernels.hpp"
#include "qr_entry.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QrJob<T>& job) {
  // Here one matrix is faster than a pack, which no longer stays in the second cache.
  if (RealNumber<T> && smaller(job.a.rows, job.a.cols) > 104)
    return launch_on_host(label, space, job.a.count, ScalarKernel<T, QrJob<T>>{job});
  launch_job<4, TinyQrJob>(label, space, job.a.count, job, shape_of(job.a));
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const PivotedQrJob<T>& job) {
  launch_staged<T>(label, space, job.a.count, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QJob<T>& job) {
  launch_job<4, TinyFormQJob>(label, space, job.c.count, job, tiny_shape(job));
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_QR)
#endif
