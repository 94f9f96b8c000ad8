// A first try at least squares, by modified Gram-Schmidt on [A B] without pivoting. That is
// backward stable, whatever the order of the rows. It keeps its result only where the inverse of R
// proves that A has full rank and is well conditioned, and leaves the rest to `least_squares`.
// Björck, BIT 7 (1967); Björck and Paige, SIAM J. Matrix Anal. Appl. 13 (1992).
// LAPACK's nearest counterpart is gels.
#pragma once

#include <algorithm>

#include "kobalt/routine/lstsq.hpp"
#include "src/gpu/divider.hpp"
#include "src/gpu/fallback.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// One problem in shared memory. A = Q U, where Q's columns are orthogonal and U has a unit
/// diagonal. A group of lanes takes a column at a time, with up to `Height` rows a lane.
/// The groups of a block share its barriers, and no result depends on their number.
template <Scalar T, int Height>
struct GramSchmidt {
  using R = Real<T>;
  Matrix<T> q;       ///< first [A B], by columns
  Matrix<T> u;       ///< and beside it the coefficients of B; then minus U's inverse, and X
  Vector<R> given2;  ///< the squared length of each column of [A B]
  Vector<R> left2;   ///< and of Q
  int lanes;
  int groups;
  int lane;
  int group;  ///< beyond the last, if the thread has no problem

  __device__ __forceinline__ void factor() const {
    each_column(0, [&](int j, bool own) {
      T x[Height];
      load(j, x);
      // A column that is not zero has a length that is not.
      const R length2 = total<R>([&](int t, R& sum) {
        sum = add_abs2(x[t], sum) + (is_zero(x[t]) ? 0 : std::numeric_limits<R>::min());
      });
      if (own && lane == 0) given2[j] = length2;
    });
    __syncthreads();
    for (int k = 0; k < u.rows; ++k) {
      T pivot[Height];
      load(k, pivot);
      const R length2 = total<R>([&](int t, R& sum) { sum = add_abs2(pivot[t], sum); });
      if (group == 0 && lane == 0) left2[k] = length2;
      const R inverse = 1 / length2;
      each_column(k + 1, [&](int j, bool own) {
        T x[Height];
        load(j, x);
        const T share = inverse * total<T>([&](int t, T& sum) {
                          sum = mul_add(conjugate(pivot[t]), x[t], sum);
                        });
        if (!own) return;
        each_row([&](int t, int i) { q(i, j) = mul_add(T(-share), pivot[t], x[t]); });
        if (lane == 0) u(k, j) = share;
      });
      __syncthreads();
    }
  }

  /// Each column of u is substituted with those of U that come before it.
  __device__ __forceinline__ void substitute() const {
    for (int k = u.rows - 1; k > 0; --k) {
      each_column(k + 1, [&](int j, bool own) {
        const T known = u(k, j);
        KOBALT_NO_UNROLL
        for (int i = lane; own && i < k; i += lanes) u(i, j) = mul_add(T(-u(i, k)), known, u(i, j));
      });
      __syncthreads();
    }
  }

  /// Whether no square can have left the range, the condition number with scaled columns is below
  /// the root of 1 / epsilon, and no rule for the rank would find it deficient.
  __device__ __forceinline__ bool is_sure(R rcond) const {
    const int n = u.rows;
    // The squared columns of R's inverse, as it is and for scaled columns of A.
    const Vector<R> plain2 = real_parts(q.row(0));
    const Vector<R> scaled2 = left2;
    for (int j = group * lanes + lane; group < groups && j < n; j += groups * lanes) {
      R plain = 1;
      R scaled = given2[j];
      for (int i = 0; i < j; ++i) {
        plain = add_abs2(u(i, j), plain);
        scaled = mul_add(given2[i], abs2(u(i, j)), scaled);
      }
      const R inverse = 1 / left2[j];
      plain2[j] = plain * inverse;
      scaled2[j] = scaled * inverse;
    }
    __syncthreads();
    bool in_range = true;
    R sums[3] = {};
    for (int j = 0; j < q.cols; ++j) {
      const int exponent = exponent_field(given2[j]) - Format<R>::bias;
      in_range = in_range &&
                 (larger(exponent, -exponent) <= Format<R>::bias / 2 || (j >= n && given2[j] == 0));
      if (j >= n) continue;
      sums[0] += given2[j];
      sums[1] += plain2[j];
      sums[2] += scaled2[j];
    }
    const R limit2 = 16 * rcond * rcond;
    return in_range && sums[2] * epsilon<R> < 1 && sums[0] * sums[1] * limit2 < 1 &&
           sums[2] * static_cast<R>(n) * limit2 < 1;
  }

 private:
  /// f(j, whether column j is this group's) from `first` on. All groups make as many calls.
  template <class F>
  __device__ __forceinline__ void each_column(int first, const F& f) const {
    KOBALT_NO_UNROLL
    for (; first < q.cols; first += groups)
      f(smaller(first + group, q.cols - 1), group < groups && first + group < q.cols);
  }
  template <class F>
  __device__ __forceinline__ void each_row(const F& f) const {
    unrolled<Height>([&](int t) {
      if (const int i = t * lanes + lane; i < q.rows) f(t, i);
    });
  }
  __device__ __forceinline__ void load(int j, T (&x)[Height]) const {
    unrolled<Height>([&](int t) { x[t] = T(0); });
    each_row([&](int t, int i) { x[t] = q(i, j); });
  }
  template <class X, class Add>
  __device__ __forceinline__ X total(const Add& add) const {
    X sums[2] = {};
    unrolled<Height>([&](int t) { add(t, sums[t % 2]); });
    X sum = sums[0] + sums[1];
    const LaneGroup<warp_size> warp;
    KOBALT_NO_UNROLL
    for (int bit = 1; bit < lanes; bit *= 2) sum = sum + warp.from(warp.lane() ^ bit, sum);
    return sum;
  }
};

template <Scalar T, int Height>
class GramSchmidtKernel {
 public:
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = sizeof(T) * Height > 128 ? 1
                                                             : (sizeof(T) * Height > 32 ? 2 : 4);

  /// A problem has as many threads as its share of shared memory leaves room for, and in a short
  /// batch more.
  GramSchmidtKernel(const Space& space, const Job<Lstsq<T>>& job)
      : job_(job),
        rcond_(static_cast<Real<T>>(rcond_for<T>(job.routine.options, shape_of(job.x.a)))),
        lanes_(power_of_two_for(divide_up(shape_of(job.x.a).rows, Height))),
        of_a_(shape_of(job.x.a).cols),
        of_b_(larger(shape_of(job.x.b).cols, 1)) {
    const auto [m, n] = shape_of(job.x.a);
    const std::size_t cols = std::size_t{1} * n + job.x.b.cols;
    pitch_ = static_cast<int>(group_pitch(m, lanes_));
    size_ = group_pitch(cols * (pitch_ + (n | 1) + 1) + n, lanes_);
    const auto threads =
        larger<std::int64_t>(sizeof(T) * size_ * min_blocks * max_threads / shared_limit(space),
                             std::int64_t{max_threads} * multiprocessors(space) /
                                 larger<std::int64_t>(job.info.count, 1));
    groups_ = static_cast<int>(std::clamp<std::int64_t>(
        tasks_for(threads, lanes_), 1, smaller<std::int64_t>(cols, max_threads / lanes_)));
    problems_ = larger(64 / (lanes_ * groups_), 1);
    while (problems_ > 1 && grid().shared_bytes > 32 * 1024) problems_ /= 2;
  }

  Grid grid() const {
    return {tasks_for(job_.info.count, problems_),
            divide_up(problems_ * groups_ * lanes_, warp_size) * warp_size,
            sizeof(T) * size_ * problems_};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int threads = groups_ * lanes_;
    const int slot = smaller(vector_lane() / threads, problems_ - 1);
    const std::int64_t b = smaller(task * problems_ + slot, job_.info.count - 1);
    const int rank = vector_lane() - slot * threads + (b < task * problems_ + slot ? threads : 0);
    const Problem<Lstsq<T>> given = problem_at(job_, b);
    const auto [m, n] = given.a.shape();
    const int cols = n + given.b.cols;
    Arena<T> arena(static_cast<T*>(shared) + slot * size_);
    const GramSchmidt<T, Height> own{{arena.vector(cols * pitch_).data, m, cols, 1, pitch_},
                                     arena.matrix(cols, n).transposed(),
                                     real_parts(arena.vector(cols)),
                                     real_parts(arena.vector(n)),
                                     lanes_,
                                     groups_,
                                     rank & (lanes_ - 1),
                                     rank / lanes_};
    const auto each_entry = [&](Shape shape, const Divider& width, const auto& f) {
      for (int t = rank; rank < threads && t < shape.rows * shape.cols; t += threads) {
        int j = t;
        const int i = width.split(j);
        f(i, j);
      }
    };
    each_entry(given.a.shape(), of_a_,
               [&](int i, int j) { start_copy_of(&own.q(i, j), &given.a(i, j)); });
    each_entry(given.b.shape(), of_b_, [&, first = n](int i, int j) {
      start_copy_of(&own.q(i, first + j), &given.b(i, j));
    });
    finish_copies();
    __syncthreads();
    own.factor();
    own.substitute();
    const bool sure = own.is_sure(rcond_);
    if (sure) {
      each_entry(given.x.shape(), of_b_,
                 [&, first = n](int i, int j) { given.x(i, j) = own.u(i, first + j); });
    }
    if (rank == 0) scalar_at(job_.info, b) = {sure ? Status::success : awaits_fallback, 0, n};
  }

 private:
  Job<Lstsq<T>> job_;
  Real<T> rcond_;
  int lanes_;
  Divider of_a_;
  Divider of_b_;
  int pitch_;
  std::size_t size_;
  int groups_;
  int problems_;  // in a block
};

/// The routine's own algorithm, as the fallback of that.
template <Scalar T>
struct CarefulLstsq : Lstsq<T> {
  template <Worker W>
  KOBALT_INLINE Result<> fallback(const W& worker, const Problem<Lstsq<T>>& x, Work<T> work) const {
    return this->general(worker, x, work);
  }
  KOBALT_INLINE static constexpr void choose_fallback(Chooser& c) {
    consider_staged_lanes(c, {});
    c.otherwise(Kernel::block);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu

namespace kobalt::impl::inline KOBALT_ABI {

template <class B, Scalar T>
bool launch_gram_schmidt(B /*bucket*/, const char* label, const gpu::Space& space,
                         const Job<Lstsq<T>>& job) {
  const gpu::GramSchmidtKernel<T, B::rows / B::lanes> kernel(space, job);
  if (!gpu::launch_if_fits(label, space, kernel.grid(), kernel)) return false;
  gpu::launch_fallback(label, space, Job<gpu::CarefulLstsq<T>>{{job.routine}, job.x, job.info});
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
