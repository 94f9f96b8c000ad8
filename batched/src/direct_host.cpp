// The choice of kernel for the direct solvers on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "direct_entry.hpp"
#include "kobalt/cpu/kernels.hpp"

namespace kobalt::impl {

template <Scalar T>
static constexpr int largest_in_registers = RealNumber<T> ? 4 : 2;

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const LuJob<T>& job) {
  launch_job<largest_in_registers<T>, TinyLuJob>(label, space, job.a.count, job, shape_of(job.a));
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const CholeskyJob<T>& job) {
  launch_job<largest_in_registers<T>, TinyCholeskyJob>(label, space, job.a.count, job,
                                                       shape_of(job.a));
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const SolveJob<T>& job) {
  if (job.inverts())
    return launch_job<3, TinyInverseJob>(label, space, job.x.count, job, shape_of(job.a));
  launch_job<largest_in_registers<T>, TinySolveJob>(
      label, space, job.x.count, job, job.x.cols == 1 ? shape_of(job.a) : Shape{0, 0});
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const DeterminantJob<T>& job) {
  launch_job<3, TinyDeterminantJob>(label, space, job.d.count, job, shape_of(job.a));
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const SubstitutionJob<T>& job) {
  launch_staged<T>(label, space, job.b.count, job);
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_DIRECT)
#endif
