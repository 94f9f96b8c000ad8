// The batched GEMM up to the choice of kernel, which gemm_host.cpp and gemm_gpu.cpp each make.
#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include "checks.hpp"
#include "kobalt/gemm.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

/// C is not empty, and its rows are at least as near to contiguous as its columns.
template <class Space, class In>
void run_gemm(const char* label, const Space& space, const GemmBatch<In>& batch);

template <class Space, class In>
void gemm_batch(const Space& space, const GemmBatch<In>& given) {
  const char* const routine = "kobalt::gemm";
  const Kokkos::Profiling::ScopedRegion region(routine);
  GemmBatch<In> batch = given;
  auto& [a, b, c, alpha, beta, conjugate_a, conjugate_b] = batch;
  const Checks checks(routine, "C", c.count);
  checks.input("A", a);
  checks.input("B", b);
  checks.output("C", c);
  checks.shapes(gemm_misfit(shape_of(a), shape_of(b), shape_of(c)));
  if (c.count == 0 || c.rows == 0 || c.cols == 0) return;

  a.cols = b.rows = Blend<Accumulator<In>>{alpha, beta}.terms(shape_of(a).cols);
  const bool by_columns =
      c.cols > 1 ? c.rows > 1 && c.row_stride < c.col_stride : a.row_stride < a.col_stride;
  if (by_columns) {  // C^T = B^T A^T
    batch = {transpose_each(b), transpose_each(a), transpose_each(c), alpha, beta,
             conjugate_b,       conjugate_a};
  }
  run_gemm(routine, space, batch);
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_GEMM_FOR(Space, ...) \
  template void kobalt::impl::gemm_batch(const Space&, const kobalt::impl::GemmBatch<__VA_ARGS__>&);
#define KOBALT_INSTANTIATE_GEMM(Space)                        \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, float)                   \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, double)                  \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, Kokkos::complex<float>)  \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, Kokkos::complex<double>) \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, kobalt::Half)            \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, kobalt::BFloat16)        \
  KOBALT_INSTANTIATE_GEMM_FOR(Space, std::int8_t)
