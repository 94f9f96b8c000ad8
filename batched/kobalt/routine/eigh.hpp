// A = V diag(w) V^H, from the lower triangle.
#pragma once

#include "kobalt/algorithm/graded_eigen.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/block_jacobi.hpp"
#include "kobalt/kernel/lane_eigen.hpp"
#include "kobalt/kernel/lane_graded.hpp"
#include "kobalt/kernel/register_eigen.hpp"
#include "kobalt/routine/jacobi_buckets.hpp"
#include "kobalt/step/grading.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct EighQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    const int n = tall(a).rows;
    return larger(Arena<T>::matrix_size(n, n) + static_cast<std::size_t>(n), std::size_t{1});
  }
};

/// Two-sided Jacobi in a thread's registers. The vectors cost little there, so the values alone get
/// no kernel of their own.
struct EighInRegisters : InRegisters {
  template <class B, class R, class X, class E>
  KOBALT_INLINE static Result<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    return register_eigen<B::order>(x.a, x.w.col(0), x.v, routine.stopping(B::order));
  }
};

/// One-sided Jacobi on the shifted matrix, in the registers of a group of lanes.
struct EighOnLanes {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    constexpr int n = B::cols;
    return LaneEigen<T, n, jacobi_columns(B::value()), G>(group).solve(x.a, x.w.col(0), x.v,
                                                                       routine.stopping(x.a.rows));
  }
};

/// The same on blocks of columns in memory.
struct EighInBlocks {
  template <class B, Worker W, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const W& worker, const R& routine, const X& x, Work<T> work) {
    // It needs A again at the end, and so another place to work in.
    const bool borrowed = work.of_a == Ownership::borrowed;
    const bool hard = routine.is_hard(worker, x);
    worker.sync();
    if (hard || (!borrowed && x.v.empty())) return first_try<T>(false);
    const Matrix<T> a = borrowed ? work.place_for(x.a) : x.v;
    return BlockJacobi<T, B, false, typename GroupsOf<W>::Group>::eigh(
        worker, x.a, a, work.arena.vector(a.rows), x.w.col(0), x.v, routine.stopping(a.rows));
  }
};

/// The batch level's bucket for `EighOnLanes`.
KOBALT_INLINE constexpr Bucket eigh_bucket(const NumberKind& number, int n) {
  Bucket bucket = jacobi_bucket(number.bytes, n, n);
  if (n == 8 && !number.is_complex) bucket.blocks = 5;
  return bucket;
}

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Eigh : Routine {
  using Value = T;
  static constexpr bool lower_only = true;
  static constexpr bool has_fallback = true;
  const char* name;
  IterationOptions options;
  bool wants_v;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<Real<X>> w;
    Of<X> v;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A").lower(), x.a...);
    f(output<Form::vector>("w"), x.w...);
    f(output<Form::factor>("V"), x.v...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    return eigen_error(shape_of(x.a), shape_of(x.w).rows, shape_of(x.v), wants_v);
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !Eigh{{}, nullptr, {}, x.v.rows > 0}.shape_error(x);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return of_a == Ownership::staged ? x.a.rows : EighQuery<T>{}(shape_of(x.a));
  }

  KOBALT_INLINE Stopping stopping(int n) const { return stopping_for(options, n); }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    const Matrix<X> a = work.place_for(x.a);
    return hermitian_eigen(worker, x.a, a, work.arena.vector(a.rows), x.w.col(0), x.v,
                           stopping(a.rows));
  }

  /// Under a low cap, Jacobi's method might fail where the QR iteration does not.
  template <Worker W, Number X>
  KOBALT_INLINE Mask<X> is_hard(const W& worker, const Operands<Matrix, X>& x) const {
    const Mask<X> graded = is_graded_hermitian(worker, x.a);
    return graded && Mask<X>(!is_low_cap(stopping(x.a.rows), x.a.rows));
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> fallback(const W& worker, const Operands<Matrix, X>& x,
                                   Work<X> work) const {
    const Matrix<X> a = work.place_for(x.a);
    return graded_eigen(worker, x.a, a, work.arena.vector(a.rows), x.w.col(0), x.v,
                        stopping(a.rows));
  }

  using Registers = EighInRegisters;
  using OnLanes = EighOnLanes;
  using OnAllGroups = EighInBlocks;

  template <class X>
  KOBALT_INLINE void describe(const X& x, Task& task) const {
    task.u = shape_of(x.v);
    task.stops_early = stops_early<T>(stopping(task.size.cols), task.size.cols);
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const Site& site = c.site;
    consider_registers(c, {.in_kernel = jacobi_order(site),
                           .cpu_batch = 3,
                           .gpu_batch = site.number.is_complex ? 4 : 7,
                           .live = 4,
                           .common_from = 3,
                           .common_to = 3});
    for_each_lane_bucket(site, [&](const Bucket& bucket) {
      if (jacobi_lanes(site.number.bytes, {bucket.cols, bucket.cols, 0, bucket.bytes}, false) <=
          bucket.lanes) {
        c.consider(Kernel::lane_jacobi, bucket, c.fits(bucket));
      } else if (holds_blocks(site, bucket, false)) {
        c.consider(Kernel::block_jacobi, bucket, c.fits(bucket));
      }
    });
    if (site.level == Level::gpu_batch) {
      const int n = c.task.size.cols;
      consider_bisection(c, n > (c.task.u.rows == 0 ? values_by_jacobi(site.number, true) : 32));
      const int orders[] = {8, 10, 12, 16, 20, 24, 32};
      for (const int order : orders)
        consider_group(c, Kernel::lane_jacobi, eigh_bucket(site.number, order), 1);
      c.consider(Kernel::tridiagonal_qr, {}, n > 0);
    }
    otherwise_general(c, Kernel::global_block);
  }
  KOBALT_INLINE static constexpr void choose_fallback(Chooser& c) { choose_graded_fallback(c, 3); }
};

}  // namespace kobalt::impl
