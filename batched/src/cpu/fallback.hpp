// The fallback on a CPU. Each thread gathers the matrices that its kernel leaves, and gives them to
// the careful method a pack at a time, or one at a time where that takes no packs.
#pragma once

#include <array>
#include <memory>

#include "src/cpu/narrow_pack.hpp"
#include "src/cpu/single/workers.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Up to `Most` matrices of a job.
template <int Most>
class Selection {
 public:
  KOBALT_HOST_INLINE void add(std::int64_t b) { chosen_[count_++] = b; }
  KOBALT_HOST_INLINE int size() const { return count_; }

  /// The job for just those, which lasts until the next is added.
  template <class R>
  Job<R> take(Job<R> job) {
    const int count = std::exchange(count_, 0);
    std::size_t used = 0;
    const auto narrow = [&](Layout& operand) {
      auto& list = lists_.at(used++);
      for (int t = 0; t < count; ++t)
        list[t] = operand.indices == nullptr ? chosen_[t] : operand.indices[chosen_[t]];
      operand.indices = list.data();
    };
    narrow(job.info);
    job.routine.each([&](const auto& /*use*/, Layout& operand) { narrow(operand); }, job.x);
    return job;
  }

 private:
  int count_ = 0;
  std::array<std::int64_t, Most> chosen_;
  std::array<std::array<std::int64_t, Most>, 6> lists_;  // for each operand, and for info
};

template <class R>
class Gathered {
  using T = typename R::Value;
  using P = PackOf<T>;
  using Body = Staged<R, true>;
  static constexpr bool takes_packs = requires(const R& routine, Problem<R, P> x, Work<P> work) {
    routine.fallback(PackWorker{}, x, work);
  };

 public:
  /// The careful method runs `on_packs` only behind a kernel that does.
  Gathered(const Job<R>& job, bool on_packs) : job_(job), on_packs_(on_packs) {}

  KOBALT_HOST_INLINE void add(std::int64_t b) {
    waiting_.add(b);
    if (waiting_.size() == P::width) run();
  }
  KOBALT_HOST_INLINE void finish() {
    if (waiting_.size() > 0) run();
  }

 private:
  KOBALT_HOST_KERNEL void run() {
    const int count = waiting_.size();
    const Body part{waiting_.take(job_)};
    const std::size_t size = part.staged_size();
    if constexpr (takes_packs) {
      const Shape a = shape_of(part.x.a);
      if (on_packs_ && size <= packed_bytes / sizeof(P) &&
          is_careful_on_packs(NumberKind::of<T>(), a)) {
        P* const room = workspace<P>(size);
        return suits_narrow_packs(a, count, NarrowPackOf<T>::width, P::width)
                   ? run_on_packs(part, count, reinterpret_cast<NarrowPackOf<T>*>(room))
                   : run_on_packs(part, count, room);
      }
    }
    using W = std::conditional_t<takes_packs, ColumnWorker, BlockedWorker>;
    const W worker;
    const Arena<T> arena(workspace<T>(2 * size), 1, native::bytes / sizeof(T));
    for (int t = 0; t < count; ++t) part.solve(worker, CopyMover<W>{worker, t}, arena);
  }

  template <Packed X>
  KOBALT_HOST_KERNEL static void run_on_packs(const Body& part, int count, X* room) {
    for (int first = 0; first < count; first += X::width) {
      part.solve(PackWorker{}, MoverOf<X>{{first, smaller(X::width, count - first)}},
                 Arena<X>(room));
    }
  }

  template <class E>
  E* workspace(std::size_t size) {
    if (!workspace_)
      workspace_ = std::make_unique_for_overwrite<P[]>(size * sizeof(E) / sizeof(P) + 1);
    return reinterpret_cast<E*>(workspace_.get());
  }

  const Job<R>& job_;
  bool on_packs_;
  Selection<P::width> waiting_;
  std::unique_ptr<P[]> workspace_;
};

/// A routine without one leaves nothing.
template <class R>
  requires(!R::has_fallback)
class Gathered<R> {
 public:
  Gathered(const Job<R>& /*job*/, bool /*on_packs*/) {}
  static void add(std::int64_t /*b*/) {}
  static void finish() {}
};

}  // namespace kobalt::impl::inline KOBALT_ABI
