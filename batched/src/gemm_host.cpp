// GEMM on a CPU, for all input types at once, since they share their micro-kernels.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "src/cpu/each.hpp"
//
#include "gemm_entry.hpp"
#include "src/cpu/gemm_dots.hpp"
#include "src/cpu/gemm_interleaved.hpp"
#include "src/cpu/gemm_mixed.hpp"
#include "src/cpu/gemm_packs.hpp"
#include "src/cpu/gemm_vector.hpp"
#include "src/cpu/separate.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <std::floating_point R>
void multiply_rows(R alpha, bool times_i, Matrix<const R> a, Matrix<const R> b, R beta,
                   Matrix<R> c) {
  Prefetcher idle{{a.data, b.data, c.data}, 0};
  constexpr int most = 192;  // A square of A then stays in the second cache.
  const EvenShares down(c.rows, most);
  const EvenShares along(larger(a.cols, 1), most);
  for (int i = 0, top = 0; i < down.count; top += down.size(i++)) {
    const TilePlan<R> plan(down.size(i), c.cols);
    for (int t = 0, k = 0; t < along.count; k += along.size(t++)) {
      plan.run({smaller(along.size(t), a.cols), a.row_stride, a.col_stride, b.row_stride,
                c.row_stride, alpha, t == 0 ? beta : R(1), times_i},
               a.from(top, k).data, b.row(k).data, c.row(top).data, idle);
    }
  }
}

template void multiply_rows(float, bool, Matrix<const float>, Matrix<const float>, float,
                            Matrix<float>);
template void multiply_rows(double, bool, Matrix<const double>, Matrix<const double>, double,
                            Matrix<double>);

}  // namespace KOBALT_ABI

template <class Space, class In>
void run_gemm(const char* label, const Space& space, const std::vector<GemmBatch<In>>& groups) {
  if (groups.empty()) return;
  const GemmBatch<In>& batch = groups.front();
  Task task = task_of(batch);
  task.ragged = groups.size() > 1;
  using R = Gemm<In, false, false>;
  launch_chosen<Plan<R, CpuSite<R>>>(task, [&]<class C>(C /*candidate*/) {
    if constexpr (C::kernel == Kernel::gemm_tiny) {
      launch_on_host(label, space, batch.c.count, TinyGemmKernel<In, C::Size::order>{batch});
    } else if constexpr (C::kernel == Kernel::pack || C::kernel == Kernel::registers) {
      launch_restrided(label, space, batch.c.count,
                       PackedGemmKernel<In, C::Size::rows, C::Size::cols>{batch});
    } else if constexpr (C::kernel == Kernel::gemm_vector) {
      static_assert(C::kernel != Kernel::gemm_vector || Scalar<In>);
      if constexpr (Scalar<In>)  // Clang checks this branch for the narrow types too.
        launch_separated<In>(label, space, batch.c.count, OnAnyStrides<GemvKernel<In>, In>{batch});
    } else if constexpr (C::kernel == Kernel::gemm_dots) {
      if constexpr (std::floating_point<In>)
        launch_on_host(label, space, batch.c.count, DotsGemmKernel<In>(batch));
    } else if constexpr (C::kernel == Kernel::gemm_spans) {
      if constexpr (Scalar<In>)
        launch_on_host(label, space, batch.c.count,
                       InterleavedGemmKernel<In>(batch, space.concurrency()));
    } else if constexpr (C::kernel == Kernel::gemm_rows) {
      if constexpr (Scalar<In>) {
        if (task.interleaved && !task.ragged) {
          launch_separated<In>(label, space, batch.c.count,
                               OnAnyStrides<GemmKernel<In>, In>{batch});
          return true;
        }
      }
      for (const GemmBatch<In>& group : groups)
        launch_on_host(label, space, group.c.count, GemmKernel<In>(group));
    } else {
      static_assert(C::kernel == Kernel::gemm_ragged);
      const MixedGemmKernel<In> kernel(groups);
      launch_on_host(label, space, kernel.count(), kernel);
    }
    return true;
  });
}

}  // namespace kobalt::impl

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_GEMM)
#endif
