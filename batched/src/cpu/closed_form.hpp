// `Kernel::closed_form` on a CPU: a routine's cofactors on packs. Each thread lists the matrices
// that they decline, and gives those to the routine's next kernel.
#pragma once

#include "src/cpu/fallback.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// For order N and one right-hand side. `Next` is that kernel.
template <class R, int N, class Next>
struct ClosedFormKernel {
  using P = PackOf<typename R::Value>;
  static constexpr int width = P::width;
  Job<R> job;

  std::size_t workspace_bytes() const { return Next{{job}}.workspace_bytes(); }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* workspace) const {
    const Job<R> own = job;  // No store to a tile can change a local copy.
    Selection<8 * width> declined;
    for (; first < last; first += width) {
      const PackMover mover{{first, static_cast<int>(smaller<std::int64_t>(width, last - first))}};
      const Mask<P> safe = solve(own, mover);
      if (!any(safe)) {
        hand_on(mover.range, workspace);
      } else if (!all(safe)) {
        mover.each_of(!safe, [&](std::int64_t b) { declined.add(b); });
      }
      if (declined.size() > 7 * width || (declined.size() > 0 && first + width >= last))
        hand_on(declined, workspace);
    }
  }

 private:
  /// The output may be in the place of the last input, so a declined matrix gets that back.
  KOBALT_HOST_INLINE static Mask<P> solve(const Job<R>& job, const PackMover& mover) {
    typename R::template Operands<Arrays<N>::template Of, P> arrays;
    Problem<R, P> one;
    Matrix<const P> replaced;
    job.routine.each(
        [&]<class U>(const U& use, const auto& all, auto& array, auto& own) KOBALT_BODY {
          const auto held = slice(array.template as<U::form>());
          own = {held.data, held.rows, held.cols, held.row_stride, held.col_stride};
          if (!use.read) return;
          mover.load(all, array.template as<U::form>(), use.moved);
          replaced = held.as_const();
        },
        job.x, arrays, one);
    Mask<P> safe(false);
    R::template by_cofactors<N>(one, [&](const Mask<P>& found) KOBALT_BODY {
      safe = found;
      return any(found);
    });
    if (!any(safe)) return safe;
    for_each_entry(Unrolled<N>{}, one.x.shape(), [&](int i, int j) KOBALT_BODY {
      one.x(i, j) = select(safe, one.x(i, j), replaced(i, j));
    });
    job.routine.each(
        [&]<class U, class E>(const U& /*use*/, const Batch<E>& all, auto& array) KOBALT_BODY {
          if constexpr (!std::is_const_v<E>) mover.store(array.template as<U::form>(), all);
        },
        job.x, arrays);
    mover.report(direct_result<P>(Mask<P>(true)), job.info);
    return safe;
  }

  __attribute__((noinline)) void hand_on(LaneRange whole, void* workspace) const {
    Next{{job}}.run(whole.first, whole.first + whole.count, workspace);
  }
  __attribute__((noinline)) void hand_on(Selection<8 * width>& declined, void* workspace) const {
    const int count = declined.size();
    Next{{declined.take(job)}}.run(0, count, workspace);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
