// The GPU's launch of each of GEMM's kernels.
#pragma once

#include "src/gpu/each.hpp"
//
#include "src/gemm_entry.hpp"
#include "src/gpu/gemm_direct.hpp"
#include "src/gpu/gemm_spans.hpp"
#include "src/gpu/gemm_tiled.hpp"
#include "src/gpu/gemm_tiny.hpp"
#include "src/gpu/gemm_vector.hpp"
#include "src/gpu/separated.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {
namespace gpu {

template <class In>
struct GemmSite : BatchSite<Gemm<In, false, false>> {
  KOBALT_INLINE static constexpr Site site() {
    Site site = BatchSite<Gemm<In, false, false>>::site();
    site.sums_in_double = !std::same_as<mma::Factor<In>, In>;
    return site;
  }
};

/// Returns false for odd tiles that the operands or the shared memory do not allow.
template <Kernel K, int N, class In>
bool launch_gemm(const char* label, const Space& space, const GemmBatch<In>& batch) {
  const auto run = [&](const auto& kernel) { launch(label, space, kernel.grid(), kernel); };
  if constexpr (K == Kernel::gemm_tiny) {
    run(TinyGemmKernel<In, N>{batch});
  } else if constexpr (K == Kernel::gemm_vector) {
    run(VectorGemmKernel<In>(batch));
  } else if constexpr (K == Kernel::gemm_spans) {
    run(SpanGemmKernel<In>(batch));
  } else if constexpr (K == Kernel::gemm_direct) {
    static_assert(N * N == DirectGemmKernel<In>::most_entries);
    run(DirectGemmKernel<In>(batch));
  } else if constexpr (K == Kernel::gemm_odd_tiled) {
    using Tiled = TiledGemmKernel<In, N, mma::Factor<In>, true>;
    const Tiled odd(batch, shared_available<Tiled>(label, space));
    return odd.serves() && launch_if_fits(label, space, odd.grid(), odd);
  } else {
    static_assert(K == Kernel::gemm_tiled || K == Kernel::gemm_widened);
    using Tiled =
        TiledGemmKernel<In, N, std::conditional_t<K == Kernel::gemm_tiled, In, mma::Factor<In>>>;
    run(Tiled(batch, shared_available<Tiled>(label, space)));
  }
  return true;
}

}  // namespace gpu
}  // namespace KOBALT_ABI

template <class Space, class In>
void run_gemm(const char* label, const Space& space, const std::vector<GemmBatch<In>>& groups) {
  using Where = gpu::GemmSite<In>;
  const bool fast_double = Where::site().sums_in_double && gpu::has_fast_double(label, space);
  for (const GemmBatch<In>& batch : groups) {
    Task task = task_of(batch);
    task.fast_double = fast_double;
    launch_chosen<Plan<Gemm<In, false, false>, Where>>(task, [&]<class C>(C /*candidate*/) {
      const auto run = [&](const GemmBatch<In>& own) {
        return gpu::launch_gemm<C::kernel, C::Size::order>(label, space, own);
      };
      if constexpr (Scalar<In>) {
        const auto each = [](GemmBatch<In>& all, const auto& f) { each_gemm_operand(all, f); };
        if (task.interleaved && gains_from_separating(C::kernel, task.size, batch.c.count))
          return gpu::with_separated<In>(label, space, batch, batch.c.count, each, run);
      }
      return run(batch);
    });
  }
}

}  // namespace kobalt::impl
