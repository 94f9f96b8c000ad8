// The choice of QR kernel on a GPU. Compiled once for each KOBALT_SCALAR.
#include "kobalt/gpu/block_kernels.hpp"
#include "kobalt/gpu/lane_qr.hpp"
#include "kobalt/gpu/lane_worker.hpp"
#include "kobalt/gpu/strip_qr.hpp"
#include "kobalt/gpu/warp_tile.hpp"
#include "qr_entry.hpp"

namespace kobalt::impl {
namespace {

template <Scalar T>
constexpr int largest_for_a_thread = RealNumber<T> ? 7 : 4;

/// Lanes for the `rows` x `cols` matrices that they would hold, or else a block a matrix: in its
/// registers, or else in its memory.
template <Scalar T, class Job>
void run_by_columns(const char* label, const gpu::Space& space, const Batch<T>& held,
                    std::int64_t cols, const Job& job) {
  const auto try_lanes = [&]<int M, int N>(std::integral_constant<int, M>,
                                           std::integral_constant<int, N>) {
    const gpu::LaneQrKernel<T, M, N, Job> kernel{job, held.count};
    if (held.rows > M || cols > N || kernel.grid().shared_bytes > gpu::shared_limit(space))
      return false;
    gpu::launch(label, space, kernel.grid(), kernel);
    return true;
  };
  if (try_lanes(fixed<8>, fixed<8>) || try_lanes(fixed<16>, fixed<8>) ||
      try_lanes(fixed<12>, fixed<12>) || try_lanes(fixed<16>, fixed<16>) ||
      try_lanes(fixed<32>, fixed<8>) || try_lanes(fixed<32>, fixed<16>) ||
      try_lanes(fixed<20>, fixed<24>) || try_lanes(fixed<32>, fixed<32>)) {
    return;
  }
  if constexpr (sizeof(T) == 8) {  // One warp holds all of these.
    if (gpu::try_strips<3, 24, 2>(label, space, held, job)) return;
  }
  constexpr int height = sizeof(T) > 8 ? 16 : 32;
  if (gpu::try_strips<2, height, 32>(label, space, held, job) ||
      gpu::try_strips<1, 2 * height, 32>(label, space, held, job))
    return;
  gpu::launch_blocks<T>(label, space, held.count, job);
}

}  // namespace

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QrJob<T>& job) {
  if (gpu::try_threads<largest_for_a_thread<T>, TinyQrJob>(label, space, job.a.count, job,
                                                           shape_of(job.a)))
    return;
  run_by_columns(label, space, job.a, job.a.cols, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const PivotedQrJob<T>& job) {
  gpu::launch_staged<T>(label, space, job.a.count, job);
}

template <class Space, Scalar T>
void run_job(const char* label, const Space& space, const QJob<T>& job) {
  if (gpu::try_threads<largest_for_a_thread<T>, TinyFormQJob>(label, space, job.c.count, job,
                                                              tiny_shape(job)))
    return;
  // The lanes take a wide C in strips, and enough of them share the loading of the reflectors.
  run_by_columns(label, space, job.c, smaller<std::int64_t>(larger(job.c.cols, job.qr.cols), 32),
                 job);
}

// Other routines are built from these.
template void run_job(const char*, const gpu::Space&, const QrJob<KOBALT_SCALAR>&);
template void run_job(const char*, const gpu::Space&, const QJob<KOBALT_SCALAR>&);

}  // namespace kobalt::impl

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_QR)
