// The fallback on a CPU. Each thread gathers the matrices that its kernel leaves, and gives them to
// the careful method a pack at a time, or one at a time where that takes no packs.
#pragma once

#include <array>
#include <memory>

#include "kobalt/kernel/simd/column_worker.hpp"
#include "src/cpu/tile.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class R>
class Gathered {
  using T = typename R::Value;
  using P = PackOf<T>;
  using Body = Staged<R, true>;
  static constexpr bool takes_packs = requires(const R& routine, Problem<R, P> x, Work<P> work) {
    routine.fallback(PackWorker{}, x, work);
  };

 public:
  explicit Gathered(const Job<R>& job) : job_(job) {}

  KOBALT_HOST_INLINE void add(std::int64_t b) {
    waiting_[count_++] = b;
    if (count_ == P::lanes) run();
  }
  KOBALT_HOST_INLINE void finish() {
    if (count_ > 0) run();
  }

 private:
  KOBALT_HOST_KERNEL void run() {
    const int count = std::exchange(count_, 0);
    const std::size_t size = Body{job_}.staged_size();
    if constexpr (takes_packs) {
      if (size <= packed_bytes / sizeof(P)) return run_pack(count, workspace<P>(size));
    }
    const ColumnWorker worker;
    const Arena<T> arena(workspace<T>(2 * size), 1, native::bytes / sizeof(T));
    for (int t = 0; t < count; ++t)
      Body{job_}.solve(worker, CopyMover<ColumnWorker>{worker, waiting_[t]}, arena);
  }

  void run_pack(int count, P* workspace) const {
    Body part{job_};
    std::array<std::array<std::int64_t, P::lanes>, 6> lists;  // for each operand, and for info
    std::size_t used = 0;
    const auto narrow = [&](Layout& operand) {
      auto& list = lists.at(used++);
      for (int t = 0; t < count; ++t)
        list[t] = operand.indices == nullptr ? waiting_[t] : operand.indices[waiting_[t]];
      operand.indices = list.data();
    };
    narrow(part.info);
    part.routine.each([&](const auto& /*use*/, Layout& operand) { narrow(operand); }, part.x);
    part.solve(PackWorker{}, PackMover{{0, count}}, Arena<P>(workspace));
  }

  template <class E>
  E* workspace(std::size_t size) {
    if (!workspace_)
      workspace_ = std::make_unique_for_overwrite<P[]>(size * sizeof(E) / sizeof(P) + 1);
    return reinterpret_cast<E*>(workspace_.get());
  }

  const Job<R>& job_;
  std::array<std::int64_t, P::lanes> waiting_;
  int count_ = 0;
  std::unique_ptr<P[]> workspace_;
};

/// A routine without one leaves nothing.
template <class R>
  requires(!R::has_fallback)
class Gathered<R> {
 public:
  explicit Gathered(const Job<R>& /*job*/) {}
  static void add(std::int64_t /*b*/) {}
  static void finish() {}
};

}  // namespace kobalt::impl::inline KOBALT_ABI
