// A batch that would leave most lanes of its packs idle, or most threads. If the routine's kernel
// for one matrix rounds as a pack does, that takes the batch instead, and no bit shows it.
#pragma once

#include "src/cpu/launch.hpp"
#include "src/cpu/single/workers.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `Last` is the routine's last resort. Only a finite success is sure to have a pack's bits, so any
/// other matrix is left as it was, and goes to `Packs`.
template <class R, Kernel Last, class Packs>
struct ShortBatchKernel {
  using T = typename R::Value;
  using W = SingleWorker<Last == Kernel::along_columns>;
  static constexpr int width = 1;
  Staged<R> job;
  Packs packs;

  std::size_t workspace_bytes() const {
    return larger(2 * sizeof(T) * job.staged_size(), packs.workspace_bytes());
  }

  void run(std::int64_t first, std::int64_t last, void* workspace) const {
    for (std::int64_t b = first; b < last; ++b) {
      if (!succeeds(b, static_cast<T*>(workspace))) packs.run(b, b + 1, workspace);
    }
  }

 private:
  KOBALT_HOST_KERNEL bool succeeds(std::int64_t b, T* workspace) const {
    const W worker{Thread{}, true};
    Arena<T> arena(workspace, 1, Span<T>::size);
    const Problem<R> given = problem_at(job, b);
    Problem<R> own = given;
    // f(the entries that move, where they lie, their copy), for the matrix that is overwritten
    const auto with_result = [&](const auto& f) {
      job.routine.each(
          [&]<class E>(const auto& use, [[maybe_unused]] const Matrix<E>& original,
                       [[maybe_unused]] Matrix<E>& copy) {
            if constexpr (std::same_as<E, T>) f(use.moved, original, copy);
          },
          given, own);
    };
    with_result([&](Entries which, Matrix<T> original, Matrix<T>& copy) {
      copy = matrix_for<W>(arena, original.shape());
      Blas<T>::copy(original.as_const(), copy, which);
    });
    const Result<> outcome = job.routine.general(worker, own, Work<T>{});
    bool sound = false;
    with_result([&](Entries which, Matrix<T> original, Matrix<T> copy) {
      sound = R::reports ? make_info(outcome).status == Status::success : is_finite(worker, copy);
      if (!sound) return;
      Blas<T>::clear_signs_of_zeros(copy);  // as a pack's mover does
      Blas<T>::copy(copy.as_const(), original, which);
    });
    if constexpr (R::reports) scalar_at(job.info, b) = make_info(outcome);
    return sound;
  }
};

/// Launches that kernel in place of `packs`, if it may and if it pays. Says whether it has.
template <ExecutionSpace Space, class R, class Packs>
bool try_short_batch([[maybe_unused]] const char* label, [[maybe_unused]] const Space& space,
                     [[maybe_unused]] const Job<R>& job, [[maybe_unused]] const Packs& packs) {
  if constexpr (RoundsAsPacks<R>) {
    const std::int64_t count = count_of(job);
    if (!is_short_batch(job.routine.order_rounded_as_packs(job.x), per_thread(space, count),
                        Packs::width))
      return false;
    using P = Plan<R, CpuSite<R>>;
    constexpr Kernel last = Candidate<P, candidate_count<P> - 1>::kernel;
    launch_on_host(label, space, count, ShortBatchKernel<R, last, Packs>{{job}, packs});
    return true;
  } else {
    return false;
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
