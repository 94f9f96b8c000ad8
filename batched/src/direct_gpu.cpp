// The choice of kernel for the direct solvers on a GPU. Compiled once for each KOBALT_SCALAR.
#include "direct_entry.hpp"
#include "kobalt/gpu/row_worker.hpp"
#include "kobalt/gpu/warp_tile.hpp"

namespace kobalt::impl {
namespace {

template <Scalar T>
constexpr int largest_for_a_thread = RealNumber<T> ? 6 : 4;

template <template <class, int> class Tiny, int Largest, template <class> class Job, Scalar T>
void factor(const char* label, const gpu::Space& space, const Job<T>& job) {
  const std::int64_t count = job.info.count;
  if (!gpu::try_threads<Largest, Tiny>(label, space, count, job, shape_of(job.a)) &&
      !gpu::try_rows<T>(label, space, count, job))
    gpu::launch_blocks<T>(label, space, count, job);
}

}  // namespace

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const LuJob<T>& job) {
  factor<TinyLuJob, largest_for_a_thread<T>>(label, space, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const CholeskyJob<T>& job) {
  factor<TinyCholeskyJob, largest_for_a_thread<T>>(label, space, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const SolveJob<T>& job) {
  if (!job.inverts() && job.x.cols == 1)
    return factor<TinySolveJob, largest_for_a_thread<T>>(label, space, job);
  if (!job.inverts() ||
      !gpu::try_threads<3, TinyInverseJob>(label, space, job.x.count, job, shape_of(job.a)))
    gpu::launch_staged<T>(label, space, job.x.count, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const DeterminantJob<T>& job) {
  factor<TinyDeterminantJob, 3>(label, space, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const SubstitutionJob<T>& job) {
  if (job.b.cols != 1 || !gpu::try_rows<T>(label, space, job.b.count, job))
    gpu::launch_staged<T>(label, space, job.b.count, job);
}

}  // namespace kobalt::impl

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_DIRECT)
