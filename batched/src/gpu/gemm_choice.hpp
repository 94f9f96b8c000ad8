// The choice of GEMM kernel on a GPU.
#pragma once

#include "src/gpu/each.hpp"
//
#include "src/gemm_entry.hpp"
#include "src/gpu/gemm_direct.hpp"
#include "src/gpu/gemm_tiled.hpp"
#include "src/gpu/gemm_tiny.hpp"

namespace kobalt::impl {

template <class In>
void run_one_shape(const char* label, const gpu::Space& space, const GemmBatch<In>& batch) {
  const auto run = [&](const auto& kernel) { gpu::launch(label, space, kernel.grid(), kernel); };
  const std::int64_t entries = batch.c.rows * batch.c.cols;
  const bool across = is_spaced_by(batch.c, 1);
  if constexpr (std::floating_point<In>) {
    const auto tiny = [&](auto side) {
      run(gpu::TinyGemmKernel<In, decltype(side)::value>{batch});
    };
    if (with_side<8>(packed_square(batch), tiny)) return;
  }
  if (entries <= (across ? gpu::DirectGemmKernel<In>::most_entries : 40)) {
    return run(gpu::DirectGemmKernel<In>(batch));
  }
  const auto padded = [&](int side) {
    return gpu::tasks_for(batch.c.rows, side) * gpu::tasks_for(batch.c.cols, side) * side * side;
  };
  const auto run_tiled = [&]<class Kernel>(std::type_identity<Kernel> /*which*/) {
    run(Kernel(batch, gpu::shared_room<Kernel>(label, space)));
  };
  if constexpr (sizeof(In) <= 8) {
    using Factor = mma::Factor<In>;
    bool widens = false;
    if constexpr (!std::same_as<Factor, In>) widens = gpu::has_fast_double(label, space);
    // The larger part reads shared memory half as often, unless much of it would be padding.
    // On narrow types and float, the tensor cores make padding cheap.
    const bool cheap = sizeof(In) < 4 || (widens && sizeof(In) == 4);
    const bool large = cheap ? padded(16) > 512 : 2 * padded(32) < 3 * padded(16);
    if (large && (widens || std::same_as<Factor, In>)) {
      using Kernel = gpu::TiledGemmKernel<In, 32, Factor, true>;
      const Kernel odd(batch, gpu::shared_room<Kernel>(label, space));
      if (odd.serves() && gpu::launch_if_fits(label, space, odd.grid(), odd)) return;
    }
    if (large && widens) return run_tiled(gpu::tiled<In, 32, Factor>);
    if (large) return run_tiled(gpu::tiled<In, 32>);
    if constexpr (sizeof(In) == 8) {
      if (widens && padded(16) > 1024) return run_tiled(gpu::tiled<In, 16, Factor>);
    }
  }
  run_tiled(gpu::tiled<In, 16>);
}

template <class Space, class In>
void run_gemm(const char* label, const Space& space, const std::vector<GemmBatch<In>>& groups) {
  for (const GemmBatch<In>& batch : groups) run_one_shape(label, space, batch);
}

}  // namespace kobalt::impl
