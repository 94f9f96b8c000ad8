// The choice of QR kernel on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/kernels.hpp"
#include "qr_entry.hpp"

namespace kobalt::impl {

/// Runs the job a matrix at a time, if that beats packs for reflectors of a's size: where a pack
/// outgrows the second cache, or columns are long enough to fill the registers by themselves. Only
/// an output tells if matrices are interleaved, which suits packs: a lone input has no batch
/// stride.
template <class Space, template <class> class Job, Scalar T>
static bool try_singly(const char* label, const Space& space, const Job<T>& job, Shape a,
                       const Layout& output) {
  const bool long_columns =
      a.rows * sizeof(T) >= 1024 && a.cols >= native::lanes<Real<T>> && !is_spaced_by(output, 1);
  if (ComplexNumber<T> || !(long_columns || smaller(a.rows, a.cols) > 96)) return false;
  launch_on_host(label, space, output.count, ScalarKernel<T, Job<T>>{job});
  return true;
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QrJob<T>& job) {
  if (!try_singly(label, space, job, shape_of(job.a), job.a))
    launch_job<4, TinyQrJob>(label, space, job.a.count, job, shape_of(job.a));
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const PivotedQrJob<T>& job) {
  if (!try_singly(label, space, job, shape_of(job.a), job.a))
    launch_staged<T>(label, space, job.a.count, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QJob<T>& job) {
  if (!try_singly(label, space, job, shape_of(job.qr), job.c))
    launch_job<4, TinyFormQJob>(label, space, job.c.count, job, tiny_shape(job));
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_QR)
#endif
