// From the vectors of two diagonals to those of A.
//
// Vectors that were found one by one are orthogonal only to epsilon over the gap between their
// values. A step of Newton and Schulz, Z (3 I - Z^T Z) / 2, squares that error, and mixes two
// vectors by so little that their residuals stay small. Higham, Functions of Matrices (2008),
// section 8.3. LAPACK's nearest counterparts are the orthogonalisation in stein, and unmtr.
#pragma once

#include "kobalt/routine/gemm.hpp"
#include "kobalt/routine/multiply_by_q.hpp"
#include "src/gpu/each.hpp"
//
#include "src/gemm_entry.hpp"
#include "src/gpu/panels/worker.hpp"
#include "src/gpu/phases/state.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// Z^T Z becomes the factor that makes Z's columns orthonormal. Where one step would not do, the
/// matrix takes another route.
template <RealNumber R>
struct CorrectionKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 4;
  Spectra<R> x;
  Batch<double> products;  ///< one for each side

  Grid grid() const {
    return {products.count, smaller(divide_up(x.size(), warp_size) * warp_size, int{max_threads}),
            sizeof(double) * x.size()};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    constexpr int at_once = 8;
    const std::int64_t b = task / (products.count / x.info.count);
    const Matrix<double> g = matrix_at(products, task);
    auto* const scales = static_cast<double*>(shared);
    // The other side's block may change the route at any time, so all threads take one's word.
    if (__syncthreads_or(scalar_at(x.states, b).route != Route::bisection) != 0) return;
    Block{}.for_each(g.cols, [&](int j) { scales[j] = 1 / std::sqrt(g(j, j)); });
    __syncthreads();
    bool near = true;
    Block{}.for_each(g.cols, [&](int j) {
      double error2 = 0;
      for (int top = 0; top < g.rows; top += at_once) {
        double loaded[at_once];
        unrolled<at_once>([&](int t) { loaded[t] = g(smaller(top + t, g.rows - 1), j); });
        in_order<at_once>(g.rows - top, [&](int t) {
          const int i = top + t;
          const double error = scales[i] * loaded[t] * scales[j] - (i == j ? 1 : 0);
          error2 = mul_add(error, error, error2);
          g(i, j) = scales[i] * ((i == j ? 1 : 0) - error / 2);
        });
      }
      near = near && error2 <= epsilon<R>;
    });
    if (__syncthreads_or(!near) == 0 || vector_lane() > 0) return;
    PhaseState<R>& state = scalar_at(x.states, b);
    state.graded ? x.leave_to_fallback(b) : static_cast<void>(state.route = Route::iteration);
  }
};

/// The vectors that were `found` become those of x.
template <RealNumber R>
void orthonormalise(const char* label, const Space& space, const Spectra<R>& x,
                    const Batch<double>& found, const Batch<double>& spare) {
  const auto squares = [&](const Batch<double>& stacked) {
    return packed_batch(stacked.data, stacked.count * (stacked.rows / x.size()),
                        {x.size(), x.size()});
  };
  const auto multiply = [&](const Batch<double>& a, const Batch<double>& b,
                            const Batch<double>& c) {
    const GemmBatch<double> products{
        viewed_as<const double>(a), viewed_as<const double>(b), c, 1, 0, false, false};
    run_gemm(label, space, std::vector{products});
  };
  const CorrectionKernel<R> correction{x, squares(spare)};
  multiply(transpose_each(squares(found)), squares(found), squares(spare));
  launch(label, space, correction.grid(), correction);
  multiply(squares(found), squares(spare), squares(x.vectors));
}

/// One side's vectors on their way through its reflectors.
template <Scalar T, bool Leaves>
struct SideKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 4;
  Reduction<T> x;
  int side;
  Batch<T> held;
  Batch<T> target;

  Grid grid() const { return {held.count, held.rows * held.cols < 2048 ? 64 : max_threads}; }

  __device__ void operator()(std::int64_t b, void* /*shared*/) const {
    if (x.is_left(b)) return;
    const Matrix<T> own = matrix_at(held, b);
    if constexpr (Leaves) {  // Each row goes back to its place.
      const bool graded = scalar_at(x.states, b).graded;
      const bool finite = scalar_at(x.info, b).status != Status::non_finite;
      const Matrix<T> to = matrix_at(target, b);
      const Vector<Line> lines = x.lines_at(b, side);
      assign_entries(to, Entries::all, lies_in_rows(to), [&](int i, int j) {
        T entry = own(graded ? lines[i].place : i, j);
        set_nan_if(!finite, entry);
        return entry;
      });
    } else {  // The identity surrounds them.
      const Matrix<double> z = x.vectors_at(b, side);
      assign_entries(own, Entries::all, true, [&](int i, int j) {
        const double entry = z(smaller(i, z.rows - 1), smaller(j, z.cols - 1));
        return T(static_cast<Real<T>>(larger(i, j) < z.rows ? entry : (i == j ? 1 : 0)));
      });
    }
  }
};

/// `held` is workspace of the target's shape.
template <Scalar T>
void transform_back(const char* label, const Space& space, const Reduction<T>& x, int side,
                    const Batch<T>& reflectors, const Batch<T>& held, const Batch<T>& target) {
  const SideKernel<T, false> enter{x, side, held, target};
  launch(label, space, enter.grid(), enter);
  if (const auto [m, k] = shape_of(reflectors); k > 0) {
    Batch<const T> tau = viewed_as<const T>(reflectors);
    tau.rows = k;
    tau.cols = 1;
    tau.row_stride += tau.col_stride;
    const auto [rows, cols] = shape_of(held);
    run_job(label, space,
            Job<MultiplyByQ<T>>{
                {{}, label, {false, QProduct::plain}},
                {viewed_as<const T>(reflectors), tau, block_of(held, rows - m, 0, {m, cols})}});
  }
  const SideKernel<T, true> leave{x, side, held, target};
  launch(label, space, leave.grid(), leave);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
