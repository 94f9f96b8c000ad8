// A block reduces a matrix to a bidiagonal, and keeps the reflectors as `bidiagonalise` does.
#pragma once

#include "kobalt/algorithm/bidiagonal_svd.hpp"
#include "src/gpu/block_kernels.hpp"
#include "src/gpu/logged_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// `copy_scaled` for a block, which leaves the scale for the last kernel to undo.
template <Scalar T>
__device__ __forceinline__ void scale_and_note(const Block& block, Matrix<const T> from,
                                               Matrix<T> to, IterationState<Real<T>>& state) {
  const int top = largest_exponent(block, from);
  const Scaling<T> scaling(top);
  for_each_entry(block, to.shape(), [&](int i, int j) { to(i, j) = scaling.apply(from(i, j)); });
  block.once([&] { state.top = top; });
  block.sync();
}

template <Scalar T>
struct BidiagonaliseJob : Reduction<T> {
  template <Worker W, class Mover>
  __device__ __forceinline__ void solve(const W& worker, const Mover& mover, Arena<T> arena) const {
    const Matrix<T> held = stage_matrix(worker, arena, this->a);
    mover.load(this->a, held);
    scale_and_note(worker, held.as_const(), held, scalar_at(this->states, mover.b));
    bidiagonalise(worker, held, this->diagonals_at(mover.b));
    mover.store(held, this->reflectors);
  }
};

/// For a matrix too large to share a multiprocessor's memory with another. A warp takes
/// a row at a time, gives it both of a step's reflectors, and adds it to the sums that the next
/// step's left reflector needs: one pass where the general code makes four.
template <Scalar T>
struct OnePassKernel {
  static constexpr int max_threads = sizeof(T) > 8 ? 256 : 512;
  static constexpr int min_blocks = 1;
  static constexpr int warps = max_threads / warp_size;
  static constexpr int widest = 256;
  static constexpr int own = widest / warp_size;
  BidiagonaliseJob<T> job;

  Grid grid() const { return {job.states.count, max_threads, sizeof(T) * (warps + 2) * widest}; }

  __device__ void operator()(std::int64_t b, void* shared) const {
    const Matrix<T> given = matrix_at(job.reflectors, b);
    const Matrix<T> a{given.data, given.rows, given.cols, given.cols, 1};
    const Matrix<Real<T>> diagonals = matrix_at(job.diagonals, b);
    const Matrix<T> sums{static_cast<T*>(shared), warps, a.cols, widest, 1};
    T* const update = sums.data + warps * widest;
    T* const top_row = update + widest;
    scale_and_note(Block{}, matrix_at(job.a, b), a, scalar_at(job.states, b));
    pass(a, -1, Step{}, sums);
    for (int k = 0; k < a.cols; ++k) {
      const auto total = [&](int j) {
        T sum(0);
        unrolled<warps>([&](int warp) { sum = sum + sums(warp, j); });
        return sum;
      };
      const Reflector<T> left = make_reflector(a(k, k), re(total(k)));
      Block{}.for_each(a.cols, [&](int j) {
        if (j <= k) return;
        update[j] =
            product(-conjugate(left.tau), mul_add(conjugate(left.scale), total(j), a(k, j)));
        top_row[j] = a(k, j) + update[j];
      });
      __syncthreads();

      const bool more = k + 1 < a.cols;
      Real<T> tail2 = 0;
      Step step{left.scale, more ? update[k + 1] : T(0)};
      each_own([&](int c, int j) {
        step.update[c] = j > k && j < a.cols ? update[j] : T(0);
        step.v[c] = j > k + 1 && j < a.cols ? top_row[j] : T(0);
        tail2 = add_abs2(step.v[c], tail2);
      });
      const Reflector<T> right = make_reflector(more ? top_row[k + 1] : T(0), over_lanes(tail2));
      step.tau = right.tau;
      each_own([&](int c, int j) {
        step.v[c] = j == k + 1 ? T(1) : product(right.scale, step.v[c]);
        if (threadIdx.x < warp_size && j >= k && j < a.cols)
          a(k, j) = j == k ? left.tau : (j == k + 1 ? right.tau : step.v[c]);
      });
      Block{}.once([&] {
        diagonals(0, k) = left.beta;
        diagonals(1, k) = right.beta;
      });
      pass(a, k, step, sums);
    }
  }

 private:
  struct Step {
    T scale{};        // of the left reflector's tail
    T next_update{};  // for column k + 1
    T tau{};          // of the right reflector
    T update[own]{};  // what the left reflector adds to a row, for a 1 in its tail
    T v[own]{};       // the right reflector
  };

  template <class F>
  __device__ static void each_own(const F& f) {
    unrolled<own>([&](int c) { f(c, c * warp_size + LaneGroup<warp_size>{}.lane()); });
  }
  template <class X>
  __device__ static X over_lanes(const X& x) {
    return sum_across<1, warp_size>(LaneGroup<warp_size>{}, x);
  }

  /// Leaves in `sums` each warp's share of column k + 1's products with every column, below row k
  /// + 1.
  __device__ static void pass(Matrix<T> a, int k, const Step& step, Matrix<T> sums) {
    const int warp = static_cast<int>(threadIdx.x) / warp_size;
    T products[own] = {};
    for (int i = k + 1 + warp; i < a.rows; i += warps) {
      T* const row = a.row(i).data;
      T x[own];
      each_own([&](int c, int j) { x[c] = j > k && j < a.cols ? row[j] : T(0); });
      const T u = k < 0 ? T(0) : product(step.scale, row[k]);
      T next = k + 1 < a.cols ? mul_add(u, step.next_update, row[k + 1]) : T(0);
      T dot(0);
      each_own([&](int c, int) {
        x[c] = mul_add(u, step.update[c], x[c]);
        dot = mul_add(conjugate(step.v[c]), x[c], dot);
      });
      const T w = product(-conjugate(step.tau), over_lanes(dot));
      next = i > k + 1 ? conjugate(next + w) : T(0);
      WarpLanes{}.sync();
      each_own([&](int c, int j) {
        x[c] = mul_add(step.v[c], w, x[c]);
        products[c] = mul_add(next, x[c], products[c]);
        if (j >= k && j < a.cols) row[j] = j == k ? u : x[c];
      });
    }
    each_own([&](int c, int j) { sums(warp, j) = products[c]; });
    __syncthreads();
  }
};

/// `job.reflectors` must be row-major, without gaps.
template <Scalar T>
void launch_bidiagonalise(const char* label, const Space& space, const BidiagonaliseJob<T>& job) {
  const OnePassKernel<T> kernel{job};
  if (2 * sizeof(T) * job.staged_size() > shared_limit(space) && job.a.cols <= kernel.widest &&
      launch_if_fits(label, space, kernel.grid(), kernel))
    return;
  launch_blocks<T>(label, space, job.states.count, job);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
