// A thread a matrix, where it lies. That suits a batch whose own index runs fastest.
#pragma once

#include "kobalt/call/sweep.hpp"
#include "src/gpu/launch.hpp"
#include "src/gpu/memory.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// f(a chunk of the job, room for `size` scalars of each of its matrices, their stride).
template <class R, class F>
void with_interleaved_workspace(const char* label, const Space& space, const Job<R>& job,
                                std::size_t size, const F& f) {
  using T = typename R::Value;
  const std::int64_t most = affordable(space, count_of(job), size * sizeof(T));
  const std::int64_t pitch = most < 32 ? most : tasks_for(most, 32) * 32;
  const StreamMemory workspace(label, space, size * pitch * sizeof(T));
  for_each_chunk(job, most,
                 [&](const Job<R>& part) { f(part, static_cast<T*>(workspace.data()), pitch); });
}

template <class R>
struct ThreadEachKernel {
  using T = typename R::Value;
  static constexpr int max_threads = 64;
  static constexpr int min_blocks = sizeof(T) > 8 ? 4 : 8;
  Job<R> job;
  std::int64_t count;
  T* workspace;
  std::int64_t pitch;

  __device__ void operator()(std::int64_t block, void* /*shared*/) const {
    const std::int64_t b = block * max_threads + threadIdx.x;
    if (b >= count) return;
    [[maybe_unused]] const Result<> outcome =
        job.routine.general(Thread{}, problem_at(job, b), Work<T>{Arena<T>(workspace + b, pitch)});
    if constexpr (R::reports) scalar_at(job.info, b) = make_info(outcome);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu

namespace kobalt::impl::inline KOBALT_ABI {

template <class R>
void launch_interleaved(const char* label, const gpu::Space& space, const Job<R>& job) {
  using Kernel = gpu::ThreadEachKernel<R>;
  gpu::with_interleaved_workspace(
      label, space, job, job.routine.workspace(job.x, Ownership::borrowed),
      [&](const Job<R>& part, auto* workspace, std::int64_t pitch) {
        gpu::launch(label, space,
                    {gpu::tasks_for(count_of(part), Kernel::max_threads), Kernel::max_threads},
                    Kernel{part, count_of(part), workspace, pitch});
      });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
