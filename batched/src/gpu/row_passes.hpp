// A block reduces a matrix to two diagonals in one pass over its rows for each step, where the
// general code makes four. A group of lanes takes a row at a time, gives it the step's reflectors,
// and adds it to the sums that the next step's reflector needs.
// Van Zee, van de Geijn, Quintana-Orti and Elizondo, ACM Trans. Math. Software 39 (2012).
#pragma once

#include "src/gpu/block_kernels.hpp"
#include "src/gpu/logged_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// One block's state, for a matrix of up to 8 `Width` columns.
template <Scalar T, int Width>
struct RowPasses {
  static constexpr int own = 8;
  /// A lane's entries of a row.
  using Part = T[own];

  LaneGroup<Width> group = LaneGroup<Width>{}.with_warp();
  Matrix<T> a;
  /// Each warp's share of the next column's products with every column.
  Matrix<T> sums;
  /// Two rows that pass from one thread to the others.
  Matrix<T> passed;

  /// f(which of a lane's entries, its column)
  template <class F>
  __device__ void each_own(const F& f) const {
    unrolled<own>([&](int c) { f(c, c * Width + group.lane()); });
  }
  __device__ bool is_after(int k, int j) const { return j > k && j < a.cols; }

  template <class X>
  __device__ X over_row(const X& x) const {
    return sum_across<1, Width>(group, x);
  }
  __device__ T total(int j) const {
    return Thread{}.sum<T>(sums.rows, [&](int warp, T& sum) { sum = sum + sums(warp, j); });
  }

  /// Each row i > k goes through `update(i, x, head, next)`, with its entries x after column k,
  /// that in column k, and a copy of that in column k + 1. The sums then take the rows after k +
  /// `lead`.
  template <class Update>
  __device__ void pass(int k, int lead, const Update& update) const {
    constexpr int rows_in_warp = warp_size / Width;
    const int warp = static_cast<int>(threadIdx.x) / warp_size;
    const LaneGroup<warp_size> lanes;
    Part products = {};
    for (int top = k + 1 + warp * rows_in_warp; top < a.rows; top += sums.rows * rows_in_warp) {
      const bool inside = top + lanes.lane() / Width < a.rows;
      const int i = smaller(top + lanes.lane() / Width, a.rows - 1);
      T* const row = a.row(i).data;
      Part x;
      each_own([&](int c, int j) { x[c] = is_after(k, j) ? row[j] : T(0); });
      T head = k < 0 ? T(0) : row[k];
      T next = k + 1 < a.cols ? row[k + 1] : T(0);
      update(i, x, head, next);
      next = inside && i > k + lead ? conjugate(next) : T(0);
      lanes.sync();
      each_own([&](int c, int j) {
        products[c] = mul_add(next, x[c], products[c]);
        if (inside && is_after(k, j)) row[j] = x[c];
      });
      if (inside && k >= 0 && group.lane() == 0) row[k] = head;
    }
    each_own([&](int c, int j) {
      const T sum = sum_across<Width, warp_size>(lanes, products[c]);
      if (lanes.lane() < Width) sums(warp, j) = sum;
    });
    __syncthreads();
  }
};

/// The matrix stays in shared memory if it fits, and otherwise lies where its reflectors go, which
/// must be row-major. `Method` has `copy(from, to)`, which scales and returns the largest exponent
/// field, `reduce(passes, diagonals)`, and `general(a, diagonals)`.
template <Scalar T, class Method, int Width>
struct RowPassKernel {
  static constexpr int max_threads = sizeof(T) > 8 ? 256 : 512;
  static constexpr int min_blocks = 1;
  static constexpr int widest = Width * RowPasses<T, Width>::own;
  Reduction<T> job;
  bool on_chip;

  /// Two groups in half a warp then meet in no bank.
  KOBALT_FUNCTION int pitch() const { return (shape_of(job.a).cols + 7) / 16 * 16 + 8; }
  std::size_t bytes(int threads) const {
    return sizeof(T) * ((threads / warp_size + 2) * widest + (on_chip ? job.a.rows * pitch() : 0));
  }
  /// Each warp repeats some of a step, so a block on chip has as few as give its multiprocessor 256
  /// threads.
  Grid grid(std::size_t workspace) const {
    int threads = on_chip ? warp_size : max_threads;
    while (threads < 256 && bytes(threads) * (256 / threads) > workspace) threads *= 2;
    return {job.states.count, threads, bytes(threads)};
  }

  __device__ void operator()(std::int64_t b, void* shared) const {
    const Matrix<T> target = matrix_at(job.reflectors, b);
    const int warps = static_cast<int>(blockDim.x) / warp_size;
    RowPasses<T, Width> passes;
    passes.sums = {static_cast<T*>(shared), warps, widest, widest, 1};
    passes.passed = passes.sums.block(warps, 0, 2, widest);
    passes.a = {on_chip ? &passes.passed(2, 0) : target.data, target.rows, target.cols,
                on_chip ? pitch() : target.cols, 1};
    const int top = Method::copy(matrix_at(job.a, b), passes.a);
    Block{}.once([&] { scalar_at(job.states, b).top = top; });
    Method::reduce(passes, job.diagonals_at(b));
    if (on_chip) copy_matrix(Block{}, passes.a.as_const(), target);
  }
};

/// For a matrix too wide for that, by the general code.
template <Scalar T, class Method>
struct WideReduction : Reduction<T> {
  std::int64_t breadth() const { return this->a.rows; }
  KOBALT_INLINE std::size_t staged_size() const { return staged_size_of(this->a); }

  template <class Mover>
  __device__ __forceinline__ void solve(const Block& block, const Mover& mover,
                                        Arena<T> arena) const {
    const Matrix<T> held = stage_matrix(block, arena, this->a);
    const int top = Method::copy(matrix_at(this->a, mover.b), held);
    block.once([&] { scalar_at(this->states, mover.b).top = top; });
    Method::general(held, this->diagonals_at(mover.b));
    mover.store(held, this->reflectors);
  }
};

template <class Method, int Width, Scalar T>
bool try_row_passes(const char* label, const Space& space, const Reduction<T>& job) {
  using Kernel = RowPassKernel<T, Method, Width>;
  if (job.a.cols > Kernel::widest) return false;
  const std::size_t workspace = shared_available<Kernel>(label, space);
  const Kernel near{job, true};
  const Kernel far{job, false};
  return launch_if_fits(label, space, near.grid(workspace), near) ||
         launch_if_fits(label, space, far.grid(workspace), far);
}

template <class Method, Scalar T>
void launch_reduction(const char* label, const Space& space, const Reduction<T>& job) {
  if (try_row_passes<Method, 8>(label, space, job) ||
      try_row_passes<Method, 16>(label, space, job) ||
      try_row_passes<Method, 32>(label, space, job))
    return;
  launch_off_chip<T>(label, space, job.states.count, WideReduction<T, Method>{job});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
